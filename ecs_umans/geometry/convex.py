"""Convex polygons, as counter-clockwise corners in the first rows of an array."""

import math

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.vectors import cross, dot, inverse_or_zero, length


@helper
def cut(corners: Doubles, count: int, normal_x: float, normal_y: float, limit: float) -> int:
    """Keep the part where point·normal ≤ limit, in place. Returns its number of corners."""
    outside = 0
    for k in range(count):
        outside += dot(corners[k, 0], corners[k, 1], normal_x, normal_y) > limit
    if outside == 0 or outside == count:
        return count - outside

    # Sutherland–Hodgman, writing behind the polygon and then moving the result to the front.
    end = count
    x0, y0 = corners[count - 1, 0], corners[count - 1, 1]
    for k in range(count):
        x1, y1 = corners[k, 0], corners[k, 1]
        before, after = (
            dot(x0, y0, normal_x, normal_y) - limit,
            dot(x1, y1, normal_x, normal_y) - limit,
        )
        if before * after < 0:
            fraction = before / (before - after)
            corners[end, 0], corners[end, 1] = x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)
            end += 1
        if after <= 0:
            corners[end, 0], corners[end, 1] = x1, y1
            end += 1
        x0, y0 = x1, y1
    return copy(corners[count:], end - count, corners)


@helper
def cut_to_triangle(corners: Doubles, count: int, triangle: Doubles, x: float, y: float) -> int:
    """Keep the part in a counter-clockwise triangle. The polygon's origin is at (x, y)."""
    for side in range(3):
        start, end = triangle[side], triangle[(side + 1) % 3]
        normal_x, normal_y = end[1] - start[1], start[0] - end[0]
        limit = dot(start[0] - x, start[1] - y, normal_x, normal_y)
        count = cut(corners, count, normal_x, normal_y, limit)
    return count


@helper
def copy(corners: Doubles, count: int, target: Doubles) -> int:
    for k in range(count):
        target[k, 0], target[k, 1] = corners[k, 0], corners[k, 1]
    return count


@helper
def size(corners: Doubles, count: int) -> float:
    twice = 0.0
    for k in range(count):
        following = corners[(k + 1) % count]
        twice += cross(corners[k, 0], corners[k, 1], following[0], following[1])
    return twice / 2


@helper
def passes_through(
    corners: Doubles, count: int, ax: float, ay: float, bx: float, by: float
) -> bool:
    """Whether a stretch of the segment from a to b lies in the polygon."""
    enters, leaves = 0.0, 1.0
    for k in range(count):
        x, y, following = corners[k, 0], corners[k, 1], corners[(k + 1) % count]
        side_x, side_y = following[0] - x, following[1] - y
        if abs(side_x) + abs(side_y) < 1e-9:  # rounding alone would give such a side a direction
            continue
        at_a, at_b = cross(side_x, side_y, ax - x, ay - y), cross(side_x, side_y, bx - x, by - y)
        if at_a < 0 and at_b < 0:
            return False
        if at_a < 0:
            enters = max(enters, at_a / (at_a - at_b))
        elif at_b < 0:
            leaves = min(leaves, at_a / (at_a - at_b))
    return enters < leaves


@helper
def distance_from_origin(corners: Doubles, count: int) -> float:
    """To the outline; infinite if there is none."""
    nearest = math.inf
    for k in range(count):
        x, y, following = corners[k, 0], corners[k, 1], corners[(k + 1) % count]
        side_x, side_y = following[0] - x, following[1] - y
        along = -dot(x, y, side_x, side_y) * inverse_or_zero(dot(side_x, side_y, side_x, side_y))
        along = clamp(along, 0.0, 1.0)
        nearest = min(nearest, length(x + along * side_x, y + along * side_y))
    return nearest
