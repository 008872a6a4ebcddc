"""The rows that a run had written when it was saved.

A checkpoint takes a copy of them along. The exception is a result folder's own, which is written
again and again: it only notes how far each of the files beside it had got.
"""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow

from ecs_umans.errors import InputError
from ecs_umans.results.arrow import ArrowTable, schema_of
from ecs_umans.results.folder import describe_file, stored_file
from ecs_umans.results.formats import ResultFile
from ecs_umans.results.run_files import RunFiles
from ecs_umans.results.tables import batches

_INDEX = "tables.json"


def write_tables(archive: zipfile.ZipFile, files: RunFiles | None, *, beside_tables: bool) -> None:
    index = {}
    for file in files.flushed() if files else ():
        index[name := file.path.name] = describe_file(file) | {"rows": file.rows}
        if beside_tables:
            index[name]["mark"] = file.mark()
        else:
            with (
                archive.open(f"tables/{len(index)}.arrow", "w", force_zip64=True) as member,
                pyarrow.ipc.new_stream(member, schema_of(file.layout)) as stream,
            ):
                for table in batches(file):
                    stream.write_table(table)
    archive.writestr(_INDEX, json.dumps(index))


class SavedTables:
    def __init__(self, archive: zipfile.ZipFile, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        self._index: dict[str, Any] = json.loads(archive.read(_INDEX))

    def lie_in(self, folder: Path) -> bool:
        is_beside = any("mark" in entry for entry in self._index.values())
        return is_beside and folder.is_dir() and folder.samefile(self._folder)

    def rewind(self, file: ResultFile) -> None:
        """Cut a file of the checkpoint's own folder back to what it was."""
        entry = self._index[file.path.name]
        self._require_intact(file, entry)
        file.rows, file.is_thinned = entry["rows"], entry["thinned"]
        file.rewind(entry["mark"])

    def copy_into(self, file: ResultFile) -> bool:
        """Returns whether the saved run had that table."""
        columns = describe_file(file)["columns"]
        alike = [name for name, entry in self._index.items() if entry["columns"] == columns]
        alike = [name for name in alike if Path(name).stem == file.path.stem]
        if alike:
            name = file.path.name if file.path.name in alike else alike[0]
            file.is_thinned, wanted = self._index[name]["thinned"], self._index[name]["rows"]
            for table in self._batches(name, file.delta_time):
                if len(table := table.slice(0, wanted - file.rows)):
                    file.append(table)
        return bool(alike)

    def _batches(self, name: str, delta_time: float) -> Iterator[ArrowTable]:
        if "mark" in (entry := self._index[name]):
            self._require_intact(file := stored_file(self._folder, name, entry, delta_time), entry)
            yield from batches(file)
        else:
            with self._archive.open(f"tables/{list(self._index).index(name) + 1}.arrow") as member:
                yield from map(pyarrow.table, pyarrow.ipc.open_stream(member))

    def _require_intact(self, file: ResultFile, entry: dict[str, Any]) -> None:
        if not file.reaches(entry["mark"]):
            raise InputError(
                f"{file.path} is missing, or no longer as the run wrote it; a result folder's "
                "checkpoint needs the tables beside it, so restore them, or run again"
            )
