"""A plain function's parameters with defaults are the settings of the class that it becomes."""

import dataclasses
import inspect
from collections.abc import Collection, Sequence
from types import FunctionType
from typing import Any

from ecs_umans.declarations.attributes import attribute
from ecs_umans.errors import InputError
from ecs_umans.formulas.snapshot import Function


def class_body(
    function: Function, given: Sequence[str], taken: Collection[str], **declared: Any
) -> dict[str, Any]:
    """For `type(name, bases, body)`. The function must take `given` first, and no name in `taken`.
    `declared` are further settings, which come before its own."""
    by_position(function)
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
    body = dict(declared)
    kinds: dict[str, type] = {
        key: bool if isinstance(field.default, bool) else float for key, field in declared.items()
    }
    for each in own:
        if each.name in (*taken, *declared):
            raise InputError(f"{name} cannot have a parameter called {each.name}; rename it")
        is_declared = isinstance(each.default, dataclasses.Field)
        default: Any = each.default.default if is_declared else each.default
        if not isinstance(each.default, float | int | dataclasses.Field):
            raise InputError(f"{name}'s parameter {each.name} must be a number, True or False")
        kind = kinds[each.name] = (
            bool if isinstance(default, bool) else int if each.annotation in (int, "int") else float
        )
        body[each.name] = each.default if is_declared else attribute(kind(default))
    return body | {
        "function": staticmethod(function),
        "__annotations__": kinds,
        "__doc__": function.__doc__ or f"Defined in {function.__code__.co_filename}.",
        "__module__": function.__module__,
        "__qualname__": function.__qualname__,
    }


def by_position(function: Function) -> Function:
    """A copy that takes all its arguments by position."""
    if not isinstance(function, FunctionType):
        raise InputError(f"{function!r} is no plain function; give each option by its name")
    code = function.__code__
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    return FunctionType(code, function.__globals__, closure=function.__closure__)
