"""Where people are, how fast they go, and where to."""

from typing import Any, ClassVar

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.declarations.attributes import attribute
from ecs_umans.errors import InputError
from ecs_umans.geometry.arrival import is_at_goal
from ecs_umans.processors.floors import WithFloorColumns
from ecs_umans.processors.output_processor import OutputProcessor, dependency
from ecs_umans.processors.state import Snapshot, State
from ecs_umans.processors.store import find
from ecs_umans.results.rows import FLOOR, Key

NO_TARGET = -1


class PedestrianPosition(WithFloorColumns):
    """The position after each step, in metres. In a building it adds `floor` and the height `z`."""

    key = Key.STEP_AND_AGENT
    hidden = ("viewX", "viewY", "unwrappedX", "unwrappedY")
    columns = ("x", "y", *hidden)
    decimals = 6
    floor_columns: ClassVar = {FLOOR: str, "z": float}

    interpolate: bool = attribute(True, "as in Vadere; here a move ends with its step either way")

    def columns_in(self, format_: str) -> tuple[str, ...]:
        """Those that another program's format takes."""
        if not self._layers:
            return ("x", "y") if format_ == "pedpy" else ("x", "y", "viewX", "viewY")
        if format_ != "pedpy":
            raise InputError(
                f"the {format_} format cannot tell one floor from another; for a building, use "
                "table, csv, parquet or pedpy"
            )
        if len(self._layers.surfaces) > 1:
            self._warn(
                "PedPy knows no floors, and mixes them; pick the rows of one by the z of the "
                "pedpy file, before you measure them there"
            )
        return "x", "y", "z"

    def update(self, state: State) -> None:
        agents, new = state.agents, state.entered
        self.write(*self._row(agents, state.unwrapped))
        if len(new) and state.entry_step < state.step:  # in no table, but dependents can look it up
            self._store.backdate(state.entry_step, self._row(new, new.positions))

    def _row(self, agents: Snapshot, unwrapped: Doubles) -> tuple[Any, ...]:
        row = agents.ids, *agents.positions.T, *agents.views.T, *unwrapped.T
        if not self._layers:
            return row
        return (
            *row,
            self._names(agents.layers),
            self._layers.heights(agents.layers, agents.positions),
        )


class PedestrianVelocity(OutputProcessor):
    """The speed in m/s: the displacement over the last steps, divided by their time.

    It is 0 for someone who was not there yet. Where an agent spawned counts as a position. On a
    stair it is the speed in the plan, which is less than that along the slope.
    """

    key = Key.STEP_AND_AGENT
    columns = ("velocity",)
    position = dependency(PedestrianPosition, history="back_steps")

    back_steps: int = attribute(
        1, "how far to look back", xml="backSteps", at_least=1, at_most=10_000
    )

    def update(self, state: State) -> None:
        ids, steps = state.agents.ids, self.back_steps * state.stride
        dx = state.unwrapped[:, 0] - self.position.lookup("unwrappedX", state.step - steps, ids)
        dy = state.unwrapped[:, 1] - self.position.lookup("unwrappedY", state.step - steps, ids)
        speeds = np.hypot(dx, dy) / (steps * state.delta_time)
        self.write(ids, np.fmax(speeds, 0.0))  # which turns NaN into 0


class FootStep(WithFloorColumns):
    """Each straight move, from `simTime` to `endTime`.

    A move across a toric world's seam ends outside the world, so that its length is right. In a
    building it adds `startFloor` and `endFloor`.
    """

    key = Key.EVENT
    columns = ("endTime", "startX", "startY", "endX", "endY")
    floor_columns: ClassVar = {"startFloor": str, "endFloor": str}

    def update(self, state: State) -> None:
        moves = state.moves
        floors = map(self._names, (moves.start_layers, moves.layers) if self._layers else ())
        times = moves.start_times, state.time
        self.write(moves.ids, *times, *moves.starts.T, *moves.ends.T, *floors)


class PedestrianTargetId(OutputProcessor):
    """The number of the goal that someone is heading for; −1 at the goal, or if it is unknown.

    Goals are numbered from 1 as they first appear, and agents with the same goal share a number.
    """

    key = Key.STEP_AND_AGENT
    columns: ClassVar = {"targetId": int}

    def start(self, state: State) -> None:
        if len(state.space.layers.floors) > 1:
            self.warn("it knows goals by x and y alone, and confuses those above each other")
        self._numbers: dict[tuple[float, ...], int] = {}
        self._ids: Integers = np.empty(0, np.int64)
        self._goals: Doubles = np.empty((0, 2))
        self._targets: Integers = np.empty(0, np.int64)

    def update(self, state: State) -> None:
        agents = state.agents
        places, unchanged = find(self._ids, agents.ids)
        unchanged[unchanged] = (self._goals[places[unchanged]] == agents.goals[unchanged]).all(
            axis=1
        )
        targets = np.full(len(agents), NO_TARGET)
        targets[unchanged] = self._targets[places[unchanged]]
        for index in np.flatnonzero(~unchanged & ~np.isnan(agents.goals[:, 0])):
            goal = tuple(agents.goals[index].tolist())
            targets[index] = self._numbers.setdefault(goal, len(self._numbers) + 1)
        self._ids, self._goals, self._targets = agents.ids, agents.goals, targets

        dx, dy = (agents.goals - agents.positions).T
        self.write(agents.ids, np.where(is_at_goal(dx, dy, agents.radii), NO_TARGET, targets))
