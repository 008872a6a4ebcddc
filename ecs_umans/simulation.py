"""Put a scenario, a world and a schedule together."""

import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import esper

from ecs_umans.agents import Agents
from ecs_umans.attributes import Attribute, checked
from ecs_umans.compiled.random import Seed
from ecs_umans.compiled.workers import Workers, available_cores
from ecs_umans.components.roster import Roster
from ecs_umans.costs.policies import Policies
from ecs_umans.costs.policy_spec import PolicySpec
from ecs_umans.ecs import Clock, Schedule, World
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.ecs.schedule import Names
from ecs_umans.errors import InputError, RunError, SimulationWarning
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.walls import Walls
from ecs_umans.processors.agents_by_id import AgentsById
from ecs_umans.processors.position import PedestrianPosition
from ecs_umans.results.folder import ResultFolder
from ecs_umans.run_description import describe_run
from ecs_umans.scenario import Scenario, load_scenario
from ecs_umans.scenario.scenario import check_policy
from ecs_umans.scenario.worlds import as_obstacle
from ecs_umans.systems import standard_systems
from ecs_umans.systems.spawning import spawn

_SEED = Attribute(name="seed", xml="", kind=int, at_least=0, at_most=2**63 - 1)
_THREADS = Attribute(name="threads", xml="", kind=int, at_least=1, at_most=1024)
_STEPS = Attribute(name="steps", xml="", kind=int, at_least=0)
_UNTIL = Attribute(name="until", xml="", kind=float, at_least=0)


class Simulation:
    """One run of a scenario. Close it, or use it in a `with` block, to finish its files."""

    def __init__(
        self,
        scenario: Scenario,
        *,
        seed: int = 0,
        threads: int | None = None,
        output: str | PathLike[str] | None = None,
        formats: Sequence[str] = ("table",),
    ) -> None:
        """`threads` defaults to all cores, and never changes a result."""
        if not isinstance(scenario, Scenario):
            raise InputError(f"{scenario!r} is no Scenario; for a file, use Simulation.from_file")
        self.scenario = scenario
        self.seed: int = checked(_SEED, seed, "Simulation")
        self.threads: int = checked(
            _THREADS, available_cores() if threads is None else threads, "Simulation"
        )
        self.warnings: list[str] = []
        for warning in scenario.warnings:
            _warn(self.warnings, warning)

        self._clock = Clock(scenario.delta_time)
        self._roster = Roster(scenario.delta_time)
        self.world = World(
            self._clock,
            self._roster,
            Seed(self.seed),
            Workers(self.threads),
            Policies(scenario.policies),
            Walls(scenario.obstacles, scenario.world.torus),
        )
        self.world.set_resource(AgentsById(self.world))
        self.agents = Agents(self.world)
        self._schedule = Schedule(self.world, partial(_warn, self.warnings))
        for system in standard_systems():
            self._schedule.add(system)

        for agent in scenario.agents:
            self._roster.enrol(agent)
        self._folder = None
        if output is not None:
            self._folder = ResultFolder(Path(output), formats, scenario.delta_time)
            self._schedule.add(PedestrianPosition(self._folder))
        # The callback must not refer to self, or a dropped simulation would never be collected.
        self._finish = weakref.finalize(
            self, _finish, self.world, self._folder, scenario, self.warnings
        )
        spawn(self.world, self._roster.call_up(steps_made=0))

    @classmethod
    def from_file(
        cls,
        source: str | PathLike[str],
        *,
        policy: str | PathLike[str] | None = None,
        end_time: float | None = None,
        **options: Any,
    ) -> Self:
        """Load a file or a shipped scenario. `policy` and `end_time` replace the scenario's own."""
        scenario = load_scenario(source, policy=policy)
        return cls(
            scenario if end_time is None else replace(scenario, end_time=end_time), **options
        )

    @property
    def steps(self) -> int:
        """How many steps have been made."""
        return self._clock.step

    @property
    def time(self) -> float:
        return self._clock.time

    @property
    def arrived(self) -> int:
        """How many agents have reached a goal, whether they left or stayed."""
        return self._roster.arrivals

    @property
    def obstacles(self) -> Sequence[Polygon]:
        return self.world.resource(Walls).polygons

    @property
    def systems(self) -> list[str]:
        """The names of the systems, in the order in which they run."""
        return self._schedule.names

    def step(self, steps: int = 1) -> None:
        """Advance. This may go past the scenario's end_time."""
        clock = self._clock
        with self.world:
            self._refuse_unless_between_steps()
            for _ in range(steps if steps == 1 else checked(_STEPS, steps, "step")):
                self._schedule.prepare()
                clock.step += 1
                clock.is_stepping = True
                try:
                    esper.process()
                finally:
                    clock.is_stepping = False

    def run(self, until: float | None = None) -> None:
        """Step up to the time `until`, which defaults to the scenario's end_time."""
        until = self.scenario.end_time if until is None else checked(_UNTIL, until, "run")
        if until is None:
            raise InputError("the scenario has no end_time; say run(until=…), or use step()")
        self.step(max(0, steps_to_reach(until, self._clock.delta_time) - self.steps))
        _save(self.world, self._folder, self.scenario, self.warnings)

    def add_system(
        self,
        system: esper.Processor,
        *,
        name: str | None = None,
        phase: str | None = None,
        before: Names = (),
        after: Names = (),
    ) -> None:
        """Run any esper processor in every step from the next one on.

        Without a place of its own it runs once the agents have decided, before they move.
        """
        self._schedule.add(system, name=name, phase=phase, before=before, after=after)
        self._schedule.follows_esper = True

    def add_obstacle(self, points: Polygon) -> None:
        self.world.resource(Walls).add(as_obstacle(points, self.scenario.world))

    def add_policy(self, policy: PolicySpec) -> None:
        check_policy(policy, self.scenario.world)
        self.world.resource(Policies).add(policy)

    @contextmanager
    def entities(self) -> Iterator[World]:
        """Between steps, let esper's own functions act on this simulation's entities."""
        with self.world:
            try:
                yield self.world
            finally:
                if not self._clock.is_stepping:
                    self.world.catch_up_with_esper()
                    self.world.apply_removals()

    def close(self) -> None:
        """Finish the result files, and release the esper world and the threads."""
        if self._finish.alive:
            self._refuse_unless_between_steps()
        self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _refuse_unless_between_steps(self) -> None:
        if not self._finish.alive:
            raise RunError("the simulation is closed; make a new one")
        if self._clock.is_stepping:
            raise RunError("a system cannot step or close the simulation that it is part of")


def _warn(log: list[str], message: str) -> None:
    if message not in log:
        log.append(message)
        warnings.warn(message, SimulationWarning, stacklevel=3)


def _save(world: World, folder: ResultFolder | None, scenario: Scenario, log: list[str]) -> None:
    if folder is None:
        return
    folder.flush()
    folder.describe(describe_run(world, scenario, folder.steps, log))


def _finish(world: World, folder: ResultFolder | None, scenario: Scenario, log: list[str]) -> None:
    try:
        _save(world, folder, scenario, log)
    finally:
        world.resource(Workers).close()
        world.close()
