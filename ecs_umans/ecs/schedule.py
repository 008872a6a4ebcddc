"""The systems of a world. The schedule sorts them once, and esper runs them."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import esper

from ecs_umans.declarations.attributes import Attribute, checked
from ecs_umans.ecs.clock import Clock
from ecs_umans.ecs.ordering import (
    Entry,
    ambiguities,
    in_order,
    lost_writes,
    reason_for,
    refuse_stale_reads,
)
from ecs_umans.ecs.system import Phase, System
from ecs_umans.ecs.world import World
from ecs_umans.errors import InputError, suggest
from ecs_umans.user_code.locations import is_built_in

Names = str | Iterable[str]
Process = Callable[[], None]
Wrapper = Callable[[Entry, Process], Process]
"""Given a system and what runs it, returns what is to run in its place."""

SYNC_POINT = "SyncPoint"
EVERY = Attribute(name="every", xml="every", kind=int, default=1, at_least=1)


class ScheduledSystem(NamedTuple):
    name: str
    phase: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    after: tuple[str, ...]
    reason: str
    every: int
    is_paused: bool


class Schedule:
    """Changes take effect at the next step."""

    def __init__(self, world: World, warn: Callable[[str], None]) -> None:
        self.follows_esper = False
        """Whether systems may add components or delete entities behind the world's back."""
        self.running: list[tuple[str, esper.Processor]] = []
        self._world = world
        self._warn = warn
        self._entries: dict[str, Entry] = {}
        self._wrappers: list[Wrapper] = []
        self._changed = True

    def add(
        self,
        system: esper.Processor,
        *,
        name: str | None = None,
        phase: str | None = None,
        before: Names = (),
        after: Names = (),
        every: int = 1,
    ) -> None:
        """Add a system. The arguments extend what its class declares."""
        _refuse_unless_runnable(system)
        name = name or type(system).__name__
        if name in self._entries and not self._entries[name].is_removed:
            raise InputError(f"there is a system called {name} already; give this one a name=")
        own = self.entry_for(system, name)
        self.put_last(
            replace(
                own,
                phase=_as_phase(phase, name) or own.phase,
                before=_as_names(before) + own.before,
                after=_as_names(after) + own.after,
                every=own.every if every == 1 else checked(EVERY, every, name),
            )
        )

    @staticmethod
    def entry_for(system: esper.Processor, name: str) -> Entry:
        """With the place that the system itself declares."""
        return Entry(
            name=name,
            system=system,
            phase=_as_phase(getattr(system, "phase", None), name),
            before=_as_names(getattr(system, "before", ())),
            after=_as_names(getattr(system, "after", ())),
            reads=_declared_types(system, "reads"),
            writes=_declared_types(system, "writes"),
            every=checked(EVERY, getattr(system, "every", 1), name),
        )

    def put_last(self, entry: Entry) -> None:
        """As if it were the latest to be added, in place of any other of its name."""
        self._entries.pop(entry.name, None)
        self._put(entry)

    def replace(self, name: str, system: esper.Processor) -> None:
        """The new system takes the old one's name and place."""
        _refuse_unless_runnable(system)
        reads, writes = (_declared_types(system, access) for access in ("reads", "writes"))
        self.change(name, system=system, reads=reads, writes=writes)

    def entry(self, name: Any) -> Entry:
        """By its name, its class or its instance."""
        present = {each.name: each for each in self._entries.values() if not each.is_removed}
        given = (each.name for each in present.values() if each.system is name)
        name = next(given, getattr(name, "__name__", name))
        if name not in present:
            raise InputError(f"there is no system {name!r}; {suggest(str(name), present)}")
        return present[name]

    def change(self, name: Any, **changes: Any) -> None:
        if _is_measuring((entry := self.entry(name)).system):
            raise InputError(f"{entry.name} is part of the measuring, which has to see every step")
        self._put(replace(entry, **changes))

    def wrap(self, wrapper: Wrapper) -> None:
        """Put something around every system, such as a stopwatch."""
        self._wrappers.append(wrapper)
        self._changed = True

    @property
    def entries(self) -> list[Entry]:
        """In the order in which they were added."""
        return list(self._entries.values())

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.describe()]

    def describe(self) -> list[ScheduledSystem]:
        """The systems in the order in which they run."""
        ordered = [each for each in in_order(self.entries) if not each.is_removed]
        return [
            ScheduledSystem(
                entry.name,
                str(entry.phase),
                _as_names(entry.reads),
                _as_names(entry.writes),
                tuple(e.name for e in ordered if e.name in entry.after or entry.name in e.before),
                reason_for(entry, self._entries[entry.name], ordered),
                entry.every,
                entry.is_paused,
            )
            for entry in ordered
        ]

    def prepare(self) -> None:
        """Hand esper the systems with their priorities, if they have changed."""
        if not self._changed:
            return
        ordered = in_order(self.entries)
        refuse_stale_reads(ordered)
        for warning in (*ambiguities(ordered), *lost_writes(ordered)):
            self._warn(warning)
        sync_point = _stand_in(SYNC_POINT, self._apply_structural_changes)
        before_output = sum(entry.phase != Phase.OUTPUT for entry in ordered)
        ordered.insert(before_output, Entry(SYNC_POINT, sync_point, Phase.REMOVE))

        with self._world:
            while self.running:
                esper.remove_processor(type(self.running.pop()[1]))
            for place, entry in enumerate(ordered):
                if entry.is_running:
                    self.running.append((entry.name, processor := self._processor_for(entry)))
                    esper.add_processor(processor, priority=len(ordered) - place)
        self._changed = False

    def _put(self, entry: Entry) -> None:
        if isinstance(entry.system, System):
            if (
                (home := vars(entry.system).get("world", self._world)) is not self._world
                and home.is_open
                and not _is_measuring(entry.system)
            ):
                raise InputError(f"{entry.name} is in another open simulation; make a second one")
            entry.system.world = self._world
        self._entries[entry.name], self._changed = entry, True
        self.follows_esper |= not (is_built_in(type(entry.system)) or _is_measuring(entry.system))

    def _processor_for(self, entry: Entry) -> esper.Processor:
        process: Process = entry.system.process
        if entry.every > 1:
            process = _now_and_then(process, entry.every, self._world.resource(Clock))
        for wrapper in self._wrappers:
            process = wrapper(entry, process)
        is_second = any(type(other) is type(entry.system) for _, other in self.running)
        if is_second or process != entry.system.process:
            return _stand_in(entry.name, process)  # esper tells processors apart by their type
        return entry.system

    def _apply_structural_changes(self) -> None:
        if self.follows_esper:
            self._world.catch_up_with_esper()
        self._world.apply_removals()


