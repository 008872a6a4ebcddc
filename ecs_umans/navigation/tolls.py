"""What a straight way costs beyond its length: closed doors, one-way doors and zones."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Records, record_type
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.edge_tree import EdgeTree, build_tree
from ecs_umans.geometry.edges import EDGE, Polygon, after_moving, edges_of, seen_from
from ecs_umans.geometry.vectors import Vector, cross, length
from ecs_umans.navigation.sight import CLOSED_DOOR, Way, blocks, passes_by

CLOSED, ONE_WAY, ZONE = range(3)
HEAVIEST = 100.0
"""The most metres that one metre counts as, so that no zone is mistaken for a closed door."""

_GRAIN = 2.0**-20  # metres; sums of its multiples are exact, and so the same in any order

_ITEM = record_type(
    **{name: EDGE[name] for name in EDGE.names or ()},  # of a zone, the diagonal of its box
    kind=np.int64,
    surcharge=np.float64,
    first_side=np.int64,
    end_side=np.int64,
)
_SIDE = record_type(x=np.float64, y=np.float64, end_x=np.float64, end_y=np.float64)


class Toll(NamedTuple):
    """One door, or one patch of floor."""

    kind: int
    outlines: tuple[Polygon, ...]
    """A one-way door is passed from its right. A patch lies to the left of each of its rings."""
    surcharge: float = 0.0
    """The metres that each metre within a patch adds."""


class Tolls(NamedTuple):
    """Any number of them, for kernels."""

    tree: EdgeTree
    sides: Records


def patches_of(zones: Sequence[tuple[Polygon, float]]) -> list[Toll]:
    """Cut zones, each with its weight, into patches that do not overlap. Weights multiply."""
    if not zones:
        return []
    shapes = np.array([shapely.Polygon(outline) for outline, _ in zones])
    lines = shapely.get_parts(shapely.union_all(shapely.boundary(shapes)))
    patches = shapely.orient_polygons(shapely.get_parts(shapely.polygonize(lines)))
    patch, zone = shapely.STRtree(shapes).query(shapely.point_on_surface(patches), "within")
    weights = np.ones(len(patches))
    np.multiply.at(weights, patch, np.array([weight for _, weight in zones])[zone])
    return [
        Toll(ZONE, tuple(tuple(ring.coords) for ring in shapely.get_rings(each)), weight - 1)
        for each, weight in zip(patches, weights.clip(max=HEAVIEST).tolist(), strict=True)
        if weight > 1
    ]


def index_tolls(tolls: Iterable[Toll]) -> Tolls:
    items: list[tuple[Any, ...]] = []
    sides: list[tuple[float, ...]] = []
    for kind, outlines, surcharge in tolls:
        first = len(sides)
        if kind == CLOSED:
            edges = edges_of(outlines).tolist()
        elif kind == ONE_WAY:
            edges = [_edge_between(*outlines[0])]
        else:
            edges = [_edge_between(np.min(outlines[0], axis=0), np.max(outlines[0], axis=0))]
            sides += [(*a, *b) for ring in outlines for a, b in itertools.pairwise(ring)]
        items += [(*edge, kind, surcharge, first, len(sides)) for edge in edges]
    return Tolls(build_tree(np.array(items, _ITEM)), np.array(sides, _SIDE))


def _edge_between(start: Vector, end: Vector) -> tuple[Any, ...]:
    size = math.dist(start, end)
    return *start, (end[0] - start[0]) / size, (end[1] - start[1]) / size, size, False


@helper
def toll_on(tolls: Tolls, way: Way, clearance: float) -> float:
    """In metres. It is infinite against a one-way door."""
    tree, total, place = tolls.tree, 0.0, 0
    while place < len(tree.nodes):
        node = tree.nodes[place]
        if passes_by(node, way, length(way.dx, way.dy), clearance):
            place = node.after_subtree
            continue
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            item = tree.edges[index]
            if item.kind == CLOSED:
                total += CLOSED_DOOR * blocks(item, way, clearance)
            elif item.kind == ZONE:
                inside = _length_within(tolls.sides[item.first_side : item.end_side], way)
                total += np.rint(max(inside, 0.0) * item.surcharge / _GRAIN) * _GRAIN
            elif _goes_against(item, way, clearance):
                return math.inf
        place += 1
    return total


@helper
def _goes_against(door: Any, way: Way, clearance: float) -> bool:
    """A point on the line counts as through, so no way can cross in two halves."""
    start = seen_from(door, way.x, way.y)
    end = after_moving(start, way.dx, way.dy)
    if not start.side <= _GRAIN < end.side:
        return False
    along = (start.first - end.first) * (start.side - _GRAIN) / (start.side - end.side)
    return start.first - clearance <= along <= start.last + clearance


@helper
def _length_within(sides: Records, way: Way) -> float:
    """Along the way's line, add where it leaves the patch, and subtract where it enters."""
    share = 0.0
    for side in sides:
        x, y, end_x, end_y = side.x - way.x, side.y - way.y, side.end_x - way.x, side.end_y - way.y
        left, end_left = cross(way.dx, way.dy, x, y), cross(way.dx, way.dy, end_x, end_y)
        if (left > 0) != (end_left > 0):
            at = clamp(cross(x, y, end_x, end_y) / (end_left - left), 0.0, 1.0)
            share += at if end_left > 0 else -at
    return share * length(way.dx, way.dy)
