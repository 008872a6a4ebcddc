"""Strike from an agent's neighbours those who are behind a wall. NeighbourSearch calls it."""

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import signed
from ecs_umans.compiled.jit import kernel
from ecs_umans.compiled.lanes import lane_count, lanes
from ecs_umans.compiled.workers import Block
from ecs_umans.geometry.edges import seen_from
from ecs_umans.geometry.shadows import in_shadow
from ecs_umans.neighbours.neighbour_lists import NO_POLICY, NeighbourLists, edge_slice, patch_slice


@kernel
def forget_the_hidden(
    block: Block, around: NeighbourLists, see_through_walls: NDArray[np.bool_]
) -> None:
    bodies = around.grid.bodies
    for sense in around.senses[block.start : block.stop]:
        if sense.policy_index == NO_POLICY or see_through_walls[sense.policy_index]:
            continue
        for index in around.edge_lists[edge_slice(sense)]:
            edge = seen_from(around.edges[index], sense.x, sense.y)
            for patch in around.patches[patch_slice(sense)]:
                dx = lanes(bodies.x, signed(patch.first)) - sense.x
                dy = lanes(bodies.y, signed(patch.first)) - sense.y
                hidden = signed(patch.mask) & in_shadow(edge, dx, dy)
                patch.mask &= ~hidden
                sense.neighbour_count -= lane_count(hidden)
