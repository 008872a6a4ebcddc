"""The service points of one simulation."""

from functools import cached_property

import esper
import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Identity, Kinematics
from ecs_umans.components.service_point import ServicePoint
from ecs_umans.components.ticket import NO_SERVER, Ticket
from ecs_umans.ecs import World
from ecs_umans.geometry.shapes import Area
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.single_file import (
    HEAD_ROOM,
    FileGround,
    counters_in,
    file_along,
    lengths_along,
)
from ecs_umans.neighbours.queries import free_segments
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Place

_LEAST_RADIUS = 0.2  # metres; a smaller body takes as much room in a file
_GAP = 0.15  # metres between two bodies in a file


class Desk:
    """A gate, desk or till: its `Place`, its `ServicePoint`, and the geometry that follows."""

    def __init__(self, place: Place, region: Area, state: ServicePoint, walls: Walls) -> None:
        self.place, self.region, self.state, self._walls = place, region, state, walls
        self._points, self._lengths = np.empty((0, 2)), np.zeros(1)

    @cached_property
    def counters(self) -> Doubles:
        """On the sheet: where each server's customer stands."""
        return counters_in(self.region, self.place.servers, self._walls)

    @property
    def head_room(self) -> float:
        """The metres between the place and the head of its file."""
        return self._way_to_the_head if self.state.file else HEAD_ROOM

    @cached_property
    def _way_to_the_head(self) -> float:
        return float(self.region.polygon.distance(shapely.Point(self.state.file[0])))

    @property
    def length(self) -> float:
        """Of its file so far."""
        if len(self._points) != len(self.state.file):
            self._points = np.array(self.state.file)
            self._lengths = lengths_along(self.state.file)
        return float(self._lengths[-1])

    def spots_at(self, metres: Doubles) -> Doubles:
        """So far behind the head; but no further than the file goes."""
        metres = metres.clip(max=self.length)
        return np.column_stack([np.interp(metres, self._lengths, axis) for axis in self._points.T])


class ServicePoints:
    """A resource: the places with a `service_time`. Their state is on their entities."""

    transient = ("_world", "desks", "_ground", "_known", "_is_served")

    def __init__(self, world: World) -> None:
        self._world = world
        self._known: object = None
        self.desks: dict[int, Desk] = {}
        """By the numbers of their places."""
        self._is_served = np.zeros(1, np.bool_)
        self._ground: tuple[int, FileGround] | None = None

    def catch_up(self) -> None:
        """Places may be added at any time, and a checkpoint brings states of its own."""
        found, states = esper.get_component(Place), esper.get_component(ServicePoint)
        if self._known == (found, {id(state) for _, state in states}):
            return
        places, walls = self._world.resource(Places), self._world.resource(Walls)
        places.catch_up()
        for number, (entity, place) in enumerate(sorted(found)):
            if place.is_service_point:
                region = places.regions[number]
                if not (state := esper.try_component(entity, ServicePoint)):
                    esper.add_component(entity, state := _first_state(place, region, walls))
                if number not in self.desks or self.desks[number].state is not state:
                    self.desks[number], self._ground = Desk(place, region, state, walls), None
        self._is_served = np.array([*(each.is_service_point for each in places.listed), False])
        self._known = found, {id(desk.state) for desk in self.desks.values()}

    def among(self, places: Integers) -> Integers:
        """The indices of those numbers that are a service point's."""
        return np.flatnonzero(self._is_served[places])

    def start_file(self, desk: Desk, comer: tuple[float, float]) -> None:
        desk.state.file += self._floor().head_for(desk.region, comer)

    def lengthen(self, wanted: dict[int, float]) -> None:
        """To so many metres, by each place's number. They take turns, so none hems another in."""
        files = [desk.state.file for desk in self.desks.values()]
        while wanted := {n: w for n, w in wanted.items() if self._can_grow(self.desks[n], w)}:
            for desk in (self.desks[number] for number in sorted(wanted)):
                if point := self._floor().next_point(desk.state.file, desk.region, files):
                    desk.state.file.append(point)
                else:
                    desk.state.is_full = True

    @staticmethod
    def _can_grow(desk: Desk, wanted: float) -> bool:
        return desk.length < wanted and not desk.state.is_full

    def _floor(self) -> FileGround:
        walls = self._world.resource(Walls)
        if self._ground is None or self._ground[0] != walls.version:
            regions = [desk.region for desk in self.desks.values()]
            self._ground = walls.version, FileGround(walls, regions)
        return self._ground[1]


def _first_state(place: Place, region: Area, walls: Walls) -> ServicePoint:
    if place.queue is None:
        return ServicePoint()
    return ServicePoint(file_along(walls.layers.on_sheet(place.queue.points, place.floor), region))


def waiting_rows(world: World) -> Integers:
    """Those in a queue who have not been called yet: place by place, and each in its turn."""
    rows = world.query(Ticket)
    tickets = world.columns(Ticket)[rows]
    order = np.lexsort((tickets["turn"], tickets["place"]))
    waiting: Integers = rows[order[tickets["server"][order] == NO_SERVER]]
    return waiting


def room_taken(world: World, rows: Integers) -> Doubles:
    """The metres of a file that each of them takes."""
    metres: Doubles = 2 * world.columns(Kinematics)["radius"][rows].clip(_LEAST_RADIUS) + _GAP
    return metres


def by_id(world: World, rows: Integers) -> list[int]:
    ordered: list[int] = rows[world.columns(Identity)["id"][rows].argsort()].tolist()
    return ordered


def spots_of_all(world: World) -> tuple[Integers, Doubles, Doubles, Mask]:
    """The rows of all who have a ticket, those who are called first, and each one's spot. The last
    two arrays are for those who wait, as from `_spots_in_file`."""
    tickets, desks = world.columns(Ticket), world.resource(ServicePoints).desks
    called, waiting = np.flatnonzero(tickets["server"] != NO_SERVER), waiting_rows(world)
    counters = [desks[p].counters[n] for p, n in tickets[called][["place", "server"]].tolist()]
    in_file, metres, is_beyond = _spots_in_file(world, waiting)
    return np.append(called, waiting), np.vstack([*counters, in_file]), metres, is_beyond


def _spots_in_file(world: World, waiting: Integers) -> tuple[Doubles, Doubles, Mask]:
    """For `waiting_rows`: each one's spot, how far it is behind the head, and whether the file
    ends before that."""
    points, room = world.resource(ServicePoints), room_taken(world, waiting)
    places, firsts = np.unique(world.columns(Ticket)["place"][waiting], return_index=True)
    parts = dict(zip(places.tolist(), map(slice, firsts, [*firsts[1:], None]), strict=False))
    spots, metres, lengths = np.empty((len(room), 2)), room.cumsum() - room / 2, np.empty(len(room))
    for part in parts.values():
        metres[part] -= metres[part.start]
    points.lengthen({place: metres[part][-1] for place, part in parts.items()})
    for place, part in parts.items():
        desk = points.desks[place]
        spots[part], lengths[part] = desk.spots_at(metres[part]), desk.length
    return spots, metres, metres > lengths + _GAP


def is_in_sight(world: World, starts: Doubles, ends: Doubles) -> Mask:
    """Both are on the sheet."""
    walls, workers = world.resource(Walls), world.resource(Workers)
    return free_segments(walls.tree(0), walls.torus, np.array(starts), ends - starts, workers)
