"""Van den Berg, Lin and Manocha, "Reciprocal velocity obstacles", 2008."""

from ecs_umans.compiled.float32 import INFINITY, TWO, f32
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.costs.time_to_collision import collision_rates_ahead
from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.vectors import length

_ROUNDING = f32(1e-6)  # samples at exactly the maximum speed are all permitted, not a lucky half


class RVO(CostFunction):
    """Reciprocal velocity obstacles (van den Berg, Lin and Manocha 2008).

    The agent expects the other to make half of the change, so it tests twice its own:

        C(x) = w / TTC⁺(2x − v) + |u − x|,  and ∞ if |x| > s_max
    """

    w: float = attribute(1.0, "weight of safety against progress", unit="m")

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare, _ = candidates
        tested_vx, tested_vy, rates = spare[0], spare[1], spare[2]
        for k in range(len(cost)):
            tested_vx[k] = TWO * vx[k] - agent.vx
            tested_vy[k] = TWO * vy[k] - agent.vy
        collision_rates_ahead(
            agent, nearby, tested_vx, tested_vy, rates, (agent.vx, agent.vy), INFINITY
        )

        for k in range(len(cost)):
            total = self.w * rates[k] + length(
                agent.preferred_vx - vx[k], agent.preferred_vy - vy[k]
            )
            cost[k] = INFINITY if length(vx[k], vy[k]) > agent.max_speed + _ROUNDING else total
