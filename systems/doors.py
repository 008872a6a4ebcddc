"""Doors, which are thin walls while they are closed."""

from collections.abc import Sequence

from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.errors import InputError, suggest
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door


class Doors(System):
    """Open and close doors at their times. It is a resource too, for systems that do so at will."""

    phase = Phase.SPAWN
    before = "Spawning"
    writes = (Walls,)
    transient = ("_shapes", "_walls")

    def __init__(self, doors: Sequence[Door], walls: Walls) -> None:
        self._walls, self._shapes = walls, {door.id: door.wall for door in doors}
        self._is_open = {door.id: door.open for door in doors}
        openings = [(time, door.id, True) for door in doors for time in door.open_at]
        closings = [(time, door.id, False) for door in doors for time in door.close_at]
        self._timetable = sorted(openings + closings, reverse=True)
        self._put_up()

    def process(self) -> None:
        clock = self.world.resource(Clock)
        while (
            self._timetable
            and steps_to_reach(self._timetable[-1][0], clock.delta_time) < clock.step
        ):
            self._set(*self._timetable.pop()[1:])

    def is_open(self, door_id: str) -> bool:
        if door_id not in self._is_open:
            raise InputError(
                f"there is no door {door_id!r}; {suggest(str(door_id), self._is_open)}"
            )
        return self._is_open[door_id]

    def open(self, door_id: str) -> None:
        self._set(door_id, True)

    def close(self, door_id: str) -> None:
        self._set(door_id, False)

    def _set(self, door_id: str, is_open: bool) -> None:
        if self.is_open(door_id) != is_open:
            self._is_open[door_id] = is_open
            self._put_up()

    def _put_up(self) -> None:
        self._walls.put_up(shape for name, shape in self._shapes.items() if not self._is_open[name])
