"""A copy of one agent's situation, in which its decision can be made again with changes.

The engine's own kernels run on it, and the simulation is left alone.
"""

from collections.abc import Collection, Iterator
from typing import Any, cast

import numpy as np

from ecs_umans.compiled.arrays import LANES, Doubles, Floats, padded
from ecs_umans.compiled.workers import Workers
from ecs_umans.costs import CostFunction
from ecs_umans.costs.optimisers.selection import optimiser_for
from ecs_umans.costs.perception import PolicyBatch, ScratchMemory, StepInputs
from ecs_umans.costs.term import CandidateMemory
from ecs_umans.ecs import World
from ecs_umans.ecs.bindings import bindings_of
from ecs_umans.geometry.vectors import Vector
from ecs_umans.neighbours.neighbour_lists import edge_slice, patch_slice
from ecs_umans.resources.policies import Policies
from ecs_umans.specs.policy import PolicySpec


class Counterfactual:
    """The things in range are numbered: first the neighbours, then the edges."""

    def __init__(self, world: World, inputs: StepInputs, row: int, policy: PolicySpec) -> None:
        self.optimiser = optimiser_for(
            policy, inputs.delta_time, world.resource(Policies).steps_per_decision
        )
        self._world, self._inputs, self._row = world, inputs, row
        # Every row stays where it is, since a cost function may look up a neighbour's.
        self._kinematics = cast(Any, inputs.kinematics).copy()
        self._senses = inputs.neighbourhood.senses.copy()
        self._workers = Workers(1, uncompiled=world.resource(Workers).uncompiled)
        around = inputs.neighbourhood
        self._scratch = ScratchMemory().sized(1, around.most_neighbours, around.most_edges)
        self._patches = around.patches[patch_slice(around.senses[row])]
        self._places = np.argwhere(self._patches["mask"][:, None] >> np.arange(LANES) & 1)
        self.bodies = self._patches["first"][self._places[:, 0]] + self._places[:, 1]
        self.edges = around.edge_lists[edge_slice(around.senses[row])]

    def __len__(self) -> int:
        return len(self.bodies) + len(self.edges)

    def choice(self, seeing: Collection[int]) -> Vector:
        """The velocity that the agent would steer toward if it saw only these things."""
        batch = self._batch(seeing)
        self.optimiser.choose(self.optimiser.evaluate(batch), batch.inputs, self._workers)
        return self.optimiser.target(batch.inputs.kinematics[self._row])

    def costs(self, vx: Floats, vy: Floats, ring: int = 0) -> Iterator[Doubles]:
        """Each cost function's weighted costs of these velocities."""
        table, batch = (
            CandidateMemory().sized(1, padded(len(vx)), ring),
            self._batch(range(len(self))),
        )
        table.vx[0], table.vy[0] = (np.resize(each, padded(len(vx))) for each in (vx, vy))
        for term in self.optimiser.terms:
            table.cost.fill(0)
            term.add_costs(batch, term.weight, table)
            yield table.cost[0, : len(vx)].copy()

    def gradients(self) -> Iterator[Doubles]:
        """Each cost function's gradient, without its weight."""
        for term in self.optimiser.terms:
            yield term.gradients(self._batch(range(len(self))))[0].copy()

    def name_of(self, function: CostFunction) -> str:
        """With the agent's own value of each setting that is bound."""
        own = [
            f"{each.declared.xml}={self._world.columns(each.kind)[each.field][self._row]:.4g}"
            for each in bindings_of(function).values()
        ]
        return type(function).__name__ + f" ({', '.join(own)})" * bool(own)

    def _batch(self, seeing: Collection[int]) -> PolicyBatch:
        inputs, row = self._inputs, self._row
        is_seen = np.isin(np.arange(len(self)), list(seeing))
        places, edges = (
            self._places[is_seen[: len(self.bodies)]],
            self.edges[is_seen[len(self.bodies) :]],
        )
        patches, sense = self._patches.copy(), self._senses[row : row + 1]
        patches["mask"] = np.bincount(places[:, 0], 1 << places[:, 1], minlength=len(patches))
        sense["first_patch"], sense["neighbour_count"] = 0, len(places)
        sense["first_edge"], sense["edge_count"] = 0, len(edges)
        self._kinematics[row] = inputs.kinematics[row]
        around = inputs.neighbourhood._replace(
            senses=self._senses, patches=patches, edge_lists=edges
        )
        changed = inputs._replace(kinematics=self._kinematics, neighbourhood=around)
        rows = np.array([row], np.uint32)
        return PolicyBatch(
            changed, rows, self._scratch, self._workers, self._world, is_what_if=True
        )
