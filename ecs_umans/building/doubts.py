"""What a building may have, but probably does not mean."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ecs_umans.ecs.spec import with_descendants
from ecs_umans.specs.navigation import Place
from ecs_umans.specs.scenario import Scenario

if TYPE_CHECKING:
    from ecs_umans.building.plugin import Building

_USUAL_SLOPES = 15, 45  # degrees
_OVERHANG = 0.5  # metres
_MOST_BOARDERS = 5.0  # a second


def doubts_about(building: "Building", scenario: Scenario) -> Iterator[str]:
    yield from _floors_left_unsaid(building, scenario)
    yield from _ends_in_the_air(building)
    for flight in (each for each in building.layers.surfaces if each.is_flight):
        slope = math.degrees(math.atan2(flight.rise, math.hypot(*flight.run)))
        if not _USUAL_SLOPES[0] <= slope <= _USUAL_SLOPES[1]:
            yield (
                f"{flight.kind} {flight.part_of} has a slope of {slope:.0f}°, and its speeds are "
                "those of about 30°; check its lines and the elevations"
            )
    for each in building.escalators:
        if (each.flow or 0) > _MOST_BOARDERS:
            yield f"escalator {each.id} has a flow of {each.flow:g} a second; is it a minute?"


def _floors_left_unsaid(building: "Building", scenario: Scenario) -> Iterator[str]:
    """A place at street level is the one thing that may go without saying."""
    first, *others = building.floors
    is_at_street_level = all(abs(first.elevation) <= abs(each.elevation) for each in others)
    for spec in with_descendants(scenario.all_plugins) if others else ():
        if getattr(spec, "floor", "") is None and not (
            isinstance(spec, Place) and is_at_street_level
        ):
            tag, name = spec.xml_tag.lower(), getattr(spec, "id", None)
            who = f"{tag} {name}" if name else f"a {tag}"
            yield f'{who} names no floor, so it is on {first.id}; write floor="…"'


def _ends_in_the_air(building: "Building") -> Iterator[str]:
    """Beyond a plan's walls is open ground, which only the lowest floor has in truth."""
    layers = building.layers
    for number in layers.floors[1:]:
        if obstacles := building.floors[number].obstacles:
            ground = shapely.multipoints(np.concatenate(obstacles)).convex_hull.buffer(_OVERHANG)
            for seam in (each for each in layers.seams if each.origin == number):
                if not ground.intersects(shapely.LineString(seam.line)):
                    flight = layers.surfaces[seam.flight]
                    yield (
                        f"{flight.kind} {flight.part_of} ends outside the plan of "
                        f"{layers.names[number]}, where people would walk on air; check its lines, "
                        "and the plan's unit"
                    )
