"""A scenario before it runs: its walls and agents, and what its plug-ins draw."""

import contextlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.assembly.parts import world_at_the_start
from ecs_umans.assembly.plugins import marks_of, routes_of
from ecs_umans.compiled.arrays import Doubles
from ecs_umans.errors import ErrorLog, InputError
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.starts import starting_layers
from ecs_umans.specs.worlds import space_of
from ecs_umans.views.figures import draw_discs, draw_key, save
from ecs_umans.views.framing import bounds_around, outlines_of
from ecs_umans.views.panels import floor_plans, mark_floors
from ecs_umans.views.storeys import off_the_sheet

_AGENT, _ROUTE, _LOST = "#0072b2", "#555555", "#d50000"


def draw_plan(
    scenario: Scenario, output: str | PathLike[str] | None = None, *, floor: str | None = None
) -> Any:
    """Draw a scenario as `check --draw` does, and return the matplotlib figure.

    It is also saved if `output` names a picture file. The routes take the doors as they are at the
    start. A building gets a panel for each floor, unless `floor` names one.
    """
    world = world_at_the_start(scenario, log := ErrorLog(), warn=lambda _: None)
    marks, routes = [], []
    for plugin in scenario.all_plugins:
        # A picture helps most where something is wrong, so draw what can be drawn.
        with contextlib.suppress(*[InputError] * bool(log.errors)):
            marks += marks_of(world, plugin)
            routes += routes_of(world, plugin)

    walls, rows = world.resource(Walls), scenario.agent_table.rows
    space = space_of(scenario.world, walls.fixed, walls.layers)
    starts, layers = np.column_stack([rows["x"], rows["y"]]), starting_layers(scenario)
    points = np.concatenate([starts, *(mark.points for mark in marks), *outlines_of(space)])
    panels = floor_plans(space, bounds_around(points, space), scenario.name, floor)
    key = ({"agent": _AGENT} if len(starts) else {}) | mark_floors(panels, marks)
    in_plan = [off_the_sheet(route, space.layers) for route in routes]
    for storey, axes in panels:
        here = storey.holds(layers)
        draw_discs(axes, starts[here], rows["radius"][here], _AGENT)
        key |= _draw_routes(axes, [route for route, on in in_plan if storey.holds(on[0])])
    draw_key(axes, key)
    if output is not None:
        save(axes.figure, Path(output))
    return axes.figure


def _draw_routes(axes: Any, routes: Iterable[Doubles]) -> dict[str, str]:
    key = {}
    for route in routes:
        if len(route) > 1:
            axes.plot(*route.T, ".-", markevery=[0], ms=3, color=_ROUTE, lw=0.5, alpha=0.7)
            key["route"] = _ROUTE
        else:
            axes.plot(*route.T, "x", ms=7, color=_LOST, zorder=4)
            key["no way"] = _LOST
    return key
