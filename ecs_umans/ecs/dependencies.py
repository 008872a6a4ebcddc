"""Put things in an order in which each comes after those that it depends on."""

import graphlib
import heapq
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def dependency_order(predecessors: Mapping[Item, Iterable[Item]]) -> list[Item]:
    """Of the items that could come next, it takes the one that is first in the mapping.

    Raises graphlib.CycleError, whose second argument lists a cycle, each item before the next.
    """
    items = list(predecessors)
    places = {item: place for place, item in enumerate(items)}
    sorter = graphlib.TopologicalSorter(predecessors)
    sorter.prepare()
    ready: list[int] = []
    ordered = []
    while sorter.is_active():
        for item in sorter.get_ready():
            heapq.heappush(ready, places[item])
        ordered.append(items[heapq.heappop(ready)])
        sorter.done(ordered[-1])
    return ordered
