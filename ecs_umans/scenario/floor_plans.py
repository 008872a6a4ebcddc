"""Turn a floor plan, in WKT or DXF, into obstacles."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import shapely

from ecs_umans.attributes import Declared, attribute
from ecs_umans.errors import InputError, suggest
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.places import read_wkt
from ecs_umans.geometry.space import widened
from ecs_umans.results.recording import read_floor
from ecs_umans.scenario.navigation import Words

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_OUTER_WALL = 0.3  # metres
_SLIT = 1e-4  # metres
_ROUNDNESS = 0.01  # metres that a curve may be off
_LINES = {"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE"}


class FloorPlan(Declared):
    file: str | None = attribute(None, "a file of WKT, or a `.dxf`")
    wkt: str | None = attribute(None, "the walkable area itself, in place of a file")
    unit: Literal["m", "cm", "mm", "in", "ft"] | None = attribute(
        None, "required for DXF; for WKT it is m by default"
    )
    layers: Words = attribute(Words(), "for DXF: those with the walls; by default all")

    def obstacles(self) -> list[Polygon]:
        if (self.file is None) == (self.wkt is None):
            raise InputError("a floor plan needs either a file or its wkt")
        if self.file and Path(self.file).suffix.lower() == ".dxf":
            if self.unit is None:
                raise InputError(f"{self.file} needs a unit, since drawings often name a wrong one")
            return _drawn_walls(Path(self.file), _METRES[self.unit], self.layers)
        if self.layers:
            raise InputError("only a DXF file has layers; leave them out")
        floor = read_floor(Path(self.file) if self.file else _shape_of(self.wkt or ""))
        return _solid_around(
            shapely.transform(floor, lambda points: points * _METRES[self.unit or "m"])
        )


def load_floor_plan(source: Any, *, unit: Any = None, layers: Any = ()) -> list[Polygon]:
    """The obstacles of a file, of WKT text or of a shapely shape, for `Scenario(obstacles=…)`."""
    is_file = isinstance(source, PathLike) or (
        isinstance(source, str) and not source.rstrip().endswith(")")
    )
    given: Any = {"file" if is_file else "wkt": str(source)}
    return FloorPlan(**given, unit=unit, layers=layers).obstacles()


def _shape_of(wkt: str) -> Any:
    try:
        return read_wkt(wkt.strip())
    except InputError as error:
        raise InputError(f"the floor plan {error}") from None


def _solid_around(floor: Any) -> list[Polygon]:
    """An obstacle has no holes, so each room is opened to the west by a slit that nobody fits."""
    frame = widened(floor.bounds, _OUTER_WALL, _OUTER_WALL)
    solid = list(shapely.get_parts(shapely.box(*frame).difference(floor)))
    finished: list[Polygon] = []
    while solid:
        if not (part := solid.pop()).interiors:
            finished.append(tuple(part.exterior.coords[:-1]))
            continue
        room = min(map(shapely.Polygon, part.interiors), key=lambda hole: hole.bounds)
        x, y = min(room.exterior.coords)
        solid += list(
            shapely.get_parts(
                part.difference(shapely.box(frame[0] - 1, y - _SLIT, x + _SLIT, y + _SLIT))
            )
        )
    return finished


def _drawn_walls(file: Path, metres: float, layers: Words) -> list[Polygon]:
    """Every line is a thin wall, since a closed one may be a pillar or a room."""
    try:
        import ezdxf.disassemble
        import ezdxf.path
        import ezdxf.recover
    except ImportError:
        raise InputError('DXF needs an extra; run: pip install "ecs_umans[dxf]"') from None
    try:
        drawing = ezdxf.recover.readfile(file)[0]
        lines = list(_lines_in(drawing.modelspace(), None))
    except (OSError, ValueError, RecursionError, ezdxf.DXFError) as error:
        raise InputError(f"cannot read {file} as DXF ({error}); export it again") from None
    present = {layer.lower(): layer for layer, _ in lines}
    for layer in (layer for layer in layers if layer.lower() not in present):
        raise InputError(
            f"{file} has no lines on the layer {layer!r}; {suggest(layer, present.values())}"
        )

    wanted = {layer.lower() for layer in layers} or set(present)
    walls: list[Polygon] = []
    for _, line in (each for each in lines if each[0].lower() in wanted):
        points = [
            (p.x * metres, p.y * metres)
            for p in ezdxf.path.make_path(line).flattening(_ROUNDNESS / metres, 2)
        ]
        if len(set(points)) > 1:
            walls.append((*points, *points[:0:-1]))
    if not walls:
        raise InputError(f"{file} has no lines; draw the walls as lines, polylines or arcs")
    return walls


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
