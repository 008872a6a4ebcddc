"""The crowd and the walls in Braille characters, each of which has 2 × 4 dots."""

import itertools
import math
from typing import Any

import numpy as np
import shapely
from rich.text import Text

from ecs_umans.assembly.plugins import all_marks
from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.geometry.space import widened
from ecs_umans.simulation import Simulation
from ecs_umans.specs.worlds import space_of
from ecs_umans.views.framing import agent_colours, bounds_around

_BLANK = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_NO_COLOUR = -1
_LARGEST_DISC = 12  # dots of radius
_MOST_DISCS = 5000


class TerminalMap:
    def __init__(self, sim: Simulation) -> None:
        self._sim, agents = sim, sim.scenario.agent_table.rows
        starts = np.column_stack([agents["x"], agents["y"]])
        goals = np.column_stack([agents["goal_x"], agents["goal_y"]])
        reach = max(25.0, 2 * np.ptp(starts, axis=0).max()) if len(starts) else 0
        corners = [point for mark in all_marks(sim.world) for point in mark.points]
        places = np.concatenate(
            [np.reshape(corners, (-1, 2)), starts, goals[np.hypot(*(goals - starts).T) <= reach]]
        )
        self._bounds = bounds_around(places, space_of(sim.scenario.world, sim.obstacles))
        self._walls: tuple[object, Doubles] = None, np.empty((0, 2))

    def render(self, columns: int, rows: int) -> tuple[Text, float]:
        """The map, and how many metres wide it is."""
        agents = self._sim.agents
        xmin, ymin, xmax, ymax = self._bounds = _including(self._bounds, agents.positions)
        scale = min((2 * columns - 1) / (xmax - xmin), (4 * rows - 1) / (ymax - ymin))
        bits, colours = np.zeros((rows, columns), np.int64), np.full((rows, columns), _NO_COLOUR)

        def draw(points: Doubles, colour: Any) -> None:
            dots = (points - ((xmin + xmax) / 2, (ymin + ymax) / 2)) * (scale, -scale)
            x, y = np.floor(np.add(dots, (columns, 2 * rows))).astype(np.int64).T
            shown = (x >= 0) & (x < 2 * columns) & (y >= 0) & (y < 4 * rows)
            x, y = x[shown], y[shown]
            np.bitwise_or.at(bits, (y // 4, x // 2), _DOT_BITS[y % 4, x % 2])
            colours[y // 4, x // 2] = np.broadcast_to(colour, shown.shape)[shown]

        draw(self._wall_points(scale, 2 * columns, 4 * rows), _NO_COLOUR)
        positions, radii = agents.positions, agents.radii * scale
        codes = (255 * agent_colours(agents)).astype(np.int64) @ [1 << 16, 1 << 8, 1]
        reach = min(int(radii.max(initial=0)), _LARGEST_DISC) if len(agents) <= _MOST_DISCS else 0
        for offset in itertools.product(range(-reach, reach + 1), repeat=2):
            covers = radii >= math.hypot(*offset)
            draw(positions[covers] + np.divide(offset, scale), codes[covers])
        return Text("\n").join(map(_line, bits, colours)), 2 * columns / scale

    def _wall_points(self, scale: float, width: int, height: int) -> Doubles:
        if self._walls[0] != (key := (len(self._sim.obstacles), self._bounds, width, height)):
            outlines = [shapely.LineString([*each, each[0]]) for each in self._sim.obstacles]
            window = widened(self._bounds, width / scale, height / scale)
            visible = shapely.clip_by_rect(np.array(outlines, object), *window)
            self._walls = key, shapely.get_coordinates(shapely.segmentize(visible, 0.7 / scale))
        return self._walls[1]


def _including(bounds: Bounds, points: Doubles) -> Bounds:
    """The map grows by steps when someone walks off it."""
    while len(points) and ((points < bounds[:2]).any() or (points > bounds[2:]).any()):
        bounds = widened(bounds, (bounds[2] - bounds[0]) / 8, (bounds[3] - bounds[1]) / 8)
    return bounds


def _line(bits: Integers, colours: Integers) -> Text:
    line = Text(no_wrap=True)
    for colour, run in itertools.groupby(
        zip(colours.tolist(), bits.tolist(), strict=True), lambda cell: cell[0]
    ):
        characters = "".join(chr(_BLANK + dots) if dots else " " for _, dots in run)
        line.append(characters, "" if colour == _NO_COLOUR else f"#{colour:06x}")
    return line
