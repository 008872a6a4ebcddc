"""The floors, landings and flights of a building, laid side by side on one *sheet*.

Each surface that people walk on is a *layer*, with a number. An agent's Position is its place in
the plan, whatever its layer. Searches and routes, however, work on the sheet, where layer n lies
n strides to the east. So the cell grid, the tree of walls and the road map need not know of floors:
nothing on one layer is near anything on another. A flat world is layer 0 alone, and its sheet is
its plan.

A flight meets the surface at each of its ends along a *seam*. Whoever is near one is copied to the
other side, as in a toric world, and whoever crosses one changes layer.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, Records, record_type
from ecs_umans.errors import InputError, suggest
from ecs_umans.geometry.edge_tree import EdgeTree, build_tree
from ecs_umans.geometry.edges import EDGE, Polygon
from ecs_umans.geometry.vectors import Vector

STRIDE = 5003.0
"""Metres from one layer to the next. With a round number they would share the grid's buckets."""
WIDEST_PLAN, LONGEST_REACH = 2000.0, 1000.0
"""In metres, so that no search gets from one layer to the next."""

HIP_ROOM = 0.1
"""Metres from each side of an escalator's steps to its balustrade, which is in its outline."""

NO_LAYER = -1
_BESIDE_A_SEAM = 1.0  # metres

SEAM = record_type(
    **{name: EDGE[name] for name in EDGE.names or ()},
    to=np.int64,
    shift=np.float64,  # along the sheet, to that layer
    depth=np.float64,  # how far from it someone is still seen from there
)
"""A `Seam` for kernels: an edge on the sheet, whose right side is the layer that it leads from."""

_SLOPE = record_type(
    elevation=np.float64,
    rise=np.float64,
    run=np.float64,
    width=np.float64,
    x=np.float64,  # the middle of the bottom
    y=np.float64,
    up_x=np.float64,  # a unit vector in the plan
    up_y=np.float64,
    cosine=np.float64,
    belt_speed=np.float64,
)


@dataclass(frozen=True)
class Surface:
    """One layer: a floor, a landing, or a flight of a stair or an escalator."""

    name: str
    elevation: float
    """In metres; of a flight, at its bottom."""
    kind: str = "floor"
    """`floor`, `landing`, `stair` or `escalator`."""
    floor: int = 0
    """The layer of the floor that it is, or that it rises from."""
    part_of: str = ""
    """The id of its stair or escalator."""
    outline: tuple[Vector, ...] = ()
    """In the plan; a floor has none. A flight's goes counter-clockwise, its bottom first."""
    rise: float = 0.0
    lower: int = NO_LAYER
    upper: int = NO_LAYER
    """The layers at the ends of a flight."""
    belt_speed: float = 0.0
    """Of an escalator, in m/s along the slope; negative if it runs down."""

    @property
    def is_flight(self) -> bool:
        return self.lower != NO_LAYER

    @property
    def bottom(self) -> tuple[Vector, ...]:
        return self.outline[:2]

    @property
    def top(self) -> tuple[Vector, ...]:
        return self.outline[2:]

    @property
    def run(self) -> Vector:
        """From the middle of a flight's bottom to that of its top, in the plan."""
        x, y = np.mean(self.top, axis=0) - np.mean(self.bottom, axis=0)
        return float(x), float(y)

    @property
    def width(self) -> float:
        """Of a flight's steps, at its narrower end."""
        beside = 2 * HIP_ROOM * (self.kind == "escalator")
        return min(math.dist(*self.bottom), math.dist(*self.top)) - beside


class Seam(NamedTuple):
    """One way across the end of a flight."""

    origin: int
    to: int
    line: tuple[Vector, ...]
    """In the plan. The layer `origin` is on its right."""
    flight: int
    """Which of the two layers that is."""


