"""A copy of one agent's situation, in which its decision can be made again with changes.

The engine's own kernels run on it, and the simulation is left alone.
"""

from collections.abc import Collection, Iterator
from typing import Any, cast

import numpy as np

from ecs_umans.compiled.arrays import LANES, Doubles, Floats, padded
from ecs_umans.compiled.workers import Workers
from ecs_umans.components.neighbourhood import edge_slice, patch_slice
from ecs_umans.costs.optimisers.selection import optimiser_for
from ecs_umans.costs.perception import Crowd, ScratchMemory
from ecs_umans.costs.policy_spec import PolicySpec
from ecs_umans.costs.term import CandidateMemory, Deciders
from ecs_umans.geometry.vectors import Vector


class Rehearsal:
    """The things in range are numbered: first the neighbours, then the edges."""

    def __init__(self, crowd: Crowd, row: int, policy: PolicySpec, *, uncompiled: bool) -> None:
        self.optimiser = optimiser_for(policy, crowd.delta_time)
        self._crowd, self._row = crowd, row
        self._workers = Workers(1, uncompiled=uncompiled)
        around = crowd.neighbourhood
        self._scratch = ScratchMemory().sized(1, around.most_neighbours, around.most_edges)
        self._patches = around.patches[patch_slice(around.senses[row])]
        self._places = np.argwhere(self._patches["mask"][:, None] >> np.arange(LANES) & 1)
        self.bodies = self._patches["first"][self._places[:, 0]] + self._places[:, 1]
        self.edges = around.edge_lists[edge_slice(around.senses[row])]

    def __len__(self) -> int:
        return len(self.bodies) + len(self.edges)

    def choice(self, seeing: Collection[int]) -> Vector:
        """The velocity that the agent would steer toward if it saw only these things."""
        deciders = self._deciders(seeing)
        self.optimiser.choose(self.optimiser.evaluate(deciders), deciders.crowd, self._workers)
        return self.optimiser.target(deciders.crowd.kinematics[0])

    def costs(self, vx: Floats, vy: Floats, ring: int = 0) -> Iterator[Doubles]:
        """Each cost function's weighted costs of these velocities."""
        table, deciders = (
            CandidateMemory().sized(1, padded(len(vx)), ring),
            self._deciders(range(len(self))),
        )
        table.vx[0], table.vy[0] = (np.resize(each, padded(len(vx))) for each in (vx, vy))
        for term in self.optimiser.terms:
            table.cost.fill(0)
            term.add_costs(deciders, term.function.coeff, table)
            yield table.cost[0, : len(vx)].copy()

    def gradients(self) -> Iterator[Doubles]:
        """Each cost function's gradient, without its weight."""
        for term in self.optimiser.terms:
            yield term.gradients(self._deciders(range(len(self))))[0].copy()

    def _deciders(self, seeing: Collection[int]) -> Deciders:
        crowd, one = self._crowd, np.array([self._row])
        is_seen = np.isin(np.arange(len(self)), list(seeing))
        places, edges = (
            self._places[is_seen[: len(self.bodies)]],
            self.edges[is_seen[len(self.bodies) :]],
        )
        patches, senses = self._patches.copy(), crowd.neighbourhood.senses[one]
        patches["mask"] = np.bincount(places[:, 0], 1 << places[:, 1], minlength=len(patches))
        senses["first_patch"], senses["neighbour_count"] = 0, len(places)
        senses["first_edge"], senses["edge_count"] = 0, len(edges)
        columns: Any = (cast(Any, each)[one] for each in crowd[:3])
        around = crowd.neighbourhood._replace(senses=senses, patches=patches, edge_lists=edges)
        alone = cast(Any, Crowd)(*columns, around, *crowd[4:])
        return Deciders(alone, np.zeros(1, np.uint32), self._scratch, self._workers)
