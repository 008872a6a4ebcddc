"""The system that keeps a stream its full width where it turns onto a flight."""

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Integers, Records
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Heading, Layer, Position
from ecs_umans.components.next_seam import NO_SEAM, NextSeam
from ecs_umans.ecs import Phase, System
from ecs_umans.navigation.destinations import way_on_layer
from ecs_umans.navigation.turns import turns_after_seams, turns_onto_flights
from ecs_umans.neighbours.queries import free_segments
from ecs_umans.resources.sheet import sheet_points
from ecs_umans.resources.walls import Walls

_NEAR = 4.0  # metres from a flight, within which people take a lane
_STRAY, _DETOUR = 1.0, 2.0  # metres off the lanes, and of more way, at which Routing leads again
_SMALLEST_LANE, _TWO_LANES = 0.01, 1.1  # metres; a narrower flight gains nothing by lanes
_BACK_TO_LANE = 1.5  # radians for each metre inside one's lane

Points = NDArray[np.complex128]


class Turning(System):
    """Each goes round the inner corner at the distance at which it came, which is its *lane*.

    On the shortest way all would pass that one corner, and any stair would carry a single file.
    """

    phase = Phase.INTEND
    after = "Routing"
    reads = (Position, Layer, Walls)
    writes = (Heading, NextSeam)
    keeps_its_place = True
    transient = ("_after_seams", "_from_the_side", "_walls_version")

    def __init__(self) -> None:
        self._walls_version = -1

    def process(self) -> None:
        world, walls = self.world, self.world.resource(Walls)
        if self._walls_version != walls.version:
            self._after_seams, self._from_the_side = (
                turns_after_seams(walls),
                turns_onto_flights(walls),
            )
            self._walls_version = walls.version
        nexts = world.columns(NextSeam)
        seams, onto = nexts["number"], self._after_seams["onto"][nexts["came_by"]]
        (rows,) = np.nonzero((onto == seams) & (onto != NO_SEAM))
        turns, points = self._after_seams[nexts["came_by"][rows]], self._points(rows)
        lanes = nexts["lane"][rows]
        nexts["lane"][rows] = np.where(lanes > 0, lanes, abs(points - turns["pivot"]))
        self._go_round(rows, points, turns)

        has_turns = (self._from_the_side["onto"] != NO_SEAM).any(axis=1)
        (rows,) = np.nonzero((onto != seams) & has_turns[seams])
        self._come_from_the_side(rows[way_on_layer(world, rows) < _NEAR])

    def _come_from_the_side(self, rows: Integers) -> None:
        """A lane is negative around the second end of the seam."""
        nexts, points = self.world.columns(NextSeam), self._points(rows)
        seams, lanes = nexts["number"][rows], nexts["lane"][rows]
        turns = self._from_the_side[seams]
        for side, sign in enumerate((1, -1)):
            # Seen from that end: along the seam, and out from it.
            here = (points - turns["pivot"][:, side]) * turns["inward"][:, side].conj()
            aside, out = -here.real, -sign * here.imag
            is_beside = (aside > abs(out)) & (turns["outer"][:, side] > _TWO_LANES)
            # In a crowd that comes from all sides, swinging out would only cross the others' ways.
            shares = np.bincount(seams, is_beside)[seams] / np.bincount(seams)[seams]
            is_near = abs(here) < turns["outer"][:, side] + _STRAY
            is_new = is_beside & is_near & (shares > 0.5) & (lanes == 0)
            lanes[is_new] = sign * out[is_new].clip(_SMALLEST_LANE)
        nexts["lane"][rows] = lanes
        (turning,) = lanes.nonzero()
        self._go_round(rows[turning], points[turning], turns[turning, (lanes[turning] < 0) * 1])

    def _go_round(self, rows: Integers, points: Points, turns: Records) -> None:
        """Along the tangent to its lane, or along the lane itself."""
        world, headings = self.world, self.world.columns(Heading)
        lanes = abs(world.columns(NextSeam)["lane"][rows]).clip(turns["inner"], turns["outer"])
        inward = turns["pivot"] - points
        radii = np.maximum(abs(inward), 1e-9)
        angles = np.arcsin((lanes / radii).clip(max=1)) + _BACK_TO_LANE * (lanes - radii).clip(
            0, 0.5
        )
        ways = inward / radii * np.exp(-1j * turns["sense"] * angles)

        walls, ahead = world.resource(Walls), ways * np.sqrt((radii**2 - lanes**2).clip(0))
        starts, offsets = (np.column_stack([each.real, each.imag]) for each in (points, ahead))
        is_turning = free_segments(
            walls.tree(0), walls.torus, starts, offsets, world.resource(Workers)
        )
        is_turning &= (radii < turns["outer"] + _STRAY) & (
            way_on_layer(world, rows) < radii + _DETOUR
        )
        rows, ways = rows[is_turning], ways[is_turning]
        velocities = ways * np.hypot(headings["preferred_vx"][rows], headings["preferred_vy"][rows])
        headings["preferred_vx"][rows], headings["preferred_vy"][rows] = (
            velocities.real,
            velocities.imag,
        )

    def _points(self, rows: Integers) -> Points:
        points: Points = sheet_points(self.world, rows) @ np.array([1, 1j])
        return points