def _is_measuring(system: esper.Processor) -> bool:
    return hasattr(system, "is_measuring")


def _now_and_then(process: Process, every: int, clock: Clock) -> Process:
    return lambda: process() if (clock.step - 1) % every == 0 else None


def _stand_in(name: str, process: Process) -> esper.Processor:
    """A processor of a type of its own, which calls `process`."""
    processor: esper.Processor = type(name, (esper.Processor,), {})()
    vars(processor)["process"] = process
    return processor


def _refuse_unless_runnable(system: object) -> None:
    if isinstance(system, type):
        raise InputError(f"add an instance, {system.__name__}(), not the class")
    if not isinstance(system, esper.Processor):
        raise InputError(f"{system!r} is no system; subclass esper.Processor or ecs_umans.System")
    if type(system).process is esper.Processor.process:
        raise InputError(f"{type(system).__name__} needs a method process(self)")
    try:
        inspect.signature(system.process).bind()
    except TypeError:
        raise InputError(
            f"{type(system).__name__}.process must take no arguments; a System finds the time "
            "step in self.world.resource(Clock).delta_time"
        ) from None


def _declared_types(system: object, access: str) -> tuple[type, ...]:
    declared = getattr(system, access, ())
    kinds = (declared,) if isinstance(declared, type | str) else tuple(declared)
    if not all(isinstance(kind, type) for kind in kinds):
        raise InputError(f"{type(system).__name__}.{access} must list classes, such as (Position,)")
    return kinds


def _as_phase(phase: str | None, system_name: str) -> Phase | None:
    try:
        return None if phase is None else Phase(str(phase).lower())
    except ValueError:
        hint = suggest(str(phase), map(str, Phase))
        raise InputError(f"{system_name} has the unknown phase {phase!r}; {hint}") from None


def _as_names(names: Any) -> tuple[str, ...]:
    """One name or several. A class stands for its name."""
    several = (names,) if isinstance(names, str | type) else names
    return tuple(name.__name__ if isinstance(name, type) else name for name in several)
