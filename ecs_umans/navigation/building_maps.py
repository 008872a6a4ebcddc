"""The quickest ways through a building.

The road map knows the ways on each layer. Above it lies a small graph whose nodes are the seams.
A flight counts as the metres that a usual adult would walk on the level in the same time, so the
shortest way is the quickest.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.components.next_seam import NO_SEAM
from ecs_umans.components.stair_speeds import DOWN_SHARE, UP_SHARE
from ecs_umans.geometry.layers import Layers
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.passages import BEYOND, beside, strip_along
from ecs_umans.navigation.path_following import clearance_for
from ecs_umans.navigation.road_map import Destination, x_of
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.resources.walls import Walls

USUAL_SPEED = 1.34  # m/s
_BEFORE = 0.02  # metres, so that a door across a seam still lies ahead
_LEAST = 1e-9  # scipy takes a length of 0 for no link


class Onward(NamedTuple):
    """How the way to one destination goes on from each seam."""

    rest: Doubles
    successors: Integers
    """The next seam, or NO_SEAM."""
    comes_back: Mask
    """Whether it returns to the layer that the seam leaves."""


class Options(NamedTuple):
    """The ways on from one layer to one destination."""

    seams: Integers
    """The first is NO_SEAM, for staying on the layer."""
    rests: Doubles


class BuildingMaps(RoadMaps):
    """Road maps whose ways may lead over stairs and escalators. All points are on the sheet."""

    def __init__(self, walls: Walls) -> None:
        super().__init__(walls)
        self.layers = layers = walls.layers
        self.targets = [
            strip_along(*beside(each.line, each.origin, -BEYOND)) for each in layers.seams
        ]
        """For each seam, what people walk at in order to cross it."""
        self.slowness = np.array([_slowness(layers, seam) for seam in range(len(layers.seams))])
        """For each seam, how many metres of the level each metre on the way to it is worth."""
        self._starts = np.array(
            [np.mean(beside(each.line, each.to, _BEFORE), axis=0) for each in layers.seams]
        )
        self.ways_out: defaultdict[int, list[int]] = defaultdict(list)
        self._ways_in: defaultdict[int, list[int]] = defaultdict(list)
        for number in np.flatnonzero(np.isfinite(self.slowness)).tolist():
            self.ways_out[layers.seams[number].origin].append(number)
            self._ways_in[layers.seams[number].to].append(number)
        self._known_at = -1
        self._links: dict[float, list[tuple[int, int, float]]] = {}
        self._onward: dict[Hashable, Onward] = {}

    def distances(self, points: Doubles, radii: Doubles, destination: Destination) -> Doubles:
        found = np.empty(len(points))
        layers = self.layers.numbers_at(points[:, 0])
        kinds = np.column_stack([layers, [*map(clearance_for, radii.tolist())]])
        for layer, clearance in np.unique(kinds, axis=0).tolist():
            members = (kinds == (layer, clearance)).all(axis=1)
            seams, rests = self.options(clearance, int(layer), destination)
            walks = self.walks(points[members], clearance, seams, destination)
            found[members] = (walks + rests[:, None]).min(axis=0)
        return found

    def nearest(
        self, points: Doubles, radii: Doubles, destinations: Sequence[Destination]
    ) -> tuple[Integers, Doubles]:
        distances = np.array([self.distances(points, radii, each) for each in destinations])
        return distances.argmin(axis=0), distances.min(axis=0)

    def can_reach(
        self, points: Doubles, radii: Doubles, destinations: Sequence[Destination]
    ) -> Mask:
        return np.isfinite(self.nearest(points, radii, destinations)[1])

    def path(self, start: Vector, radius: float, destination: Destination) -> list[Vector]:
        layer, clearance = self.layers.number_at(start[0]), clearance_for(radius)
        seams, rests = self.options(clearance, layer, destination)
        walks = self.walks(np.array([start]), clearance, seams, destination)
        if np.isinf(costs := walks[:, 0] + rests).all():
            return []
        seam, way = seams[costs.argmin()], []
        while seam != NO_SEAM:
            way += super().path(start, radius, self.targets[seam]) or [start, start]
            start = self._starts[seam, 0], self._starts[seam, 1]
            seam = self.onward(clearance, destination).successors[seam]
        return way + super().path(start, radius, destination)

    def options(self, clearance: float, layer: int, destination: Destination) -> Options:
        rest = self.onward(clearance, destination).rest
        seams = [seam for seam in self.ways_out[layer] if rest[seam] < math.inf]
        return Options(np.array([NO_SEAM, *seams]), np.append(0.0, rest[seams]))

    def walks(
        self, points: Doubles, clearance: float, seams: Integers, destination: Destination
    ) -> Doubles:
        """From points on one layer to each of its seams, in a row for each seam."""
        layer = self.layers.number_at(points[0, 0])
        return np.array(
            [
                self._on_one_layer(points, clearance, layer, destination)
                if seam == NO_SEAM
                else self._on_one_layer(points, clearance, layer, self.targets[seam])
                * self.slowness[seam]
                for seam in seams.tolist()
            ]
        )

    def onward(self, clearance: float, destination: Destination) -> Onward:
        self.catch_up()
        if self._known_at != self.version:
            self._known_at, self._links, self._onward = self.version, {}, {}
        if clearance not in self._links:
            self._links[clearance] = self._link(clearance)
        if (clearance, destination) not in self._onward:
            self._onward[clearance, destination] = self._search(clearance, destination)
        return self._onward[clearance, destination]

    def _link(self, clearance: float) -> list[tuple[int, int, float]]:
        """From each way onto a layer to each way off it, except straight back."""
        links, seams = [], self.layers.seams
        for layer, ways_in in self._ways_in.items():
            for out in self.ways_out[layer]:
                walks = self._on_one_layer(
                    self._starts[ways_in], clearance, layer, self.targets[out]
                )
                links += [
                    (way_in, out, (walk - BEYOND) * self.slowness[out])
                    for way_in, walk in zip(ways_in, walks.tolist(), strict=True)
                    if seams[way_in].origin != seams[out].to
                ]
        return links

    def _search(self, clearance: float, destination: Destination) -> Onward:
        """Dijkstra's method, backwards from the destination, which is the last node."""
        seams, layer = self.layers.seams, self.layer_of(destination)
        last, ways_in = len(seams), self._ways_in[layer]
        walks = self._on_one_layer(self._starts[ways_in], clearance, layer, destination)
        ends = [(way_in, last, walk) for way_in, walk in zip(ways_in, walks, strict=True)]
        origins, goals, lengths = np.reshape([*self._links[clearance], *ends], (-1, 3)).T
        backwards = lengths.clip(_LEAST), (goals.astype(np.int32), origins.astype(np.int32))
        graph = csr_array(backwards, shape=(last + 1, last + 1))
        rest, successors = csgraph.dijkstra(graph, indices=last, return_predecessors=True)
        successors = np.where((successors < 0) | (successors == last), NO_SEAM, successors)

        visits: dict[int, frozenset[int]] = {NO_SEAM: frozenset()}
        for seam in rest[:last].argsort().tolist():  # so each comes after its successor
            visits[seam] = visits[successors[seam]] | {seams[seam].to}
        comes_back = [each.origin in visits[number] for number, each in enumerate(seams)]
        return Onward(rest[:last], successors[:last], np.array(comes_back))

    def _on_one_layer(
        self, points: Doubles, clearance: float, layer: int, destination: Destination
    ) -> Doubles:
        if self.layer_of(destination) != layer or not len(points):
            return np.full(len(points), math.inf)
        return self.map_for(clearance).distances(points, destination)

    def layer_of(self, destination: Destination) -> int:
        return self.layers.number_at(x_of(destination))


def _slowness(layers: Layers, number: int) -> float:
    """It is infinite against the run of an escalator."""
    seam = layers.seams[number]
    flight, slope = layers.surfaces[seam.flight], layers.slopes[seam.flight]
    is_up = seam.origin == flight.lower or seam.to == flight.upper
    if flight.belt_speed and is_up != (flight.belt_speed > 0):
        return math.inf
    if seam.origin != seam.flight:
        return 1.0
    share = abs(flight.belt_speed) / USUAL_SPEED or (UP_SHARE if is_up else DOWN_SHARE)
    return float(1 / (share * slope["cosine"]))
