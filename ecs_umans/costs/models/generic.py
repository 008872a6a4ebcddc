"""The cost function that has no opinion."""

from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby


class Generic(CostFunction):
    """Zero everywhere: the smallest example of a cost function."""

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        for k in range(len(candidates.cost)):
            candidates.cost[k] = 0
