"""What the matplotlib pictures share. They use no window, and no global state."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.errors import InputError
from ecs_umans.geometry.marks import Mark
from ecs_umans.geometry.shapes import Area, Bounds
from ecs_umans.geometry.space import Space
from ecs_umans.views.files import STILLS, writing
from ecs_umans.views.framing import outlines_of

WALL_COLOUR, SOLID_COLOUR = "#333333", "#cccccc"
_WIDTH, _DPI = 8.0, 120
_KEY_COLUMNS = 6


def new_figure(height: float = 4.5, width: float = _WIDTH) -> Any:
    return Figure((width, height), dpi=_DPI, layout="compressed")


def floor_plan(space: Space, bounds: Bounds, title: str) -> Any:
    """Axes in metres, with the walls on them, in a figure of a fitting shape."""
    xmin, ymin, xmax, ymax = bounds
    axes = new_figure(float(np.clip(7 * (ymax - ymin) / (xmax - xmin), 1.5, 6.5)) + 1).subplots()
    draw_floor(axes, space, bounds, title)
    return axes


def draw_floor(axes: Any, space: Space, bounds: Bounds, title: str) -> None:
    xmin, ymin, xmax, ymax = bounds
    fills = [
        SOLID_COLOUR if i < len(space.obstacles) else "none" for i in range(len(outlines_of(space)))
    ]
    axes.add_collection(
        PolyCollection(outlines_of(space), fc=fills, ec=WALL_COLOUR, lw=1.2, zorder=2)
    )
    axes.set(xlim=(xmin, xmax), ylim=(ymin, ymax), xlabel="x (m)", ylabel="y (m)", aspect="equal")
    set_title(axes, title)


def printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)


def set_title(axes: Any, title: str) -> None:
    axes.set_title(printable(title), parse_math=False, fontsize=11)


def draw_discs(axes: Any, centres: Doubles, radii: Doubles, colours: Any) -> Any:
    discs = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=centres, offset_transform=axes.transData,
        fc=colours, ec=colours, lw=0.5, zorder=3,
    )  # fmt: skip
    return axes.add_collection(discs)


def draw_marks(axes: Any, marks: Iterable[Mark]) -> dict[str, str]:
    """Returns the colour of each kind, for the key."""
    colours: dict[str, str] = {}
    for mark in marks:
        if not is_color_like(mark.colour):
            raise InputError(
                f'{mark.colour!r} is no colour for a {mark.kind}; write one like "red"'
            )
        points, style = np.array(mark.points), {"color": mark.colour, "alpha": mark.opacity}
        if isinstance(mark.shape, Area):
            axes.fill(*points.T, lw=0, **style)
        else:
            axes.plot(*points.T, "o-", ms=4, lw=3, zorder=4, **style)
        if mark.name is not None:
            label = printable(str(mark.name)), points.mean(axis=0), (0, 6)
            text = axes.annotate(
                *label, textcoords="offset points", ha="center", size=8, parse_math=False, zorder=5
            )
            text.set_bbox({"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1})
        colours.setdefault(str(mark.kind), mark.colour)
    return colours


def draw_key(axes: Any, colours: Mapping[str, str]) -> None:
    if colours:
        squares = [axes.plot([], [], "s", color=colour)[0] for colour in colours.values()]
        labels, columns = list(map(printable, colours)), min(len(colours), _KEY_COLUMNS)
        legend = axes.figure.legend(
            squares, labels, loc="outside lower center", ncols=columns, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def png_bytes(figure: Any) -> bytes:
    figure.savefig(memory := io.BytesIO(), format="png", bbox_inches="tight")
    return memory.getvalue()


def save(figure: Any, file: Path) -> None:
    with writing(file, STILLS):
        figure.savefig(file, bbox_inches="tight")
