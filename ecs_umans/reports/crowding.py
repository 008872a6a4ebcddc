"""How dense each spot gets in the course of one run."""

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, record_type
from ecs_umans.geometry.space import widened
from ecs_umans.reports.cells import WINDOW, Windows, cells_of, keys_of
from ecs_umans.reports.ledger import Ledger
from ecs_umans.reports.levels import CONGESTED
from ecs_umans.reports.site import Site

LOOKS_PER_PERIOD = 10
THOUSANDTHS = 1000

MAP_CELL = record_type(peak=np.int64, congested_looks=np.int64)
"""`peak` is a density in thousandths, so that runs add up to the same bits in any order."""


class Crowding:
    """A level of service goes by the mean density of the worst period, and not by one instant."""

    def __init__(self, site: Site) -> None:
        self._site, self._windows = site, Windows(site)
        self._cells = Ledger(MAP_CELL)
        self._period: list[Integers] = []

    def look(self, number: int, positions: Doubles, layers: Integers) -> Mask:
        """Take the n-th look at the crowd, from 1 on. Returns who is in congestion."""
        keys = keys_of(positions, layers)
        self._period.append(counted := self._with_images(keys, positions))
        is_congested = self._windows.densities(keys, *_tally(counted)) > CONGESTED
        if self._site.layers:  # it is no jam to stand close on an escalator
            is_congested &= self._site.layers.slopes["belt_speed"][layers] == 0
        places = self._cells.places_of(self._windows.around(keys[is_congested]))
        self._cells.rows["congested_looks"][places] += 1
        if number % LOOKS_PER_PERIOD == 0:
            self._end_period(LOOKS_PER_PERIOD)
        return is_congested

    def finish(self, *, is_empty: bool) -> Ledger:
        """A last, short period is filled up with empty looks only if nobody is left."""
        self._end_period(LOOKS_PER_PERIOD if is_empty else len(self._period))
        cells = self._cells
        is_kept = self._windows.are_floor(cells.keys)
        if (torus := self._site.space.torus).width:
            is_kept &= (abs(cells_of(cells.keys, self._site)[0]) <= np.divide(torus, 2)).all(axis=1)
        cells.keys, cells.rows = cells.keys[is_kept], cells.rows[is_kept]
        return cells

    def _end_period(self, looks: int) -> None:
        if self._period:
            occupied, counts = _tally(np.concatenate(self._period))
            keys = self._windows.around(occupied)
            means = self._windows.densities(keys, occupied, counts) / looks
            places, peaks = self._cells.places_of(keys), self._cells.rows["peak"]
            peaks[places] = np.maximum(peaks[places], np.rint(THOUSANDTHS * means))
        self._period = []

    def _with_images(self, keys: Integers, positions: Doubles) -> Integers:
        """A window at the edge of a toric world sees those on the other side."""
        space = self._site.space
        if not space.torus.width:
            return keys
        reach = np.divide(space.torus, 2) + WINDOW
        _, images = space.points_within(positions, widened((0, 0, 0, 0), *reach))
        return keys_of(images, np.zeros(len(images), np.int64))


def _tally(keys: Integers) -> tuple[Integers, Doubles]:
    occupied, counts = np.unique(keys, return_counts=True)
    return occupied, counts.astype(np.float64)