@dataclass(frozen=True)
class Layers:
    """The surfaces of a building, by their numbers. It is false in a flat world."""

    transient = ("seams", "seam_tree", "names", "floors", "slopes")

    surfaces: tuple[Surface, ...] = ()
    middle: float = 0.0
    """The x of the middle of the plan."""

    def __bool__(self) -> bool:
        return bool(self.surfaces)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(surface.name for surface in self.surfaces)

    @cached_property
    def floors(self) -> list[int]:
        """Their layers, from the lowest up."""
        numbers = [n for n, surface in enumerate(self.surfaces) if surface.kind == "floor"]
        return sorted(numbers, key=lambda number: self.surfaces[number].elevation)

    def number_of(self, name: str | None) -> int:
        """Without a name, it is the floor that is listed first."""
        if name is None:
            return 0
        if name not in self.names:
            hint = suggest(name, self.names) if self else "put a <Floor> into <World>"
            raise InputError(f"there is no floor {name!r}; {hint}")
        return self.names.index(name)

    def on_sheet(self, points: Iterable[Vector], name: str | None) -> tuple[Vector, ...]:
        """From the plan of the layer with that name."""
        return shifted(points, self.number_of(name))

    def number_at(self, x: float) -> int:
        """The layer that a point of the sheet is on."""
        return round((x - self.middle) / STRIDE) if self else 0

    def numbers_at(self, xs: Doubles) -> Integers:
        """The same for many points."""
        if not self:
            return np.zeros(len(xs), np.int64)
        return np.round((xs - self.middle) / STRIDE).astype(np.int64)

    def name_at(self, x: float) -> str | None:
        return self.names[self.number_at(x)] if self else None

    def in_plan(self, point: Vector) -> Vector:
        """From the sheet."""
        return shifted([point], -self.number_at(point[0]))[0]

    def cut_at_seams(self, path: Iterable[Vector]) -> list[list[Vector]]:
        """A way on the sheet, as one stretch for each layer that it passes."""
        runs = itertools.groupby(path, lambda point: self.number_at(point[0]))
        return [list(run) for _, run in runs]

    def heights(self, numbers: Integers, positions: Doubles) -> Doubles:
        """In metres, of people on those layers at those places in the plan."""
        slope, (x, y) = self.slopes[numbers], positions.T
        along = (x - slope["x"]) * slope["up_x"] + (y - slope["y"]) * slope["up_y"]
        heights: Doubles = slope["elevation"] + slope["rise"] * (along / slope["run"]).clip(0, 1)
        return heights

    @cached_property
    def slopes(self) -> Records:
        """A `_SLOPE` for each layer."""
        rows = []
        for each in self.surfaces:
            start, way = (np.mean(each.bottom, 0), each.run) if each.is_flight else ((0, 0), (1, 0))
            run, width = np.hypot(*way), each.width if each.is_flight else 0
            angle = run / np.hypot(run, each.rise), each.belt_speed
            rows.append(
                (each.elevation, each.rise, run, width, *start, *np.divide(way, run), *angle)
            )
        return np.array(rows, _SLOPE)

    @cached_property
    def seams(self) -> tuple[Seam, ...]:
        """Each end of each flight, onto the flight and off it."""
        return tuple(
            seam
            for number, flight in enumerate(self.surfaces)
            if flight.is_flight
            for other, line in ((flight.lower, flight.bottom), (flight.upper, flight.top))
            for seam in (Seam(other, number, line, number), Seam(number, other, line[::-1], number))
        )

    @cached_property
    def seam_tree(self) -> EdgeTree:
        """Of `SEAM`s. From its end only the nearer half of a flight is seen, as under a ceiling."""
        records = []
        for seam in self.seams:
            start, end = np.array(shifted(seam.line, seam.origin))
            size, run = np.hypot(*(end - start)), np.hypot(*self.surfaces[seam.flight].run)
            depth = run / 2 if seam.origin == seam.flight else np.inf
            edge = *start, *(end - start) / size, size, False
            records.append((*edge, seam.to, (seam.to - seam.origin) * STRIDE, depth))
        return build_tree(np.array(records, SEAM))

    @property
    def shafts(self) -> list[Polygon]:
        """On the sheet: the ground that each flight takes from the surfaces at its ends."""
        return [
            shifted(self.surfaces[seam.flight].outline, seam.origin)
            for seam in self.seams
            if seam.to == seam.flight
        ]

    def across_seams(self, points: Polygon) -> Iterator[Polygon]:
        """The copies, on the other side, of a thin wall on the sheet that is right by a seam."""
        line = shapely.LineString(points)
        for seam in self.seams:
            if line.dwithin(shapely.LineString(shifted(seam.line, seam.origin)), _BESIDE_A_SEAM):
                yield shifted(points, seam.to - seam.origin)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            tuple(
                Surface(**each | {"outline": tuple((x, y) for x, y in each["outline"])})
                for each in stored["surfaces"]
            ),
            stored["middle"],
        )


FLAT = Layers()


def shifted(points: Iterable[Vector], layers: int) -> tuple[Vector, ...]:
    """So many layers further along the sheet."""
    return tuple((x + layers * STRIDE, y) for x, y in points)
