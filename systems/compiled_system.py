"""The base of the classes that `@system` makes: it hands the columns to their compiled loop."""

import functools
import inspect
import zlib
from typing import Any, ClassVar

import numpy as np

from ecs_umans.compiled.arrays import Integers
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Heading, Identity, Kinematics, Position
from ecs_umans.declarations.attributes import attributes_of, checked
from ecs_umans.ecs import Clock, Component, System, World
from ecs_umans.ecs.bindings import Binding, bindings_of
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.errors import InputError
from ecs_umans.formulas.errors import COMPILER_ERRORS, Suspect, formula_error
from ecs_umans.formulas.randomness import refuse_generators
from ecs_umans.formulas.snapshot import Formula, Function, Recompilations
from ecs_umans.formulas.views import Kinds
from ecs_umans.resources.neighbourhood import Neighbourhood
from ecs_umans.resources.random_numbers import FIRST_PURPOSE, Seed
from ecs_umans.systems.agent_loop import (
    RETURNS_NOTHING,
    Agent,
    Crowd,
    Job,
    Nearby,
    Other,
    Surroundings,
    agent_loop,
)
from ecs_umans.user_code.error_context import failure
from ecs_umans.user_code.locations import is_built_in

ALWAYS_SEEN = (Identity, Position, Kinematics, Heading)

_APART = 16  # numbers between the threads' notes, so that each has a cache line to itself


class CompiledSystem(System):
    function: ClassVar[Function]
    only: ClassVar[tuple[type, ...]]
    without: ClassVar[tuple[type, ...]]
    _formula: ClassVar[Formula]
    _kinds: ClassVar[Kinds]
    _written: ClassVar[Kinds]
    _settings: ClassVar[tuple[str, ...]]
    _takes_nearby: ClassVar[bool]
    _takes_bindings = True

    transient = ("_runner",)
    _runner: "Runner | None" = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if "see_through_walls" in bindings_of(self):
            raise InputError("see_through_walls is the same for all agents; give True or False")

    def process(self) -> None:
        if self._runner is None or self._runner.world is not self.world:
            self._runner = Runner(self, self.world)
        self._runner.run()


