"""Percentiles by rank, which assume nothing about the shape of the distribution."""

from collections.abc import Sequence

import numpy as np

from ecs_umans.compiled.arrays import Doubles

FEWEST_FOR_P95 = 19
"""With fewer values, even the largest is exceeded more often than one time in twenty."""


def percentile(values: Sequence[float] | Doubles, percent: int) -> float:
    """Of n values, the one whose rank is percent/100 · (n + 1), rounded away from the middle.

    A further value exceeds the k-th smallest with a chance of at most 1 − k/(n + 1), so this errs
    on the wide side. Where there is no such rank, it is the first or the last. The 50th is the
    usual median. A value may be infinite, for "longer than was measured".
    """
    ordered = np.sort(values)
    if percent == 50:
        return float(np.median(ordered))
    rank, rest = divmod(percent * (len(ordered) + 1), 100)
    rank += percent > 50 and rest > 0
    return float(ordered[min(max(rank, 1), len(ordered)) - 1])


def upper_bound(values: Sequence[float], percent: int, confidence: float = 0.95) -> float | None:
    """The smallest value that the true percentile is below, with that confidence.

    The number of values below the true percentile is binomial. For the 95th it takes 59 values to
    have any bound, and with fewer this gives None.
    """
    from scipy.special import bdtr

    is_sure = bdtr(np.arange(len(values)), len(values), percent / 100) >= confidence
    return float(np.sort(values)[is_sure.argmax()]) if is_sure.any() else None
