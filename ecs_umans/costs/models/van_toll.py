"""Van Toll's simplification of Moussaïd's rules, as published with UMANS (2020)."""

from ecs_umans.compiled.float32 import ZERO
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.costs.time_to_collision import collision_rates
from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.vectors import angle_between, length


class VanToll(CostFunction):
    """A long free path with little turning (van Toll et al. 2020).

    With the free distance f = min(D, TTC(x)·|x|):

        C(x) = D − f + ∠(x, u) + ||x| − s|/s + ∠(x, v)
    """

    max_distance: float = attribute(8.0, "D: how far ahead a path is judged", unit="m", at_least=0)

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare, _ = candidates
        rates = spare[0]
        collision_rates(agent, nearby, vx, vy, rates)

        for k in range(len(cost)):
            speed = length(vx[k], vy[k])
            blocked = max(ZERO, self.max_distance - speed / rates[k]) if rates[k] > ZERO else ZERO
            cost[k] = (
                blocked
                + angle_between(vx[k], vy[k], agent.preferred_vx, agent.preferred_vy)
                + abs(speed - agent.preferred_speed) / agent.preferred_speed
                + angle_between(vx[k], vy[k], agent.vx, agent.vy)
            )
