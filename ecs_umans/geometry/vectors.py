"""Two-dimensional vectors, as pairs of numbers. Each function keeps its arguments' precision."""

import math

from ecs_umans.compiled.float32 import ONE, ZERO, unsigned_angle
from ecs_umans.compiled.jit import helper

Vector = tuple[float, float]


@helper
def dot(ax: float, ay: float, bx: float, by: float) -> float:
    """The dot product of a and b."""
    return ax * bx + ay * by


@helper
def cross(ax: float, ay: float, bx: float, by: float) -> float:
    """Positive if b points to the left of a."""
    return ax * by - ay * bx


@helper
def length(x: float, y: float) -> float:
    """The length of a vector."""
    return math.sqrt(x * x + y * y)


@helper
def inverse_or_zero(size: float) -> float:
    return ONE / size if size > ZERO else ZERO


@helper
def unit(x: float, y: float) -> Vector:
    """The direction of a vector, or (0, 0) if it has none."""
    scale = inverse_or_zero(length(x, y))
    return x * scale, y * scale


@helper
def limited(x: float, y: float, longest: float) -> Vector:
    """The vector, shortened if need be."""
    if x * x + y * y <= longest * longest:
        return x, y
    scale = longest / length(x, y)
    return x * scale, y * scale


@helper
def angle_between(ax: float, ay: float, bx: float, by: float) -> float:
    """From 0 to π, in float32. It is 0 if either vector is 0."""
    return unsigned_angle(dot(ax, ay, bx, by), cross(ax, ay, bx, by))


@helper
def cosine_between(ax: float, ay: float, bx: float, by: float) -> float:
    """It is 0 if either vector is 0."""
    lengths = math.sqrt(dot(ax, ay, ax, ay) * dot(bx, by, bx, by))
    return dot(ax, ay, bx, by) * inverse_or_zero(lengths)
