"""Where a picture goes."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ecs_umans.errors import InputError

STILLS = (".png", ".svg", ".pdf")


def require_suffix(file: Path, suffixes: Sequence[str]) -> None:
    if file.suffix.lower() not in suffixes:
        raise InputError(
            f"cannot write this to {file}; name a file that ends in {' or '.join(suffixes)}"
        )


@contextlib.contextmanager
def writing(file: Path, suffixes: Sequence[str]) -> Iterator[None]:
    require_suffix(file, suffixes)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}; choose another place") from None
