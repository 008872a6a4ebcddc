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
DIRECTIONS = {
    "went east": "#0072b2",
    "went north": "#009e73",
    "went west": "#d55e00",
    "went south": "#cc79a7",
    "stood still": "#777777",
}
_PALETTE = np.array([list(bytes.fromhex(each[1:])) for each in DIRECTIONS.values()]) / 255


def direction_numbers(directions: Doubles) -> Integers:
    """For each vector, its place in `DIRECTIONS`."""
    quarters = np.round(np.arctan2(directions[:, 1], directions[:, 0]) / (np.pi / 2)).astype(int)
    return np.where(np.hypot(*directions.T) > 0.01, quarters % 4, 4)


def direction_colours(directions: Doubles) -> Doubles:
    """Red, green and blue, from 0 to 1."""
    colours: Doubles = _PALETTE[direction_numbers(directions)]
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


def bounds_within(whole: Bounds, points: Doubles) -> Bounds:
    """The part of `whole` that the points take up; or all of it, if they are elsewhere."""
    low = np.maximum(points.min(axis=0, initial=np.inf) - _MARGIN, whole[:2])
    high = np.minimum(points.max(axis=0, initial=-np.inf) + _MARGIN, whole[2:])
    return (low[0], low[1], high[0], high[1]) if (low < high).all() else whole


def near(points: Doubles, corners: Doubles) -> Doubles:
    """The corners, but for any so far from the points that a picture would shrink to a speck."""
    if not (len(points) and len(corners)):
        return corners
    low, high = points.min(axis=0), points.max(axis=0)
    reach = (high - low).max()
    kept: Doubles = corners[((low - reach <= corners) & (corners <= high + reach)).all(axis=1)]
    return kept


def outlines_of(space: Space) -> list[Polygon]:
    """The obstacles, and then the rings of a recording's floor plan; or those of all floors."""
    if space.layers:
        return [each for n in space.layers.floors for each in space.of_layer(n).obstacles]
    rings = shapely.get_rings(shapely.get_parts(space.floor)) if space.floor_is_walled else ()
    return [*space.obstacles, *(ring.coords[:-1] for ring in rings)]
