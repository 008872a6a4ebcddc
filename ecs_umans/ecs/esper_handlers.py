"""The handlers of esper's events in one world.

esper keeps them in sets, whose order changes from run to run, and tidies a dead one out of
whichever world is current just then. These run in the order in which they were set, and tidy up
after themselves.
"""

import weakref
from collections.abc import Callable, Iterator, Mapping
from types import MethodType
from typing import Any

Handler = Callable[..., Any]
Reference = Callable[[], Handler | None]


class HandlersOfEvent:
    """As much of a set of weak references as esper uses."""

    def __init__(self) -> None:
        self._references: list[Reference] = []

    def __iter__(self) -> Iterator[Reference]:
        self._references = [each for each in self._references if each() is not None]
        return (each for each in self._references[:] if each() is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, reference: Reference) -> bool:
        return any(each() == reference() for each in self)

    def add(self, reference: Reference) -> None:
        if (handler := reference()) is not None and reference not in self:
            self._references.append(_weak(handler))

    def remove(self, reference: Reference) -> None:
        self._references = [each for each in self if each() != reference()]


class Handlers(dict[str, HandlersOfEvent]):
    """By the name of the event."""

    def __setitem__(self, event: str, empty_set: Any) -> None:
        super().__setitem__(event, HandlersOfEvent())

    def add(self, event: str, handler: Handler) -> None:
        self.setdefault(event, HandlersOfEvent()).add(lambda: handler)


def listed(registry: Mapping[str, Any]) -> list[tuple[str, Handler]]:
    """The living handlers of any esper world, each with its event."""
    pairs = [(event, each()) for event, group in [*registry.items()] for each in [*group]]
    return [(event, handler) for event, handler in pairs if handler is not None]


def tidy_up_after(handler: Handler, group: Any) -> None:
    """Let it leave one of esper's own sets when it dies, even if another world is current."""
    if isinstance(group, set):
        group.discard(_weak(handler))
        group.add(_weak(handler, group.discard))


def owner_of(handler: Handler) -> object | None:
    return handler.__self__ if isinstance(handler, MethodType) else None


def name_of(handler: Handler) -> str:
    return str(getattr(handler, "__qualname__", handler))


def _weak(handler: Handler, on_death: Callable[[Any], Any] | None = None) -> Reference:
    kind = weakref.WeakMethod if isinstance(handler, MethodType) else weakref.ref
    return kind(handler, on_death)
