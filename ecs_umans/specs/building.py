"""The floors of a building and what joins them: elements inside <World>, as Python."""

from collections.abc import Iterable
from typing import Any, Literal

from ecs_umans.declarations.attributes import Value, Words, attribute
from ecs_umans.ecs.spec import Spec
from ecs_umans.errors import InputError
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Area, Line, coordinates_in, wkt_points
from ecs_umans.specs.worlds import InfiniteWorld, as_obstacle


class Polygons(tuple[Polygon, ...], Value):
    """The type of an attribute that holds obstacles. As text: `0 0, 1 0, 1 1; 5 5, 6 5, 6 6`."""

    is_a_parameter = False  # nobody sets or sweeps a whole plan

    @classmethod
    def coerce(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = [
                [coordinates_in(point, 2, "x y, x y, x y; …") for point in polygon.split(",")]
                for polygon in value.split(";")
            ]
        if not isinstance(value, Iterable):
            raise InputError("must be a list of polygons, as load_floor_plan gives it")
        return cls(as_obstacle(polygon, InfiniteWorld()) for polygon in value)

    def __str__(self) -> str:
        return "; ".join(map(wkt_points, self))


class Floor(Spec):
    """One storey, with a plan of its own. All floors share the same x and y.

    >>> Floor(id="first", elevation=3.2, obstacles=load_floor_plan("first.wkt"))
    """

    id: str = attribute(meaning="one word; whatever stands on it names it as `floor`")
    elevation: float = attribute(meaning="its height above the ground", unit="m")
    obstacles: Polygons = attribute(
        Polygons(), "its walls; in a file, write a `<FloorPlan>` inside"
    )


class Flights(Spec):
    """What a stair and an escalator share."""

    id: str = attribute(meaning="one word")
    lower: str = attribute(meaning="the floor at its bottom", xml="from")
    upper: str = attribute(meaning="the floor at its top", xml="to")
    bottom: Line = attribute(meaning="`x1,y1,x2,y2`, along the lowest step", unit="m")
    top: Line = attribute(meaning="`x1,y1,x2,y2`, along the highest step", unit="m")


class Stair(Flights):
    """A straight flight between two lines, or two flights with a landing between them.

    If there are floors between `lower` and `upper`, it is repeated in every storey.

    >>> Stair(id="west", lower="ground", upper="first", bottom=(11, 1, 11, 3), top=(5, 1, 5, 3))
    """

    landing: Area | None = attribute(
        None, "`xmin,ymin,xmax,ymax` or WKT: a landing between two flights in each storey", unit="m"
    )
    floors: Words = attribute(Words(), "the floors that it serves, if not all between its ends")


class Escalator(Flights):
    """A flight that carries people one way. They stand on it, and it passes no floor."""

    direction: Literal["up", "down"] = attribute(meaning="which way it runs")
    speed: float = attribute(0.5, "along the slope", unit="m/s", above=0, at_most=2)
    flow: float | None = attribute(
        None, "how many board; by default one for each step and metre of width", unit="1/s", above=0
    )
