"""UMANS's own output: one output_<id>.csv for each agent, with rows of t,x,y,view_x,view_y."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.geometry.space import Space
from ecs_umans.results.arrow import ArrowTable, schema_of
from ecs_umans.results.formats.result_file import UNFINISHED, ResultFile, append_all_or_nothing
from ecs_umans.results.rows import AGENT, STEP

FILE_NAME = re.compile(rf"output_(\d+)\.csv({re.escape(UNFINISHED)})?")

_VALUES = ("x", "y", "viewX", "viewY")
_LARGEST_WITH_MILLIMETRES = 1000  # with six significant digits


class UmansFiles(ResultFile):
    def create(self, space: Space) -> None:
        """An agent's file appears with its first row."""

    def append(self, table: ArrowTable) -> None:
        table = table.sort_by(AGENT)
        ids, starts = np.unique(table[AGENT].to_numpy(), return_index=True)
        values = np.column_stack(
            [
                table[STEP].to_numpy() * self.delta_time,
                *(table[name].to_numpy() for name in _VALUES),
            ]
        )
        files = (self.path.with_name(f"output_{agent_id}.csv{UNFINISHED}") for agent_id in ids)
        tracks = map(_lines, np.split(values, starts[1:]))
        append_all_or_nothing(dict(zip(files, tracks, strict=True)))

    def finish(self, space: Space) -> None:
        for file in self._files().values():
            file.replace(file.with_name(file.name.removesuffix(UNFINISHED)))

    def batches(self) -> Iterator[ArrowTable]:
        tables = []
        for agent_id, file in self._files().items():
            if file.stat().st_size:
                times, *values = np.loadtxt(file, delimiter=",", ndmin=2).T
                steps = np.rint(times / self.delta_time).astype(np.int64)
                columns = [steps, np.full(len(steps), agent_id), *values]
                tables.append(pyarrow.table(columns, schema=schema_of(self.layout)))
        if tables:
            yield pyarrow.concat_tables(tables).sort_by([(STEP, "ascending"), (AGENT, "ascending")])

    def _files(self) -> dict[int, Path]:
        matches = ((FILE_NAME.fullmatch(file.name), file) for file in self.path.parent.iterdir())
        return {int(match[1]): file for match, file in matches if match}


def _lines(track: Doubles) -> bytes:
    rows = (f"{time:.12g},{','.join(map(_number, rest))}\n" for time, *rest in track.tolist())
    return "".join(rows).encode()


def _number(value: float) -> str:
    """UMANS's six significant digits, but never so few that millimetres are lost."""
    if abs(value) < _LARGEST_WITH_MILLIMETRES:
        return f"{value:.6g}"
    return f"{value:.3f}".rstrip("0").rstrip(".")
