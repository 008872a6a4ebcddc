"""An agent as a part of a fluid."""

from ecs_umans.ecs import Component


class Particle(Component):
    """What the cost function SPH has measured around the agent. Only its agents have one."""

    density: float = 0.0
    mean_density: float = 0.0
    rest_density: float = 0.0
    """In kg/m²: now, over the last moments, and at which there is no pressure."""
    pressure: float = 0.0
    """Negative where the crowd is thinner than at rest."""
