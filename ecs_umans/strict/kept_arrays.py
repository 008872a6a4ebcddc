"""Find the arrays that a system carries from step to step, although they go by rows."""

import functools
import inspect
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Records
from ecs_umans.components import Identity
from ecs_umans.formulas.snapshot import instructions
from ecs_umans.neighbours.queries import NearestWalls, Pairs

_TOO_MANY_FOR_CHANCE = 5


def kept_columns(system: Any, retired: Mapping[Any, Records]) -> Iterator[str]:
    """`retired` is the memory that each component's columns have just left."""
    for name, value in vars(system).items():
        for kind, memory in retired.items() if isinstance(value, np.ndarray) else ():
            if np.may_share_memory(value, memory) and _is_read_first(system.__class__, name):
                yield (
                    f"keeps the columns of {kind.__name__} in self.{name}, but they hold for one "
                    "step; ask for them in each, and keep an agent's state in a component"
                )


def kept_by_row(system: Any, asked_for: Collection[type], agents: int) -> Iterator[str]:
    """A system that asks who is in which row is trusted to keep its arrays by id."""
    goes_by_row = bool(asked_for) and Identity not in asked_for and agents >= _TOO_MANY_FOR_CHANCE
    for name, value in vars(system).items():
        if name in getattr(system, "transient", ()) or not _is_read_first(system.__class__, name):
            continue
        if isinstance(value, Pairs | NearestWalls):
            yield f"keeps self.{name}, which goes by rows, but rows move; ask again in each step"
        elif goes_by_row and _has_rows(value, agents):
            yield (
                f"keeps self.{name}, with an item for each row, but rows move; keep that in a "
                "component. If its length is chance, check with another number of agents"
            )


def _has_rows(value: object, agents: int) -> bool:
    """The arrays of `sim.agents` go by id, and are read-only."""
    return isinstance(value, np.ndarray) and value.shape[:1] == (agents,) and value.flags.writeable


@functools.cache
def _is_read_first(kind: Any, attribute: str) -> bool:
    """Whether the code may look at an attribute before it sets it, and so see the last step's."""
    methods = dict(inspect.getmembers(kind, inspect.isfunction))
    codes = [methods["process"].__code__] if "process" in methods else []
    for code in codes:  # which grows by the methods that are called
        for step in instructions(code):
            if step.argval == attribute and "FAST" not in step.opname:
                return step.opname != "STORE_ATTR"
            called = methods.get(step.argval) if isinstance(step.argval, str) else None
            codes += [called.__code__] if called and called.__code__ not in codes else []
    return False
