"""Where an agent is."""

from ecs_umans.ecs import Component


class Position(Component):
    """The centre of the agent's disc, in metres."""

    x: float = 0.0
    y: float = 0.0
