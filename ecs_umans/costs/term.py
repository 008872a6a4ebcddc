"""One term of a policy's sum: a cost function, in whichever form an optimiser asks for.

A formula comes as a cost, a gradient or a force. The missing forms are derived here. A force F
stands for the cost |x − y|² / 2dt around the velocity y = v + F/m·dt that it would lead to, so
its gradient at v is −F/m. A gradient with no cost of its own stands for the same bowl.
"""

import inspect
import math
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import LANES, Buffer, Doubles, Indices, Records
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Kinematics
from ecs_umans.costs.cost_function import SPARE_ROWS, CostFunction, HalfPlanes, forms_of
from ecs_umans.costs.formula_errors import formula_error
from ecs_umans.costs.loops import (
    CandidateTable,
    Loop,
    cost_loop,
    half_plane_loop,
    vector_loop,
)
from ecs_umans.costs.perception import Scratch, StepInputs, TermSettings
from ecs_umans.ecs import Columns
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.errors import RunError
from ecs_umans.user_code.locations import is_built_in

_PROBE_STEP = 0.1  # m/s to either side, for a numerical gradient
_RIGHT, _LEFT, _UP, _DOWN = range(4)
_FORBIDDEN_SURCHARGE = 1.0


class PolicyBatch(NamedTuple):
    """The agents that follow one policy in this step, and the means to evaluate their costs."""

    inputs: StepInputs
    rows: Indices
    scratch: Scratch
    workers: Workers


class CandidateMemory:
    def __init__(self) -> None:
        self._buffers = Buffer(np.float32), Buffer(np.float32), Buffer(np.float64)

    def sized(self, agents: int, candidates: int, ring: int = 0) -> CandidateTable:
        vx, vy, cost = (buffer.shaped(agents, candidates) for buffer in self._buffers)
        return CandidateTable(vx, vy, cost, ring or candidates)


class Term:
    def __init__(self, function: CostFunction, relaxation_time: float, random_purpose: int) -> None:
        self.function = function
        self._model: Any = type(function)
        self._forms = forms_of(self._model)
        self._settings = TermSettings(
            function.compiled_self(),
            function.range,
            function.obstacles,
            relaxation_time,
            random_purpose,
        )
        self._vectors = Buffer(np.float64)
        self._own_costs = Buffer(np.float64)
        self._spare = Buffer(np.float32)
        self._probes = CandidateMemory()

    def add_costs(self, batch: PolicyBatch, weight: float, table: CandidateTable) -> None:
        inputs, rows, _, workers = batch
        candidates = table.cost.shape[1]
        if "cost" in self._forms:
            own = self._own_costs.shaped(workers.threads, candidates)
            spare = self._spare.shaped(workers.threads, SPARE_ROWS, candidates)
            self._run(cost_loop(self._model), batch, weight, table, own, spare)
        else:
            gradients = self.gradients(batch)
            workers.run(_add_bowl_costs, len(rows), inputs, rows, gradients, weight, table)

    def gradients(self, batch: PolicyBatch) -> Doubles:
        """Each agent's gradient at its current velocity, without the coefficient."""
        inputs, rows, _, workers = batch
        vectors = self._vectors.shaped(len(rows), 2)
        if "force" in self._forms or "gradient" in self._forms:
            self._run(vector_loop(self._model), batch, vectors)
            if "force" in self._forms:
                workers.call(_forces_to_gradients, inputs.kinematics, rows, vectors)
        else:
            probes = self._probes.sized(len(rows), LANES)
            _place_probes(inputs.kinematics, rows, probes)
            self.add_costs(batch, 1.0, probes)
            _central_differences(probes.cost, vectors)
        return vectors

    def find_half_planes(self, batch: PolicyBatch, planes: HalfPlanes, spans: Records) -> None:
        self._run(half_plane_loop(self._model), batch, planes, spans)

    def _run(self, loop: Loop, batch: PolicyBatch, *arguments: Any) -> None:
        inputs, rows, scratch, workers = batch
        arguments = inputs, rows, scratch, self._settings, *arguments
        if workers.uncompiled and not is_built_in(self._model):
            with np.errstate(all="ignore"):  # as in compiled code
                row = inspect.unwrap(loop)(Block(0, len(rows), 0), *arguments)
        else:
            try:
                row = max(workers.run(loop, len(rows), *arguments))
            except Exception as error:
                if is_built_in(self._model):
                    raise
                raise formula_error(self._model, inputs.step, error) from None
        if row != NO_ROW:
            raise RunError(
                f"{self._model.__name__} gave no usable number for agent "
                f"{inputs.identities[row].id} in step {inputs.step}; look for a division by 0, "
                "such as by the speed of an agent at rest, or the root of a negative number"
            )


@kernel
def _forces_to_gradients(kinematics: Columns[Kinematics], rows: Indices, vectors: Doubles) -> None:
    for member, row in enumerate(rows):
        vectors[member, 0] /= -kinematics[row].mass
        vectors[member, 1] /= -kinematics[row].mass


@kernel
def _add_bowl_costs(
    block: Block,
    inputs: StepInputs,
    rows: Indices,
    gradients: Doubles,
    weight: float,
    table: CandidateTable,
) -> None:
    scale = weight / (2 * inputs.delta_time)
    for member in range(block.start, block.stop):
        body = inputs.kinematics[rows[member]]
        target_x = body.vx - gradients[member, 0] * inputs.delta_time
        target_y = body.vy - gradients[member, 1] * inputs.delta_time
        vx, vy, total = table.vx[member], table.vy[member], table.cost[member]
        for k in range(len(total)):
            total[k] += scale * ((vx[k] - target_x) ** 2 + (vy[k] - target_y) ** 2)


@kernel
def _place_probes(kinematics: Columns[Kinematics], rows: Indices, probes: CandidateTable) -> None:
    for member, row in enumerate(rows):
        vx, vy = probes.vx[member], probes.vy[member]
        for k in range(len(vx)):
            vx[k], vy[k], probes.cost[member, k] = kinematics[row].vx, kinematics[row].vy, 0
        vx[_RIGHT] += _PROBE_STEP
        vx[_LEFT] -= _PROBE_STEP
        vy[_UP] += _PROBE_STEP
        vy[_DOWN] -= _PROBE_STEP


@kernel
def _central_differences(probe_costs: Doubles, gradients: Doubles) -> None:
    for member in range(len(gradients)):
        costs = probe_costs[member]
        _make_finite(costs)
        gradients[member, 0] = (costs[_RIGHT] - costs[_LEFT]) / (2 * _PROBE_STEP)
        gradients[member, 1] = (costs[_UP] - costs[_DOWN]) / (2 * _PROBE_STEP)


@helper
def _make_finite(costs: Doubles) -> None:
    """Price a forbidden probe above the dearest permitted one, so the slope leads away from it."""
    dearest = -math.inf
    for cost in costs:
        if cost < math.inf:
            dearest = max(dearest, cost)
    for k in range(len(costs)):
        if costs[k] == math.inf:
            costs[k] = dearest + _FORBIDDEN_SURCHARGE if dearest > -math.inf else 0
