"""Doors, which are thin walls while they are closed."""

import esper

from ecs_umans.components.door_state import DoorState
from ecs_umans.components.meter import Meter
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.errors import InputError, suggest
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door
from ecs_umans.systems.metering import Metering, meter_across
from ecs_umans.user_code.error_context import failure


class Doors(System):
    """Open and close doors at their times.

    A door is any entity with a `Door`. Each change is esper's event `door.open` or `door.close`,
    with the door's id. A scenario's first <Door> adds this system, and makes it a resource too, for
    systems that open and close doors at will.
    """

    phase = Phase.SPAWN
    before = "Spawning"
    reads = (Clock, Door)
    writes = (DoorState, Meter, Walls)

    def process(self) -> None:
        clock = self.world.resource(Clock)
        for door, state in self.catch_up():
            timetable = state.timetable
            while timetable and steps_to_reach(timetable[-1][0], clock.delta_time) < clock.step:
                self._change(door, state, is_open=timetable.pop()[1])

    def is_open(self, door_id: str) -> bool:
        with self.world:
            return self._named(door_id)[1].is_open

    def open(self, door_id: str) -> None:
        with self.world:
            self._change(*self._named(door_id), is_open=True)

    def close(self, door_id: str) -> None:
        with self.world:
            self._change(*self._named(door_id), is_open=False)

    def catch_up(self) -> list[tuple[Door, DoorState]]:
        """Every door, oldest first. The walls follow any that came, went or changed."""
        doors = []
        for entity, door in sorted(esper.get_component(Door)):
            doors.append(
                (door, esper.try_component(entity, DoorState) or _first_state(entity, door))
            )
            self._fit_meter(entity, door)
        walls = self.world.resource(Walls)
        shapes = tuple([walls.layers.on_sheet(door.wall, door.floor) for door, _ in doors])
        closed = tuple([wall for wall, (_, s) in zip(shapes, doors, strict=True) if not s.is_open])
        if (shapes, closed) != (walls.doors, walls.closed_doors):
            walls.doors = shapes
            walls.put_up(closed)
        return doors

    def _fit_meter(self, entity: int, door: Door) -> None:
        meter, layers = esper.try_component(entity, Meter), self.world.resource(Walls).layers
        points = layers.on_sheet(door.line.points, door.floor)
        if not door.flow:
            if meter:
                esper.remove_component(entity, Meter)
        elif not meter or (meter.flow, tuple(meter.line.coords)) != (door.flow, points):
            esper.add_component(
                entity, meter_across(points, door.flow, layers.across_seams(points))
            )
            if not esper.get_processor(Metering):
                self.world.warn(
                    f"the flow of door {door.id} has no effect without the system Metering, which "
                    "comes with a scenario's first flow or limits"
                )

    def _named(self, door_id: str) -> tuple[Door, DoorState]:
        by_id = {door.id: (door, state) for door, state in self.catch_up()}
        if door_id not in by_id:
            raise InputError(f"there is no door {door_id!r}; {suggest(str(door_id), by_id)}")
        return by_id[door_id]

    def _change(self, door: Door, state: DoorState, *, is_open: bool) -> None:
        if state.is_open != is_open:
            state.is_open, event = is_open, "door.open" if is_open else "door.close"
            self.catch_up()
            try:
                esper.dispatch_event(event, door.id)
            except Exception as error:
                raise failure(f"a handler of {event}", f"for {door.id}", error) from error


def _first_state(entity: int, door: Door) -> DoorState:
    if sum(other.id == door.id for _, other in esper.get_component(Door)) > 1:
        raise InputError(f"there is a door {door.id} already; give the new one another id")
    changes = [(time, True) for time in door.open_at] + [(time, False) for time in door.close_at]
    esper.add_component(entity, state := DoorState(door.open, sorted(changes, reverse=True)))
    return state
