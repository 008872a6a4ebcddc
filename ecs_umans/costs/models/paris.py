"""Paris, Pettré and Donikian, "Pedestrian reactive navigation for crowd simulation: a predictive
approach", 2007."""

from ecs_umans.attributes import attribute
from ecs_umans.compiled.float32 import HALF, INFINITY, ONE, ZERO, f32, larger, square
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.costs.wall_rule import first_wall
from ecs_umans.geometry.collisions import disc_rate
from ecs_umans.geometry.vectors import cosine_between, cross, dot, length, unit

_PARALLEL = f32(1e-5)
_DIRECTION_WEIGHT, _TIE_BREAK = 1000.0, 0.001

Other = tuple[float, float, float, float, float]
"""One neighbour's dx, dy, vx, vy and reach."""


class Paris(CostFunction):
    """Pass before or after each neighbour (Paris, Pettré and Donikian 2007).

    Walking along e = unit x, the agent crosses a neighbour's path at one point. The neighbour gets
    there at t₁; a speed of s₁ passes first, and s₂ passes behind. P is the mean over neighbours of
    min(max(0, 1 − s₁/s), max(0, s₂/s − 1)) · (1 − t₁/(t_max + w_b)), and

        C(x) = 1000·(w_a·P + (1 − w_a)·(1 − cos∠(e, u))/2)
               + Σ max(0, (s₁ − |x|)/s, (|x| − s₂)/s) + 0.001·|x − u|

    A velocity that walks into a wall within the wall horizon is forbidden.
    """

    w_a: float = attribute(0.5, "weight of speed change against turning")
    w_b: float = attribute(0.0, "keeps late encounters relevant", unit="s", at_least=0)
    t_max: float = attribute(8.0, "later encounters are ignored", unit="s", above=0)
    wall_horizon: float = attribute(1.0, "for walls", unit="s", xml="timeHorizonObst", above=0)

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare = candidates
        ex, ey, effort, misfit = spare[0], spare[1], spare[2], spare[3]
        for k in range(len(cost)):
            ex[k], ey[k] = unit(vx[k], vy[k])
            effort[k] = misfit[k] = ZERO

        per_speed = ONE / agent.preferred_speed
        per_time = ONE / (self.t_max + self.w_b)
        for j in range(len(nearby.dx)):
            other = nearby.dx[j], nearby.dy[j], nearby.vx[j], nearby.vy[j], nearby.reach[j]
            for k in range(len(cost)):
                time, before, behind = _encounter(agent, other, ex[k], ey[k], self.t_max)
                change = min(
                    larger(ONE - before * per_speed, ZERO), larger(behind * per_speed - ONE, ZERO)
                )
                effort[k] += change * (ONE - time * per_time)
                speed = dot(vx[k], vy[k], ex[k], ey[k])
                misfit[k] += larger(before - speed, larger(speed - behind, ZERO)) * per_speed

        ux, uy = agent.preferred_vx, agent.preferred_vy
        for k in range(len(cost)):
            turn = HALF * (ONE - cosine_between(ex[k], ey[k], ux, uy))
            direction = self.w_a * effort[k] / max(1, len(nearby.dx)) + (ONE - self.w_a) * turn
            detour = length(vx[k] - ux, vy[k] - uy)
            cost[k] = _DIRECTION_WEIGHT * direction + misfit[k] + _TIE_BREAK * detour
        if len(nearby.edges):
            for k in range(len(cost)):
                if first_wall(agent, nearby, vx[k], vy[k])[0] * self.wall_horizon > ONE:
                    cost[k] = INFINITY


@helper
def _encounter(
    agent: Agent, other: Other, ex: float, ey: float, t_max: float
) -> tuple[float, float, float]:
    """(t₁, s₁, s₂) for one neighbour and the direction e."""
    dx, dy, other_vx, other_vy, reach = other
    sine = cross(ex, ey, other_vx, other_vy)
    parallel = abs(sine) < _PARALLEL

    # The paths meet `ahead` metres along e, where the neighbour's centre is in `arrival` seconds.
    ahead = cross(dx, dy, other_vx, other_vy) * (ONE / sine)
    arrival = cross(dx, dy, ex, ey) * (ONE / sine)
    passing = reach * (ONE / length(other_vx, other_vy))
    enters = t_max if arrival < -passing else min(max(arrival - passing, ZERO), t_max)
    leaves = enters + passing
    before = abs(ahead) / enters if enters > ZERO else INFINITY
    behind = abs(ahead) / leaves if leaves <= t_max else INFINITY

    # It matters if the agent gets to that point, or on a parallel course to the neighbour, in time.
    target_x, target_y = (dx, dy) if parallel else (ahead * ex, ahead * ey)
    wx, wy = (ex - other_vx, ey - other_vy) if parallel else (agent.vx, agent.vy)
    there = dot(target_x, target_y, target_x, target_y) <= square(reach)
    matters = there | (disc_rate(target_x, target_y, reach, wx, wy) * t_max > ONE)
    if not matters:
        return t_max, ZERO, INFINITY
    return (ZERO, INFINITY, ZERO) if parallel else (enters, before, behind)
