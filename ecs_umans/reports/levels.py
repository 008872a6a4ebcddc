"""Fruin's levels of service (Pedestrian Planning and Design, 1971), converted from feet."""

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers

LETTERS = "ABCDEF"

BANDS = {
    "walkway": (0.31, 0.43, 0.72, 1.08, 2.15),
    "stair": (0.54, 0.72, 1.08, 1.54, 2.69),
    "queue": (0.83, 1.08, 1.54, 3.59, 5.38),
}
"""The highest density of the levels A to E, in people per m². F is all beyond E."""

CONGESTED = BANDS["walkway"][-1]
"""Whoever is in a higher density is in congestion, on any surface."""


def levels_of(densities: Doubles, bands: Integers) -> Integers:
    """From 0 for A. `bands` are indices into `BANDS`."""
    limits = np.array(list(BANDS.values()))[bands]
    levels: Integers = (densities[:, None] > limits).sum(axis=1)
    return levels
