"""How the models whose papers have no walls avoid them.

The rule looks at one thing: the first wall that the agent would walk into.
"""

from ecs_umans.compiled.float32 import ONE, TWO, ZERO, f32, square
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.collisions import two_sided_edge_rate
from ecs_umans.geometry.edges import after_moving, distance_to, nearest_point
from ecs_umans.geometry.vectors import Vector, dot, unit

_LEAD = f32(0.25)
_LEAST_CLEARANCE = f32(0.01)  # metres; a wall that is nearer, or touched, counts as this far
_LEAST_CLOSING_SPEED = f32(0.05)  # m/s; at a graze, the time to collision has no finite slope


@helper
def first_wall(agent: Agent, nearby: Nearby, vx: float, vy: float) -> tuple[float, float, float]:
    """The collision rate with the first wall at this velocity, and the direction into it."""
    soonest, into_x, into_y = ZERO, ZERO, ZERO
    for edge in nearby.walls:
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
def wall_cost(agent: Agent, nearby: Nearby, horizon: float, vx: float, vy: float) -> float:
    """max(0, 1/t − 1/horizon)², for the time t until the first wall."""
    rate = first_wall(agent, nearby, vx, vy)[0]
    return square(max(ZERO, rate - ONE / horizon))


@helper
def wall_gradient(agent: Agent, nearby: Nearby, horizon: float) -> Vector:
    """The gradient of `wall_cost`, a little way from the current toward the preferred velocity.

    At the current velocity itself an agent at rest feels no wall, and so creeps into it in hops.
    """
    vx = agent.vx + _LEAD * (agent.preferred_vx - agent.vx)
    vy = agent.vy + _LEAD * (agent.preferred_vy - agent.vy)
    rate, into_x, into_y = first_wall(agent, nearby, vx, vy)
    sooner_x, sooner_y = slowing(into_x, into_y, vx, vy)
    slope = TWO * max(ZERO, rate - ONE / horizon) * rate
    return slope * sooner_x, slope * sooner_y
