"""Find the nearby waypoints that are in sight of a point, however large the plan is.

The search goes outward through a tree of both walls and waypoints. It keeps a *horizon*: for each
narrow sector, the distance beyond which nothing matters. A wall draws the horizon in, as in a
depth buffer. So does a waypoint in sight, for the whole *cone* of sectors that it lies in: whatever
is further in that direction can be reached by way of it, with hardly a detour (a Yao graph).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Records, record_type
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.edge_tree import EdgeTree, build_tree
from ecs_umans.geometry.edges import EDGE, distance_to, point_on, seen_from
from ecs_umans.geometry.vectors import cross, length
from ecs_umans.navigation.heap import NOT_QUEUED, Heap, pop, push
from ecs_umans.navigation.sight import NO_EDGE, Obstructions, Way, blocker

NEAREST, ALL, ANY = range(3)
"""Which of the waypoints in sight to find: the nearest in each cone, every one, or just one."""

_SECTORS, _SECTORS_PER_CONE = 128, 4
_WALL = -1
_PAST_A_DOOR = 4.0  # metres

_LANDMARK = record_type(
    **{name: EDGE[name] for name in EDGE.names or ()},
    waypoint=np.int64,  # its number on its layer, or _WALL
    is_tight=np.bool_,
)


class Landmarks(NamedTuple):
    edges: Records
    nodes: Records
    """A tree of the walls and waypoints, in which a waypoint is an edge with no length."""
    doors: EdgeTree
    """Whether open or closed."""


class Scratch(NamedTuple):
    """Memory for the search, with a row for each thread."""

    horizon: Doubles
    found: Integers
    nodes: Integers
    gaps: Doubles
    places: Integers
    """The last three make a heap of the tree's nodes, the nearest on top."""


def scratch_for(threads: int, landmarks: Landmarks, waypoints: int) -> Scratch:
    shape, found = (threads, len(landmarks.nodes)), np.empty((threads, waypoints), np.int64)
    heap = np.empty(shape, np.int64), np.empty(shape), np.empty(shape, np.int64)
    return Scratch(np.empty((threads, _SECTORS)), found, *heap)


def index_landmarks(
    edges: Records, doors: Records, waypoints: Records, numbers: Integers
) -> Landmarks:
    landmarks = np.zeros(len(edges) + len(waypoints), _LANDMARK)
    walls, points = landmarks[: len(edges)], landmarks[len(edges) :]
    for name in EDGE.names or ():
        walls[name] = edges[name]
    for name in "x", "y", "is_tight":
        points[name] = waypoints[name]
    walls["waypoint"], points["waypoint"] = _WALL, numbers
    return Landmarks(*build_tree(landmarks), build_tree(doors))


@helper
def look_around(
    around: Obstructions,
    landmarks: Landmarks,
    part: Any,
    x: float,
    y: float,
    which: int,
    scratch: Scratch,
    thread: int,
) -> int:
    """Count waypoints in sight on the layer `part`, and list their numbers in `scratch.found`."""
    horizon, found = scratch.horizon[thread], scratch.found[thread]
    heap = Heap(scratch.nodes[thread], scratch.gaps[thread], scratch.places[thread])
    horizon[:] = math.inf
    waiting, count, suspect = _queue(heap, 0, landmarks, 0, x, y), 0, NO_EDGE
    while waiting and not (which == ANY and count):
        place, waiting = pop(heap, waiting), waiting - 1
        node = landmarks.nodes[place]
        if node.x_max < part.x_min or node.x_min > part.x_max or _is_hidden(node, x, y, horizon):
            continue
        if not node.edge_count:
            for child in place + 1, landmarks.nodes[place + 1].after_subtree:
                waiting = _queue(heap, waiting, landmarks, child, x, y)
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            mark = landmarks.edges[index]
            if mark.waypoint == _WALL:
                _hide_behind(mark, x, y, around.clearance, horizon)
                continue
            way = Way(x, y, mark.x - x, mark.y - y)
            distance, sector = length(way.dx, way.dy), int(_bearing(way.dx, way.dy)) % _SECTORS
            if distance > horizon[sector] or not part.x_min <= mark.x <= part.x_max:
                continue
            edge = blocker(around, way, suspect)
            if edge != NO_EDGE:
                suspect = edge
                continue
            found[count] = mark.waypoint
            count += 1
            if which == NEAREST:
                _close_cone(
                    sector, _horizon_behind(mark, way, landmarks, around.clearance), horizon
                )
    return count


