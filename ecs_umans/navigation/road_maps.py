"""The road maps of one simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.path_following import clearance_for
from ecs_umans.navigation.road_map import Destination, RoadMap
from ecs_umans.resources.walls import Walls


class RoadMaps:
    """A resource: a `RoadMap` for each size of agent, kept in step with the walls and doors."""

    def __init__(self, walls: Walls) -> None:
        self.maps: dict[float, RoadMap] = {}
        self.version = 0
        """Rises whenever the destinations' numbers are void."""
        self._walls, self._fixed, self._doors = walls, walls.fixed, walls.doors
        self._standing: Sequence[Polygon] = walls.polygons

    def map_for(self, radius: float) -> RoadMap:
        self.catch_up()
        if (clearance := clearance_for(radius)) not in self.maps:
            self.maps[clearance] = RoadMap(self._fixed, self._doors, clearance)
            self.maps[clearance].forget(self._standing[len(self._fixed) :])
        return self.maps[clearance]

    def distances(self, points: Doubles, radii: Doubles, destination: Destination) -> Doubles:
        """How far each would have to walk; infinite if there is no way."""
        found, clearances = np.empty(len(points)), np.array([*map(clearance_for, radii.tolist())])
        for members in (clearances == each for each in np.unique(clearances)):
            found[members] = self.map_for(radii[members][0]).distances(points[members], destination)
        return found

    def nearest(
        self, points: Doubles, radii: Doubles, destinations: Sequence[Destination]
    ) -> tuple[Integers, Doubles]:
        """For each point, the index of the destination with the shortest way, and its length."""
        distances = np.array([self.distances(points, radii, each) for each in destinations])
        return distances.argmin(axis=0), distances.min(axis=0)

    def path(self, start: Vector, radius: float, destination: Destination) -> list[Vector]:
        """The corners of the shortest way, with both its ends; empty if there is none."""
        return self.map_for(radius).path(start, destination)

    def catch_up(self) -> None:
        if self._standing is not self._walls.polygons:
            if self._fixed is not self._walls.fixed or self._doors != self._walls.doors:
                self.maps.clear()
            self._fixed, self._doors = self._walls.fixed, self._walls.doors
            self._standing = self._walls.polygons
            self.start_afresh()

    def save_state(self) -> dict[str, Any]:
        """Agents know their destinations by number, so it is enough to keep those in order."""
        self.catch_up()
        destinations = {clearance: list(each.numbers) for clearance, each in self.maps.items()}
        return {"version": self.version, "destinations": destinations}

    def load_state(self, state: dict[str, Any]) -> None:
        self.maps.clear()
        self.catch_up()
        for clearance, destinations in state["destinations"].items():
            road_map = self.map_for(clearance)
            for destination in destinations:
                road_map.number_of(destination)
        self.version = state["version"]

    def start_afresh(self) -> None:
        self.version += 1
        for road_map in self.maps.values():
            road_map.forget(self._standing[len(self._fixed) :])
