"""The easiest way to an optimiser of one's own: choose from the sampled costs, in numpy."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from ecs_umans.compiled.workers import Workers
from ecs_umans.costs.optimisers.sampling import SampledCosts, Sampling
from ecs_umans.costs.perception import StepInputs
from ecs_umans.errors import InputError, RunError
from ecs_umans.user_code.error_context import failure


class SamplingOptimiser(Sampling):
    """Try many velocities, and pick one. Override `pick` for an optimiser of your own."""

    @abstractmethod
    def pick(self, costs: SampledCosts) -> tuple[ArrayLike, ArrayLike]:
        """The x and the y of the velocity that each agent is to steer toward."""

    def choose(self, costs: SampledCosts, inputs: StepInputs, workers: Workers) -> None:
        name, rows = type(self).__name__, costs.rows
        try:
            picked = np.asarray(self.pick(costs), np.float64)
            if picked.shape != (2, len(rows)):
                raise InputError(
                    f"return vx and vy, of shape (2, {len(rows)}) and not {picked.shape}"
                )
        except Exception as error:
            raise failure(f"{name}.pick", f"in step {inputs.step}", error) from error
        if len(lost := rows[~np.isfinite(picked).all(axis=0)]):
            raise RunError(
                f"{name}.pick gave no number for agent {inputs.identities[int(lost[0])].id} in "
                f"step {inputs.step}; remember that a forbidden candidate's cost is infinite"
            )
        for axis, velocities in zip("xy", picked, strict=True):
            change = velocities - inputs.kinematics[f"v{axis}"][rows]
            inputs.kinematics[f"a{axis}"][rows] = change / self.relaxation_time
