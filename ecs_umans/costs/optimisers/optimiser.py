"""What every optimiser does, in two halves that belong to two systems."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from ecs_umans.compiled.arrays import Indices
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Kinematics
from ecs_umans.costs.perception import Crowd
from ecs_umans.costs.policy_spec import PolicySpec
from ecs_umans.costs.term import Deciders, Term

SAMPLING_PURPOSE = 0
"""The purpose of the random numbers that place candidates. Cost function i has purpose i + 1."""


@dataclass
class Costs:
    """The costs of the agents that follow one policy. Item i belongs to the agent in `rows[i]`."""

    rows: Indices


Form = TypeVar("Form", bound=Costs)


class Optimiser(ABC, Generic[Form]):
    def __init__(self, policy: PolicySpec, delta_time: float) -> None:
        self.relaxation_time = max(policy.relaxation_time, delta_time)
        self.terms = [
            Term(function, self.relaxation_time, SAMPLING_PURPOSE + 1 + index)
            for index, function in enumerate(policy.active_cost_functions)
        ]

    @abstractmethod
    def evaluate(self, deciders: Deciders) -> Form:
        """Work out the costs, in the form that `choose` needs. Change no agent."""

    @abstractmethod
    def choose(self, costs: Form, crowd: Crowd, workers: Workers) -> None:
        """Set the agents' accelerations."""


@helper
def steer_toward(body: Kinematics, vx: float, vy: float, relaxation_time: float) -> None:
    body.ax = (vx - body.vx) / relaxation_time
    body.ay = (vy - body.vy) / relaxation_time
