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
from ecs_umans.geometry.layers import Layers
from ecs_umans.geometry.marks import Mark
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.geometry.space import Space, widened
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.service_points import ServicePoints
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door, Journey, Place
from ecs_umans.specs.scenario import Scenario
from ecs_umans.systems.pacing import use_pace
from ecs_umans.systems.queueing import Queueing
from ecs_umans.systems.serving import Serving

_NARROW = 1.0  # metres between walls
_ON_THE_RIM = 0.01  # metres


def use_service_points(world: World, schedule: Schedule, journeys: Sequence[Journey]) -> None:
    """For `build`, after Routing has been added. Without a service point it adds nothing."""
    places, walls = world.resource(Places), world.resource(Walls)
    scenario = world.resource(Scenario)
    if len(scenario.agents) > 1 or scenario.sources:
        for warning in _waits_in_narrow_places(journeys, places, walls):
            world.warn(warning)
    if any(place.is_service_point for place in places.listed):
        _refuse_queues_through_walls(places.listed, walls)
        for warning in _doors_across(places.listed, walls.layers):
            world.warn(warning)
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
        line = f"At {place.id}, {served:,} {'was' if served == 1 else 'were'} served."
        if waits:
            line += (
                f" The mean wait until service began was {np.mean(waits):.1f} s, the longest "
                f"{max(waits):.1f} s, and the longest queue {_longest_queue(state.visits):,}."
            )
        if waiting := len(state.visits) - len(waits):
            line += f" That leaves out {waiting:,} whose turn had not come."
        yield line


def _longest_queue(visits: Sequence[Sequence[Any]]) -> int:
    """Of those who have joined, and whose service has not begun."""
    changes = [(joined, 1) for _, joined, _, _ in visits]
    changes += [(began, -1) for _, _, began, _ in visits if began is not None]
    return max(itertools.accumulate(change for _, change in sorted(changes)), default=0)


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
            on_floor = f" on {walls.layers.name_at(line.bounds[0])}" * bool(walls.layers)
            log.error(
                place,
                f"the queue of {place.id} meets a wall or a stair at ({x:g}, {y:g}){on_floor}; "
                "draw it along the middle of where people stand",
            )
    log.raise_errors()


def _doors_across(places: Sequence[Place], layers: Layers) -> Iterator[str]:
    """Such a door seems to shut a gate, or to make it one-way, and does neither."""
    doors = (door for _, door in sorted(esper.get_component(Door)))
    for door in (each for each in doors if each.only_from or each.close_at or not each.open):
        line = shapely.LineString(door.line.points)
        for place in (each for each in places if each.is_service_point):
            is_on_its_floor = layers.number_of(door.floor) == layers.number_of(place.floor)
            if is_on_its_floor and line.intersects(place.region.polygon.buffer(-_ON_THE_RIM)):
                yield (
                    f"door {door.id} lies across the service point {place.id}, which serves people "
                    "on both sides of it; to shut a gate or make it one-way, leave it out of the "
                    "journeys that may not use it"
                )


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
