"""The sizes of people's Voronoi cells, within the walls, and of their parts in an area.

A person's cell is what is nearer to them than to anybody else: a convex polygon, found by
cutting a box with the bisector to each neighbour. Walls may cut it into pieces, and only the
piece that the person stands in counts. That piece is found by flooding through the triangles of
the walkable area. Only the few cells that reach the area are worked out.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Buffer, Doubles, Integers
from ecs_umans.compiled.jit import helper, kernel, unchecked
from ecs_umans.geometry import convex
from ecs_umans.geometry.mesh import NO_TRIANGLE, Mesh, mesh_of
from ecs_umans.geometry.shapes import Area, Bounds
from ecs_umans.geometry.vectors import cross, dot, length


class Cells(NamedTuple):
    """In m², for each site. Both are 0 for a site whose cell is known not to reach the area."""

    sizes: Doubles
    sizes_in_area: Doubles


class _Plan(NamedTuple):
    walkable: Mesh
    walkable_bounds: Bounds
    area: Mesh
    area_bounds: Bounds


class VoronoiCells:
    def __init__(self, walkable: Any, area: Area) -> None:
        self._plan = _Plan(mesh_of(walkable), walkable.bounds, mesh_of(area.polygon), area.bounds)
        self._polygons = Buffer(np.float64)
        self._flood = np.empty((2, len(self._plan.walkable.corners)), np.int64)
        self._measure: Any = None

    def of(self, sites: Doubles) -> Cells:
        cells = Cells(np.zeros(len(sites)), np.zeros(len(sites)))
        order = sites[:, 0].argsort(kind="stable")
        # Each cut adds at most one corner, and needs as much room again to work in.
        polygons = self._polygons.shaped(3, 2 * len(sites) + 64, 2)
        arguments = sites.take(order, axis=0), order, self._plan, polygons, self._flood, cells
        self._measure = self._measure or unchecked(_measure, *arguments)
        self._measure(*arguments)
        return cells


@kernel
def _measure(
    sites: Doubles, order: Integers, plan: _Plan, polygons: Doubles, flood: Integers, cells: Cells
) -> None:
    flood[:] = -1
    xmin, ymin, xmax, ymax = plan.area_bounds
    # Every point of the area has somebody within this distance, so those further off own none.
    reach = math.inf
    for site in range(len(sites)):
        x, y = sites[site, 0], sites[site, 1]
        reach = min(reach, length(max(x - xmin, xmax - x), max(y - ymin, ymax - y)))

    cell = polygons[0]
    for site in range(len(sites)):
        x, y = sites[site, 0], sites[site, 1]
        if length(max(xmin - x, x - xmax, 0.0), max(ymin - y, y - ymax, 0.0)) > reach:
            continue
        count, sharers = _cell(sites, site, plan.walkable_bounds, cell)
        if _reaches(cell, count, xmin - x, ymin - y, xmax - x, ymax - y):
            size, size_in_area = _own_piece(polygons, count, x, y, plan, flood, site)
            cells.sizes[order[site]] = size / sharers
            cells.sizes_in_area[order[site]] = size_in_area / sharers


@helper
def _cell(sites: Doubles, site: int, bounds: Bounds, cell: Doubles) -> tuple[int, int]:
    """The cell, with the site as origin. Returns its corners' count, and how many stand there."""
    x, y = sites[site, 0], sites[site, 1]
    for k in range(4):
        cell[k, 0] = (bounds[2] if k in (1, 2) else bounds[0]) - x
        cell[k, 1] = (bounds[3] if k >= 2 else bounds[1]) - y
    count, sharers, influence = 4, 1, math.inf

    # The sites are sorted by x. Work outward, until the rest are too far away to cut the cell.
    for distance in range(1, len(sites)):
        any_near = False
        for other in (site - distance, site + distance):
            if 0 <= other < len(sites) and (sites[other, 0] - x) ** 2 < influence:
                any_near = True
                dx, dy = sites[other, 0] - x, sites[other, 1] - y
                if dx == 0 and dy == 0:
                    sharers += 1
                elif dot(dx, dy, dx, dy) < influence:
                    count = convex.cut(cell, count, dx, dy, dot(dx, dy, dx, dy) / 2)
                    influence = 0.0
                    for k in range(count):
                        influence = max(influence, 4 * (cell[k, 0] ** 2 + cell[k, 1] ** 2))
        if not any_near:
            break
    return count, sharers


@helper
def _reaches(cell: Doubles, count: int, xmin: float, ymin: float, xmax: float, ymax: float) -> bool:
    right = left = above = below = False
    for k in range(count):
        right, left = right | (cell[k, 0] >= xmin), left | (cell[k, 0] <= xmax)
        above, below = above | (cell[k, 1] >= ymin), below | (cell[k, 1] <= ymax)
    return right and left and above and below


@helper
def _own_piece(
    polygons: Doubles, count: int, x: float, y: float, plan: _Plan, flood: Integers, mark: int
) -> tuple[float, float]:
    cell, piece, part = polygons[0], polygons[1], polygons[2]
    queue, marks, mesh = flood[0], flood[1], plan.walkable
    queue[0] = _home_triangle(polygons, count, x, y, mesh)
    if queue[0] == NO_TRIANGLE:
        return 0.0, 0.0
    marks[queue[0]] = mark

    size = size_in_area = 0.0
    visited, queued = 0, 1
    while visited < queued:
        triangle, across = mesh.corners[queue[visited]], mesh.across[queue[visited]]
        visited += 1
        corners = convex.cut_to_triangle(piece, convex.copy(cell, count, piece), triangle, x, y)
        size += convex.size(piece, corners)
        for k in range(len(plan.area.corners)):
            convex.copy(piece, corners, part)
            in_area = convex.cut_to_triangle(part, corners, plan.area.corners[k], x, y)
            size_in_area += convex.size(part, in_area)
        for side in range(3):
            if across[side] != NO_TRIANGLE and marks[across[side]] != mark:
                a, b = triangle[side], triangle[(side + 1) % 3]
                if convex.passes_through(cell, count, a[0] - x, a[1] - y, b[0] - x, b[1] - y):
                    queue[queued], marks[across[side]] = across[side], mark
                    queued += 1
    return size, size_in_area


@helper
def _home_triangle(polygons: Doubles, count: int, x: float, y: float, mesh: Mesh) -> int:
    """The triangle that the site is in. For a site in a wall, the nearest that its cell covers."""
    for index in range(len(mesh.corners)):
        inside = True
        for side in range(3):
            a, b = mesh.corners[index, side], mesh.corners[index, (side + 1) % 3]
            inside &= cross(a[0] - x, a[1] - y, b[0] - x, b[1] - y) >= 0
        if inside:
            return index

    cell, piece = polygons[0], polygons[1]
    nearest, home = math.inf, NO_TRIANGLE
    for index in range(len(mesh.corners)):
        convex.copy(cell, count, piece)
        corners = convex.cut_to_triangle(piece, count, mesh.corners[index], x, y)
        distance = convex.distance_from_origin(piece, corners)
        if distance < nearest:
            nearest, home = distance, index
    return home
