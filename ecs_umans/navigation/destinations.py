"""What each agent's route leads to: its place or goal, or first a flight, or first a door."""

from typing import Any

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.components import Heading
from ecs_umans.components.next_seam import NO_SEAM, NextSeam
from ecs_umans.components.route import NO_PLACE, Route
from ecs_umans.components.via import Via
from ecs_umans.ecs import World
from ecs_umans.navigation.closed_doors import passing_radii
from ecs_umans.navigation.passages import BEYOND, beside, strip_along
from ecs_umans.navigation.path_following import clearance_for
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.road_map import Destination
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.sight import CLOSED_DOOR
from ecs_umans.resources.sheet import sheet_shifts
from ecs_umans.resources.walls import Walls


def final_destinations(world: World, rows: Integers) -> list[Destination]:
    """The place of each one's present leg, or else its goal; on the sheet."""
    regions, shifts = world.resource(Places).regions, sheet_shifts(world)[rows].tolist()
    wishes = world.columns(Route)[rows][["place", "goal_x", "goal_y"]].tolist()
    return [
        (x + shift, y) if place == NO_PLACE else regions[place]
        for (place, x, y), shift in zip(wishes, shifts, strict=True)
    ]


def destinations_on_layer(world: World, rows: Integers) -> list[Destination]:
    """The same, unless it has to take a flight or leave one first."""
    finals = final_destinations(world, rows)
    if not world.resource(Walls).layers.seams:
        return finals
    maps: Any = world.resource(RoadMaps)
    seams = zip(finals, world.columns(NextSeam)["number"][rows].tolist(), strict=True)
    return [final if seam == NO_SEAM else maps.targets[seam] for final, seam in seams]


def next_destinations(world: World, rows: Integers) -> list[Destination]:
    """The same, unless it has chosen a door that is not on the shortest way."""
    later = destinations_on_layer(world, rows)
    if not len(world.query(Via)):
        return later
    vias = world.columns(Via)[rows][["is_detour", "x", "y", "end_x", "end_y"]].tolist()
    return [
        strip_along(*beside((via[1:3], via[3:]), 0, -BEYOND)) if via[0] else destination
        for destination, via in zip(later, vias, strict=True)
    ]


def look_beyond_passages(world: World) -> None:
    """Routing knows only the next destination, and the way goes on from a door or a flight."""
    if world.resource(Walls).layers.seams:
        nexts = world.columns(NextSeam)
        world.columns(Heading)["way_left"] += nexts["further"]
        world.columns(Route)["is_there"] &= nexts["number"] == NO_SEAM
    if len(world.query(Via)):
        vias = world.columns(Via)
        world.columns(Heading)["way_left"] += vias["rest"] * vias["is_detour"]
        world.columns(Route)["is_there"] &= ~vias["is_detour"]


def way_on_layer(world: World, rows: Integers) -> Doubles:
    """The metres that each has to go to its next seam, or else to the end of its way."""
    way: Doubles = world.columns(Heading)["way_left"][rows] % CLOSED_DOOR
    if world.resource(Walls).layers.seams:
        way -= world.columns(NextSeam)["further"][rows]
    return way


def clearances_of(world: World, rows: Integers) -> Doubles:
    """Which road map serves each. Routing has noted that, unless the agent is new."""
    clearances: Doubles = world.columns(Route)["clearance"][rows]
    if (is_new := clearances == 0).any():
        clearances[is_new] = [*map(clearance_for, passing_radii(world, rows[is_new]).tolist())]
    return clearances
