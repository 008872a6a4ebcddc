"""UMANS's own output: one output_<id>.csv for each agent, with rows of t,x,y,view_x,view_y."""

import numpy as np

from ecs_umans.results.sink import Rows, Sink

_LARGEST_WITH_MILLIMETRES = 1000  # with six significant digits


class UmansFiles(Sink):
    name = "output_<id>.csv"
    batch_size = 1_000_000  # each batch opens every agent's file

    def _write(self, rows: Rows) -> None:
        order = np.argsort(rows["pedestrianId"], kind="stable")
        ids, starts = np.unique(rows["pedestrianId"][order], return_index=True)
        times = rows["timeStep"] * self.delta_time
        values = np.column_stack([times, *(rows[name] for name in ("x", "y", "view_x", "view_y"))])
        for agent_id, track in zip(ids, np.split(values[order], starts[1:]), strict=False):
            with (self.folder / f"output_{agent_id}.csv").open("a", newline="") as file:
                file.writelines(",".join(map(_number, row)) + "\n" for row in track.tolist())


def _number(value: float) -> str:
    """UMANS's six significant digits, but never so few that millimetres are lost."""
    if abs(value) < _LARGEST_WITH_MILLIMETRES:
        return f"{value:.6g}"
    return f"{value:.3f}".rstrip("0").rstrip(".")
