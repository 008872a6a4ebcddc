"""Guy et al., "PLEdestrians: a least-effort approach to crowd simulation", 2010."""

import math

from ecs_umans.compiled.float32 import ONE, ZERO
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.costs.time_to_collision import collision_rates_ahead
from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.vectors import dot, length


class PLEdestrians(CostFunction):
    """The principle of least effort (Guy et al. 2010).

    The energy to hold x for a while, and then to walk to the goal at the most economical speed:

        C(x) = t_max·(w_a + w_b·|x|²) + 2√(w_a·w_b) · |g − p − t_max·x|,  and ∞ if TTC⁺(x) < t_min
    """

    w_a: float = attribute(2.23, "power of standing", unit="W/kg", at_least=0)
    w_b: float = attribute(1.26, "power per squared speed", unit="W·s²/(kg·m²)", at_least=0)
    t_min: float = attribute(0.5, "a sooner collision is forbidden", unit="s", at_least=0)
    t_max: float = attribute(3.0, "how long a velocity is held", unit="s", above=0)

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare, _ = candidates
        rates = spare[0]
        collision_rates_ahead(agent, nearby, vx, vy, rates, (ZERO, ZERO), self.t_min)

        energy_per_metre = 2 * math.sqrt(self.w_a * self.w_b)
        for k in range(len(cost)):
            holding = self.t_max * (self.w_a + self.w_b * dot(vx[k], vy[k], vx[k], vy[k]))
            rest = length(agent.goal_dx - self.t_max * vx[k], agent.goal_dy - self.t_max * vy[k])
            cost[k] = math.inf if rates[k] * self.t_min > ONE else holding + energy_per_metre * rest
