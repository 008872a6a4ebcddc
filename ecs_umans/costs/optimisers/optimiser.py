"""What every optimiser does, in two halves that belong to two systems."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from ecs_umans.compiled.arrays import Indices
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Kinematics
from ecs_umans.costs.perception import PolicyBatch, StepInputs
from ecs_umans.costs.term import Term
from ecs_umans.declarations.registry import Registry
from ecs_umans.errors import InputError
from ecs_umans.geometry.vectors import Vector
from ecs_umans.user_code.locations import is_built_in

if TYPE_CHECKING:
    from ecs_umans.specs.policy import PolicySpec

OWN_OPTIMISERS: Registry[Any] = Registry("optimiser")

SAMPLING_PURPOSE = 0
"""The purpose of the random numbers that place candidates. Cost function i has purpose i + 1."""


@dataclass
class Costs:
    """The costs of the agents that follow one policy. Item i belongs to the agent in `rows[i]`."""

    rows: Indices

    def __setattr__(self, name: str, values: Any) -> None:
        """Assigning fills the array that is there, since kernels rely on its type and size."""
        if name in self.__dataclass_fields__ and name not in self.__dict__:
            self.__dict__[name] = values
        elif name == "rows" or not isinstance(array := getattr(self, name), np.ndarray):
            raise InputError(f"{type(self).__name__}.{name} cannot be replaced")
        elif np.shape(values) not in (array.shape, ()):
            raise InputError(f"{name} must have the shape {array.shape}, not {np.shape(values)}")
        else:
            array[...] = values


Form = TypeVar("Form", bound=Costs)


class Optimiser(ABC, Generic[Form]):
    """A user's subclass is known as an `OptimizationMethod` by its class name."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not is_built_in(cls):
            OWN_OPTIMISERS.add(cls)

    def __init__(self, policy: "PolicySpec", delta_time: float) -> None:
        self.relaxation_time = max(policy.relaxation_time, delta_time)
        self.terms = [
            Term(function, self.relaxation_time, SAMPLING_PURPOSE + 1 + index)
            for index, function in enumerate(policy.active_cost_functions)
        ]

    @property
    def pulls(self) -> list[float] | None:
        """If the acceleration is a sum of the terms' gradients: the factor of each."""
        return None

    def target(self, body: Kinematics) -> Vector:
        """The velocity that the acceleration from `choose` steers toward."""
        return body.vx + body.ax * self.relaxation_time, body.vy + body.ay * self.relaxation_time

    @abstractmethod
    def evaluate(self, batch: PolicyBatch) -> Form:
        """Work out the costs, in the form that `choose` needs. Change no agent."""

    @abstractmethod
    def choose(self, costs: Form, inputs: StepInputs, workers: Workers) -> None:
        """Set the agents' accelerations."""


@helper
def steer_toward(body: Kinematics, vx: float, vy: float, relaxation_time: float) -> None:
    body.ax = (vx - body.vx) / relaxation_time
    body.ay = (vy - body.vy) / relaxation_time
