"""A binary heap of small numbers, for kernels, which cannot use `heapq`."""

from typing import NamedTuple

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.compiled.jit import helper

NOT_QUEUED = -1


class Heap(NamedTuple):
    """The item with the least key is on top. Whoever uses it keeps count of its size."""

    items: Integers
    keys: Doubles
    places: Integers
    """Both go by item. This says where it is in `items`, or is NOT_QUEUED."""


@helper
def push(heap: Heap, size: int, item: int) -> int:
    """Or move it up, if it is there already and its key has fallen. Returns the new size."""
    place = heap.places[item]
    if place == NOT_QUEUED:
        place, size = size, size + 1
    while place and heap.keys[item] < heap.keys[heap.items[(place - 1) // 2]]:
        _put(heap, place, heap.items[(place - 1) // 2])
        place = (place - 1) // 2
    _put(heap, place, item)
    return size


@helper
def pop(heap: Heap, size: int) -> int:
    """Take the top item from a heap of that size."""
    items, keys, place, child = heap.items, heap.keys, 0, 1
    top, last = items[0], items[size - 1]
    while child < size - 1:
        child += child + 2 < size and keys[items[child + 1]] < keys[items[child]]
        if keys[last] <= keys[items[child]]:
            break
        _put(heap, place, items[child])
        place, child = child, 2 * child + 1
    _put(heap, place, last)
    heap.places[top] = NOT_QUEUED
    return int(top)


@helper
def _put(heap: Heap, place: int, item: int) -> None:
    heap.items[place], heap.places[item] = item, place
