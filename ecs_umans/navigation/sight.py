"""Can a disc get from one point to another in a straight line?"""

from typing import Any, NamedTuple

from ecs_umans.compiled.arrays import signed
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.edge_tree import EdgeTree
from ecs_umans.geometry.edges import after_moving, distance_to, point_on, seen_from
from ecs_umans.geometry.vectors import cross, dot, length

NO_EDGE = -1
CLOSED_DOOR = 1e5
"""The metres that a closed door adds to a way, which is so taken only if there is no other."""

_SLACK = 1e-6  # metres


class Obstructions(NamedTuple):
    walls: EdgeTree
    clearance: float


class Way(NamedTuple):
    x: float
    y: float
    dx: float
    dy: float


@helper
def blocker(around: Obstructions, way: Way, suspect: int) -> int:
    """An edge that is in the way, or NO_EDGE. The one that blocked a similar way is tried first."""
    tree, clearance = around.walls, around.clearance
    if suspect != NO_EDGE and blocks(tree.edges[suspect], way, clearance):
        return suspect
    place, size = 0, length(way.dx, way.dy)
    while place < len(tree.nodes):
        node = tree.nodes[place]
        if passes_by(node, way, size, clearance):
            place = node.after_subtree
            continue
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            if blocks(tree.edges[index], way, clearance):
                return signed(index)
        place += 1
    return NO_EDGE


@helper
def passes_by(box: Any, way: Way, size: float, clearance: float) -> bool:
    """Whether a way of that size surely stays clear of the box."""
    half_x, half_y = (box.x_max - box.x_min) / 2, (box.y_max - box.y_min) / 2
    to_x, to_y = (
        box.x_min + half_x - (way.x + way.dx / 2),
        box.y_min + half_y - (way.y + way.dy / 2),
    )
    across = half_x * abs(way.dy) + half_y * abs(way.dx) + clearance * size
    return bool(
        abs(to_x) > half_x + abs(way.dx) / 2 + clearance
        or abs(to_y) > half_y + abs(way.dy) / 2 + clearance
        or abs(cross(way.dx, way.dy, to_x, to_y)) > across
    )


@helper
def blocks(stored: Any, way: Way, clearance: float) -> bool:
    """A way that starts or ends nearer to the edge than the clearance only has to get no nearer."""
    edge = seen_from(stored, way.x, way.y)
    at_the_end = after_moving(edge, way.dx, way.dy)
    if edge.side * at_the_end.side < 0:
        along = (edge.first - at_the_end.first) * edge.side / (edge.side - at_the_end.side)
        if edge.first <= along <= edge.last:
            return True
    elif min(abs(edge.side), abs(at_the_end.side)) >= clearance:
        return False
    needed = min(clearance, distance_to(edge), distance_to(at_the_end)) - _SLACK
    for end in (edge.first, edge.last):
        x, y = point_on(edge, end)
        share = clamp(
            dot(x, y, way.dx, way.dy) / max(dot(way.dx, way.dy, way.dx, way.dy), _SLACK**2),
            0.0,
            1.0,
        )
        if length(x - share * way.dx, y - share * way.dy) < needed:
            return True
    return False
