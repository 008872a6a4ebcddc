"""One source as it runs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.ecs import World
from ecs_umans.geometry.space import Space
from ecs_umans.navigation.free_spots import Occupied, Spots
from ecs_umans.navigation.reach import can_set_out
from ecs_umans.resources.agents import Agents
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.source import Source, Traits, agent_from, draw_traits

_TRIES_TO_FILL, _TRIES_LATER = 2000, 30  # failures in a row, after which the rest wait a step
_PROGRESS = ("placed", "due", "longest_backlog", "_for_spots", "_for_traits", "_next_traits")


class Spawner:
    """One source as it runs. Its random numbers are its own, so that no other disturbs it."""

    def __init__(self, source: Source, number: int, scenario: Scenario, world: World) -> None:
        self.source, self.name = source, source.id or str(number)
        self.placed = self.due = self.longest_backlog = 0
        self._world, self._scenario = world, scenario
        seeds = np.random.SeedSequence([world.resource(Seed).value, number]).spawn(2)
        self._for_spots, self._for_traits = map(np.random.default_rng, seeds)
        self._next_traits: Traits | None = None
        self._polygons: object = None
        self.total = (
            source.count if source.density is None else round(source.density * self.spots.size)
        )

    @property
    def backlog(self) -> int:
        """How many are due, but have found no room yet."""
        return self.due - self.placed

    @property
    def spots(self) -> Spots:
        walls = self._world.resource(Walls)
        if self._polygons is not walls.polygons:
            self._polygons, space = walls.polygons, Space(walls.polygons, walls.torus)
            self._spots = Spots(
                self.source.area, space, self.source.radius.limits[1], self.is_usable
            )
        return self._spots

    def save_state(self) -> dict[str, Any]:
        are_valid = self._polygons is self._world.resource(Walls).polygons
        progress = {name.strip("_"): getattr(self, name) for name in _PROGRESS}
        return progress | {"spots": self._spots.ready if are_valid else []}

    def load_state(self, state: dict[str, Any]) -> None:
        for name in _PROGRESS:
            setattr(self, name, state[name.strip("_")])
        self.spots.ready = state["spots"]

    def is_usable(self, points: Doubles) -> NDArray[np.bool_]:
        """Nobody is put into a closed room or a hollow pillar."""
        return can_set_out(self._world, self._scenario, self.source, points)

    def count_due(self, now: float) -> None:
        source = self.source
        if now + 1e-9 >= source.start_time:
            flowing = min(now + 1e-9, (source.end_time or math.inf) - 1e-9) - source.start_time
            by_rate = math.floor(flowing * source.rate) + 1 if source.rate else math.inf
            self.due = int(min(by_rate, math.inf if self.total is None else self.total))

    def place(self, occupied: Occupied, images_of: Any) -> None:
        spots, source, failures = self.spots, self.source, 0
        patience = _TRIES_LATER if self.longest_backlog or source.rate else _TRIES_TO_FILL
        while self.backlog and failures < patience and spots.size:
            # It keeps its traits while it waits, or the small would come first.
            self._next_traits = self._next_traits or draw_traits(source, self._for_traits.random)
            (x, y, room), radius = spots.next(self._for_spots), self._next_traits.radius
            if room >= radius and all(occupied.has_room(u, v, radius) for u, v in images_of(x, y)):
                occupied.add(x, y, radius)
                self._world.resource(Agents).add(agent_from(source, (x, y), self._next_traits))
                self.placed, self._next_traits, failures = self.placed + 1, None, 0
            else:
                failures += 1
        self.longest_backlog = max(self.longest_backlog, self.backlog)
