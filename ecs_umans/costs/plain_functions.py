"""Make a `CostFunction` class of a plain function.

@cost
def KeepRight(agent, nearby, candidate, weight=0.5):
    return weight * cross(agent.preferred_vx, agent.preferred_vy, candidate.vx, candidate.vy)
"""

import dataclasses
import dis
import functools
import inspect
import itertools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from ecs_umans.compiled.fingerprint import functions_reached
from ecs_umans.compiled.float32 import INFINITY, ZERO, f32
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.blocks import Candidate, time_from
from ecs_umans.costs.cost_function import Candidates, CostFunction
from ecs_umans.costs.perception import Agent, Nearby, with_agents
from ecs_umans.costs.time_to_collision import collision_rates_ahead
from ecs_umans.declarations.attributes import attribute, attributes_of
from ecs_umans.errors import InputError
from ecs_umans.geometry.vectors import Vector, length
from ecs_umans.user_code.locations import is_users_file

Formula = Callable[..., Any]

_COMMON = tuple(attributes_of(CostFunction))
_OWN = len(_COMMON)  # where a function's own parameters start in `self`


class _Late:
    """A method that is made at its first use, when the functions that it calls all exist."""

    def __init__(self, make: Callable[..., Formula], *functions: Formula) -> None:
        self._make, self._functions = make, functions

    def __get__(self, instance: object, owner: type) -> Formula:
        return self._method

    @functools.cached_property
    def _method(self) -> Formula:
        for function in set().union(*map(functions_reached, self._functions)):
            if function.__module__ == self._functions[0].__module__ or is_users_file(
                function.__code__.co_filename
            ):
                helper(function, checks_indices=True)
        return self._make(*self._functions)


def cost(
    function: Formula | None = None, *, range: float = 5.0, tested_velocity: Formula | None = None
) -> Any:
    """For `function(agent, nearby, candidate, …)`, which returns the candidate's cost.

    `candidate.time_to_collision` is that of `tested_velocity(agent, vx, vy)`, if there is one.
    """
    if function is None:
        return functools.partial(cost, range=range, tested_velocity=tested_velocity)
    method = _Late(_cost_method, _compilable(function), tested_velocity or _itself)
    return _model(function, ("agent", "nearby", "candidate"), range, cost=method)


def force(function: Formula | None = None, *, range: float = 5.0) -> Any:
    """For `function(agent, nearby, …)`, which returns a force's x and y, in newtons."""
    if function is None:
        return functools.partial(force, range=range)
    return _model(
        function, ("agent", "nearby"), range, force=_Late(_vector_method, _compilable(function))
    )


def gradient(function: Formula | None = None, *, range: float = 5.0) -> Any:
    """For `function(agent, nearby, …)`, which returns the cost's slope at the current velocity."""
    if function is None:
        return functools.partial(gradient, range=range)
    return _model(
        function, ("agent", "nearby"), range, gradient=_Late(_vector_method, _compilable(function))
    )


def _cost_method(formula: Formula, tested_velocity: Formula) -> Formula:
    """The engine finds all candidates' collisions in one sweep, which a formula for one cannot."""
    looks_ahead = _may_read_time_to_collision(formula)

    def method(self: Any, agent: Agent, nearby: Nearby, candidates: Candidates) -> None:
        vx, vy, cost, spare, _ = candidates
        tested_vx, tested_vy, rates = spare[0], spare[1], spare[2]
        if looks_ahead:
            centre_x = centre_y = ZERO
            for k in range(len(cost)):
                tested_vx[k], tested_vy[k] = tested_velocity(agent, vx[k], vy[k])
                centre_x, centre_y = centre_x + tested_vx[k], centre_y + tested_vy[k]
            centre = centre_x / f32(len(cost)), centre_y / f32(len(cost))
            collision_rates_ahead(agent, nearby, tested_vx, tested_vy, rates, centre, INFINITY)
        around = with_agents(nearby)
        for k in range(len(cost)):
            time = time_from(rates[k]) if looks_ahead else INFINITY
            candidate = Candidate(vx[k], vy[k], length(vx[k], vy[k]), time)
            cost[k] = _a_number(formula(agent, around, candidate, *self[_OWN:]))

    return method


def _may_read_time_to_collision(formula: Formula) -> bool:
    """It is dear, so it is skipped if all that the formula does is to read the other fields."""
    code, steps = formula.__code__, dis.get_instructions(formula)
    name = code.co_varnames[2]
    is_other_field = (
        name not in names[:-1] and use.opname == "LOAD_ATTR" and use.argval in ("vx", "vy", "speed")
        for step, use in itertools.pairwise(steps)
        if "FAST" in step.opname and name in (names := _names_in(step.argval))
    )
    is_debugged = not {"breakpoint", "set_trace"}.isdisjoint(code.co_names)
    return is_debugged or name in code.co_cellvars or not all(is_other_field)


def _names_in(argument: Any) -> Any:
    """Newer Pythons load two variables in one instruction."""
    return argument if isinstance(argument, tuple) else (argument,)


def _vector_method(formula: Formula) -> Formula:
    def method(self: Any, agent: Agent, nearby: Nearby) -> Vector:
        x, y = formula(agent, with_agents(nearby), *self[_OWN:])
        return _a_number(x), _a_number(y)

    return method


@helper
def _itself(agent: Agent, vx: float, vy: float) -> Vector:
    return vx, vy


@helper
def _a_number(value: float) -> float:
    return value + ZERO


def _compilable(function: Formula) -> Formula:
    """A copy that takes all its arguments by position."""
    if not isinstance(function, FunctionType):
        raise InputError(f"{function!r} is no plain function; give a setting by name, as range=3")
    code = function.__code__
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    return FunctionType(code, function.__globals__, closure=function.__closure__)


def _model(function: Formula, given: tuple[str, ...], range: float, **method: _Late) -> Any:
    name, parameters = function.__name__, [*inspect.signature(function).parameters.values()]
    leading, own = parameters[: len(given)], parameters[len(given) :]
    if (
        len(leading) < len(given)
        or any(each.default is not each.empty for each in leading)
        or any(each.default is each.empty for each in own)
    ):
        raise InputError(
            f"{name} must take ({', '.join(given)}), and then parameters with defaults"
        )
    body: dict[str, Any] = {"range": attribute(range, "how far it sees", unit="m", at_least=0)}
    kinds: dict[str, type] = {"range": float}
    for each in own:
        if each.name in (*_COMMON, "name", "function", *method):
            raise InputError(f"{name} cannot have a parameter called {each.name}; rename it")
        is_declared = isinstance(each.default, dataclasses.Field)
        default: Any = each.default.default if is_declared else each.default
        if not isinstance(each.default, float | int | dataclasses.Field):
            raise InputError(f"{name}'s parameter {each.name} must be a number, True or False")
        kind = kinds[each.name] = (
            bool if isinstance(default, bool) else int if each.annotation in (int, "int") else float
        )
        body[each.name] = each.default if is_declared else attribute(kind(default))
    body |= {
        **method,
        "function": staticmethod(function),
        "nan_is_an_error": True,
        "__annotations__": kinds,
        "__doc__": function.__doc__ or f"Defined in {function.__code__.co_filename}.",
        "__module__": function.__module__,
        "__qualname__": function.__qualname__,
    }
    return type(name, (CostFunction,), body)
