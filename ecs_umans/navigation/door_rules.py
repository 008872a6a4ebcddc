"""What the plug-in Navigation does for doors: who chooses, who goes first, and what is amiss."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import esper
import shapely

from ecs_umans.components.via import Via
from ecs_umans.ecs import Schedule, World
from ecs_umans.geometry.space import solid_of
from ecs_umans.navigation.design_limits import CODES
from ecs_umans.navigation.rooms import Rooms
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door
from ecs_umans.systems.door_choice import DoorChoice
from ecs_umans.systems.pacing import use_pace
from ecs_umans.systems.right_of_way import GivingWay, OneWayDoors

if TYPE_CHECKING:
    from ecs_umans.navigation.plugin import Navigation

_LOOSE = 0.1  # metres


def use_door_rules(navigation: "Navigation", world: World, schedule: Schedule) -> None:
    """Add the systems that its doors need, and no others."""
    weighs_queues, firsts = (
        navigation.choose == "queue",
        [d for d in navigation.doors if d.first_from],
    )
    has_choices = weighs_queues and bool(navigation.places)
    gives_way = firsts or (has_choices and any(door.open_at for door in navigation.doors))
    if gives_way or (has_choices and len(navigation.doors) > 1):
        world.require(Via)
        choice = DoorChoice(CODES.get(navigation.limits or ""), weighs_queues)
        schedule.add(choice, after=schedule.among("StairChoice"))
    if gives_way:
        use_pace(world, schedule)
        schedule.add(GivingWay())
    if firsts:
        rooms = Rooms(world.resource(Walls), sorted(esper.get_component(Door)))
        dividing = {way.door.id for ways in rooms.ways_out.values() for way in ways}
        for door in (each for each in firsts if each.id not in dividing):
            world.warn(
                f"first_from has no effect at door {door.id}, since there is an open way round "
                "it; draw a <Door> across each of the room's other openings"
            )
    if any(door.only_from for door in navigation.doors):
        schedule.add(OneWayDoors(), before=schedule.among("Metering"))


def loose_doors(navigation: "Navigation", walls: Walls) -> Iterator[str]:
    solids = [solid_of(each) for each in walls.fixed] if navigation.doors else []
    lines = [walls.layers.on_sheet(door.line.points, door.floor) for door in navigation.doors]
    frames = shapely.STRtree([*solids, *map(shapely.LineString, lines)])
    for door, line in zip(navigation.doors, lines, strict=True):
        for (x, y), end in zip(door.line.points, line, strict=True):
            if len(frames.query(shapely.Point(end), "dwithin", _LOOSE)) == 1:  # only itself
                yield (
                    f"door {door.id} touches no wall at ({x:g}, {y:g}), so people may get past it"
                )
