"""The ground plan of a service point: where its servers are, and where its queue stands."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.geometry.shapes import Area, lines_between
from ecs_umans.geometry.space import Space, solid_of, widened
from ecs_umans.geometry.vectors import Vector
from ecs_umans.resources.walls import Walls

STEP = 0.5
"""The most metres between two points of a file."""

HEAD_ROOM = 0.4  # metres between a place and the first who waits for it
_SHOULDER = 0.2  # metres between a file and a wall
_LOOK_AHEAD = 1.2  # metres; a file bends early enough to leave a way round it
_APART = 0.8  # metres between two files, or two folds of one
_BENDS = np.radians([0, 30, -30, 60, -60, 90, -90])


def counters_in(region: Area, servers: int, walls: Walls) -> Doubles:
    """A spot for each server's customer: in a row along the place, or several if it is deep."""
    bounds = widened(region.bounds, _SHOULDER, _SHOULDER)
    floor = region.polygon - Space(walls.fixed).solid_within(bounds).buffer(_SHOULDER)
    floor = floor if floor.area else region.polygon
    first, corner, last = np.array(shapely.oriented_envelope(region.polygon).exterior.coords[:3])
    short, long = sorted([first - corner, last - corner], key=lambda side: math.hypot(*side))
    columns = min(servers, math.ceil(math.sqrt(servers * math.hypot(*long) / math.hypot(*short))))
    row, column = np.divmod(np.arange(servers), columns)
    along, across = (column + 0.5) / columns, (row + 0.5) / (row[-1] + 1)
    spots = shapely.points(corner + np.outer(along, long) + np.outer(across, short))
    on_the_floor: Doubles = shapely.get_coordinates(shapely.shortest_line(floor, spots))[::2]
    return on_the_floor


def file_along(drawn: Sequence[Vector], region: Area) -> list[list[float]]:
    """The end that is nearer to the place is the head. What is too near is left out."""
    first, last = shapely.distance(region.polygon, shapely.points([drawn[0], drawn[-1]]))
    line = shapely.remove_repeated_points(shapely.LineString(drawn[:: -1 if last < first else 1]))
    points = shapely.get_coordinates(line.segmentize(STEP))
    is_clear = shapely.distance(region.polygon, shapely.points(points)) > HEAD_ROOM / 2
    kept: list[list[float]] = points[is_clear.argmax() if is_clear.any() else -1 :].tolist()
    return kept


class FileGround:
    """The floor on which files start and grow. They keep off walls, doors, stairs and each other.

    `others` are shapes on the sheet: those of all service points.
    """

    def __init__(self, walls: Walls, others: Iterable[Area]) -> None:
        solids = map(solid_of, (*walls.fixed, *walls.layers.shafts))
        self._walls = shapely.STRtree(list(solids))
        self._taboos = shapely.STRtree([*map(solid_of, walls.doors), *(a.polygon for a in others)])

    def head_for(self, region: Area, comer: Vector) -> list[list[float]]:
        """The start of a file that nobody drew: off the free side that faces the comer most."""
        corners = shapely.get_coordinates(shapely.orient_polygons(region.polygon))
        sides, middles = np.diff(corners, axis=0), (corners[:-1] + corners[1:]) / 2
        sides, middles = sides[sides.any(axis=1)], middles[sides.any(axis=1)]
        outward = sides[:, ::-1] * (1, -1) / np.hypot(*sides.T)[:, None]
        heads, toward = middles + HEAD_ROOM * outward, comer - corners[:-1].mean(axis=0)
        is_free = ~_meets(self._walls, lines_between(middles, heads), 0)
        is_free &= ~_meets(self._walls, shapely.points(heads), _SHOULDER / 2)
        if not is_free.any():
            return [list(comer)]
        return [heads[np.where(is_free, outward @ toward, -np.inf).argmax()].tolist()]

    def next_point(
        self, file: list[list[float]], region: Area, files: Iterable[list[list[float]]]
    ) -> list[float] | None:
        """Straight on if there is room, and otherwise round the slightest bend that has some."""
        end = np.array(file[-1])
        before = file[-2] if len(file) > 1 else _nearest_in(region, end)
        angles = math.atan2(*(end - before)[::-1]) + _BENDS
        ways = np.column_stack([np.cos(angles), np.sin(angles)])
        taken = [p for each in files for p in (_all_but_the_end(each) if each is file else each)]
        crowd = shapely.multipoints(np.reshape(taken, (-1, 2)))
        for reach in _LOOK_AHEAD, STEP:
            ahead = lines_between(end + STEP * ways, end + (reach + 0.01) * ways)
            is_barred = _meets(self._walls, ahead, _SHOULDER) | _meets(self._taboos, ahead, STEP)
            is_barred |= _meets(self._walls, lines_between(end, end + STEP * ways), 0)
            is_barred |= shapely.dwithin(crowd, ahead, _APART)
            if not is_barred.all():
                point: list[float] = (end + STEP * ways[is_barred.argmin()]).tolist()
                return point
        return None


def lengths_along(file: Sequence[Sequence[float]]) -> Doubles:
    """From the head to each point."""
    return np.append(0.0, np.hypot(*np.diff(file, axis=0).T).cumsum())


def _all_but_the_end(file: list[list[float]]) -> list[list[float]]:
    lengths = lengths_along(file)
    return file[: lengths.searchsorted(lengths[-1] - _APART)]


def _nearest_in(region: Area, point: Doubles) -> Any:
    return shapely.shortest_line(region.polygon, shapely.Point(point)).coords[0]


def _meets(tree: Any, shapes: Any, distance: float) -> Any:
    return np.isin(np.arange(len(shapes)), tree.query(shapes, "dwithin", distance)[0])
