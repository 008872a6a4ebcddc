"""What all views share: which part of the world they show, and in what colours."""

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.components import Layer
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.geometry.space import Space, widened
from ecs_umans.resources.agents_by_id import AgentsById
from ecs_umans.resources.walls import Walls
from ecs_umans.simulation import Simulation
from ecs_umans.specs.worlds import space_of

_MARGIN = 1.0  # metres

# From east, counter-clockwise. Opposite and crossing streams differ for colour-blind readers too.
_COMPASS = ("0072b2", "009e73", "d55e00", "cc79a7")
_STANDING = "777777"
_PALETTE = np.array([list(bytes.fromhex(each)) for each in (*_COMPASS, _STANDING)]) / 255


def direction_colours(directions: Doubles) -> Doubles:
    """Red, green and blue, from 0 to 1."""
    quarters = (
        np.round(np.arctan2(directions[:, 1], directions[:, 0]) / (np.pi / 2)).astype(int) % 4
    )
    colours: Doubles = _PALETTE[np.where(np.hypot(*directions.T) > 0.01, quarters, -1)]
    return colours


def agent_colours(agents: AgentsById) -> Doubles:
    """An agent's own colour, or else that of the way to its goal."""
    ways = np.where(agents.at_goal[:, None], 0, np.nan_to_num(agents.goals - agents.positions))
    return np.where(
        agents.colours.any(axis=1, keepdims=True), agents.colours / 255, direction_colours(ways)
    )


def agent_layers(agents: AgentsById, space: Space) -> Integers:
    return agents.component(Layer)["number"] if space.layers else np.zeros(len(agents), np.int64)


def space_now(sim: Simulation) -> Space:
    """With the doors that are closed now, and the obstacles that were added."""
    walls = sim.world.resource(Walls)
    return space_of(sim.scenario.world, walls.polygons, walls.layers)


def bounds_around(points: Doubles, space: Space) -> Bounds:
    """The world's own box if it has one; or else the points, and the walls near them."""
    if space.torus.width:
        return widened((0, 0, 0, 0), space.torus.width / 2, space.torus.height / 2)
    if space.floor is not None and not space.floor_is_walled:
        floor: Bounds = space.floor.bounds
        return floor
    points = np.concatenate([points, *(e.outline for e in space.layers.surfaces if e.outline)])
    outlines = outlines_of(space)
    points = points if len(points) else np.concatenate(outlines or [[(0.0, 0.0)]])
    low, high = points.min(axis=0), points.max(axis=0)
    if outlines:
        corners, reach = np.concatenate(outlines), max(2.0, *(high - low) / 4)
        low = np.minimum(low, np.maximum(corners.min(axis=0), low - reach))
        high = np.maximum(high, np.minimum(corners.max(axis=0), high + reach))
    return widened((low[0], low[1], high[0], high[1]), _MARGIN, _MARGIN)


def outlines_of(space: Space) -> list[Polygon]:
    """The obstacles, and then the rings of a recording's floor plan; or those of all floors."""
    if space.layers:
        return [each for n in space.layers.floors for each in space.of_layer(n).obstacles]
    rings = shapely.get_rings(shapely.get_parts(space.floor)) if space.floor_is_walled else ()
    return [*space.obstacles, *(ring.coords[:-1] for ring in rings)]
