"""The road maps of one simulation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.networks import Networks
from ecs_umans.navigation.path_following import clearance_for
from ecs_umans.navigation.road_map import Destination, Options, RoadMap, x_of
from ecs_umans.navigation.tolls import CLOSED, ONE_WAY, Toll, index_tolls, patches_of
from ecs_umans.resources.walls import Walls

WeightedZones = tuple[tuple[Polygon, float], ...]
"""Outlines on the sheet, each with the metres that one metre within it counts as at present."""


class RoadMaps:
    """A resource: a `RoadMap` for each size of agent, kept in step with walls, doors and zones."""

    def __init__(self, walls: Walls) -> None:
        self.maps: dict[float, RoadMap] = {}
        self.version = 0
        """Rises whenever ways may have changed, so that agents are to plan anew."""
        self._walls = walls
        self._zones: WeightedZones = ()
        self._patches: list[Toll] = []
        self._networks: Networks | None = None
        self._plan, self._walls_version = self._plan_now(), walls.version
        self._tolls = self._tolls_now()
        self._indexed = index_tolls(self._tolls)

    def map_for(self, radius: float) -> RoadMap:
        self.catch_up()
        if (clearance := clearance_for(radius)) not in self.maps:
            self._networks = self._networks or Networks(*self._plan, self._walls.layers)
            self.maps[clearance] = RoadMap(self._networks, clearance, self._indexed)
        return self.maps[clearance]

    def distances(self, points: Doubles, radii: Doubles, destination: Destination) -> Doubles:
        """How far each would have to walk; infinite if there is no way.

        A metre in a slow or avoided zone counts as several.
        """
        found = np.empty(len(points))
        for road_map, members in self._by_size(radii):
            found[members] = road_map.distances(points[members], destination)
        return found

    def nearest(
        self, points: Doubles, radii: Doubles, destinations: Sequence[Destination]
    ) -> tuple[Integers, Doubles]:
        """For each point, the index of the destination with the shortest way, and its length."""
        chosen, least = np.zeros(len(points), np.int64), np.full(len(points), math.inf)
        for indices, options in self._by_layer(destinations):
            for road_map, members in self._by_size(radii):
                option, distances = road_map.nearest(points[members], options)
                is_better = distances < least[members]
                chosen[members] = np.where(is_better, indices[option], chosen[members])
                least[members] = np.minimum(distances, least[members])
        return chosen, least

    def can_reach(
        self, points: Doubles, radii: Doubles, destinations: Sequence[Destination]
    ) -> Mask:
        """For each point, whether a way leads to any of them, if need be through closed doors."""
        has_way = np.zeros(len(points), np.bool_)
        for _, options in self._by_layer(destinations):
            for road_map, members in self._by_size(radii):
                has_way[members] |= road_map.leads_to(points[members], options)
        return has_way

    def path(self, start: Vector, radius: float, destination: Destination) -> list[Vector]:
        """The corners of the shortest way, with both its ends; empty if there is none."""
        return self.map_for(radius).path(start, destination)

    def catch_up(self) -> None:
        if self._walls_version != self._walls.version:
            self._renew()

    def weigh(self, zones: WeightedZones) -> None:
        """In place of the zones before. One that is not in force has the weight 1."""
        if zones != self._zones:
            self._zones, self._patches = zones, patches_of([z for z in zones if z[1] > 1])
            self._renew()

    def save_state(self) -> dict[str, Any]:
        """Agents know their destinations by number, so it is enough to keep those in order."""
        self.catch_up()
        destinations = {clearance: list(each.numbers) for clearance, each in self.maps.items()}
        return {"version": self.version, "destinations": destinations, "zones": self._zones}

    def load_state(self, state: dict[str, Any]) -> None:
        self.maps.clear()
        self.weigh(state.get("zones", ()))
        self._renew()
        for clearance, destinations in state["destinations"].items():
            road_map = self.map_for(clearance)
            for destination in destinations:
                road_map.number_of(destination)
        self.version = state["version"]

    def start_afresh(self) -> None:
        """Drop all destinations."""
        self.version += 1
        for road_map in self.maps.values():
            road_map.forget()

    def _renew(self) -> None:
        """New outlines need new waypoints. Any other change needs only a repair."""
        self.version += 1
        self._walls_version = self._walls.version
        if (plan := self._plan_now()) != self._plan:
            self._plan, self._networks = plan, None
            self.maps.clear()
        before, self._tolls = self._tolls, self._tolls_now()
        if changes := before ^ self._tolls:
            self._indexed, indexed = index_tolls(self._tolls), index_tolls(changes)
            layers = {self._walls.layers.number_at(each.outlines[0][0][0]) for each in changes}
            for road_map in self.maps.values():
                road_map.repair(self._indexed, indexed, layers)

    def _plan_now(self) -> tuple[Sequence[Polygon], Sequence[Polygon], Sequence[Polygon]]:
        return self._walls.fixed, self._walls.doors, [outline for outline, _ in self._zones]

    def _tolls_now(self) -> set[Toll]:
        closed = (Toll(CLOSED, (door,)) for door in self._walls.closed_doors)
        return {*closed, *(Toll(ONE_WAY, (line,)) for line in self._walls.one_way), *self._patches}

    def _by_size(self, radii: Doubles) -> Iterator[tuple[RoadMap, slice | Mask]]:
        """Each map that is needed, and for whom."""
        if len(clearances := {*map(clearance_for, set(radii.tolist()))}) == 1:
            yield self.map_for(*clearances), slice(None)
            return
        own = [*map(clearance_for, radii.tolist())]
        for clearance in sorted(clearances):
            yield self.map_for(clearance), np.equal(own, clearance)

    def _by_layer(self, destinations: Sequence[Destination]) -> Iterator[tuple[Integers, Options]]:
        groups = defaultdict(list)
        for index, each in enumerate(destinations):
            groups[self._walls.layers.number_at(x_of(each))].append(index)
        for indices in groups.values():
            yield np.array(indices), tuple(destinations[index] for index in indices)
