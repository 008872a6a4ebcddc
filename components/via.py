"""What an agent has chosen to pass next."""

import math

from ecs_umans.ecs import Component


class Via(Component):
    """A line just beyond a door or the end of a flight. Routing leads there first."""

    x: float = math.nan
    y: float = math.nan
    end_x: float = math.nan
    end_y: float = math.nan
    """On the sheet; NaN while the agent heads straight for its place or goal."""
    further: float = 0.0
    """The length of the way from there on."""
