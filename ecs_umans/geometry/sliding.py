"""Keep a moving point from crossing any edge."""

from typing import Any

from ecs_umans.compiled.arrays import Indices, Records
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.collisions import two_sided_edge_rate
from ecs_umans.geometry.edges import (
    after_moving,
    distance_to,
    free_normal,
    nearest_point,
    seen_from,
)
from ecs_umans.geometry.vectors import Vector, dot, unit

SKIN = 5e-4
"""A point stays this many metres off an edge, so that no rounding can put it on the far side."""

_SLIDES = 3
SLIDING_ROOM = (_SLIDES + 2) * SKIN
"""A slide can be stopped by edges up to this much further away than the move is long."""

_ON_THE_EDGE = 1e-8


@helper
def slide(edges: Records, near: Indices, x: float, y: float, dx: float, dy: float) -> Vector:
    """What is left of the move (dx, dy) once it has slid along the edges in its way.

    Every attempt is a straight line from the start that is tested against all `near` edges, so
    the move that comes out crosses none, whatever the speed or the shape of the corner.
    """
    fraction = 1.0
    for attempt in range(_SLIDES + 1):
        fraction, normal_x, normal_y = 1.0, 0.0, 0.0
        for index in near:
            contact = _contact(edges[index], x, y, dx, dy)
            if contact[0] < fraction:
                fraction, normal_x, normal_y = contact
        if fraction == 1 or attempt == _SLIDES:
            break
        # Lift the end of the move out of the wall, and a little more, so that it stays clear.
        lift = SKIN - (1 - fraction) * dot(dx, dy, normal_x, normal_y)
        dx, dy = dx + lift * normal_x, dy + lift * normal_y
    return dx * fraction, dy * fraction


@helper
def _contact(edge: Any, x: float, y: float, dx: float, dy: float) -> tuple[float, float, float]:
    """The fraction of the move at which it enters the edge's skin (1: never), and the normal."""
    view = seen_from(edge, x, y)
    distance = distance_to(view)
    fraction = 0.0
    if distance > SKIN + _ON_THE_EDGE:
        rate = two_sided_edge_rate(view, SKIN, dx, dy)
        if rate <= 1:
            return 1.0, 0.0, 0.0
        fraction = 1 / rate

    if distance > _ON_THE_EDGE:
        to_x, to_y = nearest_point(after_moving(view, dx * fraction, dy * fraction))
        normal_x, normal_y = unit(-to_x, -to_y)
    elif edge.two_sided:  # it started on a thin wall, and may step off either way
        normal_x, normal_y = 0.0, 0.0
    else:
        normal_x, normal_y = free_normal(view)
    return (fraction if dot(dx, dy, normal_x, normal_y) < 0 else 1.0), normal_x, normal_y
