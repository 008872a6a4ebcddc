"""Work on the sixteen *lanes* of a vector register, with a *mask* that has a bit for each.

The compiler turns most plain loops into vector instructions by itself, but not those that select
some items of many. For those, kernels spell the vectors out:

    near = mask_of(lanes(x, first) <= 5.0)
    pack(lanes(x, first), near, selected, count)

The functions here say in numpy what that means, and `instructions.py` teaches it to numba.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled import instructions
from ecs_umans.compiled.arrays import LANES, Floats
from ecs_umans.compiled.jit import helper


@instructions.loading
def lanes(array: NDArray[Any], first: int) -> NDArray[Any]:
    """Sixteen items. They take + - * / <= == and !=, with other lanes or a number on the right."""
    return array[first : first + LANES]


@instructions.storing
def put(values: Floats, target: Floats, first: int) -> None:
    target[first : first + LANES] = values


@instructions.rooting
def roots(values: Floats) -> Floats:
    return np.sqrt(values)


@instructions.maximising
def larger_lanes(candidates: Floats, best: Floats) -> Floats:
    """A candidate that is NaN is ignored."""
    return np.where(candidates > best, candidates, best)


@instructions.reducing
def largest_lane(values: Floats) -> float:
    """None may be NaN."""
    return float(values.max())


@instructions.masking
def mask_of(flags: NDArray[np.bool_]) -> int:
    return sum(1 << lane for lane in range(LANES) if flags[lane])


@instructions.packing
def pack(values: NDArray[Any], mask: int, target: NDArray[Any], place: int) -> None:
    """Put the masked lanes side by side at `target[place:]`. It may spoil sixteen items there."""
    chosen = [values[lane] for lane in range(LANES) if mask >> lane & 1]
    target[place : place + len(chosen)] = chosen


@helper
def first_lanes(count: int) -> int:
    return (1 << min(count, LANES)) - 1


@helper
def lane_count(mask: int) -> int:
    """The compiler knows this loop, and makes it one instruction."""
    count = 0
    while mask:
        mask, count = mask & (mask - 1), count + 1
    return count


@helper
def lowest_lane(mask: int) -> int:
    return lane_count((mask & -mask) - 1)
