"""The rooms into which a plan's doors divide it, and the ways out of each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.space import solid_of
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.passages import BEYOND, beside
from ecs_umans.navigation.road_map import Destination
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door

NO_ROOM = -1
_SEAL = 0.06  # metres added to walls and doors, which closes the gaps that nobody fits
_OUTSIDE = 1000.0  # metres around the plan


class WayOut(NamedTuple):
    """One door, from one side."""

    entity: int
    door: Door
    line: tuple[Vector, ...]
    """On the sheet, with that side on its right."""
    goes_first: bool
    """Whether it is the side of `first_from`; without that, whether its room is the smaller."""


class Rooms:
    """A door that has the same room on both sides, such as one beside an open arch, is left out."""

    def __init__(self, walls: Walls, doors: Sequence[tuple[int, Door]]) -> None:
        lines = [walls.layers.on_sheet(door.line.points, door.floor) for _, door in doors]
        barriers = [*map(solid_of, walls.fixed), *map(shapely.LineString, lines)]
        solid = shapely.union_all(shapely.buffer(barriers, _SEAL, quad_segs=1))
        ground = solid.envelope.buffer(_OUTSIDE, join_style="mitre")
        self._shapes = shapely.get_parts(ground.difference(solid))
        shapely.prepare(self._shapes)
        self._tree = shapely.STRtree(self._shapes)

        self.ways_out: defaultdict[int, list[WayOut]] = defaultdict(list)
        for (entity, door), line in zip(doors, lines, strict=True):
            sides = line, line[::-1]
            rooms = self.at(np.mean([beside(each, 0, BEYOND) for each in sides], axis=1)).tolist()
            if rooms[0] != rooms[1] and NO_ROOM not in rooms:
                sizes = shapely.area(self._shapes[rooms])
                first = door.side_of(door.first_from) if door.first_from else sizes[1] - sizes[0]
                for room, side, sign in zip(rooms, sides, (1, -1), strict=True):
                    if door.only_from is None or sign * door.side_of(door.only_from) > 0:
                        self.ways_out[room].append(WayOut(entity, door, side, sign * first > 0))

    def at(self, points: Doubles) -> Integers:
        """NO_ROOM for a point in a doorway, or right by a wall."""
        found = np.full(len(points), NO_ROOM)
        which, rooms = self._tree.query(shapely.points(points))
        inside = shapely.contains_xy(self._shapes[rooms], points[which])
        found[which[inside]] = rooms[inside]
        return found

    def holds(self, room: int, destination: Destination) -> bool:
        shape = destination.polygon if isinstance(destination, Area) else shapely.Point(destination)
        return self.touches(room, shape)

    def touches(self, room: int, shape: Any) -> bool:
        return bool(self._shapes[room].intersects(shape))
