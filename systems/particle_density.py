"""The first pass of the cost function SPH. Like that, it uses only public names."""

import math
from typing import Any

from ecs_umans import system
from ecs_umans.components import Kinematics, Particle
from ecs_umans.costs.blocks import distance_to


@system(reads=[Kinematics], writes=[Particle], radius=1.0)
def ParticleDensity(
    agent: Any,
    nearby: Any,
    gas_constant: float = 100.0,
    rest_density_min: float = 0.0,
    rest_density_max: float = 5.0,
    adaptation_time: float = 0.1,
    obstacles: bool = True,
) -> None:
    """Each agent's density and pressure, by the formulas of `SPH`, which passes on its settings."""
    own, h = agent.particle, nearby.radius
    density = agent.mass * _weight(0.0, h)
    for other in nearby.agents:
        density += other.kinematics.mass * _weight(other.distance, h)
    if obstacles:  # what a wall hides counts as filled with people at rest
        filling = min(max(own.mean_density, rest_density_min), rest_density_max)
        for wall in nearby.walls:
            density += hidden_area(wall, h) * filling * _weight((h + distance_to(wall)) / 2, h)

    own.density = density
    own.mean_density += min(agent.delta_time / adaptation_time, 1) * (density - own.mean_density)
    own.rest_density = min(max(own.mean_density, rest_density_min), rest_density_max)
    own.pressure = gas_constant * (density - own.rest_density)


def _weight(distance: float, h: float) -> float:
    return 4 * max(h * h - distance * distance, 0.0) ** 3 / (math.pi * h**8)


def hidden_area(wall: Any, h: float) -> float:
    """Of the disc of radius h around the agent: a sector, less the triangle before the edge.

    An edge that faces away hides nothing that the front of its obstacle does not.
    """
    if not 0 < wall.side < h:
        return 0.0
    half_chord = math.sqrt(h * h - wall.side**2)
    first, last = max(wall.first, -half_chord), min(wall.last, half_chord)
    if first >= last:
        return 0.0
    angle = math.atan2(last, wall.side) - math.atan2(first, wall.side)
    return float(h * h * angle - wall.side * (last - first)) / 2
