"""Tell a class that was defined again, as in a notebook, from another class of the same name."""

from types import FrameType
from typing import Any, NamedTuple, Self

from ecs_umans.user_code.locations import is_built_in


class Definition(NamedTuple):
    """Of a component."""

    name: tuple[str, str]
    place: object
    contents: object
    """None if it has methods, which cannot be compared so simply."""

    @classmethod
    def of(cls, kind: Any, body: dict[str, Any], frame: FrameType) -> Self:
        is_plain = not is_built_in(kind) and all(
            name in kind.defaults or name.startswith("__annotat") or name in _OF_ANY_CLASS
            for name in body
        )
        contents = (kind.__bases__, repr(kind.defaults)) if is_plain else None
        return cls((kind.__module__, kind.__qualname__), (frame.f_code, frame.f_lineno), contents)

    def replaces(self, other: Self) -> bool:
        """A function that is called twice makes two classes, and means to."""
        is_local = "<locals>" in self.name[1]
        return self.name == other.name and not (is_local and self.place == other.place)

    def repeats(self, other: Self) -> bool:
        return (
            self.replaces(other) and self.contents is not None and self.contents == other.contents
        )


_OF_ANY_CLASS = (
    *("__module__", "__qualname__", "__doc__"),
    *("__firstlineno__", "__static_attributes__", "__classdictcell__"),
)
