"""The systems of a world. The schedule sorts them once, and esper runs them."""

import inspect
from collections.abc import Callable, Iterable

import esper

from ecs_umans.ecs.ordering import Entry, ambiguities, in_order
from ecs_umans.ecs.system import Phase, System
from ecs_umans.ecs.world import World
from ecs_umans.errors import InputError, suggest

Names = str | Iterable[str]
Process = Callable[[], None]
Wrapper = Callable[[Entry, Process], Process]
"""Given a system and what runs it, returns what is to run in its place."""

SYNC_POINT = "SyncPoint"


class Schedule:
    def __init__(self, world: World, warn: Callable[[str], None]) -> None:
        self.follows_esper = False
        """Whether systems may add components or delete entities behind the world's back."""
        self._world = world
        self._warn = warn
        self._entries: list[Entry] = []
        self._wrappers: list[Wrapper] = []
        self._installed: list[type[esper.Processor]] = []
        self._changed = True

    def add(
        self,
        system: esper.Processor,
        *,
        name: str | None = None,
        phase: str | None = None,
        before: Names = (),
        after: Names = (),
    ) -> None:
        """Add a system. The arguments extend what its class declares."""
        _refuse_unless_runnable(system)
        name = name or type(system).__name__
        if any(entry.name == name for entry in self._entries):
            raise InputError(f"there is a system called {name} already; give this one a name=")
        self._entries.append(
            Entry(
                name=name,
                system=system,
                phase=_as_phase(phase or getattr(system, "phase", None), name),
                before=_as_names(before) + _as_names(getattr(system, "before", ())),
                after=_as_names(after) + _as_names(getattr(system, "after", ())),
                writes=tuple(getattr(system, "writes", ())),
            )
        )
        if isinstance(system, System):
            system.world = self._world
        self._changed = True

    def wrap(self, wrapper: Wrapper) -> None:
        """Put something around every system, such as a stopwatch."""
        self._wrappers.append(wrapper)
        self._changed = True

    @property
    def names(self) -> list[str]:
        """The systems' names, in the order in which they run."""
        return [entry.name for entry in in_order(self._entries)]

    def prepare(self) -> None:
        """Hand esper the systems with their priorities, if they have changed."""
        if not self._changed:
            return
        ordered = in_order(self._entries)
        for ambiguity in ambiguities(ordered):
            self._warn(ambiguity)
        sync_point = _stand_in(SYNC_POINT, self._apply_structural_changes)
        before_output = sum(entry.phase != Phase.OUTPUT for entry in ordered)
        ordered.insert(before_output, Entry(SYNC_POINT, sync_point, Phase.REMOVE))

        with self._world:
            while self._installed:
                esper.remove_processor(self._installed.pop())
            for place, entry in enumerate(ordered):
                system = self._processor_for(entry)
                esper.add_processor(system, priority=len(ordered) - place)
                self._installed.append(type(system))
        self._changed = False

    def _processor_for(self, entry: Entry) -> esper.Processor:
        process: Process = entry.system.process
        for wrapper in self._wrappers:
            process = wrapper(entry, process)
        if process == entry.system.process and type(entry.system) not in self._installed:
            return entry.system
        return _stand_in(entry.name, process)  # esper tells processors apart by their type

    def _apply_structural_changes(self) -> None:
        if self.follows_esper:
            self._world.catch_up_with_esper()
        self._world.apply_removals()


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


def _as_phase(phase: str | None, system_name: str) -> Phase | None:
    try:
        return None if phase is None else Phase(phase)
    except ValueError:
        cure = suggest(str(phase), map(str, Phase))
        raise InputError(f"{system_name} has the unknown phase {phase!r}; {cure}") from None


def _as_names(names: Names) -> tuple[str, ...]:
    """One name or several. A system's class stands for its name."""
    several = (names,) if isinstance(names, str | type) else names
    return tuple(getattr(name, "__name__", name) for name in several)
