"""What the position table leaves out, so that a stored run can be measured like a live one."""

from typing import ClassVar

from ecs_umans.processors.floors import WithFloorColumns
from ecs_umans.processors.state import Snapshot, State
from ecs_umans.results.rows import NA, Key

_ON_ENTRY = ("radius", "goalX", "goalY", "startStep", "startX", "startY")


class _Roster(WithFloorColumns):
    """Each agent's size and first goal, where it appeared, and where its last move ended."""

    key = Key.AGENT
    columns = (*_ON_ENTRY, "endStep", "endX", "endY")
    floor_columns: ClassVar = {"startFloor": str, "endFloor": str}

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
                (self.lookup("startFloor", left.ids), self._names(left.layers))
                if self._layers
                else ()
            )
            self.write(left.ids, *on_entry, left.steps, *left.positions.T, *floors)

    def _enter(self, new: Snapshot, step: int) -> None:
        floors = (self._names(new.layers), None) if self._layers else ()
        self.write(new.ids, new.radii, *new.goals.T, step, *new.positions.T, NA, NA, NA, *floors)
