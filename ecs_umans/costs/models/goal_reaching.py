"""The driving force of the force-based models."""

from ecs_umans.costs.cost_function import CostFunction
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.vectors import Vector


class GoalReachingForce(CostFunction):
    """Pull toward the preferred velocity (Helbing and Molnár 1995).

    It closes the gap within the relaxation time:

        F = (u − v) / max(τ, dt)
    """

    range: float = attribute(0.0, "unused", unit="m", at_least=0)

    def force(self, agent: Agent, nearby: Nearby) -> Vector:
        return (
            (agent.preferred_vx - agent.vx) / agent.relaxation_time,
            (agent.preferred_vy - agent.vy) / agent.relaxation_time,
        )
