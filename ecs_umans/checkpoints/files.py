"""Where checkpoints are kept, and what is said if that goes wrong."""

import contextlib
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ecs_umans.checkpoints.checkpoint import Checkpoint, SimulationParts, write_checkpoint
from ecs_umans.errors import InputError, RunError
from ecs_umans.files.names import CHECKPOINT, MANIFEST
from ecs_umans.files.writing import replacing
from ecs_umans.user_code.locations import users_frame

_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RecursionError, NotImplementedError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def save(path: Path, simulation: SimulationParts, settings: Mapping[str, Any]) -> None:
    path = path / CHECKPOINT if path.is_dir() else path
    own = simulation.manager.files.path / CHECKPOINT if simulation.manager else None
    is_own = own is not None and path.resolve() == own.resolve()
    if path.name == CHECKPOINT and (path.parent / MANIFEST).exists() and not is_own:
        raise InputError(f"{path.parent} holds another run; save to a file, such as saved.zip")
    try:
        with replacing(path) as file:
            write_checkpoint(file, simulation, settings, beside_tables=is_own)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}; any older one is kept") from None


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Checkpoint]:
    file = path / CHECKPOINT if path.is_dir() else path
    if not file.is_file():
        hint = "run with --checkpoint-every S to get one" if path.is_dir() else "check the path"
        raise InputError(f"there is no checkpoint {file}; {hint}")
    try:
        with zipfile.ZipFile(file) as archive:
            yield Checkpoint(archive, file.parent)
    except InputError as error:
        raise InputError(f"cannot load {file}: {error}") from None
    except _SIGNS_OF_DAMAGE as error:
        if users_frame(error):  # their setup, or a class of theirs
            raise
        raise InputError(
            f"{file} is damaged, or is no checkpoint ({type(error).__name__}: {error}); "
            "name another one, or run again"
        ) from error


@contextlib.contextmanager
def copied(simulation: SimulationParts, settings: Mapping[str, Any]) -> Iterator[Checkpoint]:
    """A checkpoint that is read as soon as it is written."""
    with tempfile.TemporaryFile() as file:
        classes = write_checkpoint(file, simulation, settings, beside_tables=False)
        with zipfile.ZipFile(file) as archive:
            yield Checkpoint(archive, Path(), classes)
