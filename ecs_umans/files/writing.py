"""Write a file that is never seen half done, and keep two writers out of one folder."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ecs_umans.errors import InputError

if sys.platform != "win32":
    import fcntl

UNFINISHED = ".part"
"""Added to the name of a file that is still being written."""


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Whenever the process dies, `path` is either the old file or the whole new one."""
    part = path.with_name(path.name + UNFINISHED)
    try:
        with part.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    finally:
        with contextlib.suppress(OSError):
            part.unlink()


def lock(file: IO[bytes], writer: str) -> None:
    """Until the file is closed, however the process ends. Windows has no such advisory lock."""
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another {writer} is writing to {Path(file.name).parent}; close it, or choose "
                "another folder"
            ) from None
        except OSError:  # a network file system without locks
            pass
