"""The outline of what is solid: its sides and its corners. Points are complex numbers here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.space import solid_of

_SMOOTH = 1e-4  # metres; a smaller bump is no corner


def solid_union(polygons: Sequence[Polygon]) -> Any:
    return shapely.union_all([solid_of(each) for each in polygons])


def _rings_of(solid: Any) -> list[Any]:
    """As complex numbers, each with the solid on its left."""
    parts = shapely.get_parts(shapely.orient_polygons(solid))
    return [shapely.get_coordinates(ring) @ [1, 1j] for ring in shapely.get_rings(parts)]


def sides_of(solid: Any) -> Any:
    sides = np.concatenate(
        [np.empty((0, 2)), *(np.column_stack([r[:-1], r[1:]]) for r in _rings_of(solid))]
    )
    return segments(*sides.T)


def segments(starts: Any, ends: Any) -> Any:
    both = np.column_stack([starts, ends])
    return shapely.linestrings(np.stack([both.real, both.imag], axis=2))


def corners_of(solid: Any) -> Any:
    """A row for each: its place, the outward normal before it, and the angle that it turns by."""
    rows = [np.empty((0, 3), complex)]
    for ring in _rings_of(solid):
        sides = np.diff(ring)
        sides, starts = sides[abs(sides) > 0], ring[:-1][abs(sides) > 0]
        before = np.roll(sides, 1)
        rows.append(np.column_stack([starts, -1j * before / abs(before), np.angle(sides / before)]))
    corners = np.concatenate(rows)
    return corners[corners[:, 2].real > _SMOOTH]
