"""The way from any point to a destination: straight, or first to a waypoint in sight."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles, Records, record_type
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.vectors import Vector, dot, length
from ecs_umans.navigation.looking_around import ANY, NEAREST, Landmarks, Scratch, look_around
from ecs_umans.navigation.networks import Network, Part
from ecs_umans.navigation.sight import NO_EDGE, Obstructions, Way, blocker
from ecs_umans.navigation.tolls import Tolls, toll_on

STRAIGHT, NO_WAY = -1, -2
"""In place of a waypoint: the destination is in sight, or it cannot be reached."""

SIDE = record_type(
    x=np.float64,
    y=np.float64,
    dx=np.float64,
    dy=np.float64,
    end_y=np.float64,  # exactly the next side's `y`, which `y + dy` may miss by a rounding
    option=np.int64,  # which of several destinations it belongs to, if any of them will do
)
DESTINATION = record_type(
    part=np.int64,
    first_side=np.int64,
    end_side=np.int64,
    first_entry=np.int64,  # its table, with an entry for each waypoint of its part
    end_entry=np.int64,
)

_MOST_SKIPPED = 16


class Graph(NamedTuple):
    """What kernels need of a `RoadMap`."""

    around: Obstructions
    tolls: Tolls
    network: Network
    destinations: Records
    sides: Records
    """The destinations' outlines. A point is one side with no length."""
    distances: Doubles
    successors: NDArray[np.int32]
    """The destinations' tables, end to end."""


class Ways(NamedTuple):
    """What concerns one destination. The last three go by the waypoints' numbers."""

    around: Obstructions
    tolls: Tolls
    landmarks: Landmarks
    part: Part
    sides: Records
    waypoints: Records
    distances: Doubles
    successors: NDArray[np.int32]


@helper
def ways_to(graph: Graph, destination: int) -> Ways:
    own = graph.destinations[destination]
    part = graph.network.parts[own.part]
    return Ways(
        graph.around,
        graph.tolls,
        graph.network.landmarks,
        Part(part.x_min, part.x_max, part.first, part.end, part.is_large),
        graph.sides[own.first_side : own.end_side],
        graph.network.waypoints[part.first : part.end],
        graph.distances[own.first_entry : own.end_entry],
        graph.successors[own.first_entry : own.end_entry],
    )


@helper
def nearest_on(side: Any, x: float, y: float) -> Vector:
    squared = dot(side.dx, side.dy, side.dx, side.dy)
    share = (
        clamp(dot(x - side.x, y - side.y, side.dx, side.dy) / squared, 0.0, 1.0) if squared else 0.0
    )
    return side.x + share * side.dx, side.y + share * side.dy


@helper
def straight_to(ways: Ways, x: float, y: float, bound: float) -> tuple[float, Vector, int]:
    """The nearest point of the destination that is in sight, if it is nearer than `bound`.

    Returns the length of the way, the point, and the option that it belongs to.
    """
    best, aim, option, suspect = bound, (x, y), 0, NO_EDGE
    for side in ways.sides:
        to_x, to_y = nearest_on(side, x, y)
        way = Way(x, y, to_x - x, to_y - y)
        distance = length(way.dx, way.dy)
        if distance < best:
            suspect = blocker(ways.around, way, suspect)
            if suspect == NO_EDGE:
                distance += toll_on(ways.tolls, way, ways.around.clearance)
                if distance < best:
                    best, aim, option = distance, (to_x, to_y), side.option
    return best, aim, option


@helper
def by_way_of(ways: Ways, waypoint: int, x: float, y: float) -> float:
    """The length of the way, or infinity if its first stretch is blocked."""
    if waypoint == STRAIGHT:
        return straight_to(ways, x, y, math.inf)[0]
    way = Way(x, y, ways.waypoints[waypoint].x - x, ways.waypoints[waypoint].y - y)
    if blocker(ways.around, way, NO_EDGE) != NO_EDGE:
        return math.inf
    return _length_by(ways, way, waypoint)


@helper
def best_way(
    ways: Ways, x: float, y: float, bound: float, scratch: Scratch, thread: int
) -> tuple[float, int]:
    """The length and the first waypoint of the shortest way, if it is shorter than `bound`."""
    if not ways.part.x_min <= x <= ways.part.x_max:
        return bound, NO_WAY
    best = straight_to(ways, x, y, bound)[0]
    chosen = STRAIGHT if best < bound else NO_WAY
    if not ways.part.is_large:
        return _best_of_all(ways, x, y, best, chosen)
    count = look_around(ways.around, ways.landmarks, ways.part, x, y, NEAREST, scratch, thread)
    for number in scratch.found[thread, :count]:
        at = ways.waypoints[number]
        distance = _length_by(ways, Way(x, y, at.x - x, at.y - y), number)
        if distance < best:
            best, chosen = distance, number
    return skip_ahead(ways, x, y, best, chosen)


@helper
def skip_ahead(ways: Ways, x: float, y: float, best: float, chosen: int) -> tuple[float, int]:
    """The links of a large plan are short, so several of a way's waypoints may be in sight."""
    for _ in range(_MOST_SKIPPED):
        if chosen < 0:
            break
        successor = int(ways.successors[chosen])
        onward = by_way_of(ways, successor, x, y)
        if not onward <= best + 1e-4 < math.inf:  # links are rounded to float32
            break
        best, chosen = onward, successor
    return best, chosen


@helper
def has_a_way_nearby(ways: Ways, x: float, y: float, scratch: Scratch) -> bool:
    """Whether the first waypoint to be seen leads there. If not, another still may."""
    if ways.part.is_large and ways.part.x_min <= x <= ways.part.x_max:
        count = look_around(ways.around, ways.landmarks, ways.part, x, y, ANY, scratch, 0)
        for number in scratch.found[0, :count]:
            at = ways.waypoints[number]
            if _length_by(ways, Way(x, y, at.x - x, at.y - y), number) < math.inf:
                return True
    return False


@helper
def _best_of_all(ways: Ways, x: float, y: float, best: float, chosen: int) -> tuple[float, int]:
    suspect = NO_EDGE
    for number, waypoint in enumerate(ways.waypoints):
        way, rest = Way(x, y, waypoint.x - x, waypoint.y - y), ways.distances[number]
        if rest < best and dot(way.dx, way.dy, way.dx, way.dy) < (best - rest) ** 2:
            found = blocker(ways.around, way, suspect)
            if found != NO_EDGE:
                suspect = found
                continue
            distance = _length_by(ways, way, number)
            if distance < best:
                best, chosen = distance, number
    return best, chosen


@helper
def _length_by(ways: Ways, way: Way, waypoint: int) -> float:
    toll = toll_on(ways.tolls, way, ways.around.clearance)
    return float(length(way.dx, way.dy) + toll + ways.distances[waypoint])
