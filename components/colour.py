"""How an agent is drawn."""

from ecs_umans.ecs import Component


class Colour(Component):
    """Each part is from 0 to 255. Only agents that were given a colour have one."""

    red: int = 0
    green: int = 0
    blue: int = 0
