"""Everyone's positions in a stored run or a recording, in memory, for drawing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.errors import InputError, warn_once
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.measurement import open_stored
from ecs_umans.results.rows import AGENT, STEP
from ecs_umans.results.stored import LAYER, Stored
from ecs_umans.views.framing import bounds_around, bounds_within, near, outlines_of
from ecs_umans.views.history import History, history_of
from ecs_umans.views.storeys import Storey, storeys_of

_MOST_ROWS = 2_000_000  # which make a replay page of 32 MB


@dataclass(frozen=True)
class Tracks:
    stored: Stored
    steps: Integers
    """Those that were kept. They are evenly spaced, but for one that `to_the_end` adds."""
    frames: Integers
    """For each row, in ascending order, its index into `steps`."""
    members: Integers
    """For each row, its index into the roster."""
    positions: Doubles
    layers: Integers
    """Zeros in a flat world."""
    history: History
    empty_step: int | None
    """The first step without the last person, if that is within the time that was asked for."""

    def to_the_end(self) -> "Tracks":
        """With a last frame in which nobody is left, if the run came that far."""
        if self.empty_step is None or self.empty_step <= self.steps[-1]:
            return self
        return replace(self, steps=np.append(self.steps, self.empty_step))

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
        corners = [point for each in self.history.spells for point in each.mark.points]
        marked = near(self.positions, np.reshape(corners, (-1, 2)))
        return bounds_around(np.concatenate([self.positions, marked]), self.stored.space)

    def bounds_of(self, storey: Storey) -> Bounds:
        """Around its own walls, stairs, marks and people."""
        if not self.stored.space.layers:
            return self.bounds
        marks = storey.marks_among(each.mark for each in self.history.spells)
        stairs = [each.outline for each in (*storey.rising, *storey.arriving)]
        shapes = [*outlines_of(storey.space), *stairs, *(each.points for each in marks)]
        people = self.positions[storey.holds(self.layers)]
        return bounds_within(self.bounds, np.concatenate([people, *shapes]))

    @cached_property
    def moves(self) -> tuple[Integers, Doubles]:
        """The rows from which a person goes on to a next one, by person; and by how much."""
        order = self.members.argsort(kind="stable")
        goes_on = np.diff(self.members[order]) == 0
        offsets = np.diff(self.positions[order], axis=0)[goes_on]
        return order[:-1][goes_on], offsets - self.stored.space.whole_periods(offsets)

    @cached_property
    def went(self) -> Doubles:
        """For each person, from their first position to their last."""
        (rows, offsets), people = self.moves, len(self.stored.roster.ids)
        went = [np.bincount(self.members[rows], axis, minlength=people) for axis in offsets.T]
        return np.column_stack(went)


def load_tracks(
    path: str | PathLike[str],
    start_time: float | None = None,
    end_time: float | None = None,
    **recording: Any,
) -> Tracks:
    """If there are too many positions, only every n-th frame is kept."""
    warn = partial(warn_once, [])
    stored = open_stored(path, warn, **recording)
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
        history_of(Path(path), stored, warn),
        None if stored.is_cut_off else _empty_step(stored, step[-1], end_time),
    )


def _empty_step(stored: Stored, last_seen: int, end_time: float | None) -> int | None:
    roster, stride = stored.roster, stored.steps.step
    # A run knows the step in which each left, and has no row for it. Tracks know only their ends.
    step = roster.last_steps.max() + (stride if roster.exit_positions is None else 0)
    step = max(step, last_seen + stride)
    if math.isinf(step) or (end_time is not None and round(step * stored.delta_time, 9) > end_time):
        return None
    return int(step)
