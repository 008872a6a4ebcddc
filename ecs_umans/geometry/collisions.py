"""When will a moving disc first touch another disc, or an edge?

The answer is a *collision rate*: one over the time to collision, and 0 for never. Unlike the
time, the rate needs no division by the velocity, so trying hundreds of velocities against one
obstacle is a loop of multiplications and one square root.

Each function assumes that the two do not touch yet.
"""

import numpy as np

from ecs_umans.compiled.float32 import ONE, ZERO, larger, square
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.edges import EdgeView, free_normal, point_on
from ecs_umans.geometry.vectors import cross, dot


@helper
def disc_rate(dx: float, dy: float, reach: float, vx: float, vy: float) -> float:
    """For a point that moves at (vx, vy) and a fixed disc at (dx, dy) with radius `reach`.

    This is the larger root of |d·rate − v|² = (reach·rate)². It is negative or NaN for a miss,
    which `larger` then discards.
    """
    inverse_gap = ONE / (dot(dx, dy, dx, dy) - square(reach))
    # The cross product keeps a grazing collision accurate, where b² − ac would cancel.
    discriminant = square(reach) * dot(vx, vy, vx, vy) - square(cross(dx, dy, vx, vy))
    root: float = np.sqrt(discriminant)
    return (dot(dx, dy, vx, vy) + root) * inverse_gap


@helper
def face_rate(edge: EdgeView, shift: float, vx: float, vy: float) -> float:
    """For a moving point and the edge shifted by `shift` toward its free side."""
    normal_x, normal_y = free_normal(edge)
    rate = dot(normal_x, normal_y, vx, vy) * (ONE / (shift - edge.side))
    speed_along = dot(edge.along_x, edge.along_y, vx, vy)
    return rate if (edge.first * rate <= speed_along) & (speed_along <= edge.last * rate) else ZERO


@helper
def edge_rate(edge: EdgeView, radius: float, vx: float, vy: float) -> float:
    """For a moving disc, and an edge's two ends and free side."""
    first_x, first_y = point_on(edge, edge.first)
    last_x, last_y = point_on(edge, edge.last)
    rate = larger(face_rate(edge, radius, vx, vy), ZERO)
    rate = larger(disc_rate(first_x, first_y, radius, vx, vy), rate)
    return larger(disc_rate(last_x, last_y, radius, vx, vy), rate)


@helper
def two_sided_edge_rate(edge: EdgeView, radius: float, vx: float, vy: float) -> float:
    return larger(face_rate(edge, -radius, vx, vy), edge_rate(edge, radius, vx, vy))
