"""How hard an agent is pressed."""

from ecs_umans.ecs import Component


class Contact(Component):
    """How hard the agent is pressed."""

    overlap: float = 0.0
    """Its deepest overlap with another agent in this step, in metres."""
