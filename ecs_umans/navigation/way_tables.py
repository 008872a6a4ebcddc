"""Dijkstra's method, which gives every waypoint its distance to a destination and its successor.

It starts from the waypoints that are *stale*. In a new table all are. After a door or a zone has
changed, only those are whose ways may have. Ties are broken by a fixed rule, so a repaired table
has the same bits as a new one, and a checkpoint need not hold any.
"""

import math

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, signed
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.navigation.heap import Heap, pop, push
from ecs_umans.navigation.networks import Network
from ecs_umans.navigation.sight import Way
from ecs_umans.navigation.tolls import Tolls, toll_on
from ecs_umans.navigation.ways import STRAIGHT, Graph, Ways, nearest_on, straight_to, ways_to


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
    """To the touched waypoints add those with another straight way, and all who follow them."""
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
    graph: Graph,
    destination: int,
    link_tolls: Doubles,
    is_stale: Mask,
    items: Integers,
    places: Integers,
) -> int:
    """Returns how many waypoints it had to visit. The last two arguments are an empty heap's."""
    ways, network, visits = ways_to(graph, destination), graph.network, 0
    distances, successors = ways.distances, ways.successors
    heap = Heap(items, distances, places)
    size = _restart(ways, network, is_stale, heap)
    while size:
        nearest, size, visits = pop(heap, size), size - 1, visits + 1
        index = ways.part.first + nearest
        for link in range(network.first_links[index], network.first_links[index + 1]):
            other = network.neighbours[link]
            distance = distances[nearest] + network.lengths[link] + link_tolls[link]
            if distance < distances[other]:
                distances[other], successors[other] = distance, nearest
                size = push(heap, size, other)
            elif distance == distances[other] and _wins_tie(distances, nearest, successors[other]):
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
def _restart(ways: Ways, network: Network, is_stale: Mask, heap: Heap) -> int:
    """The stale know only their straight ways. Their neighbours are to tell them of others."""
    size = 0
    for number, at in enumerate(ways.waypoints):
        if is_stale[number]:
            ways.distances[number] = straight_to(ways, at.x, at.y, math.inf)[0]
            ways.successors[number], index = STRAIGHT, ways.part.first + number
            size = _queue(heap, size, number)
            for link in range(network.first_links[index], network.first_links[index + 1]):
                if not is_stale[network.neighbours[link]]:
                    size = _queue(heap, size, network.neighbours[link])
    return size


@helper
def _wins_tie(distances: Doubles, one: int, other: int) -> bool:
    """The straight way does, or else the longer first stretch, or else the lower number."""
    return other != STRAIGHT and (distances[one], one) < (distances[other], signed(other))


@helper
def _queue(heap: Heap, size: int, number: int) -> int:
    return push(heap, size, number) if heap.keys[number] < math.inf else size