class Runner:
    """One compiled system at work in one world."""

    def __init__(self, system: CompiledSystem, world: World) -> None:
        self.system, self.world = system, world
        self._kind: Any = type(system)
        self._workers, self._clock = world.resource(Workers), world.resource(Clock)
        self._is_users = not is_built_in(system._formula.function)
        self._is_uncompiled = self._is_users and self._workers.uncompiled
        self._recompilations = Recompilations(type(system).__name__, world.warn)
        self._constants = (
            self._clock.delta_time,
            world.resource(Seed).value,
            FIRST_PURPOSE + zlib.crc32(self._kind.__name__.encode()),
            np.full((self._workers.threads, _APART), NO_ROW),
        )
        self._revision = -1
        self._bound: tuple[bool, ...] = ()
        self._loop: Function | None = None

    def run(self, rows: Integers | None = None) -> None:
        """On the agents that the system selects; or on those of them that are in `rows`."""
        if self._revision != self.world.table.revision:
            self._plan()
        job, system = self._job, self.system
        if rows is not None:
            is_selective = len(job.rows) < len(self.world)
            job = job._replace(
                rows=_read_only(rows[np.isin(rows, job.rows)] if is_selective else rows)
            )
        if not len(job.rows):
            return
        settings: tuple[Any, ...] = ()
        around = None
        if system._settings or system._takes_nearby:
            named = self._settings_for(job)
            settings = tuple(named[name] for name in system._settings)
            self._bound = tuple(isinstance(each, np.ndarray) for each in settings)
            around = self._surroundings(job, named) if system._takes_nearby else None
        arguments = job, self._clock.step, settings, around
        if self._is_uncompiled:
            self._run_uncompiled(*arguments)
        else:
            self._run_compiled(*arguments)
        for kind in self._optional_writes:
            self._attach_where_written(kind)

    def _plan(self) -> None:
        world, system = self.world, self.system
        self._job = Job(
            world.query(*system.only, without=system.without),
            self._crowd({}),
            *self._constants,
        )
        required = world.context.entities.required
        self._optional_writes = [kind for kind in system._written if kind not in required]
        self._revision = world.table.revision

    def _settings_for(self, job: Job) -> dict[str, Any]:
        """Checked each time, since they may be assigned to, and the kernel relies on the types."""
        system, values = self.system, {}
        for name, declared in attributes_of(self._kind).items():
            value = checked(declared, getattr(system, name), self._kind.__name__)
            if isinstance(value, str):
                binding = Binding(system, declared)
                if self._loop is None:
                    binding.warn_if_nobody_has_it(self.world)
                value = binding.values(self.world, job.rows, job.crowd.identities["id"])
            values[name] = value
        return values

    def _surroundings(self, job: Job, settings: dict[str, Any]) -> Surroundings:
        system, given = self.system, settings.get("radius", 0.0)
        own_radii = given if isinstance(given, np.ndarray) else None
        radius = float(given if own_radii is None else own_radii[job.rows].max())
        neighbourhood = self.world.resource(Neighbourhood)
        search = neighbourhood.search(radius, settings.get("see_through_walls", True), own_radii)
        copies = {kind: self.world.table.store(kind).columns.copy() for kind in system._written}
        return Surroundings(search, self._crowd(copies))

    def _crowd(self, copies: dict[type[Component], Any]) -> Crowd:
        world, kinds = self.world, self.system._kinds
        columns = [copies.get(kind, world.columns(kind)) for kind in ALWAYS_SEEN + kinds]
        return Crowd._make(
            [
                *columns[: len(ALWAYS_SEEN)],
                tuple(columns[len(ALWAYS_SEEN) :]),
                tuple(map(world.table.presence, kinds)),
            ]
        )

    def _run_compiled(self, job: Job, step: int, settings: Any, around: Any) -> None:
        if self._loop is None or self._is_users or settings:
            formula = self._recompilations.noting(self.system._formula.current())
            self._loop = _loop_of(self._kind, formula, self._bound)
        try:
            self._workers.run(self._loop, len(job.rows), job, step, settings, around)
        except Exception as error:
            if not isinstance(
                error, COMPILER_ERRORS
            ):  # machine code knows no lines, but Python does
                last = np.intersect1d(job.progress[:, 0], job.rows)
                self._run_uncompiled(job._replace(rows=last), step, settings, around)
            raise formula_error(self._suspect(), step, error) from None

    def _run_uncompiled(self, job: Job, step: int, settings: Any, around: Any) -> None:
        self._loop = _loop_of(self._kind, self.system._formula.function, self._bound)
        try:
            with np.errstate(all="ignore"):  # as in compiled code
                inspect.unwrap(self._loop)(Block(0, len(job.rows), 0), job, step, settings, around)
        except Exception as error:
            when = f"for agent {job.crowd.identities['id'][job.progress[0, 0]]} in step {step}"
            raise failure(type(self.system).__name__, when, error) from error

    def _attach_where_written(self, kind: type[Component]) -> None:
        if not len(rows := self.world.query(without=kind)):
            return
        values, is_written = self.world.columns(kind)[rows], np.zeros(len(rows), np.bool_)
        for field, default in kind.defaults.items():
            is_written |= (
                values[field] != default if default == default else ~np.isnan(values[field])
            )
        self.world.attach_to(rows[is_written], kind)

    def _suspect(self) -> Suspect:
        fields = {each.__name__: each._fields for each in (Agent, Other, Nearby)}
        system = self.system
        name, functions = type(system).__name__, system._formula.parts
        return Suspect(name, functions, fields, system._kinds, RETURNS_NOTHING, may_write=True)


@functools.cache
def _loop_of(kind: Any, formula: Function, bound: tuple[bool, ...]) -> Function:
    refuse_generators(kind.__name__, kind._formula.parts)
    return agent_loop(formula, kind._kinds, kind._written, bound, kind._takes_nearby)


def _read_only(rows: Integers) -> Integers:
    """As a query's are, since a kernel is compiled for one type of array."""
    rows.flags.writeable = False
    return rows
