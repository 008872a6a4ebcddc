"""The system that takes agents onto a flight, and off it."""

import numpy as np

from ecs_umans.compiled.arrays import Indices, Records
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Layer, Position
from ecs_umans.ecs import Columns, Phase, System
from ecs_umans.geometry.edge_tree import NO_CLEARING, EdgeTree, edges_near
from ecs_umans.geometry.edges import after_moving, seen_from
from ecs_umans.geometry.layers import STRIDE
from ecs_umans.geometry.vectors import length
from ecs_umans.neighbours.neighbour_lists import NeighbourLists
from ecs_umans.resources.walls import Walls

_NO_SEAM = -1
_ROUNDING = 1e-6  # metres
_MOST_IN_A_STEP = 4


class LayerChange(System):
    """Whoever has crossed a seam in this step is on the layer beyond it."""

    phase = Phase.REMOVE
    before = "GoalRemoval"
    reads = (Position, NeighbourLists, Walls)
    writes = (Layer,)

    def process(self) -> None:
        world, workers = self.world, self.world.resource(Workers)
        seams, senses = (
            world.resource(Walls).layers.seam_tree,
            world.resource(NeighbourLists).senses,
        )
        near = np.empty((workers.threads, len(seams.edges)), np.uint32)
        agents = senses, world.columns(Position), world.columns(Layer)
        workers.run(_cross_seams, len(world), seams, *agents, near)


@kernel
def _cross_seams(
    block: Block,
    seams: EdgeTree,
    senses: Records,
    positions: Columns[Position],
    layers: Columns[Layer],
    scratch: Indices,
) -> None:
    near, clearing = scratch[block.thread], NO_CLEARING
    for row in range(block.start, block.stop):
        x, y, layer = senses[row].x, senses[row].y, layers[row]
        dx, dy = positions[row].x + layer.number * STRIDE - x, positions[row].y - y
        for _ in range(_MOST_IN_A_STEP):  # a long step may go right over a landing
            count, clearing = edges_near(seams, x, y, length(dx, dy) + _ROUNDING, clearing, near)
            index = _crossed(seams.edges, near[:count], x, y, dx, dy)
            if index == _NO_SEAM:
                break
            layer.number, x = seams.edges[index].to, x + seams.edges[index].shift


@helper
def _crossed(seams: Records, near: Indices, x: float, y: float, dx: float, dy: float) -> int:
    for index in near:
        before = seen_from(seams[index], x, y)
        after = after_moving(before, dx, dy)
        if before.side >= -_ROUNDING and after.side < min(before.side, 0.0):
            along = (before.first - after.first) * before.side / (before.side - after.side)
            if before.first <= along <= before.last:
                return int(index)
    return _NO_SEAM
