"""The crowd and the walls in Braille characters, each of which has 2 × 4 dots."""

import itertools
import math
from typing import Any

import numpy as np
import shapely
from rich.text import Text

from ecs_umans.assembly.plugins import all_marks
from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.geometry.space import widened
from ecs_umans.resources.walls import Walls
from ecs_umans.simulation import Simulation
from ecs_umans.views.framing import agent_colours, agent_layers, bounds_around, space_now
from ecs_umans.views.storeys import Storey, arrow_of

_BLANK = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_NO_COLOUR, _STAIR_COLOUR = -1, 0xB8924A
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
        self._bounds = bounds_around(places, space := space_now(sim))
        self._storey = Storey(space, 0)
        self._lines: tuple[object, Doubles, Doubles] = None, np.empty((0, 2)), np.empty((0, 2))

    @property
    def caption(self) -> str:
        """The floor that is shown, and how many are on it; nothing in a flat world."""
        if not (floors := self._storey.world.layers.floors):
            return ""
        place, here = floors.index(self._storey.number) + 1, self._who_is_here().sum()
        return f"{self._storey.label}, floor {place} of {len(floors)}: {here:,} here"

    def change_floor(self, upward: int) -> None:
        if floors := self._storey.world.layers.floors:
            place = min(max(floors.index(self._storey.number) + upward, 0), len(floors) - 1)
            self._storey = Storey(self._storey.world, floors[place])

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

        walls, stairs = self._walls_and_stairs(scale, 2 * columns, 4 * rows)
        draw(stairs, _STAIR_COLOUR)
        draw(walls, _NO_COLOUR)
        here = self._who_is_here()
        positions, radii = agents.positions[here], agents.radii[here] * scale
        codes = (255 * agent_colours(agents)[here]).astype(np.int64) @ [1 << 16, 1 << 8, 1]
        reach = min(int(radii.max(initial=0)), _LARGEST_DISC) if len(radii) <= _MOST_DISCS else 0
        for offset in itertools.product(range(-reach, reach + 1), repeat=2):
            covers = radii >= math.hypot(*offset)
            draw(positions[covers] + np.divide(offset, scale), codes[covers])
        return Text("\n").join(map(_line, bits, colours)), 2 * columns / scale

    def _who_is_here(self) -> Mask:
        return self._storey.holds(agent_layers(self._sim.agents, self._storey.world))

    def _walls_and_stairs(self, scale: float, width: int, height: int) -> tuple[Doubles, Doubles]:
        version, number = self._sim.world.resource(Walls).version, self._storey.number
        if self._lines[0] != (key := (version, number, self._bounds, width, height)):
            storey = self._storey = Storey(space_now(self._sim), number)
            surfaces = *storey.rising, *storey.arriving
            walls = [[*each, each[0]] for each in storey.space.obstacles]
            stairs: list[Any] = [[*each.outline, each.outline[0]] for each in surfaces]
            stairs += [arrow_of(each) for each in surfaces if each.is_flight]
            window = widened(self._bounds, width / scale, height / scale)
            self._lines = key, _dots(walls, window, scale), _dots(stairs, window, scale)
        return self._lines[1:]


def _dots(lines: list[Any], window: Bounds, scale: float) -> Doubles:
    visible = shapely.clip_by_rect(np.array([*map(shapely.LineString, lines)], object), *window)
    dots: Doubles = shapely.get_coordinates(shapely.segmentize(visible, 0.7 / scale))
    return dots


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
