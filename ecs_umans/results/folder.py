"""The folder that a run writes to, and its run.json."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.errors import InputError, suggest
from ecs_umans.results.position_table import PositionTable
from ecs_umans.results.sink import Rows
from ecs_umans.results.umans_files import UmansFiles
from ecs_umans.version import __version__

FORMAT_VERSION = 1
FORMATS: dict[str, type[PositionTable | UmansFiles]] = {"table": PositionTable, "umans": UmansFiles}
MANIFEST = "run.json"

_PER_AGENT_FILE = re.compile(r"output_\d+\.csv")


class ResultFolder:
    """run.json lists a run's files. That is how the next run knows which ones it may replace."""

    def __init__(self, path: Path, formats: Sequence[str], delta_time: float) -> None:
        for name in formats:
            if name not in FORMATS:
                raise InputError(f"there is no format {name!r}; {suggest(name, FORMATS)}")
        self.path = path
        self.steps = 0
        kinds = [FORMATS[name] for name in dict.fromkeys(formats)]
        self.files = [kind.name for kind in kinds]
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._clear_older_run()
            self.describe({"complete": False})
            self._sinks = [kind(path, delta_time) for kind in kinds]
        except OSError as error:
            raise InputError(
                f"cannot write to {path}: {error.strerror}; choose another folder"
            ) from None

    def write(self, step: int, rows: Rows) -> None:
        for sink in self._sinks:
            sink.write(rows)
        self.steps = step

    def flush(self) -> None:
        for sink in self._sinks:
            sink.flush()

    def describe(self, facts: Mapping[str, Any]) -> None:
        about = {"format_version": FORMAT_VERSION, "product": "ecs_umans", "version": __version__}
        text = json.dumps({**about, **facts, "files": self.files}, indent=2)
        (self.path / MANIFEST).write_text(text + "\n")

    def _clear_older_run(self) -> None:
        older = self._older_files()
        for name in self.files:
            if name not in older and (self.path / name).exists():
                raise InputError(_in_the_way(self.path / name))
        for file in list(self._matching({*older, *self.files})):
            file.unlink()

    def _older_files(self) -> list[str]:
        manifest = self.path / MANIFEST
        if not manifest.exists():
            return []
        try:
            description = json.loads(manifest.read_bytes())
            if description["product"] == "ecs_umans":
                return list(map(str, description["files"]))
        except (ValueError, KeyError, TypeError):
            pass
        raise InputError(_in_the_way(manifest))

    def _matching(self, names: set[str]) -> Iterator[Path]:
        for file in self.path.iterdir():
            is_per_agent = UmansFiles.name in names and _PER_AGENT_FILE.fullmatch(file.name)
            if file.name in names or is_per_agent:
                yield file


def _in_the_way(file: Path) -> str:
    return f"{file} is not from an earlier run; move it, or choose another folder"
