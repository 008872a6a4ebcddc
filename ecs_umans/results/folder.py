"""The folder that a run writes to, and its run.json."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.errors import InputError
from ecs_umans.results.formats import FILE_CLASSES, ResultFile
from ecs_umans.results.formats.result_file import UNFINISHED
from ecs_umans.results.formats.umans import FILE_NAME
from ecs_umans.results.names import MANIFEST, TRAJECTORY_FILES
from ecs_umans.results.rows import Key, Layout
from ecs_umans.version import __version__

if sys.platform != "win32":
    import fcntl

FORMAT_VERSION = 1

_PRODUCT = "ecs_umans"
_TYPES = {kind.__name__: kind for kind in (float, int, bool, str)}
_RESERVE = 16_384  # bytes of padding, so that the last run.json fits even on a full disk


class ResultFolder:
    """run.json lists a run's files. That is how the next run knows which ones it may replace."""

    def __init__(self, path: Path, files: Sequence[ResultFile]) -> None:
        self.path = path
        self._files = {file.path.name: _describe(file) for file in files}
        path.mkdir(parents=True, exist_ok=True)
        older = self._older_files()
        for name in self._files:
            for file in (path / name, path / (name + UNFINISHED)):
                if name not in older and file.exists():
                    raise InputError(_in_the_way(file))
        (path / MANIFEST).touch()  # an unwritable folder must fail before anything is deleted
        self._locked = (path / MANIFEST).open("r+b", buffering=0)
        try:
            self._lock()
            self._delete({*older, *self._files})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Let another run have the folder."""
        self._locked.close()

    def manifest(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        about = {"format_version": FORMAT_VERSION, "product": _PRODUCT, "version": __version__}
        return {**about, **facts, "files": self._files}

    def describe(self, facts: Mapping[str, Any], *, final: bool) -> None:
        items = self.manifest(facts).items()
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in items)
        text = f"{{\n{lines}\n}}\n" + ("" if final else " " * _RESERVE)
        with (self.path / MANIFEST).open("r+b") as file:
            file.write(text.encode())
            file.truncate()

    def _lock(self) -> None:
        """The system lifts the lock however the process ends. Windows has no such advisory lock."""
        if sys.platform != "win32":
            try:
                fcntl.flock(self._locked, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"another run is writing to {self.path}; close it, or choose another folder"
                ) from None
            except OSError:  # a network file system without locks
                pass

    def _older_files(self) -> list[str]:
        manifest = self.path / MANIFEST
        if not manifest.exists() or not manifest.stat().st_size:
            return []
        try:
            return list(read_manifest(self.path)["files"])
        except InputError:
            raise InputError(_in_the_way(manifest)) from None

    def _delete(self, names: set[str]) -> None:
        for file in list(self.path.iterdir()):
            is_per_agent = TRAJECTORY_FILES["umans"] in names and FILE_NAME.fullmatch(file.name)
            if file.name.removesuffix(UNFINISHED) in names or is_per_agent:
                file.unlink()


def read_manifest(folder: Path) -> dict[str, Any]:
    file = folder / MANIFEST
    try:
        manifest: dict[str, Any] = json.loads(file.read_bytes())
        is_ours = manifest["product"] == _PRODUCT and isinstance(manifest["files"], dict)
        is_newer = manifest["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}; name a result folder") from None
    except (ValueError, KeyError, TypeError):
        is_ours = False
    if not is_ours:
        raise InputError(f"{file} is damaged, or not from ecs_umans; name a result folder")
    if is_newer:
        raise InputError(f"{file} is from a later version of ecs_umans; upgrade to read it")
    return manifest


def stored_files(folder: Path, manifest: Mapping[str, Any]) -> list[ResultFile]:
    return [
        FILE_CLASSES[entry["format"]](
            folder / Path(name).name,
            Layout(
                Key[entry["key"]],
                {column: _TYPES[kind] for column, kind in entry["columns"].items()},
            ),
            manifest["delta_time"],
            entry["every"],
            entry["thinned"],
        )
        for name, entry in manifest["files"].items()
    ]


def _describe(file: ResultFile) -> dict[str, Any]:
    return {
        "format": next(name for name, kind in FILE_CLASSES.items() if type(file) is kind),
        "key": file.layout.key.name,
        "columns": {name: kind.__name__ for name, kind in file.layout.types.items()},
        "every": file.every,
        "thinned": file.is_thinned,
    }


def _in_the_way(file: Path) -> str:
    return f"{file} is not from an earlier run; move it, or choose another folder"
