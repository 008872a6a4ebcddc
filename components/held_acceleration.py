"""What an agent last decided, in a scenario whose steps are finer than its decisions."""

from ecs_umans.ecs import Component


class HeldAcceleration(Component):
    """It goes on acting until the next decision."""

    ax: float = 0.0
    ay: float = 0.0
    interval: int = -1
    """The number of the coarse step that it is for."""
    was_walking: bool = False
