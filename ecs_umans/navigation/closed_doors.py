"""Which closed door stands in someone's way."""

import esper
import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.components import Kinematics, Policy
from ecs_umans.components.door_state import DoorState
from ecs_umans.ecs import World
from ecs_umans.navigation.road_map import Destination
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.sheet import sheet_points
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door


def passing_radii(world: World, rows: Integers) -> Doubles:
    policies, radii = world.columns(Policy)["id"], world.columns(Kinematics)["radius"]
    return world.resource(Policies).passing_radii(policies[rows], radii[rows])


def closed_doors_before(world: World, row: int, to: Destination) -> list[tuple[Door, DoorState]]:
    """Those on the agent's best way there, the nearest first."""
    doors = sorted(esper.get_components(Door, DoorState))
    if not (closed := [(door, state) for _, (door, state) in doors if not state.is_open]):
        return []
    rows, layers = np.array([row]), world.resource(Walls).layers
    ((x, y),), (radius,) = sheet_points(world, rows).tolist(), passing_radii(world, rows)
    path = world.resource(RoadMaps).path((x, y), radius, to)
    if len(path) < 2:
        return []
    way, lines = (
        shapely.MultiLineString(layers.cut_at_seams(path)),
        shapely.linestrings([layers.on_sheet(door.line.points, door.floor) for door, _ in closed]),
    )
    (met,) = shapely.dwithin(way, lines, radius / 2).nonzero()
    in_order = met[shapely.line_locate_point(way, shapely.centroid(lines[met])).argsort()]
    return [closed[number] for number in in_order]


def is_shut_off(world: World, row: int, to: Destination) -> bool:
    """Whether the way leads through a closed door that has no time at which it opens."""
    doors = closed_doors_before(world, row, to)
    return any(not any(opens for _, opens in state.timetable) for _, state in doors)
