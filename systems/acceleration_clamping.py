"""No agent accelerates harder than it can."""

from typing import Any

from ecs_umans.compiled_systems.decorator import system
from ecs_umans.components import Kinematics
from ecs_umans.geometry.vectors import limited


@system(writes=[Kinematics], phase="act", after="ContactForces")
def AccelerationClamping(agent: Any) -> None:
    """Shorten the chosen acceleration to max_acceleration, keeping its direction."""
    body = agent.kinematics
    body.ax, body.ay = limited(body.ax, body.ay, body.max_acceleration)
