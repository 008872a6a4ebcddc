"""Pictures of a run on its floor plan: trajectories, density, and an animation."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from PIL import Image

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.errors import InputError, counted
from ecs_umans.geometry.space import Space
from ecs_umans.views.figures import draw_discs, floor_plan
from ecs_umans.views.files import writing
from ecs_umans.views.framing import direction_colours
from ecs_umans.views.tracks import Tracks

_MOST_CELLS = 4_000_000
_MOST_FRAMES, _SHORTEST_FRAME, _GIF_DPI = 200, 0.1, 80


def trajectories(tracks: Tracks) -> Any:
    count = counted(len(np.unique(tracks.members)), "trajectory", "trajectories")
    axes = floor_plan(
        tracks.stored.space, tracks.bounds, f"{tracks.stored.name}: {count}, {_span(tracks)}"
    )
    draw_paths(axes, tracks.members, tracks.positions, tracks.stored.space)
    return axes.figure


def draw_paths(axes: Any, members: Integers, positions: Doubles, space: Space) -> None:
    """`members` says whose each position is. They are in the order of time."""
    order = members.argsort(kind="stable")
    members, points = members[order], positions[order]
    is_last = np.append(np.diff(members) != 0, True)
    laps = space.whole_periods(moves := np.diff(points, axis=0))
    went = [np.bincount(members, np.append(axis, 0) * ~is_last) for axis in (moves - laps).T]
    colours = direction_colours(np.column_stack(went))
    cuts = np.flatnonzero(is_last[:-1] | laps.any(axis=1)) + 1
    width = 1.0 if len(cuts) < 300 else 0.4
    lines = LineCollection(
        np.split(points, cuts), colors=colours[members[np.append(0, cuts)]], lw=width, alpha=0.7
    )
    axes.add_collection(lines)
    axes.scatter(*points[is_last].T, s=12 * width**2, c=colours[members[is_last]], zorder=3)


def density(tracks: Tracks, cell: float | None) -> Any:
    xmin, ymin, xmax, ymax = tracks.bounds
    cell = cell or max(0.5, round(max(xmax - xmin, ymax - ymin) / 200))
    if (xmax - xmin) * (ymax - ymin) / cell**2 > _MOST_CELLS:
        raise InputError(f"cells of {cell:g} m would be over {_MOST_CELLS:,}; make them larger")
    xs, ys = (
        cell * np.arange(low // cell, high // cell + 2)
        for low, high in ((xmin, xmax), (ymin, ymax))
    )
    counts = np.histogram2d(tracks.positions[:, 1], tracks.positions[:, 0], (ys, xs))[0]

    title = f"{tracks.stored.name}: mean density in {cell:g} m cells, {_span(tracks)}"
    axes = floor_plan(tracks.stored.space, tracks.bounds, title)
    mesh = axes.pcolormesh(
        xs, ys, counts / len(tracks.steps) / cell**2, cmap="magma_r", rasterized=True
    )
    axes.figure.colorbar(mesh, label="density (1/m²)")
    return axes.figure


def animation(tracks: Tracks, file: Path) -> None:
    """In real time, unless that would take too many frames."""
    stored, times = tracks.stored, tracks.times
    interval = times[1] - times[0] if len(times) > 1 else _SHORTEST_FRAME
    stride = max(round(_SHORTEST_FRAME / interval), math.ceil(len(times) / _MOST_FRAMES), 1)
    axes = floor_plan(stored.space, tracks.bounds, stored.name)
    axes.figure.set_dpi(_GIF_DPI)
    clock = axes.set_title(" ", loc="right", fontsize=11)
    canvas: Any = FigureCanvasAgg(axes.figure)
    canvas.draw()
    background, pictures = canvas.copy_from_bbox(axes.figure.bbox), []
    for frame in range(0, len(times), stride):
        rows = slice(*tracks.starts[frame : frame + 2])
        members = tracks.members[rows]
        discs = draw_discs(
            axes, tracks.positions[rows], stored.roster.radii[members], tracks.colours[members]
        )
        clock.set_text(f"{times[frame]:.1f} s")
        canvas.restore_region(background)
        axes.draw_artist(discs)
        axes.draw_artist(clock)
        discs.remove()
        pictures.append(
            Image.fromarray(np.asarray(canvas.buffer_rgba()))
            .convert("RGB")
            .quantize(64, dither=Image.Dither.NONE)
        )
    with writing(file, (".gif",)):
        pause = 1000 * min(stride * interval, 1.5 * _SHORTEST_FRAME)
        pictures[0].save(file, save_all=True, append_images=pictures[1:], duration=pause, loop=0)


def _span(tracks: Tracks) -> str:
    return f"{round(tracks.times[0], 2):g} to {round(tracks.times[-1], 2):g} s"
