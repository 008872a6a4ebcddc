"""A scenario before it runs: its walls and agents, and what its plug-ins draw."""

import contextlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.assembly.parts import world_at_the_start
from ecs_umans.assembly.plugins import marks_of, routes_of
from ecs_umans.errors import ErrorLog, InputError
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.worlds import space_of
from ecs_umans.views.figures import draw_discs, draw_key, draw_marks, floor_plan, save
from ecs_umans.views.framing import bounds_around

_AGENT, _ROUTE, _LOST = "#0072b2", "#555555", "#d50000"


def draw_plan(scenario: Scenario, output: str | PathLike[str] | None = None) -> Any:
    """Draw a scenario as `check --draw` does, and return the matplotlib figure.

    It is also saved if `output` names a picture file. The routes take the doors as they are at the
    start.
    """
    world = world_at_the_start(scenario, log := ErrorLog(), warn=lambda _: None)
    marks, routes = [], []
    for plugin in scenario.all_plugins:
        # A picture helps most where something is wrong, so draw what can be drawn.
        with contextlib.suppress(*[InputError] * bool(log.errors)):
            marks += marks_of(world, plugin)
            routes += routes_of(world, plugin)

    rows, space = scenario.agent_table.rows, space_of(scenario.world, world.resource(Walls).fixed)
    starts = np.column_stack([rows["x"], rows["y"]])
    points = np.concatenate([starts, *(mark.points for mark in marks), *space.obstacles])
    axes = floor_plan(space, bounds_around(points, space), scenario.name)
    draw_discs(axes, starts, rows["radius"], _AGENT)
    key = ({"agent": _AGENT} if len(starts) else {}) | draw_marks(axes, marks)
    for route in routes:
        if len(route) > 1:
            axes.plot(*route.T, ".-", markevery=[0], ms=3, color=_ROUTE, lw=0.5, alpha=0.7)
            key["route"] = _ROUTE
        else:
            axes.plot(*route.T, "x", ms=7, color=_LOST, zorder=4)
            key["no way"] = _LOST
    draw_key(axes, key)
    if output is not None:
        save(axes.figure, Path(output))
    return axes.figure
