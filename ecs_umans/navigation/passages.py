"""What the choice among doors and that among stairs have in common."""

import functools

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, Records
from ecs_umans.geometry.layers import shifted
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.sight import CLOSED_DOOR

RECONSIDER_EVERY, TURNS = 1.0, 4
"""So often, in seconds, one in so many reconsiders. All at once would change over, and back."""

BEYOND = 0.2
"""Metres past a door or a seam, at which people aim."""

_WORTH_A_CHANGE = 0.85, 1.0  # a share of the time to get through, less so many seconds
_HALF_DEPTH = 0.05  # metres


def quickest(
    walks: Doubles, rests: Doubles, waits: Doubles, speeds: Doubles, is_present: Mask
) -> Integers:
    """For each person, the passage by which they would get to their destination soonest.

    `walks` are the metres to each passage, `waits` the seconds until all who are nearer to it have
    passed, and `is_present` marks each one's choice so far; all have a row for each passage.
    `rests` are the metres from each passage on.
    """
    share, seconds = _WORTH_A_CHANGE
    closed, metres = np.divmod(walks.clip(max=CLOSED_DOOR**2), CLOSED_DOOR)
    through = np.maximum(metres / speeds, waits)
    through = np.where(is_present, through * share - seconds, through)
    chosen: Integers = (through + (closed * CLOSED_DOOR + rests[:, None]) / speeds).argmin(axis=0)
    return chosen


def wait_at(flow: float, queue: Doubles, walks: Doubles) -> Doubles:
    """`queue` has the metres that each who heads for the passage has still to go."""
    with np.errstate(invalid="ignore"):
        return np.sort(queue).searchsorted(walks % CLOSED_DOOR) / flow


def beside(line: tuple[Vector, ...], layer: int, metres: float) -> tuple[Vector, ...]:
    """A line of the plan on the sheet, moved to its right."""
    (x, y), (end_x, end_y) = line
    dx, dy = np.multiply((end_y - y, x - end_x), metres / np.hypot(end_x - x, end_y - y)).tolist()
    return shifted([(x + dx, y + dy), (end_x + dx, end_y + dy)], layer)


def offsets_from(lines: Records, points: Doubles) -> tuple[Doubles, Doubles]:
    """How far each point is beyond either end of its own line, and to the right of it."""
    start, end = lines["x"] + 1j * lines["y"], lines["end_x"] + 1j * lines["end_y"]
    size = abs(end - start)
    local = (points @ (1, 1j) - (start + end) / 2) * size / (end - start)
    return (abs(local.real) - size / 2).clip(0), -local.imag


@functools.lru_cache(4096)
def strip_along(start: Vector, end: Vector) -> Area:
    strip = shapely.LineString([start, end]).buffer(_HALF_DEPTH, cap_style="flat")
    return Area(strip.exterior.coords[:-1])
