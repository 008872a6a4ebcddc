"""How people move on stairs and escalators."""

import numpy as np

from ecs_umans.components import Heading, Kinematics, Layer
from ecs_umans.components.pace import Pace
from ecs_umans.components.stair_speeds import DOWN_SHARE, UP_SHARE, StairSpeeds
from ecs_umans.ecs import Phase, System
from ecs_umans.resources.walls import Walls


class Climbing(System):
    """Slow those on a stair to their speed up or down, as seen from above."""

    phase = Phase.DECIDE
    before = "Pacing"
    reads = (Layer, Heading, Kinematics, StairSpeeds, Walls)
    writes = (Pace,)
    only_adds_to = (Pace,)

    def process(self) -> None:
        world, numbers = self.world, self.world.columns(Layer)["number"]
        slopes = world.resource(Walls).layers.slopes
        (rows,) = (slopes["rise"] > 0)[numbers].nonzero()
        slope, heading = slopes[numbers[rows]], world.columns(Heading)[rows]
        own, level = world.columns(StairSpeeds)[rows], world.columns(Kinematics)["preferred_speed"]

        upward = heading["preferred_vx"] * slope["up_x"] + heading["preferred_vy"] * slope["up_y"]
        shares = np.where(upward > 0, own["up"], own["down"]) / level[rows]
        shares = np.where(np.isnan(shares), np.where(upward > 0, UP_SHARE, DOWN_SHARE), shares)
        world.columns(Pace)["factor"][rows] *= shares * slope["cosine"]


class Carrying(System):
    """Those on an escalator stand, and move with its steps whatever they had decided."""

    phase = Phase.ACT
    after, before = "AccelerationClamping", "Movement"
    reads = (Layer, Walls)
    writes = (Kinematics,)

    def process(self) -> None:
        numbers, bodies = self.world.columns(Layer)["number"], self.world.columns(Kinematics)
        slopes = self.world.resource(Walls).layers.slopes
        (rows,) = slopes["belt_speed"][numbers].nonzero()
        slope = slopes[numbers[rows]]
        for axis in "xy":
            bodies[f"v{axis}"][rows] = slope["belt_speed"] * slope["cosine"] * slope[f"up_{axis}"]
            bodies[f"a{axis}"][rows] = bodies[f"force_{axis}"][rows] = 0
