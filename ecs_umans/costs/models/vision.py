"""What the vision-based models share."""

import math

from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.vectors import Vector, length, unit


@helper
def turn(over_heading: float, over_speed: float, vx: float, vy: float) -> Vector:
    """Convert a gradient over heading and speed, at the velocity (vx, vy), into x and y."""
    ex, ey = unit(vx, vy)
    sideways = length(vx, vy) * math.sin(over_heading)
    forward = length(vx, vy) * (1 - math.cos(over_heading)) + over_speed
    return sideways * ey + forward * ex, forward * ey - sideways * ex
