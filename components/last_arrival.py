"""Which goal an agent reached last."""

import math

from ecs_umans.ecs import Component


class LastArrival(Component):
    """An agent that is pushed off its goal and comes back has not arrived again."""

    x: float = math.nan
    y: float = math.nan