@helper
def _queue(heap: Heap, size: int, landmarks: Landmarks, place: int, x: float, y: float) -> int:
    heap.keys[place], heap.places[place] = _gap(landmarks.nodes[place], x, y), NOT_QUEUED
    return push(heap, size, place)


@helper
def _horizon_behind(waypoint: Any, way: Way, landmarks: Landmarks, clearance: float) -> float:
    """From where on it stands in for others. A tight spot may lead nowhere; a door may close."""
    distance = length(way.dx, way.dy)
    if waypoint.is_tight or distance <= clearance:
        return math.inf
    is_past_a_door = blocker(Obstructions(landmarks.doors, clearance), way, NO_EDGE) != NO_EDGE
    return distance + _PAST_A_DOOR * is_past_a_door


@helper
def _close_cone(sector: int, distance: float, horizon: Doubles) -> None:
    """The axes run down the middle of cones. Along a border, rows of seats would close only one."""
    first = sector - (sector + _SECTORS_PER_CONE // 2) % _SECTORS_PER_CONE
    for each in range(first, first + _SECTORS_PER_CONE):
        horizon[each % _SECTORS] = min(horizon[each % _SECTORS], distance)


@helper
def _bearing(dx: float, dy: float) -> float:
    """In sectors, counter-clockwise from the east. It rises with the angle, and is cheaper."""
    size = abs(dx) + abs(dy)
    rise = dy / size if size else 0.0
    return (2 - rise if dx < 0 else rise if dy >= 0 else 4 + rise) * (_SECTORS / 4)


@helper
def _direction(bearing: int) -> tuple[float, float]:
    """The inverse of that. It is no unit vector."""
    quarters = bearing % _SECTORS * (4 / _SECTORS)
    dx = abs(quarters - 2) - 1
    return dx, 1 - abs(dx) if quarters < 2 else abs(dx) - 1


@helper
def _gap(box: Any, x: float, y: float) -> float:
    return length(clamp(x, box.x_min, box.x_max) - x, clamp(y, box.y_min, box.y_max) - y)


@helper
def _is_hidden(box: Any, x: float, y: float, horizon: Doubles) -> bool:
    """Whether it lies beyond the horizon, in every sector between its outermost corners."""
    gap = _gap(box, x, y)
    if gap == 0:
        return False
    west, east, south, north = box.x_min - x, box.x_max - x, box.y_min - y, box.y_max - y
    near_x, near_y = clamp(0.0, west, east), clamp(0.0, south, north)
    first_x, last_x = (east, west) if south > 0 else (west, east) if north < 0 else (near_x, near_x)
    first_y, last_y = (
        (south, north) if west > 0 else (north, south) if east < 0 else (near_y, near_y)
    )
    first, last = int(_bearing(first_x, first_y)), int(_bearing(last_x, last_y))
    for sector in range(first, first + (last - first) % _SECTORS + 1):
        if horizon[sector % _SECTORS] >= gap:
            return False
    return True


@helper
def _hide_behind(wall: Any, x: float, y: float, clearance: float, horizon: Doubles) -> None:
    """Only in the sectors that it blocks entirely. A disc must keep clear of its ends too."""
    edge = seen_from(wall, x, y)
    if edge.side == 0:
        return
    first, last = (edge.last, edge.first) if edge.side > 0 else (edge.first, edge.last)  # leftward
    (ax, ay), (bx, by) = point_on(edge, first), point_on(edge, last)
    to_a, to_b, margin = length(ax, ay), length(bx, by), 0.9 * min(clearance, distance_to(edge))
    start = _bearing(ax + ay * margin / to_a, ay - ax * margin / to_a)
    end = _bearing(bx - by * margin / to_b, by + bx * margin / to_b)
    end += _SECTORS if end < start else 0
    before = math.inf
    for bearing in range(math.ceil(start), math.floor(end) + 1):
        dx, dy = _direction(bearing)
        depth = max(to_a, to_b)
        if cross(ax, ay, dx, dy) > 0 and cross(dx, dy, bx, by) > 0:
            depth = abs(edge.side / cross(edge.along_x, edge.along_y, dx, dy)) * length(dx, dy)
        sector = (bearing - 1) % _SECTORS
        horizon[sector], before = min(horizon[sector], max(before, depth)), depth
