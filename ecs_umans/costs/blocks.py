"""What a cost function that is a plain function sees, and the blocks that it is built from."""

import math
from typing import Any, NamedTuple

from ecs_umans.compiled.float32 import ONE, ZERO, f32, larger
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.random import uniform_pair
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.collisions import disc_rate, edge_rate
from ecs_umans.geometry.edges import distance_to, is_in_the_way, nearest_point
from ecs_umans.geometry.vectors import Vector, angle_between, cross, dot, length, unit

__all__ = [
    "angle_between",
    "closest_approach",
    "cross",
    "distance_to",
    "dot",
    "is_free",
    "length",
    "nearest_point",
    "nearest_wall",
    "noise",
    "time_to_collision",
    "time_to_touch",
    "unit",
]

_ROUNDING = 1e-4  # metres


class Candidate(NamedTuple):
    vx: float
    vy: float
    speed: float
    time_to_collision: float


@helper
def time_to_collision(agent: Agent, nearby: Nearby, vx: float, vy: float) -> float:
    """Until the agent, at this velocity, meets a neighbour or wall that it does not touch yet."""
    rate = ZERO
    for other in nearby.agents:
        if other.distance > other.reach:
            rate = larger(_rate(other, vx, vy), rate)
    for wall in nearby.walls:
        if distance_to(wall) > agent.radius:
            rate = larger(edge_rate(wall, agent.radius, f32(vx), f32(vy)), rate)
    return time_from(rate)


@helper
def time_to_touch(other: Any, vx: float, vy: float) -> float:
    """Until the agent, at this velocity, meets one neighbour. It is 0 if they touch now."""
    return time_from(_rate(other, vx, vy)) if other.distance > other.reach else ZERO


@helper
def closest_approach(other: Any, vx: float, vy: float) -> Vector:
    """In how many seconds the two centres are nearest, and how far apart they are then."""
    wx, wy = vx - other.vx, vy - other.vy
    closing = dot(other.dx, other.dy, wx, wy)
    time = closing / dot(wx, wy, wx, wy) if closing > ZERO else ZERO
    return time, length(other.dx - wx * time, other.dy - wy * time)


@helper
def nearest_wall(nearby: Nearby) -> tuple[float, float, float]:
    """The dx, dy and distance to the nearest wall; 0, 0 and infinity if none is in range."""
    dx, dy, distance = 0.0, 0.0, math.inf
    for wall in nearby.walls:
        if distance_to(wall) < distance:
            (dx, dy), distance = nearest_point(wall), distance_to(wall)
    return dx, dy, distance


@helper
def is_free(nearby: Nearby, dx: float, dy: float) -> bool:
    """Whether the straight line from the agent to this offset, which is in range, meets no wall."""
    if length(dx, dy) > nearby.radius + _ROUNDING:
        raise ValueError("is_free cannot see beyond the radius or range; raise that")
    blocked = False
    for wall in nearby.walls:
        blocked |= is_in_the_way(wall, dx, dy)
    return not blocked


@helper
def noise(agent: Agent, index: int) -> float:
    """Uniform in [0, 1). It differs for every seed, agent, step, cost function and index."""
    return uniform_pair(agent.random_key, index)[0]


@helper
def time_from(rate: float) -> float:
    return ONE / rate if rate > ZERO else f32(math.inf)


@helper
def _rate(other: Any, vx: float, vy: float) -> float:
    return disc_rate(other.dx, other.dy, other.reach, f32(vx) - other.vx, f32(vy) - other.vy)
