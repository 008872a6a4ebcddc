"""How fast an agent climbs and descends."""

import math

from ecs_umans.ecs import Component

UP_SHARE, DOWN_SHARE = 0.45, 0.59
"""Of the speed on the level: Fruin's 0.51 and 0.67 m/s in the plan at 32°, against 1.34 m/s."""


class StairSpeeds(Component):
    """In m/s along the slope, when unhindered. NaN stands for a share of its preferred speed."""

    up: float = math.nan
    down: float = math.nan
