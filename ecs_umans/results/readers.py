"""What can be measured afterwards: a result folder, one of UMANS's, and a recording."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute

from ecs_umans.compiled.arrays import Integers
from ecs_umans.errors import InputError
from ecs_umans.files.names import MANIFEST, ROSTER
from ecs_umans.geometry.layers import NO_LAYER, Layers
from ecs_umans.geometry.space import Space
from ecs_umans.limits import LARGEST_ID
from ecs_umans.results.formats import FILE_CLASSES, ResultFile
from ecs_umans.results.formats.umans import FILE_NAME, UmansFiles, read_umans_folder
from ecs_umans.results.recordings.reading import Given, file_of_a_run, read_recording
from ecs_umans.results.rows import AGENT, FLOOR, STEP, Key, Rows
from ecs_umans.results.stored import LAYER, Roster, Stored, roster_seen_in
from ecs_umans.results.tables import Table, batches, load_results
from ecs_umans.results.versions import reporting_damage

Warn = Callable[[str], None]

_MOST_DIGITS_FIRST = [
    FILE_CLASSES[name] for name in ("parquet", "sqlite", "pedpy", "table", "csv", "vadere", "umans")
]
_BATCH_ROWS = 2**18


def stored_run(folder: Path, radius: float, warn: Warn) -> Stored:
    results = load_results(folder)
    run = results.run
    with reporting_damage(folder / MANIFEST, "run again"):
        space = Space.from_json(run["space"])
    file = _position_file(results.files, folder, space.layers)

    positions = partial(_positions_in, file, space.layers)
    roster, steps = roster_seen_in(_in_order(positions(), file.current), radius)
    listed = results[ROSTER]
    if not run["complete"]:
        warn(f"the run in {folder} is incomplete")
    has_roster = len(listed) > 0 and np.isin(roster.ids, listed[AGENT]).all()
    if has_roster:
        everyone = _roster_of(listed, space.layers, folder / ROSTER)
        if run["is_simulation"] and not file.is_thinned and steps.stop <= run["steps"] + 1:
            roster, steps = everyone, range(1, run["steps"] + 1)
        else:
            members = np.searchsorted(everyone.ids, roster.ids)
            outstays = everyone.last_steps[members] > steps.stop - 1 + steps.step
            remains = np.where(outstays, np.inf, roster.last_steps)
            last_steps = np.where(roster.last_steps == steps.stop - 1, remains, roster.last_steps)
            roster = replace(
                roster,
                radii=everyone.radii[members],
                goals=everyone.goals[members],
                last_steps=last_steps,
            )
        roster = replace(roster, knows_radii=run["is_simulation"])
    elif len(roster.ids):
        warn(f"the run in {folder} left no roster, so every radius is taken to be {radius:g} m")
    if file.is_thinned:
        warn(f"{file.path} holds only some of the steps, and the measurements see only those")
    return Stored(
        run["scenario"],
        run["delta_time"],
        space,
        roster,
        steps,
        positions,
        file.is_thinned,
        file.rounding,
        lacks_step_0=run["is_simulation"],
        is_cut_off=not (run["complete"] or has_roster),
        chronicle=run.get("chronicle"),
    )


def umans_run(folder: Path, radius: float) -> Stored:
    """A folder of nothing but UMANS's CSV files."""
    delta_time, rows = read_umans_folder(folder)
    roster, steps = roster_seen_in([rows], radius)
    stored = Stored(folder.name, delta_time, Space(), roster, steps, lambda: [rows])
    return replace(stored, rounding=UmansFiles.rounding, lacks_step_0=True)


def recorded_run(path: Path, given: Given, radius: float, warn: Warn) -> Stored:
    recording = read_recording(path, given, warn)
    columns = {STEP: recording.frames, AGENT: recording.ids, "x": recording.x, "y": recording.y}
    parts = [
        {name: column[start : start + _BATCH_ROWS] for name, column in columns.items()}
        for start in range(0, len(recording), _BATCH_ROWS)
    ]
    floor = recording.geometry
    space = Space() if floor is None else Space(floor=floor, floor_is_walled=True)
    roster, steps = roster_seen_in(parts, radius)
    stored = Stored(path.stem, 1 / recording.frame_rate, space, roster, steps, lambda: parts)
    if own := file_of_a_run(path):
        stored = replace(stored, roster=_with_those_who_stayed(roster, steps, path.parent))
        return replace(stored, is_thinned=own.is_thinned, rounding=own.rounding, lacks_step_0=True)
    return replace(stored, rounding=UmansFiles.rounding) if FILE_NAME.match(path.name) else stored


