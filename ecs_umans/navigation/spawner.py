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
from ecs_umans.navigation.huddles import Huddles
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
    seeds = np.random.SeedSequence([world.resource(Seed).value, number]).spawn(3)
    for_spots, for_traits, for_arrivals = map(np.random.default_rng, seeds)
    total = source.count
    if source.density is not None:
        total = round(source.density * _spots_of(source, world.resource(Walls), 0.0).size)
    inflow = Inflow(source, source.id or str(number), for_spots, for_traits, since=now, total=total)
    if source.has_groups or source.arrivals == "poisson":
        inflow.for_arrivals, inflow.next_arrival = for_arrivals, _draw_gap(source, 0, for_arrivals)
    return inflow


def _draw_size(source: Source, generator: np.random.Generator) -> int:
    shares = np.cumsum(source.group_sizes or [1])
    return 1 + int(shares.searchsorted(generator.random() * shares[-1], "right"))


def _draw_gap(source: Source, size: int, generator: np.random.Generator) -> float:
    """The seconds from a group of that size to the next. The rate counts people."""
    if not source.rate:
        return 0.0
    if source.arrivals == "even":
        return size / source.rate
    shares = source.group_sizes or (1.0,)
    mean_size = sum(n * share for n, share in enumerate(shares, 1)) / sum(shares)
    return generator.exponential(mean_size / source.rate)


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
            if self.source.has_groups:
                self._huddles = Huddles(self.area, _space_of(walls), self.largest_radius)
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
            most = math.inf if inflow.total is None else inflow.total
            if inflow.for_arrivals is None:
                by_rate = math.floor(flowing * source.rate) + 1 if source.rate else math.inf
                inflow.due = int(min(by_rate, most))
                return
            while inflow.next_arrival <= flowing and inflow.due < most:
                size = int(min(_draw_size(source, inflow.for_arrivals), most - inflow.due))
                inflow.sizes.append(size)
                inflow.due += size
                inflow.next_arrival += _draw_gap(source, size, inflow.for_arrivals)
            if now >= (source.end_time or math.inf) and inflow.total is not None:
                inflow.total = inflow.due  # by chance, fewer may have come than its count

    def place(self, occupied: Occupied, images_of: Callable[[float, float], list[Vector]]) -> None:
        def has_room(x: float, y: float, radius: float) -> bool:
            return all(occupied.has_room(u, v, radius) for u, v in images_of(x, y))

        source, inflow, failures = self.source, self.inflow, 0
        patience = _TRIES_LATER if inflow.longest_backlog or source.rate else _TRIES_TO_FILL
        while inflow.backlog and failures < patience and self.spots.size:
            (x, y, room), party = self.next_spot(), self._next_party()
            radii = [standing_radius(*self._build, each.radius) for each in party]
            needed = passing_radius(*self._build, party[0].radius)
            if abs(room) >= needed and inflow.next_is_moved is None:  # the first spot that fits
                inflow.next_is_moved = room < 0
            spots = [(x, y)] if room >= needed and has_room(x, y, radii[0]) else None
            if spots and len(party) > 1:
                spots = self._huddles.around((x, y), radii, has_room, inflow.for_spots)
            for spot, radius in zip(spots or (), radii, strict=False):
                occupied.add(*spot, radius)
            if spots:
                self._add(party, spots)
            failures = 0 if spots else failures + 1
        if inflow.moved and inflow.placed == inflow.total:
            self._world.warn(self.moved_people)
        inflow.longest_backlog = max(inflow.longest_backlog, inflow.backlog)

    def _next_party(self) -> list[Traits]:
        """One person, or a group. Its members set out together."""
        inflow, uniform = self.inflow, self.inflow.for_traits.random
        if not inflow.next_traits:
            inflow.next_traits = first = draw_traits(self.people, uniform)
            inflow.next_companions = [
                draw_traits(self.people, uniform)._replace(reaction_time=first.reaction_time)
                for _ in range(inflow.sizes.pop(0) - 1 if inflow.sizes else 0)
            ]
        return [Traits(*each) for each in (inflow.next_traits, *inflow.next_companions)]

    def _add(self, party: list[Traits], spots: list[Vector]) -> None:
        inflow, agents = self.inflow, self._world.resource(Agents)
        group = -1 - agents.total if len(party) > 1 else None
        for traits, spot in zip(party, spots, strict=True):
            position = self._world.resource(Walls).layers.in_plan(spot)
            agents.add(agent_from(self.source, position, traits, group))
        inflow.placed += len(party)
        inflow.moved += len(party) * bool(inflow.next_is_moved)
        inflow.next_traits = inflow.next_is_moved = None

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
    return Spots(_area_of(source, walls), _space_of(walls), largest_radius)


def _space_of(walls: Walls) -> Space:
    return Space((*walls.polygons, *walls.layers.shafts), walls.torus)


def _area_of(source: Source, walls: Walls) -> Area:
    return Area(walls.layers.on_sheet(source.area.points, source.floor))
