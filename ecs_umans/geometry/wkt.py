"""Shapes as text: Well-Known Text, which JuPedSim and PedPy use too."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ecs_umans.declarations.attributes import Attribute
from ecs_umans.errors import FileError, InputError, Problem
from ecs_umans.files.reading import read_text
from ecs_umans.limits import LARGEST_FLOOR_PLAN, LARGEST_NUMBER, MOST_EDGES

COORDINATE = Attribute(name="coordinate", xml="", kind=float, unit="m")

_COMMENT = re.compile(r"(#|//|--)[^\r\n]*")
_NESTING = re.compile("collection", re.IGNORECASE)
_DEEPEST_NESTING = 100
_KEYWORD = re.compile(r"\w*(polygon|string|point|collection)\w*|empty|(z|m|zm)$", re.IGNORECASE)
_LONE_NUMBER = re.compile(r"[,(]\s*[-+]?\d+\s*[,)]")  # what a decimal comma leaves of a point


class WktError(InputError):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def names_a_file(given: Any) -> bool:
    """As against WKT, or a shapely shape."""
    is_wkt = isinstance(given, str) and given.rstrip().endswith(")")
    return not (is_wkt or isinstance(given, shapely.Geometry))


def read_wkt(text: str) -> Any:
    if not (text := _COMMENT.sub("", text)).strip():
        raise WktError("is empty; write POLYGON ((x y, x y, …))")
    if text.count(",") > MOST_EDGES:
        raise WktError(f"is over the limit of {MOST_EDGES:,} edges; simplify it")
    if len(_NESTING.findall(text)) > _DEEPEST_NESTING:  # shapely would overflow its stack
        raise WktError("has too many collections; write one MULTIPOLYGON")
    try:
        with np.errstate(all="ignore"):
            shape = shapely.force_2d(shapely.from_wkt(text.strip()))
        if (abs(shapely.get_coordinates(shape)) <= LARGEST_NUMBER).all():
            return shape
        reason = "a number is too large"
    except (shapely.errors.ShapelyError, NotImplementedError, UnicodeError) as error:
        reason = str(error).strip()
    if "closed linestring" in reason:
        raise WktError("has an outline that is not closed; repeat its first point at its end")
    unclear = WktError(f"is not WKT ({reason[:200]}); write POLYGON ((x y, x y, …))")
    raise (_KEYWORD.match(text.lstrip()[:40]) and _bad_number(text)) or unclear


def read_floor(given: Any) -> Any:
    """The walkable area, from a shapely shape, WKT, or a file of WKT."""
    is_file = names_a_file(given)
    shape = read_text(Path(given), "simplify it", LARGEST_FLOOR_PLAN) if is_file else given
    try:
        shape = read_wkt(shape) if isinstance(shape, str) else shape
        if not shape.is_valid or not 0 < shape.area < np.inf:
            reason = "it has no area" if shape.is_valid else shapely.is_valid_reason(shape)
            raise WktError(f"is no walkable area ({reason}); give a POLYGON")
    except WktError as error:
        if is_file:
            raise FileError([Problem(Path(given), error.line, f"the floor plan {error}")]) from None
        raise InputError(f"the floor plan {error}") from None
    return shapely.union_all([part for part in shapely.get_parts(shape) if part.area])


def _bad_number(text: str) -> WktError | None:
    """shapely says neither where an error is, nor what the writer may have meant."""
    has_lone_number = _LONE_NUMBER.search(text)
    for number, line in enumerate(text.splitlines(), 1):
        if has_lone_number and re.search(r"\d,\d", line):
            return WktError("seems to have a decimal comma; write a decimal point", number)
        for word in re.findall(r"[^\s,()]+", line):
            try:
                if not _KEYWORD.fullmatch(word[:40]):
                    COORDINATE.parse(word)
            except InputError as error:
                return WktError(f"has {word[:40]!r}, which {error}", number)
    return None
