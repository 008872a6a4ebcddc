"""What CostEvaluation leaves for Optimisation."""

from typing import Any, NamedTuple

from ecs_umans.costs.optimisers.optimiser import Costs, Optimiser
from ecs_umans.costs.perception import StepInputs
from ecs_umans.ecs.lifetimes import lasts_one_step


@lasts_one_step
class Decisions(NamedTuple):
    """A resource: this step's costs. A system before Optimisation may read and change them."""

    costs: dict[int, Costs]
    """By policy id. An agent that wants to stand still has no costs."""
    optimisers: dict[int, Optimiser[Any]]
    inputs: StepInputs

    @property
    def crowd(self) -> StepInputs:
        """Another name for `inputs`."""
        return self.inputs
