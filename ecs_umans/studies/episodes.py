"""Judge a scenario by a recording: cut it into short episodes, and simulate each from its start.

Two crowds part ways within seconds whatever the model, so whole runs cannot be compared person by
person. Episodes can.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.ecs import Clock
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.errors import InputError
from ecs_umans.geometry.space import Space
from ecs_umans.processors import Outputs
from ecs_umans.results.stored import Stored
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.agent_table import AgentTable
from ecs_umans.specs.scenario import Scenario
from ecs_umans.studies.jobs import Job, Outcome
from ecs_umans.studies.matching import Track, match_agents, tracks_of

FEWEST_EPISODES = 3


@dataclass(frozen=True)
class Episode:
    first_step: int
    agents: AgentTable
    """By ascending id, each as the recording has them when they join."""
    truth: Doubles
    """By step, agent and axis. NaN where the recording has nothing, or they have yet to join."""


def cut_into_episodes(
    scenario: Scenario,
    stored: Stored,
    seconds: float,
    most: int,
    seed: int,
    warn: Callable[[str], None],
) -> tuple[Scenario, list[Episode]]:
    """Returns the scenario without its own crowd, and episodes that do not overlap."""
    tracks = tracks_of(stored, scenario, warn)
    matched, length = (
        match_agents(scenario, tracks, seed),
        steps_to_reach(seconds, scenario.time_step),
    )
    walking = np.unique(np.concatenate([track.walking_steps() for track in tracks.values()]))
    starts: list[int] = []
    for step in walking.tolist():
        if not starts or step >= starts[-1] + length:
            starts.append(step)
    if len(starts) < FEWEST_EPISODES:
        raise InputError(
            f"{stored.name} is too short for {FEWEST_EPISODES} episodes of {seconds:g} s; "
            "make them shorter"
        )
    chosen = np.unique(np.linspace(0, len(starts) - 1, most).round().astype(int))
    episodes = [_episode(starts[k], length, tracks, matched, scenario.time_step) for k in chosen]
    empty = replace(scenario, agents=(), sources=(), outputs=Outputs(), end_time=None)
    return empty, episodes


def replay_episodes(subject: tuple[Scenario, Sequence[Episode]], job: Job) -> Outcome:
    """A job's task. Its one value is the mean distance from the recorded positions."""
    scenario, episodes = subject
    distances = [each for episode in episodes for each in _distances(scenario, episode, job)]
    return Outcome({"misfit": float(np.nanmean(np.concatenate(distances)))})


def _episode(
    first: int,
    length: int,
    tracks: Mapping[int, Track],
    matched: Mapping[int, AgentSpec],
    dt: float,
) -> Episode:
    agents, truths, steps = [], [], np.arange(first + 1, first + length + 1)
    for person, track in sorted(tracks.items()):
        joins = max(first, track.first_step + 1)  # a velocity takes two positions
        if joins < min(first + length, track.last_step):
            before, now = track.at(np.array([joins - 1, joins]))
            start_time = joins * dt if joins > first else 0.0
            state = {"position": now, "velocity": (now - before) / dt, "start_time": start_time}
            agents.append(replace(matched[person], **state))
            truths.append(np.where(steps[:, None] > joins, track.at(steps), math.nan))
    return Episode(first, AgentTable.of(agents), np.stack(truths, axis=1))


def _distances(scenario: Scenario, episode: Episode, job: Job) -> Iterator[Doubles]:
    rows, space = episode.agents.rows, Space(torus=scenario.world.torus)
    positions = np.column_stack([rows["x"], rows["y"]])  # who has left stays where last seen
    with job.simulation(replace(scenario, agents=episode.agents)) as sim:
        sim.world.resource(Clock).step = episode.first_step  # doors and chance go by the time
        for truth in episode.truth:
            sim.step()
            is_recorded = np.isin(sim.agents.ids, rows["id"])
            positions[rows["id"].searchsorted(sim.agents.ids[is_recorded])] = sim.agents.positions[
                is_recorded
            ]
            offsets = positions - truth
            yield np.hypot(*(offsets - space.whole_periods(offsets)).T)
