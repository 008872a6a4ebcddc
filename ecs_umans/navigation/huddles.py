"""Spots close together, on which a group appears."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from ecs_umans.geometry.shapes import Area, lines_between
from ecs_umans.geometry.space import Space, widened
from ecs_umans.geometry.vectors import Vector

_TRIES = 24  # for each member
_SPREAD = 4.0  # radii from the first, for each square root of the number of members


class Huddles:
    def __init__(self, area: Area, space: Space, largest_radius: float) -> None:
        self._solid = space.solid_within(widened(area.bounds, largest_radius, largest_radius))
        shapely.prepare(self._solid)
        self._area = area

    def around(
        self,
        first: Vector,
        radii: Sequence[float],
        has_room: Callable[[float, float, float], bool],
        generator: np.random.Generator,
    ) -> list[Vector] | None:
        """A spot for each radius, the given one first; or None if they do not all fit.

        Each is in the area, and could walk straight to the first.
        """
        reach, count = _SPREAD * max(radii) * math.sqrt(len(radii)), _TRIES * len(radii)
        angles, distances = generator.random((2, count))
        offsets = reach * np.sqrt(np.sort(distances)) * np.exp(math.tau * 1j * angles)
        points = np.column_stack([offsets.real, offsets.imag]) + first
        ways = lines_between(first, points)
        is_usable = self._area.contains(points) & ~shapely.intersects(self._solid, ways)
        is_usable &= ~shapely.dwithin(self._solid, shapely.points(points), max(radii))
        spots = [first]
        for x, y in points[is_usable].tolist():
            radius, placed = radii[len(spots)], zip(spots, radii, strict=False)
            if all(math.dist((x, y), p) >= radius + r for p, r in placed) and has_room(
                x, y, radius
            ):
                spots.append((x, y))
                if len(spots) == len(radii):
                    return spots
        return None
