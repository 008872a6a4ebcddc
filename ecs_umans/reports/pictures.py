"""The report's charts and maps. Each is drawn from a table, and shows nothing else."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.geometry.space import Space
from ecs_umans.reports.cells import CELL
from ecs_umans.reports.levels import LETTERS
from ecs_umans.reports.site import Site
from ecs_umans.results.tables import Table
from ecs_umans.views.figures import WALL_COLOUR, draw_floor, new_figure, printable
from ecs_umans.views.framing import bounds_around

LEVEL_COLOURS = "#e3f0f9", "#b5dfd6", "#e3d469", "#f0983c", "#d1412f", "#5e0b3c"
"""Each is darker than the last, so they keep their order in grey."""

_BLUE, _RED = "#0072b2", "#d55e00"
_WIDTH = 7.2  # inches, about that of the text on a printed page
_MOST_PIXELS, _MOST_NAMES = 1500, 25
_DASHES = "-", "--", "-.", ":"


def spread_chart(runs: Table, p95: float | None) -> Any:
    """A dot for each run that cleared, by its rank among all."""
    times = np.sort(runs["cleared"])
    axes = _chart("time to clear (s)", "share of the runs (%)", 2.2)
    axes.plot(times, 100 * np.arange(1, len(times) + 1) / len(times), "o", ms=4, color=_BLUE)
    if p95 is not None:
        axes.axvline(p95, color=_RED, ls="--", lw=1, label="95th percentile")
        axes.legend(frameon=False, loc="upper left")
    axes.set_ylim(0, 105)
    return axes.figure


def curve_chart(curve: Table, people: float, is_one_run: bool) -> Any:
    axes, times = _chart("time (s)", "people who have left", 2.7), curve["time"]
    if not is_one_run:
        band = times, curve["min"], curve["max"]
        axes.fill_between(*band, color=_BLUE, alpha=0.25, lw=0, label="fewest to most")
    axes.plot(times, curve["median"], color=_BLUE, label="left" if is_one_run else "median")
    axes.axhline(people, color="#555555", ls=":", lw=1, label="everyone")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.legend(frameon=False, loc="best")
    return axes.figure


def queue_chart(times: Doubles, series: Mapping[str, tuple[Doubles, Doubles]]) -> Any:
    """Each series has only those of `times` at which there was a queue."""
    axes = _chart("time (s)", "people in the queue", 3.0)
    for number, (own_times, lengths) in enumerate(series.values()):
        values = np.zeros(len(times))
        values[times.searchsorted(own_times - 1e-6)] = lengths
        axes.plot(times, values, _DASHES[number % len(_DASHES)], lw=1.3)
    axes.set(xlim=(0, None), ylim=(0, None))
    legend = axes.figure.legend(
        axes.lines, [*map(printable, series)], loc="outside lower center", ncols=2, frameon=False
    )
    for text in legend.get_texts():
        text.set(parse_math=False, size=8)
    return axes.figure


def _chart(xlabel: str, ylabel: str, height: float) -> Any:
    axes = new_figure(height, _WIDTH).subplots()
    axes.figure.set_layout_engine("constrained")
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    return axes


def map_bounds(site: Site, cells: Table) -> Bounds:
    """The same for every floor, so that they can be compared."""
    points = np.column_stack([cells["x"], cells["y"]])
    walls = tuple(each for n in site.floors for each in site.space.of_layer(n).obstacles)
    return bounds_around(points, Space(walls, site.space.torus))


def floor_maps(site: Site, layer: int, cells: Table, bounds: Bounds, longest: float) -> Any:
    """The levels of service beside the time in congestion, or above it if the plan is wide.

    `cells` are the floor's own, and `longest` is the top of the scale, in seconds.
    """
    shape = (bounds[3] - bounds[1]) / (bounds[2] - bounds[0])
    is_wide = shape < 0.6
    height = 2 * (5.9 * shape + 0.8) if is_wide else min(3.3 * shape, 7) + 1.4
    figure = new_figure(height, _WIDTH)
    panels = figure.subplots(*((2, 1) if is_wide else (1, 2)))
    side = {"location": "right" if is_wide else "bottom", "shrink": 0.8}

    is_stair = cells["surface"] != site.surfaces[layer].name

    def paint(axes: Any, values: Doubles, **style: Any) -> Any:
        """A landing is a wall to the floor below it, so the stairs go on top of the walls."""
        _paint(axes, cells, np.where(is_stair, values, np.nan), bounds, style | {"zorder": 3})
        return _paint(axes, cells, np.where(is_stair, np.nan, values), bounds, style)

    levels = np.searchsorted(list(LETTERS), cells["level"].astype(str)).astype(float)
    image = paint(panels[0], levels, cmap=ListedColormap(LEVEL_COLOURS), vmin=-0.5, vmax=5.5)
    bar = figure.colorbar(image, **side)
    bar.set_ticks(range(len(LETTERS)), labels=list(LETTERS))
    seconds = np.where(cells["congested"] > 0, cells["congested"], np.nan)
    image = paint(panels[1], seconds, cmap="magma_r", vmin=0, vmax=max(longest, 1))
    figure.colorbar(image, label="seconds", **side)
    for axes, title in zip(panels, ("Level of service", "Time in congestion"), strict=True):
        name = f": {site.surfaces[layer].name}" * bool(site.layers)
        draw_floor(axes, site.space.of_layer(layer), bounds, title + name)
        _draw_names(axes, site, layer)
        axes.tick_params(labelsize=8)
    return figure


def _paint(axes: Any, cells: Table, values: Doubles, bounds: Bounds, style: Any) -> Any:
    """Where cells share a pixel, as they do in a very large plan, the worst is shown."""
    low = np.floor(np.divide(bounds[:2], CELL)) * CELL
    pixel = CELL * np.ceil(np.max(bounds[2:] - low) / CELL / _MOST_PIXELS)
    columns, rows = size = np.ceil((bounds[2:] - low) / pixel).astype(int) + 1
    indices = ((np.column_stack([cells["x"], cells["y"]]) - low) // pixel).astype(int)
    image = np.full((rows, columns), np.nan)
    np.fmax.at(image, tuple(indices.clip(0, size - 1).T[::-1]), values)
    extent = low[0], low[0] + columns * pixel, low[1], low[1] + rows * pixel
    return axes.imshow(image, origin="lower", extent=extent, interpolation="nearest", **style)


def _draw_names(axes: Any, site: Site, layer: int) -> None:
    def own(items: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
        return {
            name: each["points"] for name, each in items.items() if site.layer_of(each) == layer
        }

    doors, places = own(site.doors), own(site.places)
    stairs = [each for each in site.surfaces if each.floor == layer and each.outline]
    for each in stairs:
        axes.fill(*np.transpose(each.outline), fc="white", zorder=2.5)
        axes.fill(*np.transpose(each.outline), fill=False, ec=WALL_COLOUR, lw=0.8, zorder=3.5)
    for points in places.values():
        axes.fill(*np.transpose(points), fill=False, ec="#006b4e", lw=0.8, ls="--", zorder=4)
    for points in doors.values():
        axes.plot(*np.transpose(points), color=_BLUE, lw=1.5, zorder=4)
    flights = {
        each.part_of: each.outline for each in site.surfaces if layer in (each.lower, each.upper)
    }
    for items, rise in (doors, -9), (places, 5), (flights, 0):
        for name, points in items.items() if len(items) <= _MOST_NAMES else ():
            text = axes.annotate(
                printable(name), np.mean(points, axis=0), (0, rise), textcoords="offset points",
                ha="center", size=6.5, parse_math=False, zorder=5,
            )  # fmt: skip
            text.set_bbox({"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5})