def _with_those_who_stayed(roster: Roster, steps: range, folder: Path) -> Roster:
    """Positions alone do not tell the end of a run from everyone's leaving. Its roster does."""
    listed = load_results(folder)[ROSTER]
    stayed = np.isin(roster.ids, listed[AGENT][np.isnan(listed["endStep"])] if len(listed) else ())
    stayed &= roster.last_steps == steps.stop - 1
    return replace(roster, last_steps=np.where(stayed, np.inf, roster.last_steps))


def _position_file(files: Any, folder: Path, layers: Layers) -> ResultFile:
    with_positions = [
        file
        for file in files
        if file.layout.key is Key.STEP_AND_AGENT and list(file.layout.types)[2:4] == ["x", "y"]
    ]
    if not with_positions:
        raise InputError(f"{folder} holds no positions; run again with a --format")
    if layers and not (with_positions := [f for f in with_positions if FLOOR in f.layout.types]):
        raise InputError(
            f"the positions in {folder} do not name their floors; run again with "
            "--format table, csv or parquet"
        )
    best: ResultFile = min(
        with_positions, key=lambda f: (f.is_thinned, _MOST_DIGITS_FIRST.index(type(f)))
    )
    return best


def _positions_in(file: ResultFile, layers: Layers) -> Iterator[Rows]:
    for table in filter(len, map(Table, batches(file))):
        rows = {name: table[name] for name in (STEP, AGENT, "x", "y")}
        if layers:
            rows[LAYER] = _layer_numbers(table.arrow[FLOOR].fill_null(""), layers, file.current)
        yield rows


def _layer_numbers(names: Any, layers: Layers, path: Path) -> Integers:
    """From an Arrow column. A missing name gives NO_LAYER."""
    numbers = pyarrow.compute.index_in(names, pyarrow.array(layers.names))
    if numbers.null_count > names.null_count:
        stray = min(set(names.drop_null().to_pylist()) - set(layers.names))
        raise InputError(
            f"{path} names the floor {stray!r}, which the run lacked; restore it, or run again"
        )
    found: Integers = numbers.fill_null(NO_LAYER).to_numpy().astype(np.int64)
    return found


def _in_order(all_rows: Iterator[Rows], path: Path) -> Iterator[Rows]:
    """A table may have been through a spreadsheet."""
    last_step = last_id = -LARGEST_ID - 1
    for rows in all_rows:
        later = np.diff(rows[STEP], prepend=last_step)
        follows = (later > 0) | ((later == 0) & (np.diff(rows[AGENT], prepend=last_id) > 0))
        if not (follows & np.isfinite(rows["x"] + rows["y"] + rows[AGENT])).all():
            raise InputError(
                f"{path} has rows that are incomplete, or not sorted by {STEP} and {AGENT}; "
                "restore it, or run again"
            )
        last_step, last_id = rows[STEP][-1], rows[AGENT][-1]
        yield rows


def _roster_of(listed: Table, layers: Layers, path: Path) -> Roster:
    def floors(prefix: str) -> Integers | None:
        return _layer_numbers(listed.arrow[f"{prefix}Floor"], layers, path) if layers else None

    def pairs(prefix: str) -> Any:
        return np.column_stack([listed[f"{prefix}X"], listed[f"{prefix}Y"]])

    first_steps = listed["startStep"].astype(np.int64) + 1
    last_steps = np.nan_to_num(listed["endStep"], nan=np.inf)
    return Roster(
        listed[AGENT],
        listed["radius"],
        pairs("goal"),
        first_steps,
        last_steps,
        pairs("start"),
        pairs("end"),
        floors("start"),
        floors("end"),
    )
