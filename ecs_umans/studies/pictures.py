"""A study's pictures: trajectories side by side, and measurements against parameters."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ecs_umans.errors import suggest, warn_once
from ecs_umans.geometry.space import Space
from ecs_umans.studies.study import Study, caption_of, headline_measurements
from ecs_umans.systems.scores import UNITS
from ecs_umans.views import figures, maps
from ecs_umans.views.framing import bounds_around
from ecs_umans.views.panels import draw_storey, keep_outer_labels, plan_grid
from ecs_umans.views.storeys import off_the_sheet, storeys_of

_MOST_ROWS, _MOST_LINES = 5, 10


def draw_paths(
    panels: Sequence[tuple[str, list[list[float]] | None]], space: Space, title: str, file: Path
) -> None:
    """Each panel has a name and, unless its run failed, ids, x and y on the sheet."""
    if space.layers:
        figures.save(_paths_by_floor(panels, space, title), file)
        return
    samples = [np.array(paths or np.empty((3, 0))).T for _, paths in panels]
    xmin, ymin, xmax, ymax = bounds = bounds_around(np.concatenate(samples)[:, 1:], space)
    shape = float(np.clip((ymax - ymin) / (xmax - xmin), 0.15, 2))
    columns = min(len(panels), max(1, round(math.sqrt(2 * shape * len(panels)))))
    rows, width = math.ceil(len(panels) / columns), min(10 / columns**0.6, 5 / shape)
    figure = figures.new_figure(rows * (width * shape + 0.9) + 0.3, columns * width)
    for place, ((name, paths), sample) in enumerate(zip(panels, samples, strict=True), 1):
        axes = figure.add_subplot(rows, columns, place)
        figures.draw_floor(axes, space, bounds, name + " (failed)" * (paths is None))
        if len(sample):
            members, points = np.unique(sample[:, 0], return_inverse=True)[1], sample[:, 1:]
            maps.draw_paths(axes, members, points, space, np.ones(len(points), np.bool_))
    figure.suptitle(figures.printable(title), parse_math=False, fontsize=11)
    figures.save(figure, file)


def _paths_by_floor(
    runs: Sequence[tuple[str, list[list[float]] | None]], space: Space, title: str
) -> Any:
    """A column for each run, and a row for each floor."""
    samples = [np.array(paths or np.empty((3, 0))).T for _, paths in runs]
    placed = [off_the_sheet(sample[:, 1:], space.layers) for sample in samples]
    bounds = bounds_around(np.concatenate([points for points, _ in placed]), space)
    cells = list(itertools.product(storeys_of(space), zip(runs, samples, placed, strict=True)))
    grid = plan_grid(len(cells), len(runs), bounds, title)
    for axes, (storey, ((name, paths), sample, (points, layers))) in zip(grid, cells, strict=True):
        draw_storey(axes, storey, bounds, f"{name}{' (failed)' * (paths is None)}, {storey.label}")
        if len(sample):
            members = np.unique(sample[:, 0], return_inverse=True)[1]
            maps.draw_paths(axes, members, points, space, storey.holds(layers))
    keep_outer_labels(grid)
    return grid[0].figure


def draw_sweep(
    study: Study, title: str, wanted: Sequence[str], sampled: Sequence[str], file: Path
) -> None:
    """A row for each measurement, and a column for each parameter, `sampled` or on a grid."""
    known = study.measurements
    for name in (name for name in wanted if name not in known):
        warn_once([], f"there is no measurement {name!r} to plot; {suggest(name, known)}")
    usual = headline_measurements(study, _MOST_ROWS) or ["arrived"]
    names = [name for name in wanted if name in known] or usual
    if study.parameters:
        figure, caption = _by_parameter(study, names, sampled), caption_of(study)
    else:
        figure, caption = _by_seed(study, names), "each run, and the mean"
    figure.suptitle(figures.printable(f"{title}: {caption}"), parse_math=False, fontsize=11)
    figures.save(figure, file)


def _by_seed(study: Study, names: Sequence[str]) -> Any:
    figure = figures.new_figure(0.8 + 1.9 * len(names), 6.5)
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    means = dict(zip(study.summary["measurement"], study.summary["mean"], strict=True))
    for name, axes in zip(names, panels, strict=True):
        if math.isfinite(means[name]):
            axes.plot(study.runs["seed"], study.runs[name].astype(float), "o", ms=4)
            axes.axhline(means[name], lw=1)
        axes.set_ylabel(_label(name), parse_math=False)
        axes.locator_params("x", integer=True)
        axes.grid(alpha=0.3)
    panels[-1].set_xlabel("seed")
    return figure


def _label(name: str) -> str:
    return name + (f"\n({UNITS[name]})" if UNITS.get(name) else "")


def _by_parameter(study: Study, names: Sequence[str], sampled: Sequence[str]) -> Any:
    parameters = study.parameters
    figure = figures.new_figure(0.8 + 1.9 * len(names), 2.5 + 4 * len(parameters))
    grid = figure.subplots(len(names), len(parameters), sharex="col", sharey="row", squeeze=False)
    summary = study.summary.arrow.to_pylist()
    others = {each: [p for p in parameters if p not in (each, *sampled)] for each in parameters}
    for name, panels in zip(names, grid, strict=True):
        rows = [row for row in summary if row["measurement"] == name]
        for parameter, axes in zip(parameters, panels, strict=True):
            _draw_panel(axes, rows, parameter, others[parameter], not sampled)
        panels[0].set_ylabel(_label(name), parse_math=False)
    for parameter, top, bottom in zip(parameters, grid[0], grid[-1], strict=True):
        bottom.set_xlabel(figures.printable(parameter), parse_math=False)
        if 1 < len(top.get_legend_handles_labels()[1]) <= _MOST_LINES:
            heading = _plain(", ".join(others[parameter]))
            place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False}
            top.legend(title=heading, fontsize=8, title_fontsize=8, ncols=3, **place)
    return figure


def _draw_panel(
    axes: Any,
    rows: Sequence[dict[str, Any]],
    parameter: str,
    others: Sequence[str],
    is_grid: bool,
) -> None:
    """In a grid, a line joins the variants that differ in this parameter alone."""
    lines = defaultdict(list)
    for row in rows:
        lines[", ".join(as_text(row[other]) for other in others)].append(row)
    for label, members in lines.items():
        is_number = type(members[0][parameter]) in (float, int)
        if is_number:
            members.sort(key=lambda row: row[parameter])
        xs = [row[parameter] if is_number else _plain(as_text(row[parameter])) for row in members]
        means, highs = (
            np.array([row[name] for row in members], float) for name in ("mean", "high")
        )
        style = {"color": "#0072b2", "alpha": 0.5} if len(lines) > _MOST_LINES else {}
        line = "o-" if is_grid and is_number else "o"
        axes.errorbar(xs, means, highs - means, fmt=line, ms=4, lw=1, label=_plain(label), **style)
    if type(rows[0][parameter]) is int:
        axes.locator_params("x", integer=True)
    axes.grid(alpha=0.3)


def as_text(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _plain(text: str) -> str:
    """For the places where matplotlib would take $…$ for a formula."""
    return figures.printable(text).replace("$", r"\$")
