"""Run a kernel over blocks of agents on several threads.

Kernels release the GIL and write only to their own agents' rows, so they need no locks and
their results do not depend on how the rows are shared out.
"""

import functools
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeVar

from ecs_umans.compiled.jit import unchecked

Result = TypeVar("Result")

# Waking a thread can take a third of a millisecond, so short work stays on the calling one.
_WORTH_SHARING, _SHORTEST_BLOCK = 1e-3, 3e-4  # seconds
_FEWEST_ITEMS = 100
_FIRST_GUESS = 1e-7  # seconds for each item
_BLOCKS_PER_THREAD = 16  # many, so that the threads finish together


class Block(NamedTuple):
    """The items from `start` up to `stop`, and which thread's scratch memory to use."""

    start: int
    stop: int
    thread: int


@functools.lru_cache(maxsize=64)
def _whole(count: int) -> Block:
    return Block(0, count, 0)


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def largest(results: list[Any]) -> Any:
    """Of the tuples that the blocks returned, the largest value in each place."""
    return results[0] if len(results) == 1 else tuple(map(max, *results))


class Workers:
    """The calling thread and `threads - 1` others."""

    def __init__(self, threads: int, *, uncompiled: bool = False) -> None:
        self.threads = threads
        self.uncompiled = uncompiled
        """Whether users' formulas are to run as plain Python, for a debugger."""
        self._pool: ThreadPoolExecutor | None = None
        self._pool_process = 0
        self._code: dict[Any, Callable[..., Any]] = {}
        self._pace: dict[Any, float] = {}

    def run(self, kernel: Callable[..., Result], count: int, *arguments: Any) -> list[Result]:
        """Call `kernel(block, *arguments)` on blocks that cover `count` items.

        Within one simulation, a kernel must always be given the same types.
        """
        whole = _whole(count)
        code = self._code.get(kernel) or self._prepare(kernel, whole, *arguments)
        if self.threads == 1 or count < _FEWEST_ITEMS:
            return [code(whole, *arguments)]

        expected = count * self._pace.get(kernel, _FIRST_GUESS)
        if expected < _WORTH_SHARING:
            began = time.perf_counter()
            results = [code(whole, *arguments)]
            seconds = time.perf_counter() - began
        else:
            blocks = min(math.ceil(expected / _SHORTEST_BLOCK), self.threads * _BLOCKS_PER_THREAD)
            results, seconds = self._share(code, count, min(blocks, count), arguments)
        self._pace[kernel] = seconds / count
        return results

    def _share(
        self, code: Callable[..., Result], count: int, blocks: int, arguments: Any
    ) -> tuple[list[Result], float]:
        """Returns each block's result, and how long one thread would have taken for all."""
        unclaimed = iter(range(blocks))
        results: list[Any] = [None] * blocks
        durations = [0.0] * blocks

        def work(thread: int) -> None:
            for index in unclaimed:
                start, stop = count * index // blocks, count * (index + 1) // blocks
                began = time.perf_counter()
                results[index] = code(Block(start, stop, thread), *arguments)
                durations[index] = time.perf_counter() - began

        helpers = range(1, min(self.threads, blocks))
        others = [self._running_pool().submit(work, thread) for thread in helpers]
        try:
            work(0)
        finally:
            others = [other for other in others if not other.cancel()]
            wait(others)
        for other in others:
            other.result()
        return results, blocks * min(durations)

    def call(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """For a kernel that cannot be split into blocks. The same rule on types holds."""
        result: Result = (self._code.get(kernel) or self._prepare(kernel, *arguments))(*arguments)
        return result

    def _prepare(self, kernel: Callable[..., Result], *arguments: Any) -> Callable[..., Result]:
        self._code[kernel] = unchecked(kernel, *arguments)
        return self._code[kernel]

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False)
            self._pool = None

    def _running_pool(self) -> ThreadPoolExecutor:
        # A forked child inherits the pool, but none of its threads.
        if self._pool is None or self._pool_process != os.getpid():
            self._pool = ThreadPoolExecutor(self.threads - 1, thread_name_prefix="ecs_umans")
            self._pool_process = os.getpid()
        return self._pool
