"""How an agent moves, and the limits of its body."""

from ecs_umans.ecs import Component


class Kinematics(Component):
    vx: float = 0.0
    vy: float = 0.0
    """The velocity, in m/s."""

    ax: float = 0.0
    ay: float = 0.0
    """The acceleration that the agent chose in this step, in m/s²."""

    force_x: float = 0.0
    force_y: float = 0.0
    """The sum of pushes, in newtons, which the next move uses up. No limit below applies to it."""

    radius: float = 0.24
    mass: float = 1.0
    preferred_speed: float = 1.4
    max_speed: float = 1.8
    max_acceleration: float = 5.0
