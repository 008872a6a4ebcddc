"""The shortest ways to each destination, for discs of one size.

Waypoints that can see each other are linked, which makes a *visibility graph*. For a destination,
Dijkstra's method gives every waypoint its distance and its successor. All agents that go there
share that table.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles, Floats, Integers, Records, record_type
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.errors import InputError
from ecs_umans.geometry.edge_tree import build_tree
from ecs_umans.geometry.edges import Polygon, edges_of
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.space import solid_of
from ecs_umans.geometry.vectors import Vector, dot, length
from ecs_umans.limits import MOST_CORNERS
from ecs_umans.navigation.corners import waypoints_around
from ecs_umans.navigation.sight import NO_EDGE, Obstructions, Way, blocker, door_penalty

STRAIGHT, NO_WAY = -1, -2
"""In place of a waypoint: the destination is in sight, or it cannot be reached."""

_SIDE = record_type(x=np.float64, y=np.float64, dx=np.float64, dy=np.float64, end_y=np.float64)
"""`end_y` is exactly the next side's `y`, which `y + dy` may miss by a rounding."""
_INSIDE = 0.02  # metres; the aim lies this far within an area

Destination = Area | Vector


class VisibilityGraph(NamedTuple):
    """What kernels need of a `RoadMap`. Row d of the last three belongs to destination d."""

    around: Obstructions
    waypoints: Records
    sides: Records
    """The destinations' outlines. A point is one side with no length."""
    side_spans: Integers
    distances: Doubles
    successors: NDArray[np.int32]


class RoadMap:
    def __init__(
        self, polygons: Sequence[Polygon], doors: Sequence[Polygon], clearance: float
    ) -> None:
        self._polygons = polygons
        self._around = Obstructions(build_tree(edges_of(polygons)), edges_of([]), clearance)
        self._waypoints = waypoints_around(polygons, doors, clearance)
        if (count := len(self._waypoints)) > MOST_CORNERS:
            raise InputError(
                f"the plan has {count:,} corners, and routing takes {MOST_CORNERS:,}; simplify it"
            )
        self._links = np.empty((count, count), np.float32)
        _link(self._around, self._waypoints, self._links)
        self.forget(closed_doors=())

    def forget(self, closed_doors: Sequence[Polygon]) -> None:
        """Drop all destinations, so that their ways are found anew."""
        self._around = self._around._replace(closed_doors=edges_of(closed_doors))
        self.numbers: dict[Hashable, int] = {}
        count = len(self._waypoints)
        tables = np.empty((0, 2), np.int64), np.empty((0, count)), np.empty((0, count), np.int32)
        self.graph = VisibilityGraph(self._around, self._waypoints, np.empty(0, _SIDE), *tables)

    def number_of(self, destination: Destination) -> int:
        if destination not in self.numbers:
            number, graph = len(self.numbers), self.graph
            sides = (
                self._outline(destination)
                if isinstance(destination, Area)
                else np.array([[*destination, 0, 0, destination[1]]])
            )
            sides = np.array(sides, np.float64, order="C").view(_SIDE)[:, 0]
            first = graph.side_spans[number - 1, 1] if number else 0
            self.graph = graph = graph._replace(
                sides=_with_rows(graph.sides, first + len(sides)),
                side_spans=_with_rows(graph.side_spans, number + 1),
                distances=_with_rows(graph.distances, number + 1),
                successors=_with_rows(graph.successors, number + 1),
            )
            graph.sides[first : first + len(sides)], graph.side_spans[number] = (
                sides,
                (first, first + len(sides)),
            )
            _find_ways(graph, self._links, number, np.zeros(len(self._waypoints), np.bool_))
            self.numbers[destination] = number
        return self.numbers[destination]

    def distances(self, points: Doubles, destination: Destination) -> Doubles:
        """Infinite where there is no way."""
        number, found = self.number_of(destination), np.empty(len(points))
        _measure(self.graph, number, np.ascontiguousarray(points, np.float64), found)
        return found

    def path(self, start: Vector, destination: Destination) -> list[Vector]:
        number, points = self.number_of(destination), [start]
        waypoint = _first_waypoint(self.graph, number, *map(float, start))
        while waypoint >= 0:
            points.append((self._waypoints[waypoint].x, self._waypoints[waypoint].y))
            waypoint = self.graph.successors[number, waypoint]
        return (
            [*points, straight_to(self.graph, number, *points[-1], math.inf)[1]]
            if waypoint == STRAIGHT
            else []
        )

    def _outline(self, area: Area) -> Doubles:
        """Of the part that a centre can be in. If there is none, it is enough to touch the area."""
        clearance = self._around.clearance
        near = area.polygon.buffer(3 * clearance)
        solids = [shapely.intersection(solid_of(each), near) for each in self._polygons]
        walls = shapely.union_all(solids).buffer(clearance, quad_segs=4)
        for growth in -_INSIDE, 0, clearance:
            if (part := area.polygon.buffer(growth, join_style="mitre").difference(walls)).area:
                break
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(part)))
        return np.concatenate(
            [np.empty((0, 5)), *(np.hstack([r[:-1], np.diff(r, axis=0), r[1:, 1:]]) for r in rings)]
        )


