"""Stand around each of a user's systems, so that an error names the system that caused it."""

from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled_systems.decorator import CompiledSystem
from ecs_umans.components import Goal, Heading, Identity, Kinematics, Position
from ecs_umans.costs import GradientCosts
from ecs_umans.ecs import Clock, Component, World
from ecs_umans.ecs.ordering import Entry
from ecs_umans.ecs.schedule import Process
from ecs_umans.ecs.system import MeasuringSystem
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.errors import FileError, OutOfMemoryError, RunError
from ecs_umans.systems import Decisions
from ecs_umans.user_code.error_context import failure
from ecs_umans.user_code.locations import is_built_in, users_frame

_MAY_BE_INFINITE = ("max_speed", "max_acceleration", "mass")


def with_error_context(world: World, entry: Entry, process: Process) -> Process:
    """The library's systems check their own numbers, and output processors their own errors."""
    if is_built_in(type(entry.system)) or isinstance(entry.system, MeasuringSystem):
        return _minding_memory(process)

    def run() -> None:
        step = world.resource(Clock).step
        try:
            process()
        except Exception as error:
            if isinstance(entry.system, CompiledSystem) and isinstance(error, FileError | RunError):
                raise  # it has found the line and the agent itself
            own = users_frame(error)
            when = f"{_agent_in(own[0], world) if own else ''}in step {step}"
            raise failure(entry.name, when, error) from error
        for what, rows in _lost_numbers(world, entry):
            if len(rows):
                raise RunError(
                    f"after {entry.name} in step {step}, {what} of agent "
                    f"{world.columns(Identity)['id'][rows].min()} is not a finite number; look "
                    "for a division by 0, such as by the speed of an agent at rest"
                )

    return run


def _minding_memory(process: Process) -> Process:
    def run() -> None:
        try:
            process()
        except MemoryError as error:
            raise OutOfMemoryError from error

    return run


def _agent_in(frame: FrameType, world: World) -> str:
    """A loop over esper's components leaves the current agent's in its variables."""
    views = (value for value in frame.f_locals.values() if isinstance(value, Component))
    rows = (world.table.row_of(view._entity) for view in views)
    row = next((row for row in rows if row != NO_ROW), None)
    return "" if row is None else f"for agent {world.columns(Identity)[row].id} "


def _lost_numbers(world: World, entry: Entry) -> Iterator[tuple[str, NDArray[Any]]]:
    for kind in (Position, Goal, Heading, Kinematics):
        columns: Any = world.columns(kind)
        if kind is not Goal and np.isfinite(columns.view(np.float64)).all():
            continue  # these hold nothing but floats, so one look at all of them is enough
        for field in (name for name, usual in kind.defaults.items() if isinstance(usual, float)):
            values = columns[field]
            is_lost = np.isnan(values) if field in _MAY_BE_INFINITE else ~np.isfinite(values)
            yield f"{kind.__name__}.{field}", is_lost.nonzero()[0]
    if "Optimisation" in entry.before and "CostEvaluation" in entry.after:
        for costs in world.resource(Decisions).costs.values():
            if isinstance(costs, GradientCosts):
                yield "the gradient", costs.rows[~np.isfinite(costs.gradients).all(axis=1)]
