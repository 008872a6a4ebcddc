"""Boil numba's pages of complaint down to the user's line, the cause and a hint."""

import dis
import re
from pathlib import Path
from typing import Any

from numba.core import errors

from ecs_umans.compiled.fingerprint import functions_reached
from ecs_umans.costs.blocks import Candidate
from ecs_umans.costs.cost_function import forms_of
from ecs_umans.costs.perception import NEIGHBOUR_FIELDS, Agent
from ecs_umans.errors import FileError, Problem, RunError, suggest
from ecs_umans.user_code.locations import is_users_file

_STYLE = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "(.+?)", line (\d+)')
_UNKNOWN_FIELD = re.compile(r"Unknown attribute '(\w+)' of type (\w+)")
_FIELDS = {"Agent": Agent._fields, "Candidate": Candidate._fields, "Nearby": ("agents", "walls")}
_NO_OBJECTS = "it cannot make a list, an array or text; use loops, and x and y as two numbers"
_CAUSES = {
    r"getiter with parameters \(Nearby": "loop over nearby.agents, or over nearby.walls",
    r"Type of variable '\$": "numba stumbles; if it has a := in an if, assign before the if",
    r"NRT|list\(|Dict|unicode_type|returning of array|yield": _NO_OBJECTS,
    r"Untyped global name '(\w+)'": "it cannot use {0}, which is no number or plain function",
    r"name '(\w+)' is not defined": "{0} is not defined; check its spelling, or import it",
    r"of function Function\(<[\w -]*?'?(\w+)'?(?: at \w+)?>\)": "{0} cannot take these arguments",
}
_DEBUGGING = "--uncompiled runs it as plain Python"


def formula_error(model: Any, step: int, error: Exception) -> FileError | RunError:
    formula = model.function or getattr(model, forms_of(model)[0])
    file, line = formula.__code__.co_filename, formula.__code__.co_firstlineno
    wrong_result = (
        "it must return a number on every path; for an x and a y, use @force"
        if "cost" in forms_of(model)
        else "it must return an x and a y on every path"
    )

    if isinstance(error, KeyError):  # how numba reports a record's unknown field
        name = error.args[0]
        cause = f"there is no field {name}; a neighbour has {', '.join(NEIGHBOUR_FIELDS)}"
    elif isinstance(error, errors.UnsupportedBytecodeError):
        name, cause = "", "it uses a statement, such as with or import, that numba lacks"
    elif isinstance(error, errors.NumbaError):
        complaint = _STYLE.sub("", str(error))
        places = [
            (str(Path(each[1]).resolve()), int(each[2]), each.start())
            for each in _PLACE.finditer(complaint)
        ]
        own = [place for place in places if place[0] == file or is_users_file(place[0])]
        name, cause = _cause(complaint[: own[0][2]] if own else complaint)
        if own:
            (file, line, _), name = own[0], ""
        elif "not defined" not in cause and cause != _NO_OBJECTS:
            name, cause = "", wrong_result
    else:
        cause = wrong_result if "got None" in str(error) else f"{type(error).__name__}: {error}"
        return RunError(
            f"{model.__name__} failed in step {step} ({file}:{line}): {cause} ({_DEBUGGING})"
        )
    file, line = _first_use(formula, name) or (file, line)
    message = f"{model.__name__} cannot be compiled: {cause} ({_DEBUGGING})"
    return FileError([Problem(Path(file), line, message)])


def _cause(complaint: str) -> tuple[str, str]:
    """The name that is wrong, if any; and why."""
    innermost = complaint.rpartition("Failed in nopython mode pipeline")[2]
    if unknown := _UNKNOWN_FIELD.search(innermost):
        name, owner = unknown.groups()
        hint = f"; {suggest(name, _FIELDS[owner])}" if owner in _FIELDS else ""
        return name, f"there is no {name} here{hint}"
    for sign, cause in _CAUSES.items():
        if found := re.search(sign, innermost):
            return "".join(found.groups()), cause.format(*found.groups())
    lines = [line.strip() for line in innermost.splitlines()[1:] if line.strip()]
    return "", (lines or complaint.strip().splitlines())[0][:160].rstrip(".")


def _first_use(formula: Any, name: str) -> tuple[str, int] | None:
    others = (
        each for each in functions_reached(formula) if is_users_file(each.__code__.co_filename)
    )
    for function in (formula, *others):
        for step in dis.get_instructions(function):
            if name and step.argval == name and step.positions and step.positions.lineno:
                return function.__code__.co_filename, step.positions.lineno
    return None
