"""The shortest ways to each destination, for discs of one size.

A way bends only at waypoints, which `networks.py` links. For each destination, `way_tables.py`
gives the waypoints of its layer their distances and successors. All agents that go there share
that table, and `ways.py` finds each one's way onto it.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, Records
from ecs_umans.compiled.jit import kernel
from ecs_umans.compiled.workers import Workers
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.heap import NOT_QUEUED
from ecs_umans.navigation.looking_around import Scratch, scratch_for
from ecs_umans.navigation.networks import Networks
from ecs_umans.navigation.sight import Obstructions
from ecs_umans.navigation.tolls import Tolls
from ecs_umans.navigation.way_tables import fill_table, find_stale, renew_tolls
from ecs_umans.navigation.ways import (
    DESTINATION,
    NO_WAY,
    SIDE,
    STRAIGHT,
    Graph,
    best_way,
    has_a_way_nearby,
    straight_to,
    ways_to,
)

_INSIDE = 0.02  # metres; the aim lies this far within an area

Destination = Area | Vector
Options = tuple[Destination, ...]
"""Destinations on one layer, of which any will do. They share one table."""


class RoadMap:
    def __init__(self, networks: Networks, clearance: float, tolls: Tolls) -> None:
        self._networks, self._call = networks, Workers(1).call
        network, around = networks.network_for(clearance), Obstructions(networks.walls, clearance)
        self.graph = Graph(around, tolls, network, *_no_tables())
        self.numbers: dict[Destination | Options, int] = {}
        self.visits = 0
        """How often a waypoint was visited to fill or repair a table: a measure of the work."""
        self._outlines: dict[Area, Doubles] = {}
        self._link_tolls = np.zeros(len(network.lengths))
        self._most = int((network.parts["end"] - network.parts["first"]).max())
        self._heap = np.empty(self._most, np.int64), np.full(self._most, NOT_QUEUED, np.int64)
        self._scratch = scratch_for(1, network.landmarks, self._most)
        self.repair(tolls, tolls, range(len(network.parts)) if len(tolls.tree.nodes) else ())

    def forget(self) -> None:
        """Drop all destinations, and their numbers."""
        around, tolls, network = self.graph[:3]
        self.numbers, self.graph = {}, Graph(around, tolls, network, *_no_tables())

    def repair(self, tolls: Tolls, changes: Tolls, parts: Collection[int]) -> None:
        """Take on new tolls. The `changes` are those that came or went, and lie in these parts."""
        self.graph = graph = self.graph._replace(tolls=tolls)
        for part in (each for each in range(len(graph.network.parts)) if each in parts):
            is_touched = np.zeros(self._most, np.bool_)
            self._call(renew_tolls, graph, part, changes, self._link_tolls, is_touched)
            (numbers,) = (graph.destinations["part"][: len(self.numbers)] == part).nonzero()
            for number in numbers.tolist():
                is_stale = is_touched.copy()
                self._call(find_stale, graph, number, changes, is_stale, self._heap[0])
                self._fill(number, is_stale)

    def scratch_for(self, threads: int) -> Scratch:
        if len(self._scratch.found) < threads:
            self._scratch = scratch_for(threads, self.graph.network.landmarks, self._most)
        return self._scratch

    def number_of(self, destination: Destination | Options) -> int:
        if (number := self.numbers.get(destination)) is None:
            number = self.numbers[destination] = self._add(_options_of(destination))
        return number

    def distances(self, points: Doubles, destination: Destination) -> Doubles:
        """Infinite where there is no way."""
        return self._search(points, self.number_of(destination))[0]

    def nearest(self, points: Doubles, options: Options) -> tuple[Integers, Doubles]:
        """For each point, the index of the option with the shortest way, and its length."""
        number = self.number_of(options if len(options) > 1 else options[0])
        (distances, waypoints), chosen = (
            self._search(points, number),
            np.zeros(len(points), np.int64),
        )
        self._call(
            _follow, self.graph, number, np.array(points, float, order="C"), waypoints, chosen
        )
        return chosen, distances

    def leads_to(self, points: Doubles, options: Options) -> Mask:
        """For each point, whether there is a way. That is quicker to tell than its length."""
        number = self.number_of(options if len(options) > 1 else options[0])
        points, has_way = np.array(points, float, order="C"), np.zeros(len(points), np.bool_)
        if self.graph.network.parts[self.graph.destinations[number].part].is_large:
            self._call(_glance, self.graph, number, points, self._scratch, has_way)
        has_way[~has_way] = np.isfinite(self._search(points[~has_way], number)[0])
        return has_way

    def path(self, start: Vector, destination: Destination) -> list[Vector]:
        number, points = self.number_of(destination), [start]
        ways, (waypoint,) = ways_to(self.graph, number), self._search([start], number)[1]
        while waypoint >= 0:
            points.append((ways.waypoints[waypoint].x, ways.waypoints[waypoint].y))
            waypoint = ways.successors[waypoint]
        if waypoint == NO_WAY:
            return []
        return [*points, self._call(_last_point, self.graph, number, *map(float, points[-1]))]

    def _search(self, points: Any, number: int) -> tuple[Doubles, Integers]:
        """The length of each one's way, and its first waypoint."""
        found = np.empty(len(points)), np.empty(len(points), np.int64)
        points = np.array(points, float, order="C").reshape(-1, 2)
        self._call(_measure, self.graph, number, points, self._scratch, *found)
        return found

    def _add(self, options: Options) -> int:
        number, graph, sides = len(self.numbers), self.graph, self._sides_of(options)
        part = self._networks.part_at(x_of(options[0]))
        size = graph.network.parts[part].end - graph.network.parts[part].first
        last = graph.destinations[number - 1] if number else np.zeros(1, DESTINATION)[0]
        side, entry = last.end_side, last.end_entry
        self.graph = graph = graph._replace(
            destinations=_with_room(graph.destinations, number + 1),
            sides=_with_room(graph.sides, side + len(sides)),
            distances=_with_room(graph.distances, entry + size),
            successors=_with_room(graph.successors, entry + size),
        )
        graph.destinations[number] = part, side, side + len(sides), entry, entry + size
        graph.sides[side : side + len(sides)] = sides
        self._fill(number, np.ones(size, np.bool_))
        return number

    def _fill(self, number: int, is_stale: Mask) -> None:
        self.visits += self._call(
            fill_table, self.graph, number, self._link_tolls, is_stale, *self._heap
        )

    def _sides_of(self, options: Options) -> Records:
        rows = []
        for index, each in enumerate(options):
            if isinstance(each, Area) and each not in self._outlines:
                self._outlines[each] = self._outline(each)
            sides = (
                self._outlines[each].tolist()
                if isinstance(each, Area)
                else [(*each, 0, 0, each[1])]
            )
            rows += [(*side, index) for side in sides]
        return np.array(rows, SIDE)

    def _outline(self, area: Area) -> Doubles:
        """Of the part that a centre can be in. If there is none, it is enough to touch the area."""
        clearance, pieces = self.graph.around.clearance, self._networks.outline.pieces
        near = area.polygon.buffer(3 * clearance)
        solids = shapely.intersection(pieces.geometries[np.sort(pieces.query(near))], near)
        walls = shapely.union_all(solids).buffer(clearance, quad_segs=4)
        for growth in -_INSIDE, 0, clearance:
            if (part := area.polygon.buffer(growth, join_style="mitre").difference(walls)).area:
                break
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(part)))
        return np.concatenate(
            [np.empty((0, 5)), *(np.hstack([r[:-1], np.diff(r, axis=0), r[1:, 1:]]) for r in rings)]
        )


