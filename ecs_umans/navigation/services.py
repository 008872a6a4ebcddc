"""What the plug-in Navigation does for service points: it sets them up, and reports on them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import esper
import numpy as np
import shapely

from ecs_umans.components.service_point import ServicePoint
from ecs_umans.ecs import Schedule, World
from ecs_umans.errors import ErrorLog
from ecs_umans.geometry.marks import Mark
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.geometry.space import Space, widened
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.service_points import ServicePoints
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Journey, Place
from ecs_umans.specs.scenario import Scenario
from ecs_umans.systems.pacing import use_pace
from ecs_umans.systems.queueing import Queueing
from ecs_umans.systems.serving import Serving

_NARROW = 1.0  # metres between walls


def use_service_points(world: World, schedule: Schedule, journeys: Sequence[Journey]) -> None:
    """For `build`, after Routing has been added. Without a service point it adds nothing."""
    places, walls = world.resource(Places), world.resource(Walls)
    scenario = world.resource(Scenario)
    if len(scenario.agents) > 1 or scenario.sources:
        for warning in _waits_in_narrow_places(journeys, places, walls):
            world.warn(warning)
    if any(place.is_service_point for place in places.listed):
        _refuse_queues_through_walls(places.listed, walls)
        world.set_resource(points := ServicePoints(world))
        points.catch_up()
        use_pace(world, schedule)
        schedule.add(Serving())
        schedule.add(Queueing())


def service_facts() -> dict[str, Any]:
    """For each visit: the agent's id, and when it joined the queue, began and ended."""
    services = {
        place.id: {"servers": place.servers, "visits": [list(each) for each in state.visits]}
        for place, state in _service_points()
    }
    return {"services": services} if services else {}


def service_summary() -> Iterator[str]:
    for place, state in _service_points():
        served = sum(end is not None for *_, end in state.visits)
        waits = [start - joined for _, joined, start, _ in state.visits if start is not None]
        yield f"At {place.id}, {served:,} {'was' if served == 1 else 'were'} served" + (
            f". The mean wait was {np.mean(waits):.1f} s, the longest {max(waits):.1f} s, and the "
            f"longest queue {state.longest_queue:,}."
            if waits
            else "."
        )


def queue_marks() -> Iterator[Mark]:
    for place, _ in _service_points():
        for start, end in itertools.pairwise(place.queue.points if place.queue else ()):
            if start != end:
                yield Mark(Line([start, end]), "queue", colour="#cc79a7", floor=place.floor)


def _service_points() -> list[tuple[Place, ServicePoint]]:
    return [pair for _, pair in sorted(esper.get_components(Place, ServicePoint))]


def _refuse_queues_through_walls(places: Sequence[Place], walls: Walls) -> None:
    log, space = ErrorLog(), Space((*walls.fixed, *walls.layers.shafts))
    for place, queue in ((each, each.queue) for each in places if each.queue):
        line = shapely.LineString(walls.layers.on_sheet(queue.points, place.floor))
        if not (inside := line & space.solid_within(widened(line.bounds, 1, 1))).is_empty:
            x, y = walls.layers.in_plan(shapely.get_coordinates(inside)[0])
            log.error(
                place,
                f"the queue of {place.id} meets a wall or a stair at ({x:g}, {y:g}); draw it along "
                "the middle of where people stand",
            )
    log.raise_errors()


def _waits_in_narrow_places(
    journeys: Sequence[Journey], places: Places, walls: Walls
) -> Iterator[str]:
    regions = {place.id: each for place, each in zip(places.listed, places.regions, strict=True)}
    plain = {place.id for place in places.listed if not place.is_service_point}
    for leg in (leg for journey in journeys for leg in journey.legs if leg.wait):
        if narrow := [
            each for each in leg.to if each in plain and _is_narrow(regions[each], walls)
        ]:
            yield (
                f"people wait in the narrow place {narrow[0]}, where any number may do so at once; "
                "for a gate or a desk that takes them one by one, make it a service point, with "
                'service_time="…" on the <Place> instead of wait'
            )


def _is_narrow(region: Area, walls: Walls) -> bool:
    """Whether most of it is out of reach for a disc of that width."""
    floor = Space(walls.fixed).walkable_within(widened(region.bounds, 2 * _NARROW, 2 * _NARROW))
    roomy = floor.buffer(-_NARROW / 2).buffer(_NARROW / 2, join_style="mitre")
    return bool((region.polygon & roomy).area < (region.polygon & floor).area / 2)
