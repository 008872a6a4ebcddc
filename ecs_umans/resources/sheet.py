"""Where the agents are on the sheet of `geometry/layers.py`. In a flat world, that is the plan."""

from typing import cast

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.components import Layer, Position
from ecs_umans.ecs import Columns, World
from ecs_umans.geometry.layers import STRIDE
from ecs_umans.resources.walls import Walls


def sheet_shifts(world: World) -> Doubles:
    """What to add to each row's x."""
    if not world.resource(Walls).layers:
        return np.zeros(len(world))
    return world.columns(Layer)["number"].astype(np.float64) * STRIDE


def sheet_points(world: World, rows: Integers | slice = slice(None)) -> Doubles:
    positions = sheet_positions(world)
    return np.column_stack([positions["x"][rows], positions["y"][rows]])


def sheet_positions(world: World) -> Columns[Position]:
    """For a kernel to read."""
    if not world.resource(Walls).layers.surfaces:
        return world.columns(Position)
    positions = np.array(world.columns(Position))
    positions["x"] += sheet_shifts(world)
    return cast(Columns[Position], positions)
