"""A shape that is to be drawn on a plan."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from ecs_umans.errors import InputError
from ecs_umans.geometry.shapes import Area, Line, Point
from ecs_umans.geometry.vectors import Vector

SKIPPED, NOT_CHOSEN, GAP, CLOSED_GAP = "skipped", "not chosen", "gap", "closed gap"
"""The kinds of `Sketch`."""


@dataclass(frozen=True)
class Mark:
    """A mark is one shape to draw on a plan, as a plug-in's `shapes` method gives it.

    Args:
        shape: An `Area`, a `Line` or a `Point`, in metres.
        kind: Its entry in the picture's key, such as "bench".
        name: A text to write beside it.
        colour: Any colour that matplotlib knows.
        opacity: From 0, which is invisible, to 1.
        floor: In a building, the name of its floor.
        is_open: For a door or a gate. It is drawn dashed while it is open, and solid while shut.
        is_dotted: For a line that people may cross, so that it is not taken for a wall.
        start_time: The time from which pictures of a run show it, in s.
        end_time: The time until which they show it, in s. By default, to the end.

    Example:
        >>> from ecs_umans.plugins import Mark, Point
        >>> Mark(Point(2, 3), "fountain", name="north", colour="blue")
        Mark(shape=Point(x=2, y=3), kind='fountain', name='north', colour='blue', ...)
    """

    shape: Area | Line | Point
    kind: str
    _: KW_ONLY
    name: str | None = None
    colour: str = "#cc79a7"
    opacity: float = 1.0
    floor: str | None = None
    is_open: bool | None = None
    is_dotted: bool = False
    start_time: float = 0.0
    end_time: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.shape, Area | Line | Point):
            raise InputError(f"a Mark needs an Area, a Line or a Point, not {self.shape!r}")
        if not 0 <= self.opacity <= 1:
            raise InputError(f"a Mark's opacity goes from 0 to 1, and cannot be {self.opacity!r}")
        if self.is_dotted and (not isinstance(self.shape, Line) or self.is_open is not None):
            raise InputError("only a Mark of a Line can be dotted, and only without is_open")

    @property
    def points(self) -> tuple[Vector, ...]:
        shape = self.shape
        return ((shape.x, shape.y),) if isinstance(shape, Point) else shape.points


def key_entry(mark: Mark) -> str:
    """What a picture's key calls it, such as "place" or "door: shut"."""
    if mark.is_open is None:
        return str(mark.kind)
    return f"{mark.kind}: {'open' if mark.is_open else 'shut'}"


def mark_as_json(mark: Mark) -> dict[str, Any]:
    """In plain Python types, as `run.json` keeps it."""
    colour: Any = mark.colour
    return {
        "points": [[float(x), float(y)] for x, y in mark.points],
        "kind": str(mark.kind),
        "name": None if mark.name is None else str(mark.name),
        "colour": str(colour) if isinstance(colour, str) else list(map(float, colour)),
        "opacity": float(mark.opacity),
        "floor": None if mark.floor is None else str(mark.floor),
        "is_open": None if mark.is_open is None else bool(mark.is_open),
        "is_dotted": bool(mark.is_dotted),
        "start_time": float(mark.start_time),
        "end_time": None if mark.end_time is None else float(mark.end_time),
    }


def mark_from_json(kept: dict[str, Any]) -> Mark:
    points, colour, end_time = kept["points"], kept["colour"], kept["end_time"]
    shape = Point.coerce(*points) if len(points) == 1 else (Area if points[2:] else Line)(points)
    return Mark(
        shape,
        str(kept["kind"]),
        name=None if kept["name"] is None else str(kept["name"]),
        colour=colour,
        opacity=kept["opacity"],
        floor=kept["floor"],
        is_open=None if kept["is_open"] is None else bool(kept["is_open"]),
        is_dotted=bool(kept.get("is_dotted")),
        start_time=float(kept["start_time"]),
        end_time=None if end_time is None else float(end_time),
    )


class Sketch(NamedTuple):
    """Shapes of a floor plan that `check --draw` points out, such as those that were skipped."""

    kind: str
    shapes: tuple[Any, ...]
    """As shapely has them."""
    floor: str | None
