"""Find the bodies near a point without looking at all of them.

The plane is cut into cells, anchored at the origin. Bodies are sorted by cell, so a run of
cells in one row is one contiguous span of bodies, and a search scans about five spans.

The plane has no bounds, so the rows are wound around a ring of buckets, each starting a golden
section further on. That spreads them evenly, and keeps nearby rows from ever sharing a bucket.
Far-apart cells may share one, which only costs a few failed distance tests. Memory thus depends
on the number of bodies alone, however they are scattered.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import (
    LANES,
    Buffer,
    Doubles,
    Floats,
    Indices,
    Integers,
    Records,
    record_type,
    signed,
)
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.lanes import first_lanes, lanes, lowest_lane, mask_of
from ecs_umans.compiled.workers import Block, Workers

BODY = record_type(
    x=np.float64,
    y=np.float64,
    vx=np.float32,
    vy=np.float32,
    radius=np.float32,
    row=np.uint32,
    id=np.int64,
)
"""An agent as others perceive it. In a toric world an agent has one body for each image."""

# Cells are narrow because their width costs nothing, and tall because each row costs a span.
_COLUMNS_PER_REACH, _ROWS_PER_REACH = 8, 2
_LONGEST_SPAN = 2 * _COLUMNS_PER_REACH + 4
_FEWEST_BUCKETS = 512  # with fewer, the spans of one search could overlap
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2
SHORTEST_REACH = 0.1  # metres; finer cells would only be emptier
_SLACK = 1e-6  # metres added to a search, so that rounding never loses a body on its rim


class Bodies(NamedTuple):
    """The same fields, each side by side, so that one vector holds that of sixteen bodies."""

    x: Doubles
    y: Doubles
    vx: Floats
    vy: Floats
    radius: Floats
    row: Indices
    id: Integers


class CellGrid(NamedTuple):
    bodies: Bodies
    """Sorted by bucket and then by id, so no result depends on the order of the input."""
    starts: Indices
    """Bucket b holds the bodies from `starts[b]` up to `starts[b + 1]`."""
    buckets: int
    row_stride: int
    columns_per_metre: float
    rows_per_metre: float


class CellSorter:
    """Builds a `CellGrid` each step, in the same memory."""

    def __init__(self) -> None:
        self._fields = [Buffer(BODY[field]) for field in Bodies._fields]
        self._starts = Buffer(np.uint32)
        self._bucket_of = Buffer(np.uint32)
        self._order = Buffer(np.uint32)
        self._size = -1, 0.0

    def sort(self, bodies: Records, reach: float, workers: Workers) -> CellGrid:
        """A grid for searches with a radius of up to `reach`."""
        if self._size != (len(bodies), reach):
            self._size = len(bodies), reach
            self._make_room(*self._size)
        places = workers.call(_counting_sort, bodies, *self._work, self._grid)
        workers.run(_copy_in_order, places, bodies, self._work[1], self._grid.bodies)
        return self._grid

    def _make_room(self, count: int, reach: float) -> None:
        buckets = max(_FEWEST_BUCKETS, 1 << count.bit_length())
        room = 2 * count + LANES  # to repeat the first buckets, and to read whole vectors
        self._work = self._bucket_of.shaped(count), self._order.shaped(room)
        self._grid = CellGrid(
            Bodies(*(field.shaped(room) for field in self._fields)),
            self._starts.shaped(buckets + _LONGEST_SPAN + 1),
            buckets,
            round(buckets * _GOLDEN_SECTION) | 1,
            _COLUMNS_PER_REACH / reach,
            _ROWS_PER_REACH / reach,
        )


@helper
def bodies_within(
    grid: CellGrid, x: float, y: float, radius: float, but: int, found: Indices
) -> int:
    """Count and list the agents whose centre is in a disc, except the one in the row `but`.

    Each comes as an index into `grid.bodies`, whose `row` leads to its components. `found` must
    be as long as the grid's bodies.
    """
    count = 0
    for cell_row in rows_around(grid, y, radius):
        start, stop = span(grid, cell_row, x, y, radius)
        for first in range(start, stop, LANES):
            near = others_within(grid.bodies, first, stop, x, y, radius, but)
            while near:
                found[count], near = first + lowest_lane(near), near & (near - 1)
                count += 1
    return count


@helper
def rows_around(grid: CellGrid, y: float, radius: float) -> range:
    """The rows of cells that a disc touches."""
    low, high = y - radius - _SLACK, y + radius + _SLACK
    return range(math.floor(low * grid.rows_per_metre), math.floor(high * grid.rows_per_metre) + 1)


@helper
def span(grid: CellGrid, row: int, x: float, y: float, radius: float) -> tuple[int, int]:
    """The start and stop of the bodies in those cells of one row that a disc touches."""
    row_height = 1 / grid.rows_per_metre
    gap = max(0.0, abs((row + 0.5) * row_height - y) - row_height / 2)
    half_chord = math.sqrt(max(0.0, (radius + _SLACK) ** 2 - gap**2))
    first = math.floor((x - half_chord) * grid.columns_per_metre)
    last = math.floor((x + half_chord) * grid.columns_per_metre)
    bucket = _bucket(grid, row, first)
    start, stop = grid.starts[bucket], grid.starts[bucket + np.uint64(last - first + 1)]
    return signed(start), signed(stop)


@helper
def lanes_within(bodies: Bodies, first: int, x: float, y: float, radius: float) -> int:
    """A mask of the sixteen bodies from `first` on, with those whose centre is in a disc."""
    dx, dy = lanes(bodies.x, first) - x, lanes(bodies.y, first) - y
    return mask_of(dx * dx + dy * dy <= radius * radius)


@helper
def others_within(
    bodies: Bodies, first: int, stop: int, x: float, y: float, radius: float, but: int
) -> int:
    """The same, without the bodies from `stop` on and those of the agent in the row `but`."""
    others = first_lanes(stop - first) & mask_of(lanes(bodies.row, first) != but)
    return others & lanes_within(bodies, first, x, y, radius)


@helper
def _bucket(grid: CellGrid, row: int, column: int) -> np.uint64:
    return np.uint64((row * grid.row_stride + column) & (grid.buckets - 1))


@kernel
def _counting_sort(unsorted: Records, bucket_of: Indices, order: Indices, grid: CellGrid) -> int:
    """Fill `order` and the grid's `starts`. Returns the length of the order."""
    starts, count = grid.starts, len(unsorted)

    for bucket in range(grid.buckets):
        starts[bucket] = 0
    for index in range(count):
        row = math.floor(unsorted[index].y * grid.rows_per_metre)
        column = math.floor(unsorted[index].x * grid.columns_per_metre)
        bucket_of[index] = _bucket(grid, row, column)
        starts[bucket_of[index]] += 1

    # Turn the counts into each bucket's end, then fill each bucket backwards from there.
    total = 0
    for bucket in range(grid.buckets):
        total += starts[bucket]
        starts[bucket] = total
    for index in range(count):
        starts[bucket_of[index]] -= 1
        order[starts[bucket_of[index]]] = index

    # Order each bucket by id. Buckets are tiny, so insertion sort is the fastest.
    for place in range(count):
        index = order[place]
        first, own_id = starts[bucket_of[index]], unsorted[index].id
        while place > first and unsorted[order[place - 1]].id > own_id:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index

    # Repeat the first buckets after the last, so that no span has to wrap around the ring.
    repeated = starts[_LONGEST_SPAN]
    for bucket in range(_LONGEST_SPAN + 1):
        starts[grid.buckets + bucket] = count + starts[bucket]
    for place in range(repeated):
        order[count + place] = order[place]
    return count + signed(repeated)


@kernel
def _copy_in_order(block: Block, unsorted: Records, order: Indices, bodies: Bodies) -> None:
    for place in range(block.start, block.stop):
        body = unsorted[order[place]]
        bodies.x[place], bodies.y[place], bodies.radius[place] = body.x, body.y, body.radius
        bodies.vx[place], bodies.vy[place] = body.vx, body.vy
        bodies.row[place], bodies.id[place] = body.row, body.id
