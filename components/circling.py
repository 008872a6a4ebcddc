"""How far an agent has gone around its goal."""

from ecs_umans.ecs import Component


class Circling(Component):
    angle: float = 0.0
    """In radians, either way round, in the steps that were longer than its radius."""
