"""Noise."""

from ecs_umans.compiled.random import uniform_pair
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.vectors import Vector


class RandomFunction(CostFunction):
    """Noise: each cost, and each component of the gradient, is uniform in [−1, 1]."""

    range: float = attribute(0.0, "unused", unit="m", at_least=0)

    def cost(self, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        for k in range(len(candidates.cost)):
            candidates.cost[k] = 2 * uniform_pair(agent.random_key, k)[0] - 1

    def gradient(self, agent: Agent, nearby: Nearby) -> Vector:
        first, second = uniform_pair(agent.random_key, 0)
        return 2 * first - 1, 2 * second - 1