def x_of(destination: Destination) -> float:
    """Of any of its points, which tells its layer."""
    return destination.points[0][0] if isinstance(destination, Area) else destination[0]


def _options_of(destination: Any) -> Any:
    is_several = isinstance(destination, tuple) and isinstance(destination[0], Area | tuple)
    return destination if is_several else (destination,)


def _no_tables() -> tuple[Records, Records, Doubles, NDArray[np.int32]]:
    return np.empty(0, DESTINATION), np.empty(0, SIDE), np.empty(0), np.empty(0, np.int32)


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _measure(
    graph: Graph,
    destination: int,
    points: Doubles,
    scratch: Scratch,
    distances: Doubles,
    waypoints: Integers,
) -> None:
    ways = ways_to(graph, destination)
    for k in range(len(points)):
        distances[k], waypoints[k] = best_way(
            ways, points[k, 0], points[k, 1], math.inf, scratch, 0
        )


@kernel
def _glance(
    graph: Graph, destination: int, points: Doubles, scratch: Scratch, has_way: Mask
) -> None:
    ways = ways_to(graph, destination)
    for k in range(len(points)):
        has_way[k] = has_a_way_nearby(ways, points[k, 0], points[k, 1], scratch)


@kernel
def _follow(
    graph: Graph, destination: int, points: Doubles, waypoints: Integers, options: Integers
) -> None:
    """Each way to its end, to see which option it leads to."""
    ways = ways_to(graph, destination)
    for k, waypoint in enumerate(waypoints):
        x, y = points[k, 0], points[k, 1]
        while waypoint >= 0:
            x, y = ways.waypoints[waypoint].x, ways.waypoints[waypoint].y
            waypoint = ways.successors[waypoint]
        if waypoint == STRAIGHT:
            options[k] = straight_to(ways, x, y, math.inf)[2]


@kernel
def _last_point(graph: Graph, destination: int, x: float, y: float) -> Vector:
    return straight_to(ways_to(graph, destination), x, y, math.inf)[1]
