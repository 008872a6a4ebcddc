"""One source as it runs."""

import math
from collections.abc import Callable

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.components.inflow import Inflow
from ecs_umans.costs.body import passing_radius, standing_radius
from ecs_umans.ecs import World
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.space import Space
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.free_spots import Occupied, Spots
from ecs_umans.navigation.reach import can_set_out
from ecs_umans.resources.agents import Agents
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.source import Source, Traits, agent_from, draw_traits, people_of

_TRIES_TO_FILL, _TRIES_LATER = 2000, 30  # failures in a row, after which the rest wait a step
_BATCH = 256


def first_inflow(world: World, source: Source, number: int, now: float) -> Inflow:
    seeds = np.random.SeedSequence([world.resource(Seed).value, number]).spawn(2)
    for_spots, for_traits = map(np.random.default_rng, seeds)
    total = source.count
    if source.density is not None:
        total = round(source.density * _spots_of(source, world.resource(Walls), 0.0).size)
    return Inflow(source, source.id or str(number), for_spots, for_traits, since=now, total=total)


class Spawner:
    """What a source does. All that it has to remember is in its entity's `Inflow`."""

    def __init__(self, world: World, inflow: Inflow) -> None:
        self.source, self.inflow, self._world = inflow.source, inflow, world
        self._polygons: object = None
        self.area = _area_of(self.source, world.resource(Walls))
        """On the sheet."""
        self.people = people_of(self.source, world.resource(Scenario))
        self._build = world.resource(Policies).build_of(self.source.policy)
        self.largest_radius = max(part.radius.limits[1] for part in self.people)
        self.passing_radius = passing_radius(*self._build, self.largest_radius)
        """Half the narrowest gap that all its people get through."""

    @property
    def spots(self) -> Spots:
        walls = self._world.resource(Walls)
        if self._polygons is not walls.polygons:
            self._polygons, self._spots = (
                walls.polygons,
                _spots_of(self.source, walls, self.largest_radius),
            )
        return self._spots

    @property
    def moved_people(self) -> str:
        inflow = self.inflow
        return (
            f"{inflow.moved:,} of the {inflow.placed:,} people of source {inflow.name} would have "
            "started where there is no way out, and were put elsewhere; check --draw shows where"
        )

    def probes(self, count: int) -> Doubles:
        """Up to so many points at which its largest agent fits. They are the same in every run."""
        if not self.spots.size:
            return np.empty((0, 2))
        points, room = self.spots.sample(np.random.default_rng(0), count)
        return points.compress(room >= self.passing_radius, axis=0)

    def count_due(self, now: float) -> None:
        source, inflow = self.source, self.inflow
        if now + 1e-9 >= (start := max(source.start_time, inflow.since)):
            flowing = min(now + 1e-9, (source.end_time or math.inf) - 1e-9) - start
            by_rate = math.floor(flowing * source.rate) + 1 if source.rate else math.inf
            inflow.due = int(min(by_rate, math.inf if inflow.total is None else inflow.total))

    def place(self, occupied: Occupied, images_of: Callable[[float, float], list[Vector]]) -> None:
        source, inflow, failures = self.source, self.inflow, 0
        patience = _TRIES_LATER if inflow.longest_backlog or source.rate else _TRIES_TO_FILL
        while inflow.backlog and failures < patience and self.spots.size:
            inflow.next_traits = inflow.next_traits or draw_traits(
                self.people, inflow.for_traits.random
            )
            (x, y, room), traits = self.next_spot(), Traits(*inflow.next_traits)
            radius, needed = (
                f(*self._build, traits.radius) for f in (standing_radius, passing_radius)
            )
            if abs(room) >= needed and inflow.next_is_moved is None:  # the first spot that fits
                inflow.next_is_moved = room < 0
            if room >= needed and all(occupied.has_room(u, v, radius) for u, v in images_of(x, y)):
                occupied.add(x, y, radius)
                position = self._world.resource(Walls).layers.in_plan((x, y))
                self._world.resource(Agents).add(agent_from(source, position, traits))
                inflow.placed, inflow.next_traits, failures = inflow.placed + 1, None, 0
                inflow.moved, inflow.next_is_moved = inflow.moved + bool(inflow.next_is_moved), None
            else:
                failures += 1
        if inflow.moved and inflow.placed == inflow.total:
            self._world.warn(self.moved_people)
        inflow.longest_backlog = max(inflow.longest_backlog, inflow.backlog)

    def next_spot(self) -> list[float]:
        """x, y and the room there. It is negative where there is no way out."""
        inflow, world = self.inflow, self._world
        if not inflow.spots or inflow.walls_version != world.resource(Walls).version:
            points, room = self.spots.sample(inflow.for_spots, _BATCH)
            is_usable = can_set_out(world, self.source, points, self.passing_radius)
            inflow.spots = np.column_stack([points, np.where(is_usable, room, -room)]).tolist()
            inflow.walls_version = world.resource(Walls).version
        return inflow.spots.pop()


def _spots_of(source: Source, walls: Walls, largest_radius: float) -> Spots:
    space = Space((*walls.polygons, *walls.layers.shafts), walls.torus)
    return Spots(_area_of(source, walls), space, largest_radius)


def _area_of(source: Source, walls: Walls) -> Area:
    return Area(walls.layers.on_sheet(source.area.points, source.floor))
