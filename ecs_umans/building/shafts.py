"""The walls of each layer of a building, in the plan.

A flight takes its ground from the surfaces at both its ends, whatever their plans have there. On
each it leaves a *shaft*: a pocket between its side walls that is open at one end, its *mouth*.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.layers import Layers, Surface
from ecs_umans.geometry.space import Solids, solid_of, without_holes
from ecs_umans.geometry.vectors import Vector

_THRESHOLD = 0.05  # metres that are cleared before a mouth, so that no sliver of wall bars it
_APRON = 3.0  # metres around a mouth, whose walls are seen from the flight
_THIN = 1e-4  # metres
_SAME_LINE = 0.1  # metres
_FIRST_STEP = 0.25  # metres

Outline = tuple[Vector, ...]
"""Of a flight: counter-clockwise, from the end that is the mouth."""


def walls_by_layer(layers: Layers, plans: Sequence[Sequence[Polygon]]) -> list[list[Polygon]]:
    """`plans` are the obstacles of the floors, which are the first layers."""
    walls: list[list[Polygon]] = []
    with_shafts = functools.cache(_with_shafts)  # the storeys of a tower are mostly alike
    for number, surface in enumerate(layers.surfaces):
        own = plans[number] if number < len(plans) else _rim(surface)
        shafts = tuple(outline for end, outline, _ in _ends(layers) if end == number)
        walls.append(list(with_shafts((*own, *_stairwells_at(layers, number)), shafts)))
    for end, outline, flight in _ends(layers):
        walls[flight] += _apron(walls[end], outline)
    return walls


def barred_ends(layers: Layers, walls: Sequence[Sequence[Polygon]]) -> Iterator[tuple[int, int]]:
    """Each flight that nobody can step onto, with the layer from which they cannot."""
    for end, outline, flight in _ends(layers):
        mouth, (a, b) = np.array(outline[:2]), np.array(outline[:2]) + _FIRST_STEP * _out(outline)
        spots = np.linspace(0.1, 0.9, 9)[:, None]
        steps = np.stack([mouth[0] + spots * (mouth[1] - mouth[0]), a + spots * (b - a)], axis=1)
        if Solids(walls[end]).touch(shapely.linestrings(steps)).all():
            yield flight, end


def _ends(layers: Layers) -> Iterator[tuple[int, Outline, int]]:
    """For each end of each flight: the layer there, the outline from that end, and the flight."""
    for number, flight in enumerate(layers.surfaces):
        if flight.is_flight:
            yield flight.lower, flight.outline, number
            yield flight.upper, flight.top + flight.bottom, number


def _rim(surface: Surface) -> list[Polygon]:
    corners = surface.outline
    sides = [_thin(a, b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True)]
    return sides[1::2] if surface.is_flight else sides


def _stairwells_at(layers: Layers, floor: int) -> list[Polygon]:
    """Nobody walks under or over any part of a stair that turns, on the floors next to it."""
    outlines: list[Polygon] = []
    for number, landing in enumerate(layers.surfaces):
        if landing.kind == "landing":
            below, above = layers.surfaces[number - 1], layers.surfaces[number + 1]
            if floor in (below.lower, above.upper):
                outlines += below.outline, landing.outline, above.outline
    return list(dict.fromkeys(outlines))


def _with_shafts(obstacles: tuple[Polygon, ...], shafts: tuple[Outline, ...]) -> list[Polygon]:
    if not shafts:
        return list(obstacles)
    cleared = shapely.union_all(
        [shapely.Polygon(each) | _before(each, _THRESHOLD, 0) for each in shafts]
    )
    walls = [part for each in obstacles for part in _cut(each, cleared, shapely.difference)]
    mouths = shapely.linestrings([each[:2] for each in shafts])
    for a, b, c, d in shafts:
        if (shapely.hausdorff_distance(mouths, shapely.LineString([c, d])) < _SAME_LINE).any():
            # The flights up and down lie above each other, and each gets half of the ground.
            walls.append(_thin(_between(b, c), _between(d, a)))
        else:
            walls.append(_thin(c, d))
        walls += _thin(b, c), _thin(d, a)
    return list(dict.fromkeys(walls))


def _apron(walls: Sequence[Polygon], outline: Outline) -> list[Polygon]:
    apron = _before(outline, _APRON, _APRON)
    return [part for each in walls for part in _cut(each, apron, shapely.intersection)]


def _before(outline: Outline, depth: float, aside: float) -> Any:
    """A rectangle in front of the mouth."""
    (a, b), out = np.array(outline[:2]), _out(outline)
    along = out[::-1] * (-1, 1)
    a, b = a - aside * along, b + aside * along
    return shapely.Polygon([a, b, b + depth * out, a + depth * out])


def _out(outline: Outline) -> Any:
    """The unit vector out of the mouth."""
    dx, dy = np.subtract(outline[1], outline[0])
    return np.array([dy, -dx]) / np.hypot(dx, dy)


def _cut(obstacle: Polygon, area: Any, operation: Any) -> list[Polygon]:
    """An obstacle within or without an area. A thin one stays thin."""
    line = shapely.LineString([*obstacle, obstacle[0]])
    if not line.envelope.intersects(area):
        return [obstacle] if operation is shapely.difference else []
    solid = solid_of(obstacle)
    rest = operation(solid if solid.area > _THIN * solid.length else line, area)
    parts: list[Polygon] = []
    for part in shapely.get_parts(shapely.get_parts(rest)):
        if part.area > _THIN * part.length:
            parts += without_holes(part)
        else:
            points = shapely.get_coordinates(part).tolist()
            ends = (sorted(map(tuple, pair)) for pair in itertools.pairwise(points))
            parts += (_thin(a, b) for a, b in ends if np.hypot(*np.subtract(a, b)) > _THIN)
    return list(dict.fromkeys(parts))


def _thin(a: Vector, b: Vector) -> Polygon:
    first, last = sorted([a, b])
    return first, last, last


def _between(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
