"""Which way an agent wants to walk, and which way it looks."""

from ecs_umans.ecs import Component
from ecs_umans.ecs.lifetimes import remade, used_by


@used_by("CostEvaluation")
@remade("preferred_vx", "preferred_vy", "way_left", between=("PreferredVelocity", "CostEvaluation"))
class Heading(Component):
    """Which way the agent wants to walk, and which way it looks."""

    preferred_vx: float = 0.0
    preferred_vy: float = 0.0
    """The velocity that the agent would take if it were alone, in m/s. (0, 0) means "stop"."""

    way_left: float = 0.0
    """How many metres it has yet to walk."""

    view_x: float = 0.0
    view_y: float = 0.0
    """A unit vector, or (0, 0) for an agent that has never had anywhere to go."""
