"""Which door an agent is to pass next."""

import math

from ecs_umans.ecs import Component

NO_DOOR = -1


class Via(Component):
    door: int = NO_DOOR
    """The door's entity."""
    x: float = math.nan
    y: float = math.nan
    end_x: float = math.nan
    end_y: float = math.nan
    """Its line on the sheet, which has the agent's side on its right."""
    goes_first: bool = False
    """Whether that side has the right of way, if either has."""
    rest: float = 0.0
    """The length of the way from there on, as far as this layer goes."""
    is_detour: bool = False
    """Whether Routing has to be sent there, since the shortest way might take another door."""
