"""Where an agent wants to be."""

from ecs_umans.ecs import Component


class Goal(Component):
    """A point. The agent is at its goal when the point is inside its disc."""

    x: float = 0.0
    y: float = 0.0
    """In metres."""
    remove_at_goal: bool = False
    """Whether the agent leaves the world there."""
    is_on_the_way: bool = False
    """Whether this is only a stop on a journey, so that getting there is no arrival."""
    arrived: bool = False
    """Whether the agent has ever been at a goal. Neither a push nor a new goal undoes that."""
