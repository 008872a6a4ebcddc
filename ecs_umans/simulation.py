"""Put a scenario, a world and a schedule together."""

import importlib
import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import esper

from ecs_umans.agents import Agents
from ecs_umans.attributes import Attribute, checked
from ecs_umans.blame import is_built_in
from ecs_umans.compiled.arrays import Integers
from ecs_umans.compiled.random import Seed
from ecs_umans.compiled.workers import Workers, available_cores
from ecs_umans.components import Identity
from ecs_umans.components.events import Events
from ecs_umans.components.roster import Roster
from ecs_umans.costs.policies import Policies
from ecs_umans.costs.policy_spec import PolicySpec
from ecs_umans.ecs import Clock, Schedule, World
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.ecs.profile import Profile
from ecs_umans.ecs.schedule import Names, ScheduledSystem
from ecs_umans.errors import InputError, RunError, warn_once
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.walls import Walls
from ecs_umans.guard import guarded
from ecs_umans.processors import OutputProcessor
from ecs_umans.processors.agents_by_id import AgentsById
from ecs_umans.processors.observation import EntryObservation, Observation, snapshot
from ecs_umans.processors.tracker import Tracker
from ecs_umans.run_description import describe_run
from ecs_umans.scenario import Scenario, load_scenario
from ecs_umans.scenario.scenario import check_policy
from ecs_umans.scenario.worlds import as_obstacle, space_of
from ecs_umans.systems import standard_systems
from ecs_umans.systems.spawning import spawn

