"""How much an agent is slowed at the moment."""

from ecs_umans.ecs import Component
from ecs_umans.ecs.lifetimes import summed


@summed("factor", until="Pacing")
class Pace(Component):
    """Stairs, zones and groups slow an agent through this, and leave its preferred speed alone."""

    factor: float = 1.0
    """Multiply it in the intend phase. It holds for one step, and 0 makes the agent stand."""
