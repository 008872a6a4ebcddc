"""Charts of measurements: series over time, and the fundamental diagram."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.views.figures import new_figure, set_title

Series = Mapping[str, tuple[Doubles, Doubles]]
"""Times and values, by the column's name."""

_UNITS = {
    "areaDensityCounting": "people",
    "density": "1/m²",
    "speed": "m/s",
    "velocity": "m/s",
    "flow": "1/s",
    "time": "s",
}
_DENSITY_BIN, _FEWEST_IN_A_BIN = 0.25, 5


def time_series(name: str, series: Series) -> Any:
    figure = new_figure(1 + 1.8 * len(series))
    panels = figure.subplots(len(series), sharex=True, squeeze=False)[:, 0]
    for axes, (column, (times, values)) in zip(panels, series.items(), strict=True):
        axes.plot(times, values, lw=1.2, marker="." if len(times) < 20 else "")
        axes.set_ylabel(_label(column), parse_math=False)
        axes.set_ylim(bottom=np.nanmin(values, initial=0))
        axes.grid(alpha=0.3)
    set_title(panels[0], name)
    panels[-1].set_xlabel("time (s)")
    return figure


def fundamental_diagram(title: str, density: Doubles, speed: Doubles) -> Any:
    figure = new_figure(3.8, 9)
    _, members, sizes = np.unique(density // _DENSITY_BIN, return_inverse=True, return_counts=True)
    is_full = sizes >= _FEWEST_IN_A_BIN
    quantities = {"speed (m/s)": speed, "specific flow (1/(m·s))": density * speed}
    for axes, (label, values) in zip(figure.subplots(1, 2), quantities.items(), strict=True):
        axes.scatter(density, values, s=8, alpha=0.3, lw=0, label="a measurement")
        means = (np.bincount(members, each)[is_full] / sizes[is_full] for each in (density, values))
        axes.plot(*means, "o-", ms=4, color="#d55e00", label="mean")
        axes.set(xlabel="density (1/m²)", ylabel=label, xlim=(0, None), ylim=(0, None))
        axes.grid(alpha=0.3)
    axes.legend()
    figure.suptitle(title, parse_math=False, fontsize=11)
    return figure


def _label(column: str) -> str:
    """The unit follows from the words in the name, as far as it does."""
    name = column.partition("-PID")[0]
    unit = _UNITS.get(name) or next((u for word, u in _UNITS.items() if word in name.lower()), "")
    return f"{column}\n({unit})" if unit else column
