"""How `Walking` gets past people who stand. They never make way, so they count as obstacles."""

import numpy as np

from ecs_umans.compiled.float32 import HALF, ONE, ZERO, f32, larger
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.perception import Agent, Intentions, Nearby
from ecs_umans.geometry.collisions import disc_rate, edge_rate
from ecs_umans.geometry.edges import distance_to
from ecs_umans.geometry.vectors import Vector, cross, dot, length, unit

_LOOK_AHEAD = f32(2.0)  # metres
_BERTH = f32(0.1)  # metres that one would like to keep between the bodies
_RESOLVE = f32(0.2)  # seconds; it keeps one who has set out to one side from dithering
_TURNS = np.radians(np.linspace(-87, 87, 16))
_COSINES, _SINES = np.cos(_TURNS).astype(np.float32), np.sin(_TURNS).astype(np.float32)


@helper
def around_bystanders(agent: Agent, nearby: Nearby, others: Intentions, clearance: float) -> Vector:
    """The preferred direction; or, if a bystander is in its way, the best of sixteen others.

    The best has the most free way, discounted by how far it turns. One who is nearly there makes
    no detour, but stops behind whoever has taken the spot.
    """
    ux, uy = unit(agent.preferred_vx, agent.preferred_vy)
    way = min(f32(length(agent.goal_dx, agent.goal_dy)), _LOOK_AHEAD)
    if not _is_obstructed(nearby, others, ux, uy, way):
        return ux, uy
    best, best_x, best_y = -ONE, ux, uy
    for k in range(len(_TURNS)):
        x, y = _COSINES[k] * ux - _SINES[k] * uy, _SINES[k] * ux + _COSINES[k] * uy
        free = min(_free_way(nearby, others, clearance, x, y), way)
        merit = free * HALF * (ONE + _COSINES[k]) + _RESOLVE * dot(agent.vx, agent.vy, x, y)
        if merit > best:
            best, best_x, best_y = merit, x, y
    return best_x, best_y


@helper
def _stands(others: Intentions, j: int) -> bool:
    return bool((others.preferred_vx[j] == ZERO) & (others.preferred_vy[j] == ZERO))


@helper
def _is_obstructed(nearby: Nearby, others: Intentions, ux: float, uy: float, way: float) -> bool:
    count = 0
    for j in range(len(nearby.dx)):
        dx, dy, reach = nearby.dx[j], nearby.dy[j], nearby.reach[j]
        is_ahead = (dot(dx, dy, ux, uy) > ZERO) & (dot(dx, dy, ux, uy) < way - reach)
        count += _stands(others, j) & is_ahead & (abs(cross(dx, dy, ux, uy)) < reach + _BERTH)
    return count > 0


@helper
def _free_way(nearby: Nearby, others: Intentions, clearance: float, x: float, y: float) -> float:
    """How far the agent could walk in a direction. It may always walk away from what it touches."""
    rate = ONE / _LOOK_AHEAD
    for j in range(nearby.neighbours):
        if _stands(others, j):
            dx, dy = nearby.dx[j], nearby.dy[j]
            reach = min(nearby.reach[j] + _BERTH, f32(0.95) * length(dx, dy))
            rate = larger(disc_rate(dx, dy, reach, x, y), rate)
    for edge in nearby.walls:
        rate = larger(edge_rate(edge, min(clearance, f32(0.95) * distance_to(edge)), x, y), rate)
    return ONE / rate
