"""The loops over agents that cost functions' formulas are compiled into.

Each is made for one class, whose formula is inlined, so only those in use are ever compiled.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ecs_umans.compiled.arrays import Doubles, Floats, Indices, Records, padded, signed
from ecs_umans.compiled.jit import helper, vector_kernel_for
from ecs_umans.compiled.workers import Block
from ecs_umans.costs.arguments import arguments_for
from ecs_umans.costs.cost_function import Candidates, HalfPlanes
from ecs_umans.costs.perception import Scratch, StepInputs, TermSettings
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.formulas.snapshot import Function

Loop = Callable[..., int]
"""It returns the row of an agent for which the formula gave no number, or NO_ROW."""


class CandidateTable(NamedTuple):
    """A row of candidate velocities, with their total costs, for each agent."""

    vx: Floats
    vy: Floats
    cost: Doubles
    ring: int
    """As in `Candidates`."""


@functools.cache
def cost_loop(model: Any, formula: Function, bound: tuple[str, ...]) -> Loop:
    """A kernel that adds `weight` times the `cost` formula to a table of candidates."""
    arguments, nan_is_an_error = arguments_for(model, bound), model.nan_is_an_error

    @vector_kernel_for(model)
    def add_costs(
        block: Block,
        inputs: StepInputs,
        rows: Indices,
        scratch: Scratch,
        settings: TermSettings,
        weight: float,
        table: CandidateTable,
        own_costs: Doubles,
        spare: Floats,
    ) -> int:
        own = own_costs[block.thread]
        for member in range(block.start, block.stop):
            row, total = rows[member], table.cost[member]
            formula(
                *arguments(inputs, row, settings, scratch, block.thread),
                Candidates(
                    table.vx[member], table.vy[member], own, spare[block.thread], table.ring
                ),
            )
            has_nan = False
            for k in range(len(total)):
                total[k] += weight * own[k] if own[k] < math.inf else math.inf
                has_nan |= nan_is_an_error & (not own[k] > -math.inf)
            if has_nan:
                return signed(row)
        return NO_ROW

    return add_costs


@functools.cache
def vector_loop(model: Any, formula: Function, bound: tuple[str, ...]) -> Loop:
    """A kernel that stores the result of a `force` or `gradient` formula for each agent."""
    arguments = arguments_for(model, bound)

    @vector_kernel_for(model)
    def find_vectors(
        block: Block,
        inputs: StepInputs,
        rows: Indices,
        scratch: Scratch,
        settings: TermSettings,
        vectors: Doubles,
    ) -> int:
        for member in range(block.start, block.stop):
            row = rows[member]
            vectors[member, 0], vectors[member, 1] = formula(
                *arguments(inputs, row, settings, scratch, block.thread),
            )
            # Not isfinite, which the compiler would reorder away.
            if not abs(vectors[member, 0]) + abs(vectors[member, 1]) < math.inf:
                return signed(row)
        return NO_ROW

    return find_vectors


@functools.cache
def half_plane_loop(model: Any, formula: Function, bound: tuple[str, ...]) -> Loop:
    """A kernel that stores each agent's half-planes in its span of `planes`."""
    arguments = arguments_for(model, bound)

    @vector_kernel_for(model)
    def find_half_planes(
        block: Block,
        inputs: StepInputs,
        rows: Indices,
        scratch: Scratch,
        settings: TermSettings,
        planes: HalfPlanes,
        spans: Records,
    ) -> int:
        for member in range(block.start, block.stop):
            row, span = rows[member], spans[member]
            span.walls, span.count = formula(
                *arguments(inputs, row, settings, scratch, block.thread),
                planes_between(planes, span.first, span.first + span.count),
            )
            fill_up(
                planes_between(planes, span.first + span.walls, len(planes.offset)),
                span.count - span.walls,
            )
        return NO_ROW

    return find_half_planes


@helper
def fill_up(planes: HalfPlanes, count: int) -> None:
    """Follow the first `count` planes with some that always hold, up to a whole vector."""
    for k in range(count, padded(count)):
        planes.normal_x[k], planes.normal_y[k], planes.offset[k] = 0, 0, -math.inf


@helper
def planes_between(planes: HalfPlanes, start: int, stop: int) -> HalfPlanes:
    return HalfPlanes(
        planes.normal_x[start:stop], planes.normal_y[start:stop], planes.offset[start:stop]
    )
