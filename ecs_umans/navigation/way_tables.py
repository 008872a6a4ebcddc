"""Dijkstra's method, which gives every waypoint its distance to a destination and its successor.

It starts from the waypoints that are *stale*. In a new table all are. After a door or a zone has
changed, only those are whose ways may have. Ties are broken by a fixed rule, so a repaired table
has the same bits as a new one, and a checkpoint need not hold any.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.navigation.networks import Network
from ecs_umans.navigation.sight import Way
from ecs_umans.navigation.tolls import Tolls, toll_on
from ecs_umans.navigation.ways import STRAIGHT, Graph, Ways, nearest_on, straight_to, ways_to

_NOT_QUEUED = -1


class Queue(NamedTuple):
    """A binary heap of waypoints, the nearest on top."""

    heap: Integers
    places: Integers
    """Where each waypoint is in the heap."""


def queue_for(waypoints: int) -> Queue:
    return Queue(np.empty(waypoints, np.int64), np.full(waypoints, _NOT_QUEUED, np.int64))


@kernel
def renew_tolls(
    graph: Graph, part_number: int, changes: Tolls, link_tolls: Doubles, is_touched: Mask
) -> None:
    """Of the links that meet any of the `changes`. Mark the waypoints from which they are walked.

    A link is listed with the waypoint that it leads *to*, since the search goes backwards.
    """
    network, clearance = graph.network, graph.around.clearance
    part = network.parts[part_number]
    for index in range(part.first, part.end):
        to = network.waypoints[index]
        for link in range(network.first_links[index], network.first_links[index + 1]):
            start = network.waypoints[part.first + network.neighbours[link]]
            way = Way(start.x, start.y, to.x - start.x, to.y - start.y)
            if toll_on(changes, way, clearance):
                link_tolls[link] = toll_on(graph.tolls, way, clearance)
                is_touched[network.neighbours[link]] = True


@kernel
def find_stale(
    graph: Graph, destination: int, changes: Tolls, is_stale: Mask, stack: Integers
) -> None:
    """To the touched waypoints, add those with another straight way, and all that lead to either."""
    ways, network, count = ways_to(graph, destination), graph.network, 0
    for number in range(len(ways.waypoints)):
        if is_stale[number] or _has_another_straight_way(ways, number, changes):
            is_stale[number], stack[count] = True, number
            count += 1
    while count:
        count -= 1
        number, index = stack[count], ways.part.first + stack[count]
        for other in network.neighbours[
            network.first_links[index] : network.first_links[index + 1]
        ]:
            if ways.successors[other] == number and not is_stale[other]:
                is_stale[other], stack[count] = True, other
                count += 1


@kernel
def fill_table(
    graph: Graph, destination: int, link_tolls: Doubles, is_stale: Mask, queue: Queue
) -> int:
    """Returns how many waypoints it had to visit."""
    ways, network, visits = ways_to(graph, destination), graph.network, 0
    distances, successors = ways.distances, ways.successors
    size = _restart(ways, network, is_stale, queue)
    while size:
        nearest, size, visits = _pop(queue, size, distances), size - 1, visits + 1
        index = ways.part.first + nearest
        for link in range(network.first_links[index], network.first_links[index + 1]):
            other = network.neighbours[link]
            distance = distances[nearest] + network.lengths[link] + link_tolls[link]
            if distance < distances[other]:
                distances[other], successors[other] = distance, nearest
                size = _push(queue, size, distances, other)
            elif distance == distances[other] and successors[other] != STRAIGHT:
                if _comes_before(distances, nearest, successors[other]):
                    successors[other] = nearest
    return visits


@helper
def _has_another_straight_way(ways: Ways, number: int, changes: Tolls) -> bool:
    at, known = ways.waypoints[number], ways.distances[number]
    for side in ways.sides:
        x, y = nearest_on(side, at.x, at.y)
        if toll_on(changes, Way(at.x, at.y, x - at.x, y - at.y), ways.around.clearance):
            straight = straight_to(ways, at.x, at.y, math.inf)[0]
            return bool(
                straight != known if ways.successors[number] == STRAIGHT else straight <= known
            )
    return False


@helper
def _restart(ways: Ways, network: Network, is_stale: Mask, queue: Queue) -> int:
    """The stale know only their straight ways. Their neighbours are to tell them of others."""
    size = 0
    for number, at in enumerate(ways.waypoints):
        if is_stale[number]:
            ways.distances[number] = straight_to(ways, at.x, at.y, math.inf)[0]
            ways.successors[number], index = STRAIGHT, ways.part.first + number
            size = _push(queue, size, ways.distances, number)
            for link in range(network.first_links[index], network.first_links[index + 1]):
                if not is_stale[network.neighbours[link]]:
                    size = _push(queue, size, ways.distances, network.neighbours[link])
    return size


@helper
def _comes_before(distances: Doubles, one: int, other: int) -> bool:
    return bool(
        distances[one] < distances[other] or (distances[one] == distances[other] and one < other)
    )


@helper
def _push(queue: Queue, size: int, distances: Doubles, number: int) -> int:
    """Or move it up, if it is in the queue already. Returns the new size."""
    if distances[number] == math.inf:
        return size
    place = queue.places[number]
    if place == _NOT_QUEUED:
        place, size = size, size + 1
    while place and distances[number] < distances[queue.heap[(place - 1) // 2]]:
        _put(queue, place, queue.heap[(place - 1) // 2])
        place = (place - 1) // 2
    _put(queue, place, number)
    return size


@helper
def _pop(queue: Queue, size: int, distances: Doubles) -> int:
    heap, place, child = queue.heap, 0, 1
    top, last = heap[0], heap[size - 1]
    while child < size - 1:
        child += child + 2 < size and distances[heap[child + 1]] < distances[heap[child]]
        if distances[last] <= distances[heap[child]]:
            break
        _put(queue, place, heap[child])
        place, child = child, 2 * child + 1
    _put(queue, place, last)
    queue.places[top] = _NOT_QUEUED
    return int(top)


@helper
def _put(queue: Queue, place: int, number: int) -> None:
    queue.heap[place], queue.places[number] = number, place
