"""What Diagnosis has seen of an agent."""

from ecs_umans.ecs import Component


class Headway(Component):
    """Where and when an agent last got anywhere."""

    x: float = 0.0
    y: float = 0.0
    time: float = -1.0
    last_far_from_goal: float = 0.0
    is_walled_in: bool = False
    has_overlapped: bool = False
