"""positions.txt: Vadere's space-separated table."""

from pathlib import Path

import pyarrow
import pyarrow.csv

from ecs_umans.results.sink import Rows, Sink


class PositionTable(Sink):
    name = "positions.txt"

    def __init__(self, folder: Path, delta_time: float) -> None:
        super().__init__(folder, delta_time)
        (folder / self.name).write_text("timeStep pedestrianId x y\n")

    def _write(self, rows: Rows) -> None:
        columns = {name: rows[name] for name in ("timeStep", "pedestrianId")}
        columns |= {name: rows[name].round(6) + 0.0 for name in ("x", "y")}
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
        with (self.folder / self.name).open("ab") as file:
            pyarrow.csv.write_csv(pyarrow.table(columns), file, options)
