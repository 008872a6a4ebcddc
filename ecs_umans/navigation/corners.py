"""A shortest way bends only at the corners that stick out. Put a waypoint beside each."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Records, record_type
from ecs_umans.geometry.edges import Polygon
from ecs_umans.navigation.openings import narrows_of
from ecs_umans.navigation.outlines import corners_of, segments, sides_of, solid_union

WAYPOINT = record_type(
    x=np.float64,
    y=np.float64,
    first_x=np.float64,  # the two directions, away from the walls that meet here,
    first_y=np.float64,  # in which a stream can spread as it rounds the corner
    second_x=np.float64,
    second_y=np.float64,
    width=np.float64,  # and how far
)

_MARGINS = 0.1, 0.03, 0.001  # metres beyond the clearance, as far as there is room
_WIDEST_TURNS = math.pi / 2, math.pi / 4, math.pi / 8, math.pi / 16
_WIDEST_STREAM, DOOR_WIDTH, _PAST_ITS_WALL = 20.0, 4.0, 0.5  # metres


def waypoints_around(
    polygons: Sequence[Polygon], doors: Sequence[Polygon], clearance: float
) -> Records:
    """A door has waypoints too, in case it does not reach from wall to wall."""
    solid = solid_union(polygons)
    shapely.prepare(solid)
    corners = np.concatenate([corners_of(solid), corners_of(solid_union(doors))])
    found, outline = [], shapely.STRtree(sides_of(solid))
    attempts = [
        (_MARGINS[0], _WIDEST_TURNS[0]),
        *((margin, turn) for turn in _WIDEST_TURNS for margin in _MARGINS[1:]),
    ]
    for margin, widest_turn in attempts:
        owners, points, normals = _fans(corners, clearance + margin, widest_turn)
        is_free = ~shapely.dwithin(solid, shapely.points(points.real, points.imag), clearance)
        is_done = np.bincount(owners, ~is_free, minlength=len(corners)) == 0
        kept = is_free & (is_done[owners] | ((margin, widest_turn) == attempts[-1]))
        found.append(np.column_stack([points[kept], normals[kept]]))
        corners = corners[~is_done]

    points, first, second = np.concatenate([*found, _before_tight_gaps(solid, clearance)]).T
    widths = np.minimum(*(_free_length(outline, points, each) for each in (first, second)))
    for normal in first, second:  # a waypoint stands before its door, so its rays miss the far jamb
        across = segments(points + _PAST_ITS_WALL * normal, points + DOOR_WIDTH * normal)
        is_in_a_door = shapely.dwithin(solid, across, clearance + 1.5 * _MARGINS[0])
        widths[is_in_a_door] = np.minimum(widths[is_in_a_door], DOOR_WIDTH)
    fields = [part for each in (points, first, second) for part in (each.real, each.imag)]
    return np.rec.fromarrays([*fields, np.maximum(widths - clearance, 0)], WAYPOINT).view(
        np.ndarray
    )


def _before_tight_gaps(solid: Any, clearance: float) -> Any:
    """A gap that the disc only just fits has to be met squarely, in its very middle."""
    starts, ends = narrows_of(solid, 2 * clearance + _MARGINS[0] + _MARGINS[2], 2 * clearance)
    middles, ways = (starts + ends) / 2, 1j * (ends - starts) / abs(ends - starts)
    offsets = ways * (clearance + _MARGINS[0])
    points = np.concatenate([middles + offsets, middles - offsets])
    points = points[~shapely.dwithin(solid, shapely.points(points.real, points.imag), clearance)]
    return np.column_stack([points, np.zeros((len(points), 2))])  # no stream spreads there


def _fans(corners: Any, distance: float, widest_turn: float) -> tuple[Any, Any, Any]:
    """The corners of a polygon that encloses the arc around each corner."""
    counts = np.ceil(corners[:, 2].real / widest_turn - 1e-3).astype(int).clip(1)
    owners = np.repeat(np.arange(len(corners)), counts)
    places = np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts)
    corner, normal, turn = corners[owners].T
    step = turn.real / counts[owners]
    first = normal * np.exp(1j * step * places)
    points = corner + first * np.exp(0.5j * step) * distance / np.cos(step / 2)
    return owners, points, np.column_stack([first, first * np.exp(1j * step)])


def _free_length(outline: Any, points: Any, directions: Any) -> Doubles:
    rays = segments(points, points + _WIDEST_STREAM * directions)
    ray, side = outline.query(rays, "intersects")
    hits = shapely.intersection(rays[ray], outline.geometries[side])
    lengths = np.full(len(points), _WIDEST_STREAM)
    np.fmin.at(lengths, ray, shapely.distance(shapely.get_point(rays[ray], 0), hits))
    return lengths
