"""Pictures of a run on its floor plan: trajectories, density, and an animation."""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from PIL import Image

from ecs_umans.compiled.arrays import Doubles, Integers, Mask
from ecs_umans.errors import InputError, counted
from ecs_umans.geometry.space import Space
from ecs_umans.views.figures import draw_discs
from ecs_umans.views.files import writing
from ecs_umans.views.framing import direction_colours
from ecs_umans.views.panels import Panel, floor_plans
from ecs_umans.views.storeys import storeys_of
from ecs_umans.views.tracks import Tracks

_MOST_CELLS = 4_000_000
_MOST_FRAMES, _SHORTEST_FRAME, _GIF_DPI = 200, 0.1, 80


def trajectories(tracks: Tracks, floor: str | None = None) -> Any:
    space, people = tracks.stored.space, np.unique(tracks.members[tracks.rows_on(floor)])
    title = f"{tracks.stored.name}: {counted(len(people), 'trajectory', 'trajectories')}"
    for storey, axes in floor_plans(space, tracks.bounds, f"{title}, {_span(tracks)}", floor):
        draw_paths(axes, tracks.members, tracks.positions, space, storey.holds(tracks.layers))
    return axes.figure


def draw_paths(axes: Any, members: Integers, positions: Doubles, space: Space, shown: Mask) -> None:
    """`members` says whose each position is. They are in the order of time."""
    order = members.argsort(kind="stable")
    members, points, shown = members[order], positions[order], shown[order]
    is_last = np.append(np.diff(members) != 0, True)
    laps = space.whole_periods(moves := np.diff(points, axis=0))
    went = [np.bincount(members, np.append(axis, 0) * ~is_last) for axis in (moves - laps).T]
    colours = direction_colours(np.column_stack(went))
    cuts = np.flatnonzero(is_last[:-1] | laps.any(axis=1) | np.diff(shown)) + 1
    firsts = np.append(0, cuts)
    stretches = list(itertools.compress(np.split(points, cuts), shown[firsts]))
    width, owners = 1.0 if len(stretches) <= 300 else 0.4, members[firsts[shown[firsts]]]
    axes.add_collection(LineCollection(stretches, colors=colours[owners], lw=width, alpha=0.7))
    ends = is_last & shown
    axes.scatter(*points[ends].T, s=12 * width**2, c=colours[members[ends]], zorder=3)


def density(tracks: Tracks, cell: float | None, floor: str | None = None) -> Any:
    xmin, ymin, xmax, ymax = tracks.bounds
    cell = cell or max(0.5, round(max(xmax - xmin, ymax - ymin) / 200))
    storeys = len(storeys_of(tracks.stored.space, floor))
    if storeys * (xmax - xmin) * (ymax - ymin) / cell**2 > _MOST_CELLS:
        raise InputError(f"cells of {cell:g} m would be over {_MOST_CELLS:,}; make them larger")
    xs, ys = (
        cell * np.arange(low // cell, high // cell + 2)
        for low, high in ((xmin, xmax), (ymin, ymax))
    )
    title = f"{tracks.stored.name}: mean density in {cell:g} m cells, {_span(tracks)}"
    panels, meshes = floor_plans(tracks.stored.space, tracks.bounds, title, floor), []
    for storey, axes in panels:
        x, y = tracks.positions[storey.holds(tracks.layers)].T
        densities = np.histogram2d(y, x, (ys, xs))[0] / len(tracks.steps) / cell**2
        meshes.append(axes.pcolormesh(xs, ys, densities, cmap="magma_r", rasterized=True))
    scale = Normalize(0, max(mesh.get_array().max() for mesh in meshes) or 1)
    for mesh in meshes:
        mesh.set_norm(scale)
    axes.figure.colorbar(meshes[0], ax=[each.axes for each in panels], label="density (1/m²)")
    return axes.figure


def animation(tracks: Tracks, file: Path, floor: str | None = None) -> None:
    """In real time, unless that would take too many frames."""
    stored, times = tracks.stored, tracks.times
    interval = times[1] - times[0] if len(times) > 1 else _SHORTEST_FRAME
    stride = max(round(_SHORTEST_FRAME / interval), math.ceil(len(times) / _MOST_FRAMES), 1)
    panels = floor_plans(stored.space, tracks.bounds, stored.name, floor)
    figure = panels[0].axes.figure
    figure.set_dpi(_GIF_DPI)
    clock = (
        figure.text(0.99, 0.99, " ", ha="right", va="top", fontsize=11)
        if len(panels) > 1
        else panels[0].axes.set_title(" ", loc="right", fontsize=11)
    )
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    background, pictures = canvas.copy_from_bbox(figure.bbox), []
    for frame in range(0, len(times), stride):
        clock.set_text(f"{times[frame]:.1f} s")
        canvas.restore_region(background)
        figure.draw_artist(clock)
        for panel in panels:
            _draw_frame(panel, tracks, frame)
        pictures.append(
            Image.fromarray(np.asarray(canvas.buffer_rgba()))
            .convert("RGB")
            .quantize(64, dither=Image.Dither.NONE)
        )
    with writing(file, (".gif",)):
        pause = 1000 * min(stride * interval, 1.5 * _SHORTEST_FRAME)
        pictures[0].save(file, save_all=True, append_images=pictures[1:], duration=pause, loop=0)


def _draw_frame(panel: Panel, tracks: Tracks, frame: int) -> None:
    rows = np.arange(*tracks.starts[frame : frame + 2])
    if len(rows := rows[panel.storey.holds(tracks.layers[rows])]):
        members, radii = tracks.members[rows], tracks.stored.roster.radii
        discs = draw_discs(
            panel.axes, tracks.positions[rows], radii[members], tracks.colours[members]
        )
        panel.axes.draw_artist(discs)
        discs.remove()


def _span(tracks: Tracks) -> str:
    return f"{round(tracks.times[0], 2):g} to {round(tracks.times[-1], 2):g} s"
