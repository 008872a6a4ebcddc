"""A scenario before it runs: its walls, sources, places, doors and some of its routes."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.reach import Wish, stops_of, wish_of
from ecs_umans.navigation.road_map import RoadMap
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.setup import bare_world
from ecs_umans.navigation.spawner import Spawner
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.worlds import space_of
from ecs_umans.systems.doors import Doors
from ecs_umans.views.figures import draw_discs, floor_plan, save
from ecs_umans.views.framing import bounds_around

_SOURCE, _PLACE, _DOOR, _ROUTE, _LOST = "#0072b2", "#009e73", "#e69f00", "#555555", "#d50000"
_MOST_ROUTES = 60


def draw_plan(scenario: Scenario, output: str | PathLike[str] | None = None) -> Any:
    """Returns the matplotlib figure. The routes take the doors as they are at the start."""
    navigation, rows, world = scenario.navigation, scenario.agent_table.rows, bare_world(scenario)
    places, doors = (navigation.places, navigation.doors) if navigation else ((), ())
    Doors(doors, world.resource(Walls))
    starts = np.column_stack([rows["x"], rows["y"]])
    named: list[tuple[Any, Any, str]] = [(each.id, each.region, _PLACE) for each in places]
    named += [(each.id, each.area, _SOURCE) for each in scenario.sources]
    named += [(each.id, each.line, _DOOR) for each in doors]
    outlines = [np.array(shape.points) for _, shape, _ in named]
    space = space_of(scenario.world, scenario.obstacles)
    axes = floor_plan(
        space,
        bounds_around(
            np.concatenate([starts, *outlines, *map(np.array, scenario.obstacles)]), space
        ),
        scenario.name,
    )

    draw_discs(axes, starts, rows["radius"], _SOURCE)
    for (name, shape, colour), outline in zip(named, outlines, strict=True):
        if isinstance(shape, Area):
            axes.fill(*outline.T, color=colour, alpha=0.15 if colour == _SOURCE else 0.6, lw=0)
        else:
            axes.plot(*outline.T, "o-", ms=4, lw=3, color=colour, zorder=4)
        if name:
            axes.annotate(
                name,
                outline.mean(axis=0),
                (0, 6),
                textcoords="offset points",
                ha="center",
                size=8,
                parse_math=False,
                zorder=5,
            )
    for start, radius, wish in _samples(scenario, world) if navigation else ():
        ways = list(_ways(scenario, world.resource(RoadMaps).map_for(radius), start, wish))
        axes.plot(
            *start,
            "." if all(ways) else "x",
            ms=3 if all(ways) else 7,
            color=_ROUTE if all(ways) else _LOST,
            zorder=4,
        )
        for way in filter(None, ways):
            axes.plot(*np.transpose(way), color=_ROUTE, lw=0.5, alpha=0.7)

    kinds = {
        "agent or source": _SOURCE,
        "place": _PLACE,
        "door": _DOOR,
        "route": _ROUTE,
        "no way": _LOST,
    }
    keys = [axes.plot([], [], "s", color=colour, label=label)[0] for label, colour in kinds.items()]
    axes.figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    if output is not None:
        save(axes.figure, Path(output))
    return axes.figure


def _samples(scenario: Scenario, world: Any) -> Iterator[tuple[Vector, float, Wish]]:
    for agent in scenario.agents[:: 1 + len(scenario.agents) // _MOST_ROUTES]:
        if wish := agent.journey or agent.goal:
            yield agent.position, agent.radius, wish
    for number, source in enumerate(scenario.sources):
        spots, radius = Spawner(source, number, scenario, world).spots, source.radius.limits[1]
        if spots.size:
            points, room = spots.sample(
                np.random.default_rng(0), max(3, _MOST_ROUTES // len(scenario.sources))
            )
            yield from (
                ((x, y), radius, wish_of(source)) for x, y in points[room >= radius].tolist()
            )


def _ways(
    scenario: Scenario, road_map: RoadMap, start: Vector, wish: Wish
) -> Iterator[list[Vector]]:
    """Each leg goes on from the nearest place of the one before. No way is an empty list."""
    for places, needs_all in stops_of(scenario, wish):
        nearest_first = sorted(
            (to for _, to in places), key=lambda to: road_map.distances(np.array([start]), to)[0]
        )
        ways = [
            road_map.path(start, to) for to in (nearest_first if needs_all else nearest_first[:1])
        ]
        yield from ways
        start = ways[0][-1] if ways[0] else start
