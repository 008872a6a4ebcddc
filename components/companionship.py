"""How a member of a group is getting on with the others."""

from ecs_umans.ecs import Component


class Companionship(Component):
    waited: float = 0.0
    """The seconds for which it has been far ahead of a companion who has no reason to be late."""