def _with_rows(array: NDArray[Any], rows: int) -> NDArray[Any]:
    if rows <= len(array):
        return array
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])


@helper
def sides_of(graph: VisibilityGraph, destination: int) -> slice:
    return slice(graph.side_spans[destination, 0], graph.side_spans[destination, 1])


@helper
def nearest_on(side: Any, x: float, y: float) -> Vector:
    squared = dot(side.dx, side.dy, side.dx, side.dy)
    share = (
        clamp(dot(x - side.x, y - side.y, side.dx, side.dy) / squared, 0.0, 1.0) if squared else 0.0
    )
    return side.x + share * side.dx, side.y + share * side.dy


@helper
def straight_to(
    graph: VisibilityGraph, destination: int, x: float, y: float, bound: float
) -> tuple[float, Vector]:
    """The nearest point of the destination that is in sight, if it is nearer than `bound`."""
    best, aim, suspect = bound, (x, y), NO_EDGE
    for side in graph.sides[sides_of(graph, destination)]:
        to_x, to_y = nearest_on(side, x, y)
        way = Way(x, y, to_x - x, to_y - y)
        distance = length(way.dx, way.dy)
        if distance < best:
            suspect = blocker(graph.around, way, suspect)
            if suspect == NO_EDGE and distance + door_penalty(graph.around, way) < best:
                best, aim = distance + door_penalty(graph.around, way), (to_x, to_y)
    return best, aim


@helper
def best_way(
    graph: VisibilityGraph, destination: int, x: float, y: float, bound: float
) -> tuple[float, int]:
    """The length and the first waypoint of the shortest way, if it is shorter than `bound`."""
    best, suspect = straight_to(graph, destination, x, y, bound)[0], NO_EDGE
    chosen = STRAIGHT if best < bound else NO_WAY
    for index, waypoint in enumerate(graph.waypoints):
        way, rest = Way(x, y, waypoint.x - x, waypoint.y - y), graph.distances[destination, index]
        if rest < best and dot(way.dx, way.dy, way.dx, way.dy) < (best - rest) ** 2:
            found = blocker(graph.around, way, suspect)
            if found != NO_EDGE:
                suspect = found
                continue
            distance = length(way.dx, way.dy) + door_penalty(graph.around, way) + rest
            if distance < best:
                best, chosen = distance, index
    return best, chosen


@kernel
def _link(around: Obstructions, waypoints: Records, links: Floats) -> None:
    for i, start in enumerate(waypoints):
        links[i, i], suspect = math.inf, NO_EDGE
        for j in range(i):
            way = Way(start.x, start.y, waypoints[j].x - start.x, waypoints[j].y - start.y)
            found = blocker(around, way, suspect)
            links[i, j] = links[j, i] = length(way.dx, way.dy) if found == NO_EDGE else math.inf
            suspect = suspect if found == NO_EDGE else found


@kernel
def _find_ways(
    graph: VisibilityGraph, links: Floats, destination: int, is_settled: NDArray[np.bool_]
) -> None:
    waypoints, distances, successors = (
        graph.waypoints,
        graph.distances[destination],
        graph.successors[destination],
    )
    for i, waypoint in enumerate(waypoints):
        distances[i] = straight_to(graph, destination, waypoint.x, waypoint.y, math.inf)[0]
        successors[i] = STRAIGHT
    while True:
        nearest, least = NO_WAY, math.inf
        for i in range(len(waypoints)):
            if not is_settled[i] and distances[i] < least:
                nearest, least = i, distances[i]
        if nearest == NO_WAY:
            return
        is_settled[nearest], to = True, waypoints[nearest]
        for i, start in enumerate(waypoints):
            if least + links[nearest, i] < distances[i]:
                way = Way(start.x, start.y, to.x - start.x, to.y - start.y)
                distance = least + links[nearest, i] + door_penalty(graph.around, way)
                if distance < distances[i]:
                    distances[i], successors[i] = distance, nearest


@kernel
def _measure(graph: VisibilityGraph, destination: int, points: Doubles, found: Doubles) -> None:
    for k in range(len(points)):
        found[k] = best_way(graph, destination, points[k, 0], points[k, 1], math.inf)[0]


@kernel
def _first_waypoint(graph: VisibilityGraph, destination: int, x: float, y: float) -> int:
    return best_way(graph, destination, x, y, math.inf)[1]
