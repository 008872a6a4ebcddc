"""Which way an agent wants to walk, and which way it looks."""

from ecs_umans.ecs import Component


class Heading(Component):
    """Which way the agent wants to walk, and which way it looks."""

    used_by = "CostEvaluation"

    preferred_vx: float = 0.0
    preferred_vy: float = 0.0
    """The velocity that the agent would take if it were alone, in m/s. (0, 0) means "stop"."""

    way_left: float = 0.0
    """How many metres it has yet to walk."""

    view_x: float = 0.0
    view_y: float = 0.0
    """A unit vector, or (0, 0) for an agent that has never had anywhere to go."""
