"""How the models whose papers have no walls avoid them.

The rule looks at one thing: the first wall that the agent would walk into.
"""

from ecs_umans.compiled.float32 import ZERO, f32, square
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.collisions import two_sided_edge_rate
from ecs_umans.geometry.edges import after_moving, distance_to, nearest_point
from ecs_umans.geometry.vectors import Vector, dot, unit

_LEAST_CLEARANCE = f32(0.01)  # metres; a wall that is nearer, or touched, counts as this far
_LEAST_CLOSING_SPEED = f32(0.05)  # m/s; at a graze, the time to collision has no finite slope


@helper
def first_wall(agent: Agent, nearby: Nearby, vx: float, vy: float) -> tuple[float, float, float]:
    """The collision rate with the first wall at this velocity, and the direction into it."""
    soonest, into_x, into_y = ZERO, ZERO, ZERO
    for edge in nearby.edges:
        distance = distance_to(edge)
        if distance > agent.radius + _LEAST_CLEARANCE:
            rate = two_sided_edge_rate(edge, agent.radius, vx, vy)
            if rate <= soonest:
                continue
            to_x, to_y = unit(*nearest_point(after_moving(edge, vx / rate, vy / rate)))
        else:
            to_x, to_y = unit(*nearest_point(edge))
            rate = dot(to_x, to_y, vx, vy) / _LEAST_CLEARANCE
        if rate > soonest:
            soonest, into_x, into_y = rate, to_x, to_y
    return soonest, into_x, into_y


@helper
def slowing(into_x: float, into_y: float, vx: float, vy: float) -> Vector:
    """How much sooner the collision comes for each metre that the agent is moved, in s/m."""
    closing_speed = max(dot(into_x, into_y, vx, vy), _LEAST_CLOSING_SPEED)
    return into_x / closing_speed, into_y / closing_speed


@helper
def wall_cost(agent: Agent, nearby: Nearby, vx: float, vy: float) -> float:
    """1/t², for the time t until the first wall."""
    return square(first_wall(agent, nearby, vx, vy)[0])


@helper
def wall_gradient(agent: Agent, nearby: Nearby) -> Vector:
    """The gradient of `wall_cost` at the current velocity."""
    rate, into_x, into_y = first_wall(agent, nearby, agent.vx, agent.vy)
    sooner_x, sooner_y = slowing(into_x, into_y, agent.vx, agent.vy)
    return f32(2) * square(rate) * sooner_x, f32(2) * square(rate) * sooner_y
