"""Text files that have a row of numbers on each line, and comments after a #."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.declarations.attributes import Attribute
from ecs_umans.errors import FileError, InputError, Problem
from ecs_umans.files.reading import read_text

_MOST_ERRORS = 10  # an error is usually on every line


def read_lines(path: Path) -> list[str]:
    return read_text(path, "split it").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def data_lines(lines: list[str], separator: str | None = None) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line that has any."""
    for number, line in enumerate(lines, 1):
        if data := line.partition("#")[0].strip():
            yield number, data.split(separator)


def read_numbers(
    path: Path, lines: list[str], columns: Sequence[Attribute], separator: str | None = None
) -> Doubles:
    """numpy reads fast but does not say what is wrong, so a bad file is then read slowly."""
    if next(data_lines(lines), None) is None:
        return np.empty((0, len(columns)))
    table = None
    with contextlib.suppress(ValueError):
        table = np.loadtxt(
            map(str.strip, lines), delimiter=separator, usecols=range(len(columns)), ndmin=2
        )
        in_range = abs(table) < [column.at_most for column in columns]  # at it, it may be rounded
        if in_range.all() and not (table[:, [each.kind is int for each in columns]] % 1).any():
            return table
    problems = (Problem(path, *message) for message in _errors(lines, columns, separator))
    if (shown := list(itertools.islice(problems, _MOST_ERRORS))) or table is None:
        raise FileError(shown or [Problem(path, None, "it has odd characters; save it as text")])
    return table


def _errors(
    lines: list[str], columns: Sequence[Attribute], separator: str | None
) -> Iterator[tuple[int, str]]:
    form, between = (
        " ".join(each.name for each in columns),
        "commas" if separator else "spaces or tabs",
    )
    for number, cells in data_lines(lines, separator):
        if len(cells) < len(columns):
            text = (separator or " ").join(cells)[:60]
            yield number, f"{text!r} is not {form}, with {between} between them"
            continue
        for column, cell in zip(columns, cells, strict=False):
            try:
                column.parse(cell)
            except InputError as error:
                yield number, f"{column.name} {cell[:40]!r} {error}"
                break
