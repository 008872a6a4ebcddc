"""A table that has a row for each key that it has met, such as an agent's id or a cell's."""

from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Integers, Records


class Ledger:
    """It is a dict for whole arrays of keys. `rows[n]` belongs to `keys[n]`, which ascend."""

    def __init__(self, fields: np.dtype[Any]) -> None:
        self.keys: Integers = np.empty(0, np.int64)
        self.rows: Records = np.zeros(0, fields)

    def admit(self, keys: Integers) -> Integers:
        """Add a row of zeros for each key that is new, and return those keys."""
        new: Integers = np.unique(keys[index_in(self.keys, keys) < 0])
        if len(new):
            places = self.keys.searchsorted(new)
            self.keys = np.insert(self.keys, places, new)
            self.rows = np.insert(self.rows, places, np.zeros(len(new), self.rows.dtype))
        return new

    def places_of(self, keys: Integers) -> Integers:
        """Where their rows are, until the next key is admitted."""
        self.admit(keys)
        return self.keys.searchsorted(keys)


def index_in(ascending: Integers, wanted: Integers) -> Integers:
    """Where each is, or −1."""
    if not len(ascending):
        return np.full(wanted.shape, -1)
    places = ascending.searchsorted(wanted).clip(max=len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)
