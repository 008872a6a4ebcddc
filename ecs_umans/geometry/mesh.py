"""Any area as triangles, which know their neighbours."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers

NO_TRIANGLE = -1


class Mesh(NamedTuple):
    corners: Doubles
    """By triangle, corner and axis; counter-clockwise."""
    across: Integers
    """The triangle beyond the side from each corner to the next."""


def mesh_of(shape: Any) -> Mesh:
    areas = [part for part in shapely.get_parts(shape) if part.area > 0]
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(areas)) if areas else []
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)
    sides = [[(tuple(ring[k]), tuple(ring[k + 1])) for k in range(3)] for ring in corners.tolist()]
    owners = {side: index for index, triangle in enumerate(sides) for side in triangle}
    across = [[owners.get(side[::-1], NO_TRIANGLE) for side in triangle] for triangle in sides]
    return Mesh(corners[:, :3].copy(), np.array(across, np.int64).reshape(-1, 3))
