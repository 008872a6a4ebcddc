"""How an agent moves, and the limits of its body."""

from ecs_umans.ecs import Component
from ecs_umans.ecs.lifetimes import remade, summed


@remade("ax", "ay", between=("Optimisation", "Movement"))
@summed("force_x", "force_y", until="Movement")
class Kinematics(Component):
    """How the agent moves, and the limits of its body."""

    vx: float = 0.0
    vy: float = 0.0
    """The velocity, in m/s."""

    ax: float = 0.0
    ay: float = 0.0
    """The acceleration that the agent chose in this step, in m/s²."""

    force_x: float = 0.0
    force_y: float = 0.0
    """The sum of pushes, in newtons, which the next move uses up. It may exceed the limits."""

    radius: float = 0.24
    mass: float = 1.0
    """The body, in metres and kilograms."""
    preferred_speed: float = 1.4
    max_speed: float = 1.8
    max_acceleration: float = 5.0
    """In m/s and m/s²."""
