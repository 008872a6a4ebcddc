"""Boil numba's pages of complaint down to the user's line, the cause and the cure."""

import re
from pathlib import Path
from typing import Any

from numba.core import errors

from ecs_umans.blame import failure, is_users_file
from ecs_umans.costs.blocks import Candidate, Surroundings
from ecs_umans.costs.perception import Agent
from ecs_umans.errors import FileError, Problem, RunError, suggest

_STYLE = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "(.+?)", line (\d+)')
_NO_OBJECTS = "compiled code cannot make a list, an array or text; use x and y as two numbers"
_CAUSES = {
    r"NRT|list\(|Dict|unicode_type": _NO_OBJECTS,
    r"Untyped global name '(\w+)'": "it cannot use {0}, which is no number, tuple or function",
    r"name '(\w+)' is not defined": "{0} is not defined; check its spelling, or import it",
    r"of function Function\(<[\w -]*?'?(\w+)'?(?: at \w+)?>\)": "{0} cannot take these arguments",
}
_UNKNOWN_FIELD = re.compile(
    r"(?:Unknown attribute|Field) '(\w+)' (?:of type|was not found in record with fields) ?(.*)"
)
_FIELDS = {kind.__name__: kind._fields for kind in (Agent, Candidate, Surroundings)}
_DEBUGGING = "To run it as plain Python, pass --uncompiled"


def formula_fault(model: Any, step: int, error: Exception) -> FileError | RunError:
    if not isinstance(error, errors.NumbaError | errors.UnsupportedBytecodeError):
        return RunError(f"{failure(model.__name__, f'in step {step}', error)}. {_DEBUGGING}")
    text = _STYLE.sub("", str(error))
    code = _formula(model).__code__
    places = [
        each
        for each in _PLACE.finditer(text)
        if each[1] == code.co_filename or is_users_file(each[1])
    ]
    if places:
        file, line = places[0][1], int(places[0][2])
        cause = _cause(text[: places[0].start()])
    else:
        file, line = code.co_filename, code.co_firstlineno
        returns = "a number" if hasattr(model, "cost") else "an x and a y"
        cause = _cause(text) if "NRT" in text else f"it must return {returns}, on every path"
    message = f"{model.__name__} cannot be compiled: {cause}. {_DEBUGGING}"
    return FileError([Problem(Path(file), line, message)])


def _formula(model: Any) -> Any:
    forms = ("function", "cost", "force", "gradient", "half_planes")
    return next(getattr(model, form) for form in forms if hasattr(model, form))


def _cause(complaint: str) -> str:
    innermost = complaint.rpartition("Failed in nopython mode pipeline")[2]
    if unknown := _UNKNOWN_FIELD.search(innermost):
        fields = _FIELDS.get(unknown[2].partition("(")[0]) or re.findall(r"'(\w+)'", unknown[2])
        if fields and not unknown[2].startswith("Module"):
            return f"there is no field {unknown[1]}; {suggest(unknown[1], fields)}".rstrip("?")
        return f"compiled code has no {unknown[1]} here"
    for sign, cause in _CAUSES.items():
        if found := re.search(sign, innermost):
            return cause.format(*found.groups())
    lines = [line.strip() for line in innermost.splitlines()[1:] if line.strip()]
    return (lines or [complaint.strip().splitlines()[0]])[0][:200].rstrip(".")
