"""Run a kernel over blocks of agents on several threads.

Kernels release the GIL and write only to their own agents' rows, so they need no locks and
their results do not depend on how the rows are shared out.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeVar

from ecs_umans.compiled.jit import unchecked

Result = TypeVar("Result")

# The fewest agents that are worth waking a thread for, by how much work an agent takes.
HEAVY, MEDIUM, LIGHT = 192, 1024, 16_384

_BLOCKS_PER_THREAD = 32  # several, so that a thread that got an easy block takes another


class Block(NamedTuple):
    """The items from `start` up to `stop`, and which thread's scratch memory to use."""

    start: int
    stop: int
    thread: int


def grain_for(values_per_agent: int) -> int:
    """For a kernel that does a nanosecond's work on each of many values."""
    return max(HEAVY, 2**18 // values_per_agent)


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def largest(results: list[Any]) -> Any:
    """Of the tuples that the blocks returned, the largest value in each place."""
    return results[0] if len(results) == 1 else tuple(map(max, *results))


class Workers:
    """The calling thread and `threads - 1` others."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool: ThreadPoolExecutor | None = None
        self._pool_process = 0
        self._code: dict[Any, Callable[..., Any]] = {}
        self._whole = Block(0, 0, 0)

    def run(
        self, kernel: Callable[..., Result], count: int, grain: int, *arguments: Any
    ) -> list[Result]:
        """Call `kernel(block, *arguments)` on blocks, of `grain` or more, that cover `count`.

        Within one simulation, a kernel must always be given the same types.
        """
        if self._whole.stop != count:
            self._whole = Block(0, count, 0)
        code = self._code.get(kernel) or self._prepare(kernel, self._whole, *arguments)
        if self.threads == 1 or count < 2 * grain:
            return [code(self._whole, *arguments)]

        blocks = min(count // grain, self.threads * _BLOCKS_PER_THREAD)
        threads = min(self.threads, blocks)
        blocks -= blocks % threads
        unclaimed = iter(range(blocks))
        results: list[Any] = [None] * blocks

        def work(thread: int) -> None:
            for index in unclaimed:
                start, stop = count * index // blocks, count * (index + 1) // blocks
                results[index] = code(Block(start, stop, thread), *arguments)

        others = [self._running_pool().submit(work, thread) for thread in range(1, threads)]
        try:
            work(0)
        finally:
            wait(others)
        for other in others:
            other.result()
        return results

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
