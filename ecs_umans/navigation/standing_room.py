"""Where in a place someone stands who has to wait there."""

import math
from typing import Any

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.ecs import World
from ecs_umans.geometry.shapes import Area, lines_between
from ecs_umans.geometry.space import Space, widened
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.free_spots import Spots
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.service_points import ServicePoints

_TRIES = 64
_COMFORT = 1.5  # metres between two people, beyond which more room is worth nothing
_CRAMPED = 3.0  # people per m²
_SQUEEZE = 1.5  # radii; nobody gets past another's spot more closely
_CORNER = 3.5  # radii
_NEAR = 1.0  # metres around the place, within which walls matter
_BESIDE, _CLEAR = 5.0, 1.2  # the most and the least metres from a service point
_OFF_WALLS = 0.6  # metres, so that nobody stays in a passage


class StandingRoom:
    def __init__(self, region: Area, space: Space) -> None:
        self._solid = space.solid_within(widened(region.bounds, _NEAR, _NEAR))
        shapely.prepare(self._solid)
        self._spots, self._floor = Spots(region, space, _NEAR), region.polygon
        self._corners = shapely.multipoints(region.points)

    def is_well_inside(self, points: Any, margin: float) -> Any:
        shapes = shapely.points(points)
        return self._floor.contains(shapes) & ~shapely.dwithin(self._floor.exterior, shapes, margin)

    def spot_for(
        self, start: Vector, radius: float, taken: Doubles, expected: int, generator: Any
    ) -> Vector:
        """The best of some random spots in sight: one with room around it, and a free way there.

        The more people are `expected`, the more the first ones move on to the far side, or they
        would shut the others out. With no spot in sight, it is the start.
        """
        if not self._spots.size:
            return start
        spots, room = self._spots.sample(generator, _TRIES)
        ways = lines_between(start, spots)
        is_usable = (room >= radius) & ~shapely.intersects(self._solid, ways)
        if not is_usable.any():
            return start
        spots, ways = spots[is_usable], ways[is_usable]
        density = expected / self._spots.size
        fair_share = min(_COMFORT, 1 / math.sqrt(density))
        gaps = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1, initial=fair_share)
        depths = np.linalg.norm(spots - start, axis=1)
        is_barred = shapely.dwithin(ways, shapely.multipoints(taken), _SQUEEZE * radius)
        is_on_the_rim = ~self.is_well_inside(spots, radius)
        merits = gaps / fair_share + min(density / _CRAMPED, 1) * depths / depths.max()
        # All who come from beyond a corner enter at that one point.
        is_in_a_corner = shapely.dwithin(self._corners, shapely.points(spots), _CORNER * radius)
        merits -= 0.5 * is_on_the_rim + is_barred + 2 * is_in_a_corner
        x, y = spots[merits.round(1).argmax()].tolist()  # of those about as good, any will do
        return x, y


class RoomBeside:
    """The same for a service point. Whoever stays after their service gets out of the way."""

    def __init__(self, world: World, place: int, space: Space) -> None:
        self._world, self._desk = world, world.resource(ServicePoints).desks[place]
        around = self._desk.region.polygon.buffer(_BESIDE, quad_segs=3)
        self._spots = Spots(Area(around.exterior.coords[:-1]), space, _NEAR)

    def is_well_inside(self, points: Any, margin: float) -> Any:
        """Whether they are clear of all service points and their files."""
        desks = self._world.resource(ServicePoints).desks.values()
        files = shapely.multipoints([point for desk in desks for point in desk.state.file])
        busy = shapely.geometrycollections([files, *(desk.region.polygon for desk in desks)])
        return ~shapely.dwithin(busy, shapely.points(points), max(margin, _CLEAR))

    def spot_for(
        self, start: Vector, radius: float, taken: Doubles, expected: int, generator: Any
    ) -> Vector:
        """One with room around it, a short walk away, and not back past the queue."""
        spots, room = self._spots.sample(generator, 4 * _TRIES)
        radii, region = np.full(len(spots), radius), self._desk.region
        walks = self._world.resource(RoadMaps).distances(spots, radii, region)
        if not (is_usable := (room >= radius) & (walks < 2 * _BESIDE)).any():
            return start
        gaps = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1, initial=_COMFORT)
        to_head, to_start = (np.hypot(*(spots - p).T) for p in (self._desk.state.file[0], start))
        merits = gaps + 0.1 * to_start + 4 * self.is_well_inside(spots, 0)
        merits += 2 * (room > _OFF_WALLS) + 2 * (to_head > to_start)
        x, y = spots[np.where(is_usable, merits, -np.inf).argmax()].tolist()
        return x, y
