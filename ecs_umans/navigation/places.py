"""The places of one simulation."""

from collections import Counter
from itertools import zip_longest

import shapely

from ecs_umans.errors import RunError
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.space import Space
from ecs_umans.navigation.watching import Watch
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Place


class Places:
    """A resource. A place is any entity with a `Place`. Agents' columns can hold only numbers, so
    this numbers the places, oldest first."""

    def __init__(self, walls: Walls) -> None:
        self._space, self._layers = Space(walls.fixed), walls.layers
        self.listed: list[Place] = []
        self.regions: list[Area] = []
        """On the sheet."""
        self._watch = Watch(Place)

    def catch_up(self) -> None:
        """Places may be added at any time. Journeys refer to them, so none may go."""
        with self._watch.look() as changed:
            if changed:
                self._number([place for _, place in self._watch.found])

    def _number(self, found: list[Place]) -> None:
        for known, place in zip_longest(self.listed, found):
            if known and known != place:
                raise RunError(
                    f"the place {known.id} cannot be removed or changed, since journeys may lead "
                    "there; create an entity with another, and use Journeys.send"
                )
        for name, count in Counter(place.id for place in found).items():
            if count > 1:
                raise RunError(f"there are {count} places with the id {name}; give each its own")
        self.regions += [self._region_of(place) for place in found[len(self.listed) :]]
        self.listed = found

    def _region_of(self, place: Place) -> Area:
        """Being near a point is not enough where a wall lies between."""
        region = Area(self._layers.on_sheet(place.region.points, place.floor))
        if place.point is None or not self._space.obstacles:
            return region
        parts = shapely.get_parts(region.polygon - self._space.solid_within(region.bounds))
        centre = self._layers.on_sheet([(place.point.x, place.point.y)], place.floor)
        own = parts[shapely.intersects_xy(parts, centre)]
        return Area(own[0].exterior.coords[:-1]) if len(parts) > 1 and len(own) else region
