"""A recording says where people were. Their bodies and goals have to come from the scenario."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.errors import InputError
from ecs_umans.processors import Outputs
from ecs_umans.resources.spawn_queue import SpawnQueue
from ecs_umans.results.rows import AGENT, STEP
from ecs_umans.results.stored import Stored
from ecs_umans.simulation import Simulation
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.source import agent_from, draw_traits, people_of

_SAME_START = 0.3  # metres
_WALKING = 0.01  # metres in a step
_NOTABLY_WALLED_IN, _HOPELESSLY_WALLED_IN = 0.02, 0.3  # of the positions


class Track(NamedTuple):
    """One person's positions at the scenario's steps, rolled out flat in a toric world."""

    first_step: int
    positions: Doubles

    @property
    def last_step(self) -> int:
        return self.first_step + len(self.positions) - 1

    def at(self, steps: Integers) -> Doubles:
        """NaN where there is none."""
        found = self.positions.take(steps - self.first_step, axis=0, mode="clip")
        found[(steps < self.first_step) | (steps > self.last_step)] = math.nan
        return found

    def walking_steps(self) -> Integers:
        """Those that an episode could start from."""
        moves = np.hypot(*np.diff(self.positions[1:], axis=0).T)
        return self.first_step + 1 + np.flatnonzero(moves > _WALKING)


def tracks_of(stored: Stored, scenario: Scenario, warn: Callable[[str], None]) -> dict[int, Track]:
    """A position in a wall, where a head may lean but no centre can be, counts as unrecorded."""
    if scenario.layers or stored.space.layers:
        raise InputError(
            f"{scenario.name if scenario.layers else stored.name} has floors, and a fit to a "
            "recording needs a flat world; fit one floor as a scenario of its own, or use targets"
        )
    batches = [[rows[name] for name in (STEP, AGENT, "x", "y")] for rows in stored.batches()]
    if not batches:
        raise InputError(f"{stored.name} has nobody in it")
    frames, ids, x, y = map(np.concatenate, zip(*batches, strict=True))
    space, points = scenario.space, np.column_stack([x, y])
    solid = space.solid_within((x.min() - 1, y.min() - 1, x.max() + 1, y.max() + 1))
    is_free = ~shapely.intersects_xy(solid, x, y)
    warning = (
        f"{1 - is_free.mean():.0%} of {stored.name} lies in the walls of {scenario.name}; "
        "check that the two have the same origin and unit"
    )
    if 1 - is_free.mean() > _HOPELESSLY_WALLED_IN:
        raise InputError(warning)
    if 1 - is_free.mean() > _NOTABLY_WALLED_IN:
        warn(warning)

    (free,), tracks = is_free.nonzero(), {}
    order = free[ids[free].argsort(kind="stable")]
    for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        seen = np.round(frames[rows] * stored.delta_time / scenario.time_step, 6)
        steps = np.arange(max(math.ceil(seen[0]), 0), math.floor(seen[-1]) + 1)
        laps = space.whole_periods(np.diff(points[rows], axis=0, prepend=points[rows[:1]]))
        flat = points[rows] - laps.cumsum(axis=0)
        if len(steps) > 2:
            positions = np.column_stack([np.interp(steps, seen, axis) for axis in flat.T])
            tracks[int(ids[rows[0]])] = Track(int(steps[0]), positions)
    if not tracks:
        raise InputError(f"nobody is in {stored.name} for three steps of {scenario.name}")
    return tracks


def match_agents(
    scenario: Scenario, tracks: Mapping[int, Track], seed: int
) -> dict[int, AgentSpec]:
    """The scenario's own people, if most of the recorded ones have their ids and starts.

    Anyone else is like the agent or source that starts nearest, and walks to where last seen.
    """
    own = _people_of(scenario, seed, max(track.last_step for track in tracks.values()))
    if not own:
        raise InputError(
            f"{scenario.name} has nobody to take a body from; add an agent or a source"
        )
    matches = [
        person in own and math.dist(own[person].position, track.positions[0]) < _SAME_START
        for person, track in tracks.items()
    ]
    is_same_crowd, models = np.mean(matches) > 0.5, _models_of(scenario)
    starts = np.array([model.position for model in models])
    journeys = scenario.navigation.all_journeys if scenario.navigation else {}

    matched = {}
    for person, track in tracks.items():
        is_known = is_same_crowd and person in own
        nearest = np.hypot(*(starts - track.positions[0]).T).argmin()
        agent = replace(own[person] if is_known else models[nearest], reaction_time=0.0)
        if not is_known or len(journeys.get(agent.journey or "", ())) > 1:  # which leg is unknown
            agent = replace(
                agent, journey=None, goal=tuple(track.positions[-1]), remove_at_goal=True
            )
        matched[person] = replace(agent, id=person - min(0, *tracks))
    return matched


def _people_of(scenario: Scenario, seed: int, steps: int) -> dict[int, AgentSpec]:
    """It takes a run to know whom the sources make."""
    people = {agent.id or 0: agent for agent in scenario.agents}
    if scenario.sources:
        with Simulation(replace(scenario, outputs=Outputs()), seed=seed) as sim:
            for _ in range(min(steps, scenario.steps or steps)):
                for name in sim.step_by_system():
                    if name == "Sources":
                        people |= sim.world.resource(SpawnQueue).waiting
    return people


def _models_of(scenario: Scenario) -> list[AgentSpec]:
    """A source's model is the median of what it draws."""
    typical = [
        agent_from(
            source,
            source.area.polygon.centroid.coords[0],
            draw_traits(people_of(source, scenario), lambda: 0.5),
        )
        for source in scenario.sources
    ]
    return [*scenario.agents, *typical]
