"""The system that keeps a stream its full width where a stair turns."""

import numpy as np

from ecs_umans.components import Heading, Layer, Position
from ecs_umans.components.next_seam import NO_SEAM, NextSeam
from ecs_umans.ecs import Phase, System
from ecs_umans.navigation.turns import turns_after_seams
from ecs_umans.resources.sheet import sheet_points
from ecs_umans.resources.walls import Walls

_STRAY = 0.5  # metres off the outermost lane, beyond which Routing leads again
_BACK_TO_LANE = 1.5  # the slope of the way back, for each metre off one's lane


class Turning(System):
    """From one flight to the next, each goes round at the distance at which it came.

    On the shortest way all would pass the one inner corner, and any stair carry a single file.
    """

    phase = Phase.INTEND
    after = "Routing"
    reads = (Position, Layer, Walls)
    writes = (Heading, NextSeam)
    keeps_its_place = True
    transient = ("_turns", "_walls_version")

    def __init__(self) -> None:
        self._walls_version = -1

    def process(self) -> None:
        world, walls = self.world, self.world.resource(Walls)
        if self._walls_version != walls.version:
            self._walls_version, self._turns = walls.version, turns_after_seams(walls)
        nexts, headings = world.columns(NextSeam), world.columns(Heading)
        onto = self._turns["onto"][nexts["came_by"]]
        (rows,) = np.nonzero((onto == nexts["number"]) & (onto != NO_SEAM))
        turns = self._turns[nexts["came_by"][rows]]
        outward = sheet_points(world, rows) @ (1, 1j) - turns["pivot"]
        radii, lanes = abs(outward), nexts["lane"][rows]
        lanes = np.where(lanes > 0, lanes, radii).clip(turns["inner"], turns["outer"])
        nexts["lane"][rows] = lanes

        ways = outward * (1j * turns["sense"] + _BACK_TO_LANE * (lanes - radii))
        speeds = np.hypot(headings["preferred_vx"][rows], headings["preferred_vy"][rows])
        is_turning = (radii > 0) & (radii < turns["outer"] + _STRAY)
        velocities = speeds[is_turning] * ways[is_turning] / abs(ways[is_turning])
        headings["preferred_vx"][rows[is_turning]] = velocities.real
        headings["preferred_vy"][rows[is_turning]] = velocities.imag
