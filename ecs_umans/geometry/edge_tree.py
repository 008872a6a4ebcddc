"""Find the edges near a point, with a tree of bounding boxes.

Walls rarely change and can be of any length, which suits a tree better than a grid. The nodes
are stored depth first, each with the place to go on from if its box is missed, so a search is
one loop with no stack.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Indices, Integers, Records, record_type, signed
from ecs_umans.compiled.jit import helper
from ecs_umans.geometry.edges import distance_to, seen_from

_NODE = record_type(
    x_min=np.float64,
    y_min=np.float64,
    x_max=np.float64,
    y_max=np.float64,
    first_edge=np.uint32,
    edge_count=np.uint32,  # 0 unless the node is a leaf
    after_subtree=np.int64,
)
_LEAF_SIZE = 4
_SLACK = 1e-6  # metres added to each box, against rounding


class EdgeTree(NamedTuple):
    edges: Records
    nodes: Records


class Clearing(NamedTuple):
    """A disc that is known to be free of edges. Rows are in spatial order, so the next search is
    often inside the clearing that the last one found, and need not touch the tree."""

    x: float
    y: float
    radius: float


NO_CLEARING = Clearing(0.0, 0.0, 0.0)


def build_tree(edges: Records) -> EdgeTree:
    starts = np.column_stack([edges["x"], edges["y"]])
    ends = starts + np.column_stack([edges["along_x"], edges["along_y"]]) * edges["length"][:, None]
    lows: Doubles = np.minimum(starts, ends) - _SLACK
    highs: Doubles = np.maximum(starts, ends) + _SLACK
    nodes: list[Any] = []
    order: list[int] = []

    def add_subtree(members: Integers) -> None:
        place, first_edge = len(nodes), len(order)
        nodes.append(None)
        is_leaf = len(members) <= _LEAF_SIZE
        if is_leaf:
            order.extend(members)
        else:
            centres = lows[members] + highs[members]
            widest_axis = np.ptp(centres, axis=0).argmax()
            members = members[centres[:, widest_axis].argsort(kind="stable")]
            add_subtree(members[: len(members) // 2])
            add_subtree(members[len(members) // 2 :])
        box = (*lows[members].min(axis=0), *highs[members].max(axis=0))
        nodes[place] = (*box, first_edge, len(members) if is_leaf else 0, len(nodes))

    if len(edges):
        add_subtree(np.arange(len(edges)))
    return EdgeTree(edges[order], np.array(nodes, _NODE))


@helper
def edges_near(
    tree: EdgeTree, x: float, y: float, radius: float, known: Clearing, found: Indices
) -> tuple[int, Clearing]:
    """Count the edges within `radius` of a point, and list as many as fit in `found`."""
    if abs(x - known.x) + abs(y - known.y) + radius + _SLACK < known.radius:
        return 0, known
    count = place = 0
    nearest = math.inf
    while place < len(tree.nodes):
        node = tree.nodes[place]
        gap = max(node.x_min - x, x - node.x_max, node.y_min - y, y - node.y_max)
        if gap > radius:
            place, nearest = node.after_subtree, min(nearest, gap)
            continue
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            distance = distance_to(seen_from(tree.edges[index], x, y))
            nearest = min(nearest, distance)
            if distance <= radius:
                if count < len(found):
                    found[count] = index
                count += 1
        place += 1
    return count, Clearing(x, y, nearest)


@helper
def nearest_edge(tree: EdgeTree, x: float, y: float) -> int:
    """Its index, or −1 if there is none. Each edge that is found narrows the search."""
    best, radius, place = -1, math.inf, 0
    while place < len(tree.nodes):
        node = tree.nodes[place]
        if max(node.x_min - x, x - node.x_max, node.y_min - y, y - node.y_max) > radius:
            place = node.after_subtree
            continue
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            distance = distance_to(seen_from(tree.edges[index], x, y))
            if distance < radius:
                best, radius = signed(index), distance
        place += 1
    return best
