"""Compile a user's function as it is now, and notice when that is no longer so.

numba bakes the globals that a function names into its machine code, and never looks at them again.
In a notebook they change whenever a cell is run. So what is compiled is a copy of the function,
with copies of the user's functions that it calls, and a change to any name leads to a new copy.
"""

import dis
from collections.abc import Callable, Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ecs_umans.compiled.jit import helper, is_helper
from ecs_umans.user_code.locations import is_users_file

Function = Callable[..., Any]

_UNDEFINED = object()
_OFTEN = 6


class Formula:
    """A function that kernels call. `home` is the module of the class that it belongs to.

    Every index in the user's functions that it calls is checked. With `is_guarded`, so are its own,
    and those in functions that the user has compiled with numba.
    """

    def __init__(self, function: Function, home: str, *, is_guarded: bool = False) -> None:
        self.function, self._is_guarded = function, is_guarded
        self._package = home.partition(".")[0]
        self._snapshot: Function | None = None
        self._copies: dict[Function, Function] = {}
        self._captured: list[tuple[Callable[[], Any], Any]] = []

    def current(self) -> Function:
        """The helper to compile. It is the same object until something in it has changed."""
        if self._snapshot is None or not all(_is_same(now(), was) for now, was in self._captured):
            self._copies, self._captured = {}, []
            self._snapshot = self._copy(self.function, checks_indices=self._is_guarded)
        return self._snapshot

    @property
    def parts(self) -> list[Function]:
        """The function, and those of the user's that it calls."""
        self.current()
        return list(self._copies)

    def _copy(self, function: Any, *, checks_indices: bool) -> Function:
        if function not in self._copies:
            code, originals = function.__code__, function.__closure__ or ()
            names, cells = {"__name__": function.__module__}, tuple(CellType() for _ in originals)
            copy = FunctionType(code, names, None, function.__defaults__, cells)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = helper(copy, checks_indices=checks_indices)

            named = {each.argval for each in instructions(code) if each.opname == "LOAD_GLOBAL"}
            attributes = {each.argval for each in instructions(code) if each.opcode in dis.hasname}
            names |= self._capture_names(function.__globals__, named, attributes)
            for cell, original in zip(cells, originals, strict=True):
                contents = partial(getattr, original, "cell_contents")
                cell.cell_contents = self._capture(contents, attributes)
        return self._copies[function]

    def _capture_names(
        self, namespace: dict[str, Any], names: set[str], attributes: set[str]
    ) -> dict[str, Any]:
        values = {
            name: self._capture(partial(namespace.get, name, _UNDEFINED), attributes)
            for name in sorted(names)
        }
        return {name: value for name, value in values.items() if value is not _UNDEFINED}

    def _capture(self, look_up: Callable[[], Any], attributes: set[str]) -> Any:
        """What stands for a name's value in the copy. `attributes` may be asked of a module."""
        value = look_up()
        value = value.copy() if type(value) is np.ndarray else value
        self._captured.append((look_up, value))
        function = getattr(value, "py_func", value) if self._is_guarded else value
        if isinstance(function, FunctionType) and self._is_users(function):
            return self._copy(function, checks_indices=self._is_guarded or not is_helper(function))
        if isinstance(value, ModuleType) and is_users_file(
            vars(value).get("__file__") or "<frozen"
        ):
            inner = attributes - {
                value.__name__.rpartition(".")[2]
            }  # modules may import each other
            vars(copy := ModuleType(value.__name__)).update(
                self._capture_names(vars(value), inner, inner)
            )
            return copy
        return value

    def _is_users(self, function: FunctionType) -> bool:
        """An installed plug-in's plain functions count too."""
        is_beside = str(function.__module__).partition(".")[0] == self._package
        is_plain = not is_helper(function) and "instructions" not in vars(function)
        return is_users_file(function.__code__.co_filename) or (is_beside and is_plain)


class Recompilations:
    """Warns if a formula keeps changing within one run, since each change takes seconds."""

    def __init__(self, name: str, warn: Callable[[str], None]) -> None:
        self._name, self._warn = name, warn
        self._seen: set[Function] = set()

    def noting(self, snapshot: Function) -> Function:
        self._seen.add(snapshot)
        if len(self._seen) == _OFTEN:
            self._warn(
                f"{self._name} is compiled again whenever a global that it uses has changed, which "
                "is slow; keep such a value in a setting or a component"
            )
        return snapshot


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """With those of the functions that are defined inside it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def _is_same(now: Any, was: Any) -> bool:
    if now is was:
        return True
    if type(now) is type(was) is np.ndarray:
        return (now.dtype, now.shape, now.tobytes()) == (was.dtype, was.shape, was.tobytes())
    return type(now) is type(was) and isinstance(now, int | float) and now == was
