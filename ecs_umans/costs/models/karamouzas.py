"""Karamouzas and Overmars, "A velocity-based approach for simulating human collision avoidance",
2010."""

import math

from ecs_umans.attributes import attribute
from ecs_umans.compiled.float32 import HALF, INFINITY, ONE, ZERO, f32
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.foresight import collision_rates_ahead
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.vectors import cosine_between, length

_URGENT, _NEAR, _FAR = 2.5, 6.0, 8.0  # seconds to a collision at the preferred velocity
_USUAL_TURN, _LEAST_TURN = math.pi / 6, 0.05
_SPEED_TOLERANCE = 0.05
_ROUNDING = 1e-6  # samples at exactly the widest turn are permitted on both sides


class Karamouzas(CostFunction):
    """Small, early adaptations (Karamouzas and Overmars 2010).

    The sooner the preferred velocity would collide, the more the agent may turn and change its
    speed. Within those limits:

        C(x) = α·(1 − cos∠(x, u)/2) + β·||x| − |v||/s_max + γ·|x − u|/2s_max
               + δ·max(0, t_max − TTC⁺(x))/t_max
    """

    alpha: float = attribute(5.0, "α: weight of turning")
    beta: float = attribute(0.5, "β: weight of changing speed")
    gamma: float = attribute(1.0, "γ: weight of leaving the preferred velocity")
    delta: float = attribute(1.0, "δ: weight of collision risk")
    t_max: float = attribute(8.0, "later collisions cost nothing", unit="s", above=0)

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare = candidates
        ux, uy, rates = agent.preferred_vx, agent.preferred_vy, spare[0]
        spare[1, 0], spare[2, 0] = ux, uy
        collision_rates_ahead(agent, nearby, spare[1][:1], spare[2][:1], rates[:1])
        least_cosine, slowest, fastest = _limits(agent, ONE / rates[0])

        collision_rates_ahead(agent, nearby, vx, vy, rates)
        for k in range(len(cost)):
            speed, cosine = length(vx[k], vy[k]), cosine_between(vx[k], vy[k], ux, uy)
            total = (
                self.alpha * (ONE - HALF * cosine)
                + self.beta * abs(speed - length(agent.vx, agent.vy)) / agent.max_speed
                + self.gamma * HALF * length(vx[k] - ux, vy[k] - uy) / agent.max_speed
                + self.delta * max(ZERO, ONE - ONE / (rates[k] * self.t_max))
            )
            within_turn = (cosine >= least_cosine) | (speed == ZERO)
            cost[k] = total if within_turn & (slowest <= speed) & (speed <= fastest) else INFINITY


@helper
def _limits(agent: Agent, time: float) -> tuple[float, float, float]:
    """The cosine of the widest turn, and the lowest and highest speed."""
    leeway = abs(agent.max_speed - agent.preferred_speed) if time < _FAR else 0.0
    slowest, fastest = agent.preferred_speed - leeway, agent.preferred_speed + leeway
    if time < _URGENT:
        turn = _USUAL_TURN + math.pi / 3 * (1 - time / _URGENT) ** 2
        slowest, fastest = 0.0, agent.max_speed
    elif time < _NEAR:
        turn = _USUAL_TURN
    elif time < _FAR:
        turn = _USUAL_TURN + (_LEAST_TURN - _USUAL_TURN) * (time - _NEAR) / (_FAR - _NEAR)
    else:
        turn = _LEAST_TURN
    return (
        f32(math.cos(turn) - _ROUNDING),
        f32(slowest - _SPEED_TOLERANCE),
        f32(fastest + _SPEED_TOLERANCE),
    )
