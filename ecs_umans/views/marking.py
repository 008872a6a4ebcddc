"""Draw the marks of plug-ins, such as places and doors, with matplotlib."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from ecs_umans.errors import InputError
from ecs_umans.geometry.marks import Mark, key_entry
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.views.figures import printable
from ecs_umans.views.keys import Key, swatch

_SHIFTS = (6, -13)  # points above its shape at which a name tries to find room


def draw_marks(axes: Any, marks: Iterable[Mark], *, fill: bool = True) -> list[Any]:
    """Returns what was drawn. Without `fill`, an area is only outlined."""
    shapes, names, named = [], list[Any](), set()
    for mark in marks:
        points, style = np.array(mark.points), _style(mark)
        if not isinstance(mark.shape, Area):
            shapes += axes.plot(*points.T, zorder=4, **style)
        elif fill and not mark.is_open:
            shapes += axes.fill(*points.T, lw=0, color=mark.colour, alpha=mark.opacity)
        else:
            dashes = "--" if mark.is_open else "-"
            shapes += axes.fill(*points.T, fill=False, lw=1, ls=dashes, color=mark.colour)
        if mark.name is not None and (mark.kind, mark.name) not in named:
            named.add((mark.kind, mark.name))
            names.append(axes.add_artist(_Name(mark, names.copy())))
    return shapes + names


def key_of(marks: Iterable[Mark], *, fill: bool = True) -> Key:
    key: Key = {}
    for mark in marks:
        if (entry := key_entry(mark)) in key:
            continue
        if not isinstance(mark.shape, Area):
            key[entry] = Line2D([], [], **_style(mark))
        elif fill and not mark.is_open:
            key[entry] = swatch(mark.colour, alpha=max(mark.opacity, 0.2), mew=0)
        else:
            key[entry] = swatch(mark.colour, mfc="none")
    return key


def _style(mark: Mark) -> dict[str, Any]:
    """Of a line or a point."""
    if not is_color_like(mark.colour):
        raise InputError(f'{mark.colour!r} is no colour for a {mark.kind}; write one like "red"')
    style = {"color": mark.colour, "alpha": mark.opacity}
    if not isinstance(mark.shape, Line):
        return style | {"marker": "o", "ms": 6, "ls": ""}
    if mark.is_dotted:
        return style | {"lw": 1.5, "ls": (0, (1, 2))}
    if mark.is_open:
        return style | {"lw": 2.5, "ls": (0, (1, 0.7))}
    return style | {"lw": 2 if mark.is_open is None else 3.5, "solid_capstyle": "butt"}


class _Name(Annotation):
    """It keeps inside the frame and off the names before it. Sizes are known only on drawing."""

    def __init__(self, mark: Mark, earlier: list["_Name"]) -> None:
        super().__init__(
            printable(str(mark.name)),
            tuple(np.mean(mark.points, axis=0)),
            (0, _SHIFTS[0]),
            textcoords="offset points",
            ha="center",
            size=8,
            parse_math=False,
            zorder=5,
            in_layout=False,
            bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1},
        )
        self._earlier = earlier
        self.box: Any = None

    def draw(self, renderer: Any) -> None:
        taken = [each.box for each in self._earlier if each.box is not None]
        self.box, self.xyann = None, (0, 0)
        own, frame = self.get_window_extent(renderer), self.axes.bbox  # type: ignore[union-attr]
        inward = (
            max(frame.x0 - own.x0, 0) + min(frame.x1 - own.x1, 0)
        ) / renderer.points_to_pixels(1)
        for shift in _SHIFTS:
            self.xyann = (inward, shift)
            if not (box := self.get_window_extent(renderer)).count_overlaps(taken):
                self.box = box
                super().draw(renderer)
                return
