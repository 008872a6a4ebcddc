"""Scenes that the tests need in many sizes. People walk north, and an opening starts at y = 0."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import shapely

from ecs_umans.building import Building, Escalator, Floor, Stair
from ecs_umans.navigation import Navigation, Place, Source, load_floor_plan
from ecs_umans.scenario import load_policy
from ecs_umans.specs.scenario import Scenario

THIN = 0.2  # metres of wall


def scene(floor: Sequence[Any], exits: dict[str, Any], *sources: Source) -> Scenario:
    """The floor is the union of some boxes."""
    return Scenario(
        delta_time=0.1,
        end_time=400,
        obstacles=walls_around(floor),
        policies=[load_policy("pedestrian")],
        navigation=Navigation(places=[Place(id=name, area=area) for name, area in exits.items()]),
        sources=sources,
    )


def walls_around(boxes: Sequence[Any]) -> Any:
    return load_floor_plan(shapely.union_all([shapely.box(*each) for each in boxes]))


def crowd(count: int, area: Any, journey: str = "north", **traits: Any) -> Source:
    traits.setdefault("population", "laboratory")
    return Source(area=area, count=count, journey=journey, **traits)


def half_disc(count: int, density: float) -> list[tuple[float, float]]:
    """The area in front of the opening that holds so many."""
    radius = math.sqrt(2 * count / density / math.pi)
    angles = (math.pi * k / 16 for k in range(17))
    return [(radius * math.cos(angle), -radius * math.sin(angle)) for angle in angles]


def opening(
    width: float,
    length: float,
    room: tuple[float, float],
    *sources: Source,
    exit_at: float = 5.0,
) -> Scenario:
    """A room of that width and depth, an opening, and open floor up to an exit so far behind it."""
    half, depth, far = room[0] / 2, room[1], length + exit_at
    floor = [
        (-half, -depth, half, 0),
        (-width / 2, 0, width / 2, length),
        (-half, length, half, length + 8),
    ]
    return scene(floor, {"north": (-half, far, half, far + 1)}, *sources)


def two_rooms(width: float, length: float, side: float, *sources: Source) -> Scenario:
    """Two square rooms and the passage between them, with an exit along each far wall."""
    half, end = side / 2, length + side
    floor = [
        (-half, -side, half, 0),
        (-width / 2, 0, width / 2, length),
        (-half, length, half, end),
    ]
    exits = {"north": (-half, end - 1, half, end), "south": (-half, -side, half, 1 - side)}
    return scene(floor, exits, *sources)


def flight(
    width: float,
    run: float,
    rise: float,
    before: Sequence[Any],
    *sources: Source,
    belt_speed: float | None = None,
) -> Scenario:
    """The boxes `before` on one floor, a flight, and a passage of 2 m to the exit on another floor.

    People go down if `rise` is negative. With a `belt_speed`, the flight is an escalator.
    """
    half, way = width / 2, "up" if rise > 0 else "down"
    floors = [
        Floor(id="start", elevation=0, obstacles=walls_around(before)),
        Floor(id="end", elevation=rise, obstacles=walls_around([(-half, run, half, run + 3)])),
    ]
    ends = [("start", (-half, 0, half, 0)), ("end", (-half, run, half, run))]
    (lower, bottom), (upper, top) = ends if rise > 0 else ends[::-1]
    settings: Any = {"id": "flight", "lower": lower, "upper": upper, "bottom": bottom, "top": top}
    if belt_speed:
        settings |= {"speed": belt_speed, "direction": way}
        building = Building(floors=floors, escalators=[Escalator(**settings)])
    else:
        building = Building(floors=floors, stairs=[Stair(**settings)])
    area: Any = -half, run + 2, half, run + 3
    return replace(
        scene(before, {"north": area}, *sources),
        obstacles=(),
        sources=[replace(each, floor="start") for each in sources],
        navigation=Navigation(places=[Place(id="north", floor="end", area=area)]),
        plugins=[building],
    )
