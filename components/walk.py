"""What Scores has seen of an agent."""

from ecs_umans.ecs import Component


class Walk(Component):
    """From an agent's first step until it first arrives."""

    steps: int = 0
    metres: float = 0.0
    last_vx: float = 0.0
    last_vy: float = 0.0
    is_overlapping: bool = False
    is_over: bool = False
