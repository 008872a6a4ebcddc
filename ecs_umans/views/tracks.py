"""Everyone's positions in a stored run or a recording, in memory, for drawing."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.errors import InputError, warn_once
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.measurement import open_stored
from ecs_umans.results.rows import AGENT, STEP
from ecs_umans.results.stored import LAYER, Stored
from ecs_umans.views.framing import bounds_around, direction_colours
from ecs_umans.views.storeys import storeys_of

_MOST_ROWS = 2_000_000  # which make a replay page of 32 MB


@dataclass(frozen=True)
class Tracks:
    stored: Stored
    steps: Integers
    """Those that were kept, evenly spaced."""
    frames: Integers
    """For each row, in ascending order, its index into `steps`."""
    members: Integers
    """For each row, its index into the roster."""
    positions: Doubles
    layers: Integers
    """Zeros in a flat world."""

    @property
    def times(self) -> Doubles:
        return self.steps.astype(np.float64) * self.stored.delta_time

    def rows_on(self, floor: str | None) -> Mask:
        """Those that are drawn with the floor; without one, all."""
        if floor is None:
            return np.ones(len(self.layers), np.bool_)
        return storeys_of(self.stored.space, floor)[0].holds(self.layers)

    @cached_property
    def starts(self) -> Integers:
        """Frame f has the rows from `starts[f]` up to `starts[f + 1]`."""
        return self.frames.searchsorted(np.arange(len(self.steps) + 1))

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_around(self.positions, self.stored.space)

    @cached_property
    def moves(self) -> tuple[Integers, Doubles]:
        """The rows from which a person goes on to a next one, by person; and by how much."""
        order = self.members.argsort(kind="stable")
        goes_on = np.diff(self.members[order]) == 0
        offsets = np.diff(self.positions[order], axis=0)[goes_on]
        return order[:-1][goes_on], offsets - self.stored.space.whole_periods(offsets)

    @cached_property
    def colours(self) -> Doubles:
        """Each person's, by the direction in which they went."""
        (rows, offsets), people = self.moves, len(self.stored.roster.ids)
        went = [np.bincount(self.members[rows], axis, minlength=people) for axis in offsets.T]
        return direction_colours(np.column_stack(went))


def load_tracks(
    path: str | PathLike[str],
    start_time: float | None = None,
    end_time: float | None = None,
    **recording: Any,
) -> Tracks:
    """If there are too many positions, only every n-th frame is kept."""
    stored = open_stored(path, partial(warn_once, []), **recording)
    roster, steps = stored.roster, np.array(stored.steps, np.int64)
    times = np.round(steps * stored.delta_time, 9)
    steps = steps[
        (times >= (start_time or 0)) & (times <= (math.inf if end_time is None else end_time))
    ]
    if len(steps):
        spans = (
            np.minimum(roster.last_steps, steps[-1]) - np.maximum(roster.first_steps, steps[0]) + 1
        )
        steps = steps[:: math.ceil(max(spans.clip(0).sum(), 1) / stored.steps.step / _MOST_ROWS)]
    parts = [
        [rows[name][kept] for name in (STEP, AGENT, "x", "y", LAYER) if name in rows]
        for rows in stored.batches()
        if (kept := np.isin(rows[STEP], steps)).any()
    ]
    if not parts:
        span = f"; it ends at {times[-1]:g} s" if len(times) else ""
        raise InputError(f"{path} has nobody to show in that time{span}")
    step, ids, x, y, *layers = map(np.concatenate, zip(*parts, strict=True))
    if end_time is None:  # an empty world would only thin the means out
        steps = steps[steps <= step[-1]]
    return Tracks(
        stored,
        steps,
        steps.searchsorted(step),
        roster.ids.searchsorted(ids),
        np.column_stack([x, y]),
        layers[0] if layers else np.zeros(len(x), np.int64),
    )
