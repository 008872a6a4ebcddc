"""Recordings of real crowds, in PedPy's text format: lines of `id frame x y`."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.declarations.attributes import Attribute, checked
from ecs_umans.errors import FileError, InputError, Problem
from ecs_umans.limits import LARGEST_ID
from ecs_umans.results.formats.text import OF_A_BUILDING
from ecs_umans.results.number_lines import data_lines, read_lines, read_numbers
from ecs_umans.results.rows import AGENT, STEP, Rows

UNITS_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}

_LONGEST_REMARK = 500  # characters of a header line that are searched
_ID_FIRST = re.compile(r"\W*\w*id\s+fr\w*\s+x", re.I)
_FRAME_FIRST = re.compile(r"\W*(fr(ame)?|timestep)\s+\w*id\b", re.I)
_COLUMNS = [
    Attribute(name="id", xml="", kind=int, at_least=-LARGEST_ID, at_most=LARGEST_ID),
    Attribute(name="frame", xml="", kind=int),
    Attribute(name="x", xml="", kind=float),
    Attribute(name="y", xml="", kind=float),
]


@dataclass(frozen=True)
class Recording:
    rows: Rows
    """Step, id, x and y in metres, sorted by step and then id."""
    frame_rate: float


@dataclass(frozen=True)
class _HeaderFact:
    """Something that the header may state, and the user may."""

    declared: Attribute
    pattern: re.Pattern[str]
    text_of: Callable[[re.Match[str]], str]
    option: str

    def settle(
        self,
        path: Path,
        header: list[str],
        given: Any,
        errors: list[Problem],
        warn: Callable[[str], None],
    ) -> Any:
        """The value, or None after adding to `errors`. The user's word counts most."""
        what, stated, unclear = self.declared.name, {}, []
        for number, line in enumerate(header, 1):
            for text in map(self.text_of, self.pattern.finditer(line[:_LONGEST_REMARK])):
                try:
                    stated[self.declared.parse(text)] = number
                except InputError as error:
                    unclear.append(Problem(path, number, f"the {what} {text!r} {error}"))
        if given is not None:
            given = checked(self.declared, given, "measure")
            if stated and given not in stated:
                warn(f"{path} gives the {what} as {next(iter(stated))}, but {given} is used")
            return given
        if len(stated) == 1 and not unclear:
            return next(iter(stated))
        found = (
            f"gives the {what} as {' and '.join(map(str, stated))}" if stated else f"has no {what}"
        )
        line_number = max(stated.values(), default=1)
        errors += unclear or [Problem(path, line_number, f"the header {found}; pass {self.option}")]
        return None


_UNIT = _HeaderFact(
    Attribute(name="unit", xml="", kind=str, choices=tuple(UNITS_PER_METRE)),
    re.compile(
        r"(?:\bx\s*[/\[(]\s*|(?:\bx\b|coordinates|positions).*?\bin |^\W*in |\bunits?\s*[:=]\s*)"
        r"(?:(c|m)?m|(?:(c)enti|(m)illi)?met(?:er|re)s?)\b(?!/)",
        re.IGNORECASE,
    ),
    lambda match: "".join(match.groups("")) + "m",
    "--unit m, cm or mm (in Python, unit=)",
)
_FRAME_RATE = _HeaderFact(
    Attribute(name="frame rate", xml="", kind=float, at_least=1e-6, at_most=1e6),
    re.compile(
        r"(?:frame[ _]?rate|^\W*fps)\s*[:=]?\s*([-+]?[.\d][.,/\d]*(?:e[-+]?\d+)?)", re.IGNORECASE
    ),
    lambda match: match[1].rstrip(",."),
    "--frame-rate N (in Python, frame_rate=)",
)


def read_recording(
    path: Path, unit: str | None, frame_rate: float | None, warn: Callable[[str], None]
) -> Recording:
    """`unit` and `frame_rate` stand in for what the header does not say."""
    lines = read_lines(path)
    header = list(itertools.takewhile(_is_header, lines))
    lines[: len(header)] = [""] * len(header)
    for number, line in enumerate([*header, *lines[len(header) :][:1]], 1):
        if line.strip() == OF_A_BUILDING:
            message = (
                "a recording has one floor, and this is from a building; name the run's folder"
            )
            raise FileError([Problem(path, number, message)])
        if _FRAME_FIRST.match(line):
            hint = "put the id first; for a run of ecs_umans, name its folder"
            raise FileError([Problem(path, number, f"the columns must be id frame x y; {hint}")])

    if not len(table := read_numbers(path, lines, _COLUMNS)):
        raise FileError([Problem(path, None, "there are no rows; each should be: id frame x y")])
    errors: list[Problem] = []
    unit = _UNIT.settle(path, header, unit, errors, warn)
    frame_rate = _FRAME_RATE.settle(path, header, frame_rate, errors, warn)
    if unit is None or frame_rate is None:
        raise FileError(errors)

    order = np.lexsort((table[:, 0], table[:, 1]))
    ids, frames, x, y = table[order].T
    if (twice := np.flatnonzero((np.diff(ids) == 0) & (np.diff(frames) == 0))).size:
        number = list(data_lines(lines))[order[twice[0] + 1]][0]
        message = f"person {ids[twice[0]]:.0f} is in frame {frames[twice[0]]:.0f} twice; keep one"
        raise FileError([Problem(path, number, message)])
    rows: Rows = {STEP: frames.astype(np.int64), AGENT: ids.astype(np.int64)}
    rows |= {"x": x / UNITS_PER_METRE[unit], "y": y / UNITS_PER_METRE[unit]}
    return Recording(rows, frame_rate)


def _is_header(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#") or bool(_ID_FIRST.match(line))
