"""Stored positions, simulated or recorded, in one form."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.errors import InputError
from ecs_umans.geometry.space import Space
from ecs_umans.limits import MOST_FRAMES
from ecs_umans.results.rows import AGENT, STEP, Rows

LAYER = "layer"


@dataclass(frozen=True)
class Roster:
    """Everyone in a stored run, by ascending id."""

    ids: Integers
    radii: Doubles
    goals: Doubles
    first_steps: Integers
    """The first step in which each takes part."""
    last_steps: Doubles
    """Infinite for those who remain."""
    spawn_positions: Doubles | None = None
    exit_positions: Doubles | None = None
    """Where the first move began and the last one ended, if that is known."""
    spawn_layers: Integers | None = None
    exit_layers: Integers | None = None
    """In a building, the layers of those two. Whoever remains has NO_LAYER for an exit."""
    knows_radii: bool = False
    """False if one radius was assumed for everyone, as in a recording."""


@dataclass(frozen=True)
class Stored:
    name: str
    delta_time: float
    space: Space
    roster: Roster
    steps: range
    batches: Callable[[], Iterable[Rows]]
    """Step, id, x and y, sorted in that order, and in a building the `LAYER`'s number. Each call
    reads them anew from the disk."""
    is_thinned: bool = False
    rounding: tuple[float, float] = (0.0, 0.0)
    """How far its text may have moved a coordinate: in metres, and as a share of the value."""
    lacks_step_0: bool = False
    """Whether it is from a run, whose tables begin with the positions after the first step."""
    is_cut_off: bool = False
    """Whether it is from a run that was killed, whose end looks like everyone's leaving."""
    chronicle: Any = None
    """What its `run.json` has under that name, unchecked."""

    def __post_init__(self) -> None:
        if len(self.steps) > MOST_FRAMES:
            raise InputError(
                f"{self.name} spans {len(self.steps):,} frames, over the limit of {MOST_FRAMES:,}; "
                "are its frames and times right?"
            )


def roster_seen_in(batches: Iterable[Rows], radius: float) -> tuple[Roster, range]:
    """From the positions alone. The steps' stride is the largest that misses no frame."""
    spans, stride, last_step = np.empty((0, 3), np.int64), 0, None
    for rows in batches:
        steps = rows[STEP]
        changes = np.diff(steps, prepend=steps[0] if last_step is None else last_step)
        stride, last_step = np.gcd.reduce(changes[changes != 0], initial=stride), steps[-1]
        spans = np.concatenate([spans, _spans_in(rows)])
        spans = spans[spans[:, 0].argsort(kind="stable")]
        firsts = np.flatnonzero(np.diff(spans[:, 0], prepend=spans[0, 0] - 1))
        spans = np.column_stack([spans[firsts, :2], np.maximum.reduceat(spans[:, 2], firsts)])
    ids, first_steps, last_steps = spans.T
    goals = np.full((len(ids), 2), np.nan)
    roster = Roster(
        ids.copy(), np.full(len(ids), radius), goals, first_steps, last_steps.astype(np.float64)
    )
    if not len(ids):
        return roster, range(0)
    return roster, range(first_steps.min(), last_steps.max() + 1, stride or 1)


def _spans_in(rows: Rows) -> Integers:
    """A row for each agent: its id, its first step and its last."""
    order = rows[AGENT].argsort(kind="stable")
    ends = np.flatnonzero(np.diff(rows[AGENT].take(order)))
    firsts, lasts = order[np.append(0, ends + 1)], order[np.append(ends, -1)]
    return np.column_stack([rows[AGENT][firsts], rows[STEP][firsts], rows[STEP][lasts]])


class Frame(NamedTuple):
    step: int
    ids: Integers
    positions: Doubles
    layers: Integers | None
    """Only in a building."""


def frames_in(batches: Iterable[Rows]) -> Iterator[Frame]:
    """One step at a time, although a step may be spread over several batches."""
    rest: Rows = {}
    for rows in batches:
        whole = {name: np.append(rest[name], rows[name]) for name in rest} or rows
        *frames, last = _frames_of(whole)
        yield from frames
        rest = {name: column[-len(last.ids) :] for name, column in whole.items()}
    if rest:
        yield last


def _frames_of(rows: Rows) -> Iterator[Frame]:
    steps, positions = rows[STEP], np.column_stack([rows["x"], rows["y"]])
    bounds = 0, *(np.flatnonzero(np.diff(steps)) + 1).tolist(), len(steps)
    for start, stop in itertools.pairwise(bounds):
        layers = rows[LAYER][start:stop] if LAYER in rows else None
        yield Frame(steps.item(start), rows[AGENT][start:stop], positions[start:stop], layers)
