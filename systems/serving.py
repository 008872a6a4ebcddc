"""The system that serves people at gates, desks and tills, in the order of their coming."""

import math
from collections import defaultdict

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.components import Goal, Group, Heading, Identity, Kinematics, Layer, Policy, Position
from ecs_umans.components.itinerary import Itinerary
from ecs_umans.components.route import Route
from ecs_umans.components.service_point import ServicePoint
from ecs_umans.components.ticket import NO_SERVER, Ticket
from ecs_umans.declarations.distributions import Distribution
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.navigation.closed_doors import passing_radii
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.service_points import (
    Desk,
    ServicePoints,
    by_id,
    room_taken,
    waiting_rows,
)
from ecs_umans.navigation.sight import CLOSED_DOOR
from ecs_umans.navigation.ticket_trading import trade_tickets
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.random_numbers import Seed, random_numbers
from ecs_umans.resources.sheet import sheet_points
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Place

_JOINING = 1.5  # metres behind the end of a queue
_PATIENCE = 2.0  # seconds for which one who is called may get no nearer
_AT_HAND = 0.8  # metres further from the head of a file than the nearest is
_AROUND = 2.0  # metres
_NEARER = 0.5  # metres; less is only a shuffle


class Serving(System):
    """Hand out tickets, call the next to each free server, and let go those who are served.

    Routing says who has entered a place. At a service point that is not enough, so this system
    keeps `Route.is_there` false until the service is over.
    """

    phase = Phase.INTEND
    after = "Routing"
    reads = (
        Identity,
        Position,
        Layer,
        Kinematics,
        Heading,
        Group,
        Itinerary,
        Policy,
        Policies,
        Place,
        Places,
        Walls,
        Clock,
        Seed,
    )
    writes = (Ticket, Route, Goal, ServicePoint, ServicePoints, RoadMaps)

    def process(self) -> None:
        world, clock = self.world, self.world.resource(Clock)
        now = clock.time - clock.delta_time
        routes, tickets = world.columns(Route), world.columns(Ticket)
        (points := world.resource(ServicePoints)).catch_up()
        world.detach_from(world.has(Ticket) & (tickets["place"] != routes["place"]), Ticket)
        if not len(rows := points.among(routes["place"])):
            return
        newcomers = self._join(rows[~world.has(Ticket)[rows]], now)
        if len(newcomers) > 1:
            trade_tickets(world, np.array(newcomers))
        self._attend(self._called_rows(), now)
        self._call(now)
        routes["is_there"][rows] = world.columns(Ticket)["is_served"][rows]

    def _join(self, rows: Integers, now: float) -> list[int]:
        """One joins a queue on getting as near to the place as its end is, the nearest first.

        A crowd that comes upon a row of gates joins all their queues in the same step.
        """
        if not len(rows):
            return []
        world, points = self.world, self.world.resource(ServicePoints)
        ways, places = world.columns(Heading)["way_left"], world.columns(Route)["place"]
        waiting, newcomers = waiting_rows(world), []
        ends = np.bincount(places[waiting], room_taken(world, waiting), places.max() + 1).tolist()
        legs = world.columns(Itinerary)["leg"]
        crowd_ends: defaultdict[int, float] = defaultdict(float)
        for row in rows[np.lexsort((world.columns(Identity)["id"][rows], ways[rows]))].tolist():
            desk = points.desks[place := int(places[row])]
            end = max(ends[place] + desk.head_room, crowd_ends[legs[row]])
            if ways[row] <= end + _JOINING and self._has_free_way(row, desk):
                self._give_ticket(row, place, desk, now)
                ends[place] += room_taken(world, np.array([row]))[0]
                crowd_ends[legs[row]] = max(crowd_ends[legs[row]], ends[place] + desk.head_room)
                newcomers.append(row)
        return newcomers

    def _has_free_way(self, row: int, desk: Desk) -> bool:
        """Nobody queues from another floor, or from behind a closed door."""
        world, rows = self.world, np.array([row])
        start, layers = sheet_points(world, rows), world.resource(Walls).layers
        if layers.number_at(start[0, 0]) != layers.number_of(desk.place.floor):
            return False
        way = world.resource(RoadMaps).distances(start, passing_radii(world, rows), desk.region)
        return bool(way[0] < CLOSED_DOOR)

    def _give_ticket(self, row: int, place: int, desk: Desk, now: float) -> None:
        world, visits, rows = self.world, desk.state.visits, np.array([row])
        if not desk.state.file:
            (x, y), radius = sheet_points(world, rows)[0].tolist(), passing_radii(world, rows)[0]
            way = world.resource(RoadMaps).path((x, y), radius, desk.region)
            world.resource(ServicePoints).start_file(desk, way[-2] if way else (x, y))
        world.attach_to(row, Ticket)
        ticket = world.columns(Ticket)[row]
        ticket.place, ticket.visit, ticket.turn = place, len(visits), len(visits)
        visits.append([int(world.columns(Identity)[row].id), round(now, 9), None, None])

    def _attend(self, rows: Integers, now: float) -> None:
        """A service that has not begun does so on arrival. None ends before its customer is in."""
        world, tickets = self.world, self.world.columns(Ticket)
        ends = tickets["ends_at"][rows]
        rows = rows[np.isinf(ends) | (ends <= now + 1e-9)]
        if not len(rows):
            return
        is_in = self._is_in(rows)
        for row in by_id(world, rows[is_in]):
            if math.isinf(tickets[row].ends_at):
                self._begin(row, now)
            else:
                self._end(row, now)
        for row in by_id(world, rows[~is_in]):
            self._watch(row, now)

    def _is_in(self, rows: Integers) -> Mask:
        world, desks = self.world, self.world.resource(ServicePoints).desks
        areas = [desks[place].region.polygon for place in world.columns(Ticket)["place"][rows]]
        radii = world.columns(Kinematics)["radius"][rows]
        is_touching = shapely.dwithin(areas, shapely.points(sheet_points(world, rows)), radii / 2)
        is_in: Mask = world.columns(Route)["is_there"][rows] | is_touching
        return is_in

    def _begin(self, row: int, time: float) -> None:
        ticket, desk = self._visit_of(row)
        seconds = desk.place.service_time or 0.0
        if isinstance(seconds, Distribution):
            seconds = seconds.quantile(random_numbers(self.world, "service_time")[row])
        ticket.ends_at, desk.state.visits[ticket.visit][2] = time + seconds, round(time, 9)

    def _end(self, row: int, now: float) -> None:
        """The next one's time starts at once, and not at the next step: stepping up is a part of
        it. So a busy server passes exactly one person for each service time."""
        ticket, desk = self._visit_of(row)
        is_on_time = now - ticket.ends_at < self.world.resource(Clock).delta_time
        end = min(float(ticket.ends_at), now) if is_on_time else now
        ticket.is_served, desk.state.visits[ticket.visit][3] = True, round(end, 9)
        if len(queue := self._queue_at(ticket.place)):
            self._send_to(following := self._first_at_hand(queue, desk), ticket.server, now)
            joined = desk.state.visits[self.world.columns(Ticket)[following].visit][1]
            if joined <= end:
                self._begin(following, end)

    def _watch(self, row: int, now: float) -> None:
        """One who is called but gets no nearer trades with those in the way, or lets them by."""
        world, (ticket, desk) = self.world, self._visit_of(row)
        tickets, ways = world.columns(Ticket), world.columns(Heading)["way_left"]
        if ways[row] < ticket.least_way - _NEARER:
            ticket.least_way, ticket.nearer_at = ways[row], now
        if ticket.server == NO_SERVER or now - ticket.nearer_at <= _PATIENCE:
            return
        ticket.nearer_at, queue = now, self._queue_at(ticket.place)
        traded = trade_tickets(world, np.array(by_id(world, self._held_up_with(row))))
        for other in traded[tickets["server"][traded] != NO_SERVER].tolist():
            self._send_to(other, tickets[other].server, now)
        if len(traded) or not len(queue):
            return
        nearest = self._first_at_hand(queue, desk)
        if ways[nearest] < ways[row] + _AT_HAND / 2 or not self._has_free_way(row, desk):
            self._send_to(nearest, ticket.server, now)
            ticket.turn, ticket.server, ticket.ends_at = tickets[nearest].turn, NO_SERVER, math.inf
            desk.state.visits[ticket.visit][2] = None

    def _held_up_with(self, row: int) -> Integers:
        """It, and those around it who have a ticket and are not being served."""
        world, rows = self.world, self.world.query(Ticket)
        offsets = sheet_points(world, rows) - sheet_points(world, np.array([row]))
        rows = rows[(np.hypot(*offsets.T) < _AROUND) & ~world.columns(Ticket)["is_served"][rows]]
        is_called = world.columns(Ticket)["server"][rows] != NO_SERVER
        return np.compress(~(is_called & self._is_in(rows)) | (rows == row), rows)

    def _first_at_hand(self, queue: Integers, desk: Desk) -> int:
        """One who has yet to find the file keeps their turn, but is not waited for."""
        metres = np.hypot(*(sheet_points(self.world, queue) - desk.state.file[0]).T)
        return int(queue[(metres < metres.min() + _AT_HAND).argmax()])

    def _call(self, now: float) -> None:
        """To the servers that stand idle."""
        world, tickets = self.world, self.world.columns(Ticket)
        if not len(waiting := waiting_rows(world)):
            return
        desks = world.resource(ServicePoints).desks
        busy = set(tickets[self._called_rows()][["place", "server"]].tolist())
        counts = np.bincount([place for place, _ in busy], minlength=max(desks) + 1).tolist()
        for row, place in zip(waiting.tolist(), tickets["place"][waiting].tolist(), strict=True):
            if counts[place] < desks[place].place.servers:
                idle = [n for n in range(desks[place].place.servers) if (place, n) not in busy]
                # The farthest, or its customer would have to get past the others.
                offsets: Doubles = desks[place].counters[idle] - desks[place].state.file[0]
                self._send_to(row, server := idle[np.hypot(*offsets.T).argmax()], now)
                busy.add((place, server))
                counts[place] += 1

    def _send_to(self, row: int, server: int, now: float) -> None:
        ticket, desk = self._visit_of(row)
        ticket.server, ticket.least_way, ticket.nearer_at = server, math.inf, now
        goal = self.world.columns(Goal)[row]
        goal.x, goal.y = self.world.resource(Walls).layers.in_plan(desk.counters[server])

    def _called_rows(self) -> Integers:
        tickets = self.world.columns(Ticket)
        return np.flatnonzero((tickets["server"] != NO_SERVER) & ~tickets["is_served"])

    def _queue_at(self, place: int) -> Integers:
        waiting = waiting_rows(self.world)
        return waiting.compress(self.world.columns(Ticket)["place"][waiting] == place)

    def _visit_of(self, row: int) -> tuple[Ticket, Desk]:
        ticket = self.world.columns(Ticket)[row]
        return ticket, self.world.resource(ServicePoints).desks[ticket.place]
