"""Where an agent is on its way."""

import math

from ecs_umans.ecs import Component

NO_PLACE = UNPLANNED = -1


class Route(Component):
    place: int = NO_PLACE
    """The index of the place that a journey sends it to. Without one it goes to its Goal."""
    is_waiting: bool = False
    is_there: bool = False

    clearance: float = 0.0
    destination: int = UNPLANNED
    """Its number on the road map for that clearance."""
    goal_x: float = math.nan
    goal_y: float = math.nan
    """The Goal that the plan was made for."""

    waypoint: int = 0
    aim_x: float = 0.0
    aim_y: float = 0.0
    beyond: float = 0.0
    """The length of the way from the aim on."""