if TYPE_CHECKING:
    from ecs_umans.processors.manager import ProcessorManager
    from ecs_umans.results.tables import Results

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
        processors: Sequence[OutputProcessor] = (),
        uncompiled: bool = False,
    ) -> None:
        """`threads` defaults to all cores, and never changes a result. `processors` are measured
        besides the scenario's own. `uncompiled` runs your cost functions as plain Python."""
        if not isinstance(scenario, Scenario):
            raise InputError(f"{scenario!r} is no Scenario; for a file, use Simulation.from_file")
        self.scenario = scenario
        self.seed: int = checked(_SEED, seed, "Simulation")
        self.threads: int = checked(
            _THREADS, available_cores() if threads is None else threads, "Simulation"
        )
        self.warnings: list[str] = []
        for warning in scenario.warnings:
            warn_once(self.warnings, warning)

        self._clock = Clock(scenario.delta_time)
        self._roster = Roster(scenario.delta_time)
        self.world = World(
            self._clock,
            self._roster,
            Seed(self.seed),
            Workers(self.threads, uncompiled=uncompiled),
            Events(self._clock),
            Policies(scenario.policies),
            Walls(scenario.obstacles, scenario.world.torus),
        )
        self.world.set_resource(AgentsById(self.world))
        self.agents = Agents(self.world)
        self.world.set_resource(self.agents)
        self.world.before_removal.append(partial(_announce_removal, self.world))
        self._schedule = Schedule(self.world, partial(warn_once, self.warnings))
        self._schedule.wrap(partial(guarded, self.world))
        for system in standard_systems():
            self._schedule.add(system)
        if scenario.navigation or scenario.sources:
            from ecs_umans.navigation.setup import navigation_systems

            for system in navigation_systems(
                scenario, self.world, partial(warn_once, self.warnings)
            ):
                self._schedule.add(system)
        for place, spec in enumerate(scenario.systems):
            twins = sum(each.name == spec.name for each in scenario.systems[:place])
            self.add_system(
                spec.build(), name=f"{spec.name}-{twins + 1}" if twins else None, every=spec.every
            )

        spawn(self.world, self._roster.enrol_first(scenario.agent_table))

        # Neither of the two may refer to self, or a dropped simulation would never be collected.
        self._release = weakref.finalize(self, _release, self.world)
        self._manager: ProcessorManager | None = None
        if (
            output is not None
            or processors
            or scenario.outputs.processors
            or scenario.outputs.files
        ):
            self._manager = self._start_measuring(processors, output, formats)
            weakref.finalize(self, self._manager.finish)

    @classmethod
    def from_file(
        cls,
        source: str | PathLike[str],
        *,
        policy: str | PathLike[str] | PolicySpec | None = None,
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
    def is_measured(self) -> bool:
        """Whether there are `results`: it has a folder or any output processor."""
        return self._manager is not None

    @property
    def results(self) -> "Results":
        """The tables so far. Assertions are judged when the run ends."""
        if self._manager is None:
            raise InputError("nothing is measured; give the simulation output= or processors=")
        return self._manager.results()

    @property
    def systems(self) -> list[str]:
        """The names of the systems, in the order in which they run."""
        return self._schedule.names

    @property
    def schedule(self) -> list[ScheduledSystem]:
        """The same systems, each with what it reads and writes, and why it stands there."""
        return self._schedule.describe()

    def step(self, steps: int = 1) -> None:
        """Advance. This may go past the scenario's end_time."""
        with self.world:
            self._refuse_unless_able_to_step()
            for _ in range(steps if steps == 1 else checked(_STEPS, steps, "step")):
                self._begin_step()
                try:
                    esper.process()
                except BaseException as error:
                    self._break_off(error)
                    raise
                self._clock.is_stepping = False

    def step_by_system(self) -> Generator[str, None, None]:
        """Make one step, stopping after each system to yield its name.

        A loop that is left early still finishes the step.
        """
        self._refuse_unless_able_to_step()
        self._begin_step()
        is_watched = True
        for name, processor in self._schedule.running:
            try:
                with self.world:
                    processor.process()
            except BaseException as error:
                self._break_off(error)
                raise
            try:
                if is_watched:
                    yield name
            except GeneratorExit:
                is_watched = False
        self._clock.is_stepping = False

    def run(self, until: float | None = None) -> None:
        """Step up to the time `until`; or else to the scenario's end, and finish the results."""
        end = self.scenario.end_time if until is None else checked(_UNTIL, until, "run")
        if end is None:
            raise InputError("the scenario has no end_time; say run(until=…), or use step()")
        if (steps := steps_to_reach(end, self._clock.delta_time) - self.steps) > 0:
            self.step(steps)
        if until is None and self._manager:
            self._manager.finish()

    def add_system(
        self,
        system: esper.Processor,
        *,
        name: str | None = None,
        phase: str | None = None,
        before: Names = (),
        after: Names = (),
        every: int = 1,
    ) -> None:
        """Run any esper processor from the next step on: in every step, or every n-th.

        Without a place of its own it runs once the agents have decided, before they move.
        """
        if isinstance(system, OutputProcessor):
            raise InputError("an output processor goes into Simulation(…, processors=[…])")
        self._schedule.add(system, name=name, phase=phase, before=before, after=after, every=every)
        self._schedule.follows_esper |= not is_built_in(type(system))

    def replace_system(self, name: str, system: esper.Processor) -> None:
        """The new system takes the old one's name and place."""
        self._schedule.replace(name, system)
        self._schedule.follows_esper |= not is_built_in(type(system))

    def remove_system(self, name: str) -> None:
        self._schedule.change(name, is_removed=True)

    def pause_system(self, name: str) -> None:
        self._schedule.change(name, is_paused=True)

    def resume_system(self, name: str) -> None:
        self._schedule.change(name, is_paused=False)

    def on(self, event: str, handler: Callable[[int], Any]) -> None:
        """Call `handler(agent_id)` at each "spawn", "arrival" or "removal"."""
        self.world.resource(Events).subscribe(event, handler)
        self._schedule.follows_esper = True

    def profile(self) -> dict[str, float]:
        """Start timing. The result fills with each system's seconds as the simulation goes on."""
        profile = Profile()
        self._schedule.wrap(profile.timed)
        return profile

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
        if self._release.alive:
            self._refuse_unless_between_steps()
        try:
            if self._manager:
                self._manager.finish()
        finally:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        picture: bytes = importlib.import_module("ecs_umans.views.snapshot").png_of(self)
        return picture

    def _begin_step(self) -> None:
        self._schedule.prepare()
        self._clock.step += 1
        self._clock.is_stepping = True

    def _break_off(self, error: BaseException) -> None:
        self._clock.is_stepping = False
        if self._manager:
            self._manager.fail(error)

    def _refuse_unless_able_to_step(self) -> None:
        self._refuse_unless_between_steps()
        if self._manager:
            self._manager.refuse_if_over()

    def _start_measuring(
        self,
        processors: Sequence[OutputProcessor],
        output: str | PathLike[str] | None,
        formats: Sequence[str],
    ) -> "ProcessorManager":
        from ecs_umans.processors.manager import ProcessorManager  # which loads pyarrow

        scenario, world = self.scenario, self.world
        tracker = Tracker(
            scenario.name, scenario.delta_time, space_of(scenario.world, self.obstacles)
        )
        tracker.component = self.agents.component
        manager = ProcessorManager(
            scenario.outputs,
            processors,
            tracker.before_the_start(0, snapshot(world, self.agents.rows)),
            None if output is None else Path(output),
            formats,
            partial(describe_run, world, scenario, self.warnings),
            partial(warn_once, self.warnings),
        )
        self._schedule.add(entries := EntryObservation())
        self._schedule.add(Observation(world, tracker, entries))
        manager.install(self._schedule, after=["Observation"])
        return manager

    def _refuse_unless_between_steps(self) -> None:
        if not self._release.alive:
            raise RunError("the simulation is closed; make a new one")
        if self._clock.is_stepping:
            raise RunError(
                "a system cannot step or close the simulation, since a step is under way"
            )


def _announce_removal(world: World, rows: Integers) -> None:
    with world:
        world.resource(Events).announce("removal", world.columns(Identity)["id"][rows])


def _release(world: World) -> None:
    world.resource(Workers).close()
    world.close()
