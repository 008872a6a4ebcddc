"""What the position table leaves out, so that a stored run can be measured like a live one."""

from typing import Any

import numpy as np

from ecs_umans.geometry.layers import FLAT
from ecs_umans.geometry.space import Space
from ecs_umans.processors.output_processor import OutputProcessor
from ecs_umans.processors.state import Observations, Snapshot, State
from ecs_umans.results.rows import NA, Key

_ON_ENTRY = ("radius", "goalX", "goalY", "startStep", "startX", "startY")


class _Roster(OutputProcessor):
    """Each agent's size and first goal, where it appeared, and where its last move ended."""

    key = Key.AGENT
    columns = (*_ON_ENTRY, "endStep", "endX", "endY")
    transient = ("_layers",)
    _layers = FLAT

    def check(self, space: Space) -> None:
        self._layers = space.layers

    def column_types(self) -> dict[str, type]:
        floors: dict[str, type] = {"startFloor": str, "endFloor": str} if self._layers else {}
        return super().column_types() | floors

    def start(self, state: State) -> None:
        if state.step:  # a branch that is the first to write a folder
            self._enter(state.agents, state.step)

    def update(self, state: State) -> None:
        new, left = state.entered, state.left
        if len(new):
            self._enter(new, state.entry_step)
            self._store.commit(state.step, state.stride)  # some of them may be leaving already
        if len(left):
            on_entry = (self.lookup(column, left.ids) for column in _ON_ENTRY)
            floors = (
                (self.lookup("startFloor", left.ids), self._names(left)) if self._layers else ()
            )
            self.write(left.ids, *on_entry, left.steps, *left.positions.T, *floors)

    def _enter(self, new: Snapshot, step: int) -> None:
        floors = (self._names(new), None) if self._layers else ()
        self.write(new.ids, new.radii, *new.goals.T, step, *new.positions.T, NA, NA, NA, *floors)

    def _names(self, some: Snapshot | Observations) -> Any:
        return np.array(self._layers.names, object)[some.layers]
