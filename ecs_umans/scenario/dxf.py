"""The walls of a CAD drawing."""

import contextlib
import functools
import io
import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.errors import FileError, InputError, Problem, suggest
from ecs_umans.files.reading import read_bytes
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.wkt import COORDINATE
from ecs_umans.limits import LARGEST_FLOOR_PLAN, LARGEST_NUMBER, MOST_EDGES

_LINES = {"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE"}
_ROUNDNESS = 0.01  # metres that a curve may be off
_FINEST = 1e-6  # of a curve's size, or a huge one would be cut into endless pieces
_X_COORDINATE = b"\n 10"  # the line that comes before each point
_GUESSED_NUMBER = re.compile(r'floating point value "(.*)" near line (\d+)')
_HINT = "export just the walls"

logging.getLogger("ezdxf").addHandler(logging.NullHandler())  # or it prints each of its guesses


def drawn_walls(file: Path, metres: float, layers: Sequence[str]) -> list[Polygon]:
    """Every line is a thin wall, since a closed one may be a pillar or a room."""
    try:
        import ezdxf.path
        import ezdxf.recover
    except ImportError:
        raise InputError('DXF needs an extra; in the clone, run: pip install ".[dxf]"') from None
    data = read_bytes(file, _HINT, LARGEST_FLOOR_PLAN)
    _refuse_too_many(file, data.count(_X_COORDINATE))
    with _reporting(file):
        drawing, audit = ezdxf.recover.read(io.BytesIO(data.lstrip()))
        _refuse_guesses(file, audit.errors)
        _refuse_too_many(file, _points_in(drawing))
        lines = _on_layers(list(_lines_in(drawing.modelspace(), None)), layers, file)
        outlines = [_flattened(ezdxf.path.make_path(line), metres) for line in lines]
    walls: list[Polygon] = [
        (*points, *points[:0:-1]) for points in outlines if len(set(points)) > 1
    ]
    if not walls:
        raise InputError(f"{file} has no lines; draw the walls as lines, polylines or arcs")
    return walls


@contextlib.contextmanager
def _reporting(file: Path) -> Iterator[None]:
    """A damaged drawing can make ezdxf raise almost anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot read {file} as DXF ({error}); export it again") from None


def _refuse_guesses(file: Path, findings: Sequence[Any]) -> None:
    """ezdxf would read 8,5 as 8."""
    for finding in findings:
        if guess := _GUESSED_NUMBER.search(finding.message):
            try:
                COORDINATE.parse(guess[1])
            except InputError as error:
                raise FileError([Problem(file, int(guess[2]), f"{guess[1]!r} {error}")]) from None


def _refuse_too_many(file: Path, points: int) -> None:
    if points > MOST_EDGES:
        raise InputError(f"{file} is over the limit of {MOST_EDGES:,} points; {_HINT}")


def _points_in(drawing: Any) -> int:
    """Blocks within blocks multiply, so they are counted before they are spelt out."""

    @functools.cache
    def in_block(name: str) -> int:
        return sum(map(of_entity, drawing.blocks.get(name, ())))

    def of_entity(entity: Any) -> int:
        if entity.dxftype() == "INSERT":
            return int(entity.mcount) * max(in_block(entity.dxf.name), 1)
        return len(entity) if hasattr(entity, "__len__") else 2

    return sum(map(of_entity, drawing.modelspace()))


def _on_layers(lines: list[tuple[str, Any]], layers: Sequence[str], file: Path) -> list[Any]:
    present = {layer.lower(): layer for layer, _ in lines}
    for layer in (layer for layer in layers if layer.lower() not in present):
        raise InputError(
            f"{file} has no lines on the layer {layer!r}; {suggest(layer, present.values())}"
        )
    wanted = {layer.lower() for layer in layers} or set(present)
    return [line for layer, line in lines if layer.lower() in wanted]


def _flattened(path: Any, metres: float) -> list[tuple[float, float]]:
    controls = path.control_vertices()
    if not all(abs(each) <= LARGEST_NUMBER for point in controls for each in point):
        raise ValueError("a coordinate is not a finite number, or is far too large")
    size = max((math.dist(controls[0], point) for point in controls), default=0)
    tolerance = max(_ROUNDNESS / metres, _FINEST * size)
    return [(point.x * metres, point.y * metres) for point in path.flattening(tolerance, 2)]


def _lines_in(entities: Any, outer_layer: str | None) -> Iterator[tuple[str, Any]]:
    """Within a block, what is on layer 0 belongs to the layer that the block is put on."""
    for entity in entities:
        layer = outer_layer if outer_layer and entity.dxf.layer == "0" else entity.dxf.layer
        if entity.dxftype() == "INSERT":
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _lines_in(copy.virtual_entities(), layer)
        elif entity.dxftype() == "MLINE":
            yield from _lines_in(entity.virtual_entities(), layer)
        elif entity.dxftype() in _LINES:
            yield layer.replace(" ", "_"), entity
