"""Where people turn onto a flight: from the one beside it, or from the side.

Points are complex numbers here, and lie on the sheet.
"""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Records, record_type
from ecs_umans.components.next_seam import NO_SEAM
from ecs_umans.geometry.layers import Seam, shifted
from ecs_umans.resources.walls import Walls

TURN = record_type(
    onto=np.int64,  # the seam that comes next, or NO_SEAM
    pivot=np.complex128,  # between the inner ends of the two
    sense=np.float64,  # 1 to the left, −1 to the right
    inner=np.float64,  # the radii between which there is room to walk around the pivot
    outer=np.float64,
    inward=np.complex128,  # a unit vector from the pivot along that seam
)

_NO_TURN = NO_SEAM, 0, 0, 0, 0, 0
_WIDEST_WELL = 1.5  # metres between two flights
_LEAST_ANGLE = np.pi / 4
_ROOM, _SPACING = 0.15, 0.05  # metres from a wall, and between the arcs that are tried


def turns_after_seams(walls: Walls) -> Records:
    """A `TURN` for each seam, and a last one that is none, for NO_SEAM."""
    seams, ways_up_or_down = walls.layers.seams, defaultdict(list)
    for number, seam in enumerate(seams):
        if seam.to == seam.flight:
            ways_up_or_down[seam.origin].append(number)
    turns = np.array([_NO_TURN] * (len(seams) + 1), TURN)
    for number, off in enumerate(seams):
        for onto in ways_up_or_down[off.to]:
            if seams[onto].flight != off.flight and (turn := _turn(off, seams[onto], walls)):
                turns[number] = onto, *turn
    return turns


def _turn(off: Seam, onto: Seam, walls: Walls) -> tuple[Any, ...] | None:
    first, second = (np.array(shifted(each.line, off.to)) @ (1, 1j) for each in (off, onto))
    near, next_near = min(itertools.product(first, second), key=lambda ends: abs(ends[0] - ends[1]))
    pivot = (near + next_near) / 2
    start, end = first.mean() - pivot, second.mean() - pivot
    sense = np.sign((1j * (first[1] - first[0]) / start).imag)
    angle = sense * np.angle(end / start) % (2 * np.pi)
    bend = abs(np.angle((second[1] - second[0]) / (first[1] - first[0])))
    if abs(near - next_near) > _WIDEST_WELL or bend < _LEAST_ANGLE:
        return None

    widest = min(abs(first - pivot).max(), abs(second - pivot).max())
    lanes = _free_lanes(walls, pivot, start, sense * angle, widest)
    return lanes and (pivot, sense, *lanes, end / abs(end))


def turns_onto_flights(walls: Walls) -> Records:
    """For those who come from the side: a `TURN` around each end of each seam, and of NO_SEAM."""
    seams = walls.layers.seams
    turns = np.array([[_NO_TURN] * 2] * (len(seams) + 1), TURN)
    for number, seam in enumerate(seams):
        ends = np.array(shifted(seam.line, seam.origin)) @ (1, 1j)
        for side, sense in enumerate((1, -1)) if seam.to == seam.flight else ():
            pivot, across = ends[side], ends[1 - side] - ends[side]
            before = -1j * sense * across
            if lanes := _free_lanes(walls, pivot, before, sense * np.pi / 2, abs(across)):
                turns[number, side] = number, pivot, sense, *lanes, across / abs(across)
    return turns


def _free_lanes(
    walls: Walls, pivot: complex, start: complex, angle: float, widest: float
) -> tuple[float, float] | None:
    """The least and greatest radius of the arcs from the direction `start` that touch no wall."""
    radii = np.arange(_SPACING, widest, _SPACING)
    arcs: Any = pivot + np.outer(radii, start / abs(start) * np.exp(1j * np.linspace(0, angle, 16)))
    lanes = shapely.buffer(shapely.linestrings(arcs.real, arcs.imag), _ROOM, quad_segs=2)
    (free,) = np.nonzero(~walls.touch(lanes))
    unbroken = radii[free[free - free[:1] == np.arange(len(free))]]
    return (unbroken[0], unbroken[-1]) if len(free) else None
