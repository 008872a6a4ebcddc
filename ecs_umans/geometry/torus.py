"""A world that wraps around, centred on the origin."""

import math
from typing import NamedTuple

from ecs_umans.compiled.jit import helper
from ecs_umans.errors import InputError
from ecs_umans.limits import MOST_REPEATS


class Torus(NamedTuple):
    """A size of 0 means that the world does not wrap."""

    width: float = 0.0
    height: float = 0.0

    def refuse_span(self, width: float, height: float, what: str) -> None:
        """Whatever reaches around the world is repeated each time, which has to end somewhere."""
        if self.width and max(width / self.width, height / self.height) > MOST_REPEATS:
            raise InputError(
                f"{what} reaches more than {MOST_REPEATS} times around the {self.width:g} × "
                f"{self.height:g} m toric world; make it smaller, or the world larger"
            )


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
