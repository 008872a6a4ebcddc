"""Tell cheaply whether the entities with some component are still the same."""

import contextlib
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import esper

Kind = TypeVar("Kind")


class Watch(Generic[Kind]):
    """esper gives the very same list until any entity changes. Only then is there more to do."""

    def __init__(self, kind: type[Kind]) -> None:
        self.found: list[tuple[int, Kind]] = []
        """Each entity with its component, oldest first, as of the last look."""
        self._kind, self._known = kind, self.found
        self._answer: list[Any] | None = None

    @contextlib.contextmanager
    def look(self) -> Iterator[bool]:
        """Whether any came, went or was replaced. If dealing with that fails, it is told again."""
        if (answer := esper.get_component(self._kind)) is self._answer:
            yield False
            return
        self.found = sorted(answer)
        yield self._answer is None or not _are_the_same(self._known, self.found)
        self._answer, self._known = answer, self.found


def _are_the_same(some: list[tuple[int, Any]], others: list[tuple[int, Any]]) -> bool:
    """Not just equal: loading a checkpoint puts equal components in the place of the old ones."""
    return len(some) == len(others) and all(
        one[1] is other[1] and one[0] == other[0] for one, other in zip(some, others, strict=True)
    )
