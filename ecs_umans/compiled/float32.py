"""Single-precision maths that vectorises.

A vector instruction handles twice as many float32 as float64 values. One plain literal such as
`0.5` promotes a whole formula to float64, so hot loops write `f32(0.5)` or use these constants.
A call to the C library's exp, sin or atan2 stops a loop from vectorising at all, so these are
polynomials, good to a few units in the last place.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ecs_umans.compiled.jit import helper

f32 = cast(Callable[[Any], float], np.float32)

ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)
PI = f32(math.pi)
INFINITY = f32(math.inf)

_EXP_SERIES = tuple(f32(1 / math.factorial(power)) for power in range(7))
_SINE_SERIES = tuple(f32((-1) ** term / math.factorial(2 * term + 1)) for term in range(7))
_ARCTAN_SERIES = tuple(f32((-1) ** term / (2 * term + 1)) for term in range(7))
_LN_2 = f32(math.log(2))
_LOG2_E = f32(1 / math.log(2))
_TAN_EIGHTH_PI = f32(math.tan(math.pi / 8))


@helper
def square(x: float) -> float:
    return x * x


@helper
def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@helper
def larger(candidate: float, best: float) -> float:
    """The larger of the two, ignoring a `candidate` that is NaN. It is one instruction."""
    return candidate if candidate > best else best


@helper
def _series(terms: tuple[float, ...], x: float) -> float:
    """A polynomial of seven terms, by Horner's rule."""
    tail = terms[3] + x * (terms[4] + x * (terms[5] + x * terms[6]))
    return terms[0] + x * (terms[1] + x * (terms[2] + x * tail))


@helper
def decay(x: float) -> float:
    """exp(−x) for x ≥ 0. It is 0 beyond x = 60, before slow subnormal numbers can arise."""
    halvings = np.rint(x * _LOG2_E)
    remainder = halvings * _LN_2 - x
    power_of_two = np.int32((127 - np.int32(halvings)) << 23).view(np.float32)  # exponent bits
    return _series(_EXP_SERIES, remainder) * f32(power_of_two) if x < f32(60) else ZERO


@helper
def sine_and_cosine(angle: float) -> tuple[float, float]:
    """For an angle between −π and π."""
    # Both are the sine of an angle within ±π/2, where the series converges fast.
    for_sine = math.copysign(min(abs(angle), PI - abs(angle)), angle)
    for_cosine = HALF * PI - abs(angle)
    return (
        for_sine * _series(_SINE_SERIES, square(for_sine)),
        for_cosine * _series(_SINE_SERIES, square(for_cosine)),
    )


@helper
def unsigned_angle(x: float, y: float) -> float:
    """|atan2(y, x)|, and 0 at the origin."""
    short, long = min(abs(x), abs(y)), max(abs(x), abs(y))
    # Fold the angle to within ±π/8, take the series, and unfold it again.
    near_diagonal = short > _TAN_EIGHTH_PI * long
    slope = (short - long if near_diagonal else short) / (short + long if near_diagonal else long)
    angle = slope * _series(_ARCTAN_SERIES, square(slope))
    angle = angle + PI / f32(4) if near_diagonal else angle
    angle = HALF * PI - angle if abs(y) > abs(x) else angle
    angle = PI - angle if x < ZERO else angle
    return angle if long > ZERO else ZERO
