"""The system that leads agents around obstacles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Buffer, Doubles, Integers
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Goal, Heading, Identity, Kinematics, Neighbourhood, Position
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.walls import Walls
from ecs_umans.navigation.doors import door_wall
from ecs_umans.navigation.road_map import Destination, RoadMap
from ecs_umans.navigation.route import NO_PLACE, UNPLANNED, Route
from ecs_umans.navigation.steering import clearance_for, find_unplanned, steer
from ecs_umans.scenario.navigation import Navigation

_SPARE_DESTINATIONS = 1000


class Atlas:
    """A resource: a `RoadMap` for each size of agent, kept in step with the walls and doors."""

    def __init__(self, walls: Walls, navigation: Navigation) -> None:
        self.places = [place.region for place in navigation.places]
        self.maps: dict[float, RoadMap] = {}
        self.edition = 0
        """Rises whenever the destinations' numbers are void."""
        self._walls, self._doors = walls, [door_wall(door) for door in navigation.doors]
        self._fixed: Sequence[Polygon] = walls.fixed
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

    def catch_up(self) -> None:
        if self._standing is not self._walls.polygons:
            if self._fixed is not self._walls.fixed:
                self.maps.clear()
            self._fixed, self._standing = self._walls.fixed, self._walls.polygons
            self.start_afresh()

    def save_state(self) -> dict[str, Any]:
        """Agents know their destinations by number, so it is enough to keep those in order."""
        self.catch_up()
        destinations = {clearance: list(each.numbers) for clearance, each in self.maps.items()}
        return {"edition": self.edition, "destinations": destinations}

    def load_state(self, state: dict[str, Any]) -> None:
        self.maps.clear()
        self.catch_up()
        for clearance, destinations in state["destinations"].items():
            road_map = self.map_for(clearance)
            for destination in destinations:
                road_map.number_of(destination)
        self.edition = state["edition"]

    def start_afresh(self) -> None:
        self.edition += 1
        for road_map in self.maps.values():
            road_map.forget(self._standing[len(self._fixed) :])


class Routing(System):
    """Turn each preferred velocity along the shortest way that is wide enough for the agent."""

    phase = Phase.INTEND
    after = "PreferredVelocity"
    reads = (Identity, Position, Goal, Kinematics, Neighbourhood, Walls)
    writes = (Heading, Route)
    transient = ("_rows",)

    def __init__(self) -> None:
        self._rows, self._edition = Buffer(np.int64), 0

    def process(self) -> None:
        world, atlas, workers = self.world, self.world.resource(Atlas), self.world.resource(Workers)
        routes, kinematics, clock = (
            world.columns(Route),
            world.columns(Kinematics),
            world.resource(Clock),
        )
        atlas.catch_up()
        if self._edition != atlas.edition:
            self._edition, routes["destination"] = atlas.edition, UNPLANNED
        rows = self._rows.shaped(len(world))
        if count := workers.call(find_unplanned, world.columns(Goal), kinematics, routes, rows):
            self._plan(rows[:count])
        agents = (
            world.columns(Identity),
            kinematics,
            world.resource(Neighbourhood).senses,
            routes,
            world.columns(Heading),
        )
        for road_map in atlas.maps.values():
            workers.run(steer, len(world), road_map.roads, *agents, clock.step, clock.delta_time)
        if (
            count
            and sum(len(each.numbers) for each in atlas.maps.values())
            > 2 * len(world) + _SPARE_DESTINATIONS
        ):
            atlas.start_afresh()  # goals that keep moving would fill the memory

    def _plan(self, rows: Integers) -> None:
        atlas, routes = self.world.resource(Atlas), self.world.columns(Route)
        wishes = routes[rows][["place", "goal_x", "goal_y", "clearance"]].tolist()
        routes["destination"][rows] = [
            atlas.map_for(clearance).number_of((x, y) if place == NO_PLACE else atlas.places[place])
            for place, x, y, clearance in wishes
        ]
