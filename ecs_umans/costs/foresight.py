"""Time to collision with everything nearby, for many velocities at once.

This sweep is where the sampled models spend their time. Obstacles are the outer loop and
velocities the inner one, which has no branch and no division, and so vectorises.
"""

from ecs_umans.compiled.arrays import Floats
from ecs_umans.compiled.float32 import INFINITY, ZERO, larger, square
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.collisions import disc_rate, edge_rate
from ecs_umans.geometry.edges import EdgeView, distance_to
from ecs_umans.geometry.vectors import dot


@helper
def collision_rates(agent: Agent, nearby: Nearby, vx: Floats, vy: Floats, rates: Floats) -> None:
    """Fill `rates` with 1/TTC for each velocity: 0 if it hits nothing, ∞ if it touches now."""
    if collision_rates_ahead(agent, nearby, vx, vy, rates):
        for k in range(len(rates)):
            rates[k] = INFINITY


@helper
def collision_rates_ahead(
    agent: Agent, nearby: Nearby, vx: Floats, vy: Floats, rates: Floats
) -> bool:
    """The same, leaving out whatever the agent touches now. Returns whether it left any out."""
    touching = False
    for k in range(len(rates)):
        rates[k] = ZERO

    for j in range(len(nearby.dx)):
        dx, dy, reach = nearby.dx[j], nearby.dy[j], nearby.reach[j]
        other_vx, other_vy = nearby.vx[j], nearby.vy[j]
        if dot(dx, dy, dx, dy) <= square(reach):
            touching = True
            continue
        for k in range(len(rates)):
            rate = disc_rate(dx, dy, reach, vx[k] - other_vx, vy[k] - other_vy)
            rates[k] = larger(rate, rates[k])

    for stored in nearby.edges:
        # A copy: the compiler cannot tell that writing rates leaves the stored edge alone.
        edge = EdgeView(stored.along_x, stored.along_y, stored.first, stored.last, stored.side)
        if distance_to(edge) <= agent.radius:
            touching = True
            continue
        for k in range(len(rates)):
            rates[k] = larger(edge_rate(edge, agent.radius, vx[k], vy[k]), rates[k])
    return touching
