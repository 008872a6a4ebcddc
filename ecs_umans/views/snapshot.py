"""A picture of a simulation as it is now."""

from typing import Any

import numpy as np

from ecs_umans.assembly.plugins import all_marks
from ecs_umans.errors import counted
from ecs_umans.simulation import Simulation
from ecs_umans.specs.worlds import space_of
from ecs_umans.views.figures import draw_discs, draw_key, draw_marks, floor_plan, png_bytes
from ecs_umans.views.framing import agent_colours, bounds_around

_STRIDE = 0.5  # seconds of its velocity that an agent's arrow shows
_MOST_ARROWS = 2000


def figure_of(sim: Simulation) -> Any:
    agents, space = sim.agents, space_of(sim.scenario.world, sim.obstacles)
    title = f"{sim.scenario.name} at {sim.time:g} s: {counted(len(agents), 'agent')}"
    marks = all_marks(sim.world)
    points = np.concatenate([agents.positions, *(mark.points for mark in marks)])
    axes = floor_plan(space, bounds_around(points, space), title)
    draw_key(axes, draw_marks(axes, marks))
    draw_discs(axes, agents.positions, agents.radii, agent_colours(agents))
    if 0 < len(agents) <= _MOST_ARROWS:
        arrows = *agents.positions.T, *agents.velocities.T
        axes.quiver(
            *arrows, angles="xy", scale_units="xy", scale=1 / _STRIDE, width=0.002, zorder=4
        )
    return axes.figure


def png_of(sim: Simulation) -> bytes:
    return png_bytes(figure_of(sim))
