"""A line with any number of bends."""

import re
from collections.abc import Iterable
from typing import Any, Self

from ecs_umans.errors import InputError
from ecs_umans.geometry.shapes import Shape, coordinates_in, wkt_points


class Polyline(Shape):
    """Two or more points in a row. As text it is a WKT LINESTRING, or `x1,y1,x2,y2,…`."""

    def __init__(self, points: Iterable[Any]) -> None:
        super().__init__(points)
        if len(set(self.points)) < 2:
            raise InputError("is no proper line; give two or more different points")

    def __str__(self) -> str:
        return f"LINESTRING ({wkt_points(self.points)})"

    @classmethod
    def _from_shape(cls, shape: Any) -> Self:
        if shape.geom_type != "LineString":
            raise InputError("must be a LINESTRING")
        return cls(shape.coords)

    @classmethod
    def _from_numbers(cls, value: Any) -> Self:
        parts = re.findall(r"[^,\s]+", value) if isinstance(value, str) else value
        pairs = len(parts) // 2 if hasattr(parts, "__len__") else 0
        numbers = coordinates_in(value, 2 * pairs, "x1,y1,x2,y2,… or a WKT LINESTRING")
        return cls(zip(numbers[::2], numbers[1::2], strict=True))
