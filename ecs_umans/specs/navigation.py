"""Where agents go: a <Navigation> element, as Python."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

import shapely

from ecs_umans.declarations.attributes import Attribute, Declared, Value, Words, attribute
from ecs_umans.errors import InputError, suggest
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Area, Line, Point

_NUMBER = Attribute(name="", xml="", kind=float, at_least=0)


class Numbers(tuple[float, ...], Value):
    """As text, they have spaces between them. None is negative."""

    @classmethod
    def coerce(cls, value: Any) -> Any:
        parts = value.replace(", ", " ").split() if isinstance(value, str) else value
        parts = parts if hasattr(parts, "__iter__") else [parts]
        return cls(_NUMBER.parse(str(part)) for part in parts)

    def __str__(self) -> str:
        return " ".join(map(_NUMBER.format, self))


def require_shape(owner: str, name: str, shape: Any) -> None:
    if isinstance(shape, str):
        raise InputError(f"{owner}: {name}={shape!r} must be coordinates, or WKT")


class Place(Declared):
    """Somewhere to go: an area, or a point."""

    id: str = attribute(meaning="one word; journeys name it")
    area: Area | None = attribute(
        None, "`xmin,ymin,xmax,ymax` or WKT; it is reached on entering", unit="m"
    )
    point: Point | None = attribute(None, "`x,y`, in place of an area", unit="m")
    radius: float = attribute(0.5, "how near to the point is near enough", unit="m", above=0)
    capacity: float = attribute(
        2.0, "how many it lets through, for a choice by queue", unit="1/s", above=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_shape(f"place {self.id}", "area", self.area)
        if (self.area is None) == (self.point is None):
            raise InputError(f"place {self.id} needs either an area or a point")

    @property
    def region(self) -> Area:
        """Its area; or that around its point, since a crowd cannot all step on one spot."""
        if self.point is None:
            return cast(Area, self.area)
        disc = shapely.Point(self.point.x, self.point.y).buffer(self.radius, quad_segs=3)
        return Area(disc.exterior.coords[:-1])


class Door(Declared):
    """A thin wall while it is closed. Those with no other way wait in front of it."""

    id: str = attribute(meaning="one word")
    line: Line = attribute(meaning="`x1,y1,x2,y2`, across the opening", unit="m")
    open: bool = attribute(True, "at the start")
    open_at: Numbers = attribute(Numbers(), "the times at which it opens", unit="s")
    close_at: Numbers = attribute(Numbers(), "the times at which it closes", unit="s")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_shape(f"door {self.id}", "line", self.line)
        opens_first = min(self.open_at, default=math.inf) < min(self.close_at, default=math.inf)
        if (self.open_at or self.close_at) and opens_first == self.open:
            state, hint = ("open", "false") if self.open else ("closed", "true")
            raise InputError(f'door {self.id} is {state} already; write open="{hint}"')
        if both := set(self.open_at) & set(self.close_at):
            raise InputError(f"door {self.id} both opens and closes at {min(both):g} s; keep one")

    @property
    def wall(self) -> Polygon:
        """The obstacle that it is while closed."""
        return *self.line.points, self.line.points[-1]


class Go(Declared):
    """One leg of a journey."""

    to: Words = attribute(meaning="a place, or several to choose from")
    choose: Literal["nearest", "shares", "queue"] | None = attribute(
        None, "by walking distance (the default), by `shares`, or by the time that each would take"
    )
    shares: Numbers = attribute(Numbers(), "a weight for each place")
    wait: float = attribute(0.0, "how long to stay there", unit="s", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("choose", self.choose or ("shares" if self.shares else "nearest"))
        if not self.to:
            raise InputError("a leg needs a place to go to")
        if (self.choose == "shares") != bool(self.shares):
            raise InputError('shares="…" and choose="shares" go together')
        if self.shares and (len(self.shares) != len(self.to) or not sum(self.shares)):
            raise InputError(f"give {len(self.to)} shares, one for each place, and not all 0")


class Journey(Declared):
    """Legs to walk, one after another."""

    legs: Sequence[Go]
    id: str = attribute(meaning="one word; agents and sources name it")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("legs", tuple(self.legs))
        if not self.legs or not all(isinstance(leg, Go) for leg in self.legs):
            raise InputError(f'journey {self.id} needs legs; add <Go to="…"/>')


@dataclass(frozen=True, kw_only=True)
class Navigation:
    """With this, even if it is empty, agents find their way around obstacles."""

    places: Sequence[Place] = ()
    doors: Sequence[Door] = ()
    journeys: Sequence[Journey] = ()

    def __post_init__(self) -> None:
        for name, kind in ("places", Place), ("doors", Door), ("journeys", Journey):
            object.__setattr__(self, name, items := tuple(getattr(self, name)))
            if not all(isinstance(item, kind) for item in items):
                raise InputError(f"{name} must all be of the class {kind.__name__}")
        for _, message in navigation_errors(self.places, self.doors, self.journeys):
            raise InputError(message)

    @property
    def all_journeys(self) -> dict[str, Sequence[Go]]:
        """A place's id also stands for the journey that goes just there."""
        direct = {place.id: (Go(to=Words([place.id])),) for place in self.places}
        return direct | {journey.id: journey.legs for journey in self.journeys}


def navigation_errors(
    places: Sequence[Place], doors: Sequence[Door], journeys: Sequence[Journey]
) -> Iterator[tuple[object, str]]:
    """Each with the item that is wrong."""
    groups: list[Sequence[Any]] = [[*places, *journeys], doors]
    for group in groups:
        taken = set()
        for item in group:
            if item.id in taken or Words.coerce(item.id) != (item.id,):
                yield item, f"the id {item.id!r} must be one word, and used only once"
            taken.add(item.id)
    known = [place.id for place in places]
    for leg in (leg for journey in journeys for leg in journey.legs):
        for name in (name for name in leg.to if name not in known):
            yield leg, f"there is no place {name!r}; {suggest(name, known)}"


def journey_error(name: str, navigation: Navigation | None) -> str | None:
    known = navigation.all_journeys if navigation else {}
    if name in known:
        return None
    hint = suggest(name, known) if known else "define it in <Navigation>"
    return f"there is no journey or place {name!r}; {hint}"
