"""When people come and go, and how long they stay."""

import math

import numpy as np

from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.shapes import Area
from ecs_umans.processors.floors import OnAFloor
from ecs_umans.processors.output_processor import OutputProcessor, dependency
from ecs_umans.processors.state import State
from ecs_umans.results.rows import Key

NOT_EVACUATED = -1


class PedestrianStartTime(OutputProcessor):
    """When a person appeared, in seconds."""

    key = Key.AGENT
    columns = ("startTime",)

    def update(self, state: State) -> None:
        if len(state.entered):
            self.write(state.entered.ids, state.entry_step * state.delta_time)


class PedestrianEndTime(OutputProcessor):
    """When a person left the world, in seconds; Infinity while they are still in it."""

    key = Key.AGENT
    columns = ("endTime",)

    def update(self, state: State) -> None:
        if len(state.entered) or len(state.left):
            self.write(state.entered.ids, math.inf)
            self.write(state.left.ids, state.left.steps * state.delta_time)


class PedestrianEvacuationTime(OutputProcessor):
    """From a person's start to their end, in seconds; Infinity while they are still there."""

    key = Key.AGENT
    columns = ("evacuationTime",)
    starts = dependency(PedestrianStartTime)

    def update(self, state: State) -> None:
        left = state.left
        if len(state.entered) or len(left):
            self.write(state.entered.ids, math.inf)
            self.write(
                left.ids, left.steps * state.delta_time - self.starts.lookup("startTime", left.ids)
            )


class EvacuationTime(OutputProcessor):
    """The longest time that anyone took; −1 if someone remains, and 0 if nobody came."""

    key = Key.RUN
    columns = ("evacuationTime",)
    durations = dependency(PedestrianEvacuationTime)

    def start(self, state: State) -> None:
        self.write(NOT_EVACUATED if len(state.agents) else 0)

    def update(self, state: State) -> None:
        if len(state.entered) or len(state.left):
            longest = self.durations.rows["evacuationTime"].max()
            self.write(NOT_EVACUATED if math.isinf(longest) else longest)


class PedestrianWaitingTime(OnAFloor):
    """The seconds that a person spent in an area, moving or not. No row if they never entered it.

    A move across the outline counts with the part of it that is inside.
    """

    key = Key.AGENT
    columns = ("waitingTimeStart",)

    area: Area = attribute(meaning="where to count", xml="waitingAreaId")

    def update(self, state: State) -> None:
        state = state.on_floor(self.floor)
        seconds = state.shares_in(self.area) * (state.time - state.moves.start_times)
        ids = state.moves.ids[seconds > 0]
        so_far = np.nan_to_num(self.lookup("waitingTimeStart", ids))
        self.write(ids, so_far + seconds[seconds > 0])
