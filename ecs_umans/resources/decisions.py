"""What CostEvaluation leaves for Optimisation."""

from typing import Any, NamedTuple

from ecs_umans.costs.optimisers.optimiser import Costs, Optimiser
from ecs_umans.costs.perception import StepInputs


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

    @property
    def lasts_one_step(self) -> bool:
        return True
