"""Who passes which door, opening or stair, and when."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Indices, Integers, record_type
from ecs_umans.compiled.jit import kernel
from ecs_umans.geometry.edge_tree import NO_CLEARING, EdgeTree, build_tree, edges_near
from ecs_umans.geometry.edges import EDGE, after_moving, seen_from
from ecs_umans.geometry.layers import STRIDE, shifted
from ecs_umans.geometry.vectors import length
from ecs_umans.processors.state import Moves
from ecs_umans.reports.site import Doorway, Gateway, Site

_LINE = record_type(**{name: EDGE[name] for name in EDGE.names or ()}, number=np.int64)
_ROUNDING = 1e-6  # metres


class Passage(NamedTuple):
    agent_id: int
    time: float
    gateway: Gateway


class Passages:
    def __init__(self, site: Site) -> None:
        self.found: list[Passage] = []
        """In the order of the steps. Someone who walks to and fro is there each time."""
        self._site = site
        self._lines = _tree_of(site.doorways)
        self._near = np.empty(len(site.doorways), np.uint32)
        self._crossings = np.empty((16, 3))
        self._came_from: dict[int, int] = {}
        self._widths: dict[str, float] = {}
        for flight in (each for each in site.surfaces if each.is_flight):
            narrowest = self._widths.get(flight.part_of, np.inf)
            self._widths[flight.part_of] = min(narrowest, round(flight.width, 3))

    def follow(self, moves: Moves, time: float) -> None:
        """`time` is when these moves end."""
        changes = moves.where(moves.start_layers != moves.layers)
        if self._site.doorways:
            self._cross_lines(moves, moves.start_layers, time)
            self._cross_lines(changes, changes.layers, time)  # such a move is on both layers
        steps = changes.ids.tolist(), changes.start_layers.tolist(), changes.layers.tolist()
        for agent_id, old, new in zip(*steps, strict=True):
            self._change_layer(agent_id, old, new, time)

    def _cross_lines(self, moves: Moves, layers: Integers, time: float) -> None:
        paths = np.column_stack([moves.starts, moves.ends - moves.starts])
        paths[:, 0] += layers * STRIDE
        while (count := _cross(self._lines, paths, self._near, self._crossings)) > len(
            self._crossings
        ):
            self._crossings = np.empty((2 * count, 3))
        for move, line, fraction in self._crossings[:count].tolist():
            start, gateway = moves.start_times[int(move)], self._site.doorways[int(line)].gateway
            when = float(start + fraction * (time - start))
            self.found.append(Passage(int(moves.ids[int(move)]), when, gateway))

    def _change_layer(self, agent_id: int, old: int, new: int, time: float) -> None:
        """A stair is passed on stepping off it, onto another floor than one came from."""
        surfaces = self._site.surfaces
        origin = self._came_from.setdefault(agent_id, old)
        if surfaces[new].kind == "floor":
            del self._came_from[agent_id]
            if origin != new and (flight := surfaces[old]).is_flight:
                ends = surfaces[origin].name, surfaces[new].name
                gateway = Gateway(flight.kind, flight.part_of, *ends, self._widths[flight.part_of])
                self.found.append(Passage(agent_id, time, gateway))


def _tree_of(doorways: Sequence[Doorway]) -> EdgeTree:
    records = []
    for number, doorway in enumerate(doorways):
        start, end = np.array(shifted(doorway.points, doorway.layer))
        size = np.hypot(*(end - start))
        records.append((*start, *(end - start) / size, size, True, number))
    return build_tree(np.array(records, _LINE))


@kernel
def _cross(lines: EdgeTree, paths: Doubles, near: Indices, crossings: Doubles) -> int:
    """Count the crossings, and list as many as fit: the path, the line, and how far into the path.

    As for `Line.crossed`, whoever pauses on a line crosses it on leaving.
    """
    found, clearing = 0, NO_CLEARING
    for path in range(len(paths)):
        x, y, dx, dy = paths[path, 0], paths[path, 1], paths[path, 2], paths[path, 3]
        count, clearing = edges_near(lines, x, y, length(dx, dy) + _ROUNDING, clearing, near)
        for index in near[:count]:
            before = seen_from(lines.edges[index], x, y)
            after = after_moving(before, dx, dy)
            if after.side != 0 and before.side * after.side <= 0:
                fraction = before.side / (before.side - after.side)
                if before.first <= (before.first - after.first) * fraction <= before.last:
                    if found < len(crossings):
                        crossings[found, 0], crossings[found, 2] = path, fraction
                        crossings[found, 1] = lines.edges[index].number
                    found += 1
    return found
