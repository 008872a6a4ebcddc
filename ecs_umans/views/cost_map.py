"""The cost over velocity space, in characters."""

import numpy as np
from rich.text import Text

from ecs_umans.inspection import Explanation, Influence

MARKS = {
    "current": ("V", "#ffffff"),
    "preferred": ("P", "#56b4e9"),
    "chosen": ("C", "#ff3030"),
    "taken": ("T", "#ff90d0"),
}
SHADES = " .:-=+*#%"

_ROWS, _COLUMNS = 19, 39
_RAMP = (
    "#fde725",
    "#addc30",
    "#5ec962",
    "#28ae80",
    "#21918c",
    "#2c728e",
    "#3b528b",
    "#472d7b",
    "#440154",
)
_NOTICEABLE = 1e-3  # m/s
_MOST_SHOWN = 5


def most_influential(explanation: Explanation) -> list[Influence]:
    noticeable = (
        each for each in explanation.influences if max(each.without, each.alone) > _NOTICEABLE
    )
    return list(noticeable)[:_MOST_SHOWN]


def cost_scale(explanation: Explanation) -> tuple[float, float]:
    """The dearest tenth is left out, or it would drown the differences that matter."""
    finite = explanation.cost_field[np.isfinite(explanation.cost_field)]
    low, high = np.quantile(finite, [0, 0.9]).tolist() if len(finite) else (0.0, 0.0)
    return low, max(high, low + 1e-6)


def cost_map(explanation: Explanation, *, in_colour: bool) -> list[Text]:
    (low, high), last = cost_scale(explanation), len(explanation.cost_field) - 1
    rows, columns = np.linspace(last, 0, _ROWS).round(), np.linspace(0, last, _COLUMNS).round()
    costs = explanation.cost_field[np.ix_(rows.astype(int), columns.astype(int))]
    levels = np.clip((costs - low) / (high - low) * len(SHADES), 0, len(SHADES) - 1).astype(int)
    marks = {}
    for name, (letter, _) in MARKS.items():
        x, y = np.clip(np.divide(getattr(explanation, name), explanation.max_speed or 1), -1, 1)
        marks[round((1 - y) / 2 * (_ROWS - 1)), round((1 + x) / 2 * (_COLUMNS - 1))] = letter

    def cell(row: int, column: int) -> tuple[str, str]:
        if (row, column) in marks:
            return marks[row, column], "bold white on red"
        if costs[row, column] == np.inf:
            return "x", "dim"
        level = levels[row, column]
        return (" ", f"on {_RAMP[level]}") if in_colour else (SHADES[level], "")

    speeds = np.linspace(1, -1, _ROWS) * explanation.max_speed
    return [
        Text.assemble(
            f"{speed:6.2f} |" if row % 3 == 0 else "       |",
            *(cell(row, c) for c in range(_COLUMNS)),
            "|",
        )
        for row, speed in enumerate(speeds.round(9) + 0.0)
    ] + [Text(f"{'':8}{-speeds[0]:<6.2f}{'vx (m/s)':^{_COLUMNS - 12}}{speeds[0]:>6.2f}")]
