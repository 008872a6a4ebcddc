"""The permitted velocity nearest to a wish, within half-planes and a top speed.

This is Seidel's incremental method. If the best velocity so far violates a plane, the new best
lies on that plane's line, which is a one-dimensional problem. Taking the most violated plane
first means that only two or three of a hundred planes are ever looked at closely. Those are
swapped to the front, where they are called *active*.
"""

import math

import numpy as np

from ecs_umans.compiled.arrays import LANES, Floats
from ecs_umans.compiled.float32 import ZERO
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.lanes import lanes, larger_lanes, largest_lane, lowest_lane, mask_of, put
from ecs_umans.costs.cost_function import HalfPlanes, Plane
from ecs_umans.costs.loops import planes_between
from ecs_umans.geometry.vectors import Vector, cross, dot, length, limited

_TOLERANCE = 1e-6  # m/s; the planes are float32
_PARALLEL = 1e-6


@helper
def best_velocity(
    planes: HalfPlanes, walls: int, wish: Vector, max_speed: float, spare: HalfPlanes
) -> Vector:
    """The first `walls` planes always hold. If the rest cannot, their worst violation is least."""
    feasible, x, y = _nearest(planes_between(planes, 0, walls), wish, max_speed)
    if not feasible:  # by rounding, since walls always permit standing still
        x, y = 0.0, 0.0

    feasible, depth = True, 0.0
    for active in range(walls, len(planes.offset)):
        worst = _most_violated(planes, walls, x, y, spare.offset)
        if worst < active or _violation(_plane(planes, worst), x, y) <= depth + _TOLERANCE:
            break
        _swap(planes, active, worst)
        plane, earlier = _plane(planes, active), planes_between(planes, 0, active)
        if feasible:
            feasible, on_x, on_y = _nearest_on_line(plane, earlier, wish, max_speed)
            x, y = (on_x, on_y) if feasible else (x, y)
        if not feasible:
            x, y = _least_violation(plane, earlier, walls, (x, y), max_speed, spare)
            depth = _violation(plane, x, y)
    return x, y


@helper
def _most_violated(planes: HalfPlanes, start: int, x: float, y: float, violations: Floats) -> int:
    """Of those from `start` on. They are padded to whole vectors with planes that always hold."""
    worst = lanes(planes.normal_x, start) * ZERO
    for first in range(start, len(planes.offset), LANES):
        along = lanes(planes.normal_x, first) * x + lanes(planes.normal_y, first) * y
        put(lanes(planes.offset, first) - along, violations, first)
        worst = larger_lanes(lanes(violations, first), worst)
    depth, found = largest_lane(worst), start
    for first in range(start, len(planes.offset), LANES):
        mask = mask_of(lanes(violations, first) == depth)
        found = first + lowest_lane(mask) if mask else found
    return found


@helper
def _nearest(planes: HalfPlanes, wish: Vector, max_speed: float) -> tuple[bool, float, float]:
    """For a few planes, taken in their given order."""
    x, y = limited(wish[0], wish[1], max_speed)
    for k in range(len(planes.offset)):
        if _violation(_plane(planes, k), x, y) > _TOLERANCE:
            earlier = planes_between(planes, 0, k)
            feasible, x, y = _nearest_on_line(_plane(planes, k), earlier, wish, max_speed)
            if not feasible:
                return False, x, y
    return True, x, y


@helper
def _nearest_on_line(
    line: Plane, others: HalfPlanes, wish: Vector, max_speed: float
) -> tuple[bool, float, float]:
    """The line's points are offset·normal + t·(−normal_y, normal_x). Each other plane bounds t."""
    normal_x, normal_y, offset = line
    if abs(offset) > max_speed:
        return False, 0.0, 0.0
    foot_x, foot_y = offset * normal_x, offset * normal_y
    high = math.sqrt(max_speed**2 - offset**2)
    low = -high
    for k in range(len(others.offset)):
        other = _plane(others, k)
        slope = cross(normal_x, normal_y, other[0], other[1])
        shortfall = _violation(other, foot_x, foot_y)
        if slope > _PARALLEL:
            low = max(low, shortfall / slope)
        elif slope < -_PARALLEL:
            high = min(high, shortfall / slope)
        elif shortfall > _TOLERANCE:
            return False, 0.0, 0.0
    t = min(max(cross(normal_x, normal_y, wish[0], wish[1]), low), high)
    return low <= high + _TOLERANCE, foot_x - t * normal_y, foot_y + t * normal_x


@helper
def _least_violation(
    worst: Plane,
    earlier: HalfPlanes,
    walls: int,
    so_far: Vector,
    max_speed: float,
    spare: HalfPlanes,
) -> Vector:
    """Go as deep into `worst` as is possible while no earlier plane is violated more than it."""
    count = 0
    for k in range(len(earlier.offset)):
        normal_x, normal_y, offset = _plane(earlier, k)
        if k >= walls:  # the line along which the two are violated equally
            normal_x, normal_y, offset = normal_x - worst[0], normal_y - worst[1], offset - worst[2]
        size = length(normal_x, normal_y)
        if size > _PARALLEL:
            spare.normal_x[count], spare.normal_y[count] = normal_x / size, normal_y / size
            spare.offset[count] = offset / size
            count += 1
    far_inside = worst[0] * max_speed / _PARALLEL, worst[1] * max_speed / _PARALLEL
    feasible, x, y = _nearest(planes_between(spare, 0, count), far_inside, max_speed)
    return (x, y) if feasible else so_far


@helper
def _plane(planes: HalfPlanes, k: int) -> Plane:
    return (
        np.float64(planes.normal_x[k]),
        np.float64(planes.normal_y[k]),
        np.float64(planes.offset[k]),
    )


@helper
def _violation(plane: Plane, x: float, y: float) -> float:
    return plane[2] - dot(plane[0], plane[1], x, y)


@helper
def _swap(planes: HalfPlanes, first: int, second: int) -> None:
    for values in planes:
        values[first], values[second] = values[second], values[first]
