"""Tordeux, Chraibi and Seyfried, "Collision-free speed model for pedestrian dynamics", 2016; and
Xu, Chraibi and Seyfried, "Anticipation in a velocity-based model for pedestrian dynamics", 2021."""

from ecs_umans.attributes import attribute
from ecs_umans.compiled.arrays import LANES
from ecs_umans.compiled.float32 import HALF, ONE, ZERO, decay, f32, larger
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.lanes import lanes, largest_lane
from ecs_umans.compiled.random import uniform_pair
from ecs_umans.costs.cost_function import CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.edges import distance_to, nearest_point
from ecs_umans.geometry.vectors import Vector, cross, dot, inverse_or_zero, length, unit

_NOBODY_AHEAD = f32(-1e4)
_KEEP_RIGHT = f32(0.05)  # metres; someone dead ahead counts as this far to the left


class TimeGap(CostFunction):
    """Keep a time gap (Tordeux et al. 2016), and step aside early (after Xu et al. 2021).

    The direction e is that of the preferred velocity, plus a push of A·exp(−g/D) from each
    neighbour and the like from the nearest wall, where g is the gap between the bodies. A push from
    behind is weighted by λ. Someone who comes the other way adds a push to the side, by where they
    will be in t_a. With the smallest gap g* to anyone in the way, the speed is s* = min(s, g*/T):

        C(x) = |x − s*·e|² / 2dt

    An agent that is held up lets its direction wander, as people shuffle in a jam.
    """

    range: float = attribute(2.0, "how far it sees agents and walls", unit="m", at_least=0)
    time_gap: float = attribute(0.7, "T", unit="s", xml="timeGap", above=0)
    push: float = attribute(3.0, "A", at_least=0)
    push_range: float = attribute(0.1, "D", unit="m", xml="pushRange", above=0)
    from_behind: float = attribute(0.5, "λ", xml="fromBehind", at_least=0, at_most=1)
    wall_push: float = attribute(2.0, "A for a wall", xml="wallPush", at_least=0)
    wall_range: float = attribute(0.05, "D for a wall", unit="m", xml="wallRange", above=0)
    sidestep: float = attribute(1.0, "A for the push to the side", at_least=0)
    sidestep_range: float = attribute(
        0.3, "D for that push", unit="m", xml="sidestepRange", above=0
    )
    anticipation: float = attribute(1.0, "t_a", unit="s", at_least=0)
    lane_width: float = attribute(
        1.0, "who is in the way, as a share of the two radii", xml="laneWidth", above=0
    )
    shuffle: float = attribute(0.3, "how much the direction wanders at a standstill", at_least=0)

    def gradient(self, agent: Agent, nearby: Nearby) -> Vector:
        ex, ey = _direction(self, agent, nearby)
        speed = min(
            agent.preferred_speed, max(ZERO, _gap_ahead(self, nearby, ex, ey)) / self.time_gap
        )
        return (agent.vx - speed * ex) / agent.delta_time, (
            agent.vy - speed * ey
        ) / agent.delta_time


@helper
def _direction(model: TimeGap, agent: Agent, nearby: Nearby) -> Vector:
    ux, uy = unit(agent.preferred_vx, agent.preferred_vy)
    x, y, leftward = ux, uy, ZERO
    for j in range(len(nearby.dx)):
        dx, dy, reach = nearby.dx[j], nearby.dy[j], nearby.reach[j]
        distance = length(dx, dy)
        in_front = HALF * (ONE + dot(dx, dy, ux, uy) / distance)
        weight = model.from_behind + (ONE - model.from_behind) * in_front
        push = (
            model.push * weight * decay(larger(distance - reach, ZERO) * (ONE / model.push_range))
        )
        x, y = x - push * dx / distance, y - push * dy / distance

        oncoming = larger(-dot(nearby.vx[j], nearby.vy[j], ux, uy), ZERO)
        later = dot(dx, dy, ux, uy) - (oncoming + agent.preferred_speed) * model.anticipation
        aside = cross(ux, uy, dx, dy) + _KEEP_RIGHT
        gap = larger(length(larger(later, ZERO), aside) - reach, ZERO)
        step = model.sidestep * oncoming * decay(gap * (ONE / model.sidestep_range))
        leftward += (-step if aside > ZERO else step) if dot(dx, dy, ux, uy) > ZERO else ZERO

    held_up = larger(ONE - length(agent.vx, agent.vy) / agent.preferred_speed, ZERO)
    wander_x, wander_y = uniform_pair(agent.random_key, 0)
    x += (wander_x - HALF) * model.shuffle * held_up * f32(2) - leftward * uy
    y += (wander_y - HALF) * model.shuffle * held_up * f32(2) + leftward * ux
    return _along_the_wall(model, agent, nearby, x, y)


@helper
def _along_the_wall(model: TimeGap, agent: Agent, nearby: Nearby, x: float, y: float) -> Vector:
    """Only the nearest counts, or a wall would push the harder the more edges it is drawn with."""
    nearest, to_x, to_y = -_NOBODY_AHEAD, ZERO, ZERO
    for edge in nearby.edges:
        if distance_to(edge) < nearest:
            nearest = distance_to(edge)
            to_x, to_y = nearest_point(edge)
    x, y = unit(x, y)
    push = model.wall_push * decay(larger(nearest - agent.radius, ZERO) / model.wall_range)
    push = min(
        push, larger(dot(x, y, to_x, to_y) * inverse_or_zero(nearest), ZERO) + HALF * min(push, ONE)
    )
    return unit(
        x - push * to_x * inverse_or_zero(nearest), y - push * to_y * inverse_or_zero(nearest)
    )


@helper
def _gap_ahead(model: TimeGap, nearby: Nearby, ex: float, ey: float) -> float:
    closeness = nearby.spare[0]
    for j in range(len(nearby.dx)):
        dx, dy, reach = nearby.dx[j], nearby.dy[j], nearby.reach[j]
        in_the_way = (dot(dx, dy, ex, ey) > ZERO) & (
            abs(cross(dx, dy, ex, ey)) < model.lane_width * reach
        )
        closeness[j] = reach - length(dx, dy) if in_the_way else _NOBODY_AHEAD
    closest = _NOBODY_AHEAD
    for first in range(0, len(nearby.dx), LANES):
        closest = max(closest, largest_lane(lanes(closeness, first)))
    return -closest
