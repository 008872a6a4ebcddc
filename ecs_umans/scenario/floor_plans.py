"""Turn a floor plan, in WKT or DXF, into obstacles."""

from pathlib import Path
from typing import Any, Literal

import shapely

from ecs_umans.declarations.attributes import Declared, Words, attribute
from ecs_umans.errors import InputError
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.space import widened, without_holes
from ecs_umans.geometry.wkt import names_a_file, read_floor
from ecs_umans.scenario.dxf import drawn_walls

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_OUTER_WALL = 0.3  # metres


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
            return drawn_walls(Path(self.file), _METRES[self.unit], self.layers)
        if self.layers:
            raise InputError("only a DXF file has layers; leave them out")
        if self.wkt is not None and names_a_file(self.wkt):
            raise InputError("the floor plan's wkt must end in ); for a file, write file=")
        floor = read_floor(Path(self.file) if self.file else self.wkt)
        return _solid_around(
            shapely.transform(floor, lambda points: points * _METRES[self.unit or "m"])
        )


def load_floor_plan(plan: Any, *, unit: Any = None, layers: Any = ()) -> list[Polygon]:
    """The obstacles of a file, of WKT text or of a shapely shape, for `Scenario(obstacles=…)`."""
    given: Any = {"file" if names_a_file(plan) else "wkt": str(plan)}
    return FloorPlan(**given, unit=unit, layers=layers).obstacles()


def _solid_around(floor: Any) -> list[Polygon]:
    frame = shapely.box(*widened(floor.bounds, _OUTER_WALL, _OUTER_WALL))
    return without_holes(frame.difference(floor))
