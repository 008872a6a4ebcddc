"""A hash of everything that is baked into a kernel: its code, its helpers and their constants."""

import hashlib
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(function: Callable[..., Any], *options: object) -> str:
    """Changes when `function`, anything that it refers to, or the `options` change."""
    digest = hashlib.sha256(repr(options).encode())
    for part in _ingredients(function, seen=set()):
        digest.update(part)
    return digest.hexdigest()[:16]


def functions_reached(function: Callable[..., Any]) -> set[FunctionType]:
    """`function`, and those that it may call."""
    reached: set[FunctionType] = set()
    for _ in _ingredients(function, reached):
        pass
    return reached


def _ingredients(value: Any, seen: set[FunctionType]) -> Iterator[bytes]:
    value = getattr(value, "py_func", value)  # look inside a function that numba has wrapped
    if isinstance(value, FunctionType):
        if value not in seen:
            seen.add(value)
            for part in (
                value.__code__,
                value.__defaults__,
                vars(value).get("instructions"),
                *_referents(value),
            ):
                yield from _ingredients(part, seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _ingredients((value.co_names, value.co_consts), seen)
    elif isinstance(value, tuple):
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, type):
        yield f"{value.__name__}{getattr(value, '_fields', '')}".encode()
    elif isinstance(value, BuiltinFunctionType | np.ufunc):
        yield value.__name__.encode()
    elif isinstance(value, float | int | str | np.generic | np.dtype):
        yield repr(value).encode()


def _referents(function: FunctionType) -> Iterator[Any]:
    """The variables that `function` closes over, and the globals that it may name."""
    names = list(_names(function.__code__))
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    namespaces = [function.__globals__]
    for namespace in namespaces:  # grows: `module.helper` is found in the module's namespace
        for value in (namespace[name] for name in names if name in namespace):
            if not isinstance(value, ModuleType):
                yield value
            elif value is not np and all(vars(value) is not known for known in namespaces):
                namespaces.append(vars(value))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
