"""One term of a policy's sum: a cost function, in whichever form an optimiser asks for.

A formula comes as a cost, a gradient or a force. The missing forms are derived here. A force F
stands for the cost |x − y|² / 2dt around the velocity y = v + F/m·dt that it would lead to, so
its gradient at v is −F/m. A gradient with no cost of its own stands for the same bowl.
"""

import math

import numpy as np

from ecs_umans.compiled.arrays import LANES, Buffer, Doubles, Indices, Records
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block
from ecs_umans.components import Kinematics
from ecs_umans.costs.calling import FormulaCaller
from ecs_umans.costs.cost_function import SPARE_ROWS, CostFunction, HalfPlanes, forms_of
from ecs_umans.costs.loops import (
    CandidateTable,
    cost_loop,
    half_plane_loop,
    vector_loop,
)
from ecs_umans.costs.perception import PolicyBatch, StepInputs
from ecs_umans.ecs import Columns

_PROBE_STEP = 0.1  # m/s to either side, for a numerical gradient
_RIGHT, _LEFT, _UP, _DOWN = range(4)
_FORBIDDEN_SURCHARGE = 1.0


class CandidateMemory:
    def __init__(self) -> None:
        self._buffers = Buffer(np.float32), Buffer(np.float32), Buffer(np.float64)

    def sized(self, agents: int, candidates: int, ring: int = 0) -> CandidateTable:
        vx, vy, cost = (buffer.shaped(agents, candidates) for buffer in self._buffers)
        return CandidateTable(vx, vy, cost, ring or candidates)


class Term:
    def __init__(self, function: CostFunction, relaxation_time: float, random_purpose: int) -> None:
        self.function = function
        self.weight = 1.0 if isinstance(function.coeff, str) else function.coeff
        """Its coefficient. One that is bound to a field is part of its costs and gradients."""
        self._forms = forms_of(type(function))
        self._caller = FormulaCaller(function, relaxation_time, random_purpose)
        self._has_own_weights = isinstance(function.coeff, str)
        self._vectors = Buffer(np.float64)
        self._own_costs = Buffer(np.float64)
        self._spare = Buffer(np.float32)
        self._probes = CandidateMemory()

    def add_costs(self, batch: PolicyBatch, weight: float, table: CandidateTable) -> None:
        if not self._has_own_weights:
            self._add_costs(batch, weight, table)
            return
        self._add_costs(batch, 1.0, own := table._replace(cost=np.zeros_like(table.cost)))
        weights = weight * self._caller.coefficients(batch)
        is_forbidden = own.cost == math.inf
        table.cost[...] += weights * np.where(is_forbidden, 0, own.cost)
        table.cost[is_forbidden & (weights != 0)] = math.inf

    def gradients(self, batch: PolicyBatch) -> Doubles:
        """Each agent's gradient at its current velocity, without the `weight`."""
        vectors = self._gradients(batch)
        if self._has_own_weights:
            vectors *= self._caller.coefficients(batch)
        return vectors

    def find_half_planes(self, batch: PolicyBatch, planes: HalfPlanes, spans: Records) -> None:
        self._caller.call(half_plane_loop, "half_planes", batch, planes, spans)

    def _add_costs(self, batch: PolicyBatch, weight: float, table: CandidateTable) -> None:
        inputs, rows, workers = batch.inputs, batch.rows, batch.workers
        candidates = table.cost.shape[1]
        if "cost" in self._forms:
            own = self._own_costs.shaped(workers.threads, candidates)
            spare = self._spare.shaped(workers.threads, SPARE_ROWS, candidates)
            self._caller.call(cost_loop, "cost", batch, weight, table, own, spare)
        else:
            gradients = self._gradients(batch)
            workers.run(_add_bowl_costs, len(rows), inputs, rows, gradients, weight, table)

    def _gradients(self, batch: PolicyBatch) -> Doubles:
        inputs, rows = batch.inputs, batch.rows
        vectors = self._vectors.shaped(len(rows), 2)
        if "force" in self._forms:
            self._caller.call(vector_loop, "force", batch, vectors)
            batch.workers.call(_forces_to_gradients, inputs.kinematics, rows, vectors)
        elif "gradient" in self._forms:
            self._caller.call(vector_loop, "gradient", batch, vectors)
        else:
            probes = self._probes.sized(len(rows), LANES)
            _place_probes(inputs.kinematics, rows, probes)
            self._add_costs(batch, 1.0, probes)
            _central_differences(probes.cost, vectors)
        return vectors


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
