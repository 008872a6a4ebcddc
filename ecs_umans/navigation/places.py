"""The places of one simulation."""

from collections import Counter
from itertools import zip_longest

import esper

from ecs_umans.errors import RunError
from ecs_umans.geometry.shapes import Area
from ecs_umans.specs.navigation import Place


class Places:
    """A resource. A place is any entity with a `Place`. Agents' columns can hold only numbers, so
    this numbers the places, oldest first."""

    def __init__(self) -> None:
        self.listed: list[Place] = []
        self.regions: list[Area] = []

    def catch_up(self) -> None:
        """Places may be added at any time. Journeys refer to them, so none may go."""
        found = [place for _, place in sorted(esper.get_component(Place))]
        if found == self.listed:
            return
        for known, place in zip_longest(self.listed, found):
            if known and known != place:
                raise RunError(
                    f"the place {known.id} cannot be removed or changed, since journeys may lead "
                    "there; create an entity with another, and use Journeys.send"
                )
        for name, count in Counter(place.id for place in found).items():
            if count > 1:
                raise RunError(f"there are {count} places with the id {name}; give each its own")
        self.regions += [place.region for place in found[len(self.listed) :]]
        self.listed = found
