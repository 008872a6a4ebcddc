"""Run one of the validation scenarios, and keep everyone's path."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ecs_umans import scenarios
from ecs_umans.compiled.arrays import Doubles
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.scenario import load_scenario
from ecs_umans.simulation import Simulation
from ecs_umans.specs.policy import PolicySpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.worlds import space_of

FOLDER = Path(scenarios.__file__).parent / "validation"

_SPEED_SPAN = 0.5  # seconds

T = TypeVar("T")


@dataclass(frozen=True)
class Paths:
    scenario: Scenario
    points: Doubles
    """By [step, agent id, axis], from step 0. NaN where the agent is not there."""
    delta_time: float
    everyone_left: bool
    heights: Doubles = field(default_factory=lambda: np.empty((0, 0)))
    """By [step, agent id], in metres."""

    @property
    def last_time(self) -> float:
        """When the last one left; infinite if not all did."""
        return (len(self.points) - 1) * self.delta_time if self.everyone_left else np.inf

    @cached_property
    def _last_steps(self) -> Any:
        return len(self.points) - 1 - np.isfinite(self.points[::-1, :, 0]).argmax(axis=0)

    @property
    def last_points(self) -> Doubles:
        last: Doubles = self.points[self._last_steps, np.arange(self.points.shape[1])]
        return last

    @property
    def leaving_times(self) -> Doubles:
        times: Doubles = (
            np.sort(self._last_steps[np.isnan(self.points[-1, :, 0])] + 1) * self.delta_time
        )
        return times

    @cached_property
    def speeds(self) -> Doubles:
        """Over half a second around each step."""
        half = max(1, round(_SPEED_SPAN / 2 / self.delta_time))
        space = space_of(self.scenario.world, ())
        offsets = self.points[2 * half :] - self.points[: -2 * half]
        metres = np.linalg.norm(offsets - space.whole_periods(offsets), axis=2)
        padded: Doubles = np.pad(metres, [(half, half), (0, 0)], constant_values=np.nan)
        return padded / (2 * half * self.delta_time)

    def of_the_first(self, count: int) -> "Paths":
        return replace(self, points=self.points[:, :count])

    def crossing_times(self, axis: int, at: float) -> Doubles:
        """When each of those who pass this coordinate first does, in ascending order."""
        offsets = self.points[..., axis] - at
        crosses = (offsets[:-1] * offsets[1:] <= 0) & (offsets[:-1] != 0)
        (agents,) = crosses.any(axis=0).nonzero()
        steps = crosses.argmax(axis=0)[agents]
        before, after = offsets[steps, agents], offsets[steps + 1, agents]
        return np.sort((steps + before / (before - after)) * self.delta_time)

    def inside(self, area: Bounds) -> Any:
        return ((self.points > area[:2]) & (self.points < area[2:])).all(axis=2)

    def density_and_speed(self, area: Bounds, start: float, end: float) -> tuple[float, float]:
        """Means over the steps in that time. That of the speed is over those with anyone there."""
        window = slice(round(start / self.delta_time), round(end / self.delta_time) + 1)
        inside, speeds = self.inside(area)[window], self.speeds[window]
        density = (
            inside.sum()
            / (window.stop - window.start)
            / ((area[2] - area[0]) * (area[3] - area[1]))
        )
        counts = (timed := inside & np.isfinite(speeds)).sum(axis=1)
        means = np.where(timed, speeds, 0).sum(axis=1)[counts > 0] / counts[counts > 0]
        return float(density), float(means.mean()) if len(means) else np.nan


def steady_flow(times: Doubles) -> float:
    """People a second, between the first and the last tenth of them."""
    first, last = len(times) // 10, 9 * len(times) // 10
    return float((last - first) / (times[last] - times[first])) if last > first else 0.0


def whole_flow(times: Doubles) -> float:
    """People a second, from the first of them to the last."""
    return float((len(times) - 1) / (times[-1] - times[0])) if len(times) > 1 else 0.0


@dataclass(frozen=True)
class Trial:
    """What is on trial: a policy, and a body size if not that of the scenarios."""

    policy: PolicySpec
    seeds: range
    radius: float | None = None
    population: str | None = None
    """In place of that of each source. Its people set out at once."""
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, measure: Callable[[], T]) -> T:
        """For a figure that several tests need."""
        if key not in self._known:
            self._known[key] = measure()
        known: T = self._known[key]
        return known

    def scenario(self, scene: str | Scenario) -> Scenario:
        """A scenario, or the file of that name, with the policy and the size that are on trial."""
        if isinstance(scene, str):
            scene = load_scenario(FOLDER / f"{scene}.xml")
        scenario = scene.with_policy(self.policy)
        if self.population:
            people: Any = {"population": self.population, "reaction_time": 0}
            sources = [replace(each, **people) for each in scenario.sources]
            scenario = replace(scenario, sources=sources)
        if self.radius is None:
            return scenario
        radius: Any = self.radius
        return replace(
            scenario,
            agents=[replace(each, radius=radius) for each in scenario.agents],
            sources=[replace(each, radius=radius) for each in scenario.sources],
        )

    def run(self, scene: str | Scenario, seed: int | None = None) -> Paths:
        scenario = self.scenario(scene)
        expected = len(scenario.agents) + sum(
            np.inf if source.count is None else source.count for source in scenario.sources
        )
        with Simulation(scenario, seed=self.seeds[0] if seed is None else seed, threads=1) as sim:
            frames = [_frame_of(sim)]
            while sim.steps < (scenario.steps or 0) and sim.arrived < expected:
                sim.step()
                frames.append(_frame_of(sim))
        points = np.full((len(frames), 1 + max(ids.max(initial=0) for ids, _ in frames), 3), np.nan)
        for row, (ids, positions) in zip(points, frames, strict=True):
            row[ids] = positions
        everyone_left, heights = sim.arrived == expected, points[..., 2]
        return Paths(scenario, points[..., :2], scenario.time_step, everyone_left, heights)

    def runs(self, scene: str | Scenario) -> list[Paths]:
        return [self.run(scene, seed) for seed in self.seeds]


def _frame_of(sim: Simulation) -> tuple[Any, Doubles]:
    return sim.agents.ids, np.column_stack([sim.agents.positions, sim.agents.heights])
