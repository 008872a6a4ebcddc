"""Doors that may be passed from one side only, or from one side first."""

import esper
import numpy as np

from ecs_umans.compiled.arrays import Integers
from ecs_umans.components import Heading, Identity, Kinematics, Layer, Position
from ecs_umans.components.door_state import DoorState
from ecs_umans.components.pace import Pace
from ecs_umans.components.route import Route
from ecs_umans.components.via import NO_DOOR, Via
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.geometry.shapes import Line
from ecs_umans.navigation.passages import offsets_from
from ecs_umans.navigation.sight import CLOSED_DOOR
from ecs_umans.neighbours.neighbour_lists import NeighbourLists
from ecs_umans.resources.random_numbers import Seed, random_numbers
from ecs_umans.resources.sheet import sheet_points
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door
from ecs_umans.systems.metering import put_back

_NEAR = 5.0  # metres from a door, within which people take notice of each other
_LANE, _LANE_DEPTH = 0.3, 2.0  # metres to each side of a door and before it, which are kept free
_COURTESY = 30.0  # seconds before and after a door opens
_CREEP = 0.02  # of one's speed; whoever stood quite still would not make way


class OneWayDoors(System):
    """Take back the step of whoever passes a door from the wrong side, under any policy."""

    phase = Phase.ACT
    after = "Movement"
    reads = (Door, Layer, NeighbourLists, Walls)
    writes = (Position, Kinematics, Route)

    def process(self) -> None:
        world, layers = self.world, self.world.resource(Walls).layers
        senses = world.resource(NeighbourLists).senses[: len(world)]
        starts = np.column_stack([senses["x"], senses["y"]])
        for _, door in sorted(esper.get_component(Door)):
            if door.only_from:
                points = layers.on_sheet(door.line_from(door.only_from), door.floor)
                for (x, y), (end_x, end_y) in points, *layers.across_seams(points):
                    ends = sheet_points(world)
                    crosses = Line([(x, y), (end_x, end_y)]).crossed(starts, ends)[0]
                    ends_on_the_right = (ends - (x, y)) @ (end_y - y, x - end_x) > 0
                    for row in np.flatnonzero(crosses & ends_on_the_right).tolist():
                        put_back(world, row, starts[row])


class GivingWay(System):
    """Let those on one side of a door through first, while the others hang back and leave a lane.

    That holds at a door with `first_from`. At any other that opens at a set time, as on a train,
    those in the smaller room are let out first, for a while.
    """

    phase = Phase.INTEND
    after = "Routing"
    reads = (Door, DoorState, Via, Identity, Position, Layer, Kinematics, Walls, Seed, Clock)
    writes = (Heading, Pace)
    keeps_its_place = True

    def process(self) -> None:
        world, vias, now = self.world, self.world.columns(Via), self.world.resource(Clock).time
        (near,) = np.nonzero(vias["door"] != NO_DOOR)
        near = near[np.hypot(*offsets_from(vias[near], sheet_points(world, near))) < _NEAR]
        doors, goes_first = vias["door"][near], vias["goes_first"][near]
        for entity in np.unique(doors[~goes_first]).tolist():
            door, is_open = (
                esper.component_for_entity(entity, Door),
                esper.component_for_entity(entity, DoorState).is_open,
            )
            has_firsts = goes_first[doors == entity].any()
            if door.first_from:
                gives_way = has_firsts or not is_open
            else:
                gives_way = has_firsts and any(abs(now - time) < _COURTESY for time in door.open_at)
            if gives_way:
                self._stand_aside(near[(doors == entity) & ~goes_first])

    def _stand_aside(self, rows: Integers) -> None:
        """Each stops at a distance of its own, or they would be a wall to those who come out."""
        world, vias = self.world, self.world.columns(Via)[rows]
        start, end = vias["x"] + 1j * vias["y"], vias["end_x"] + 1j * vias["end_y"]
        along, half_width = (end - start) / abs(end - start), abs(end - start) / 2
        here = (sheet_points(world, rows) @ (1, 1j) - (start + end) / 2) / along
        shyness = np.sqrt(random_numbers(world, "giving way", step=0)[rows])
        is_there = abs(here) < half_width + np.interp(shyness, (0, 1), (_LANE, _NEAR))
        is_in_the_lane = (
            is_there & (abs(here.real) < half_width + _LANE) & (-here.imag < _LANE_DEPTH)
        )
        speeds, headings = (
            world.columns(Kinematics)["preferred_speed"][rows],
            world.columns(Heading),
        )
        aside = (np.copysign(speeds, here.real) * along)[is_in_the_lane]
        headings["preferred_vx"][rows[is_in_the_lane]] = aside.real
        headings["preferred_vy"][rows[is_in_the_lane]] = aside.imag
        world.columns(Pace)["factor"][rows[is_there & ~is_in_the_lane]] *= _CREEP
        headings["way_left"][rows] += CLOSED_DOOR  # of two who meet, the one with less way leads
