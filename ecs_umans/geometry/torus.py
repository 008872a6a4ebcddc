"""A world that wraps around, centred on the origin."""

import math
from typing import NamedTuple

from ecs_umans.compiled.jit import helper


class Torus(NamedTuple):
    """A size of 0 means that the world does not wrap."""

    width: float = 0.0
    height: float = 0.0


@helper
def wrap(coordinate: float, period: float) -> float:
    """The same place, between −period/2 and period/2."""
    if period == 0 or abs(coordinate) <= period / 2:
        return coordinate
    return coordinate - period * math.floor(coordinate / period + 0.5)


@helper
def image_shifts(low: float, high: float, period: float, margin: float) -> range:
    """The whole periods by which the interval can shift and be within `margin` of the world."""
    if period == 0:
        return range(0, 1)
    bound = period / 2 + margin
    return range(math.ceil((-bound - high) / period), math.floor((bound - low) / period) + 1)
