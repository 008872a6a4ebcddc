"""Read a user's file whole."""

import json
from pathlib import Path

from ecs_umans.errors import InputError

LARGEST_FILE = 2**30


def read_bytes(file: Path, cure_for_size: str) -> bytes:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file} is over the limit of 1 GiB; {cure_for_size}")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None


def read_text(file: Path) -> str:
    data = read_bytes(file, "split it")
    return data.decode(json.detect_encoding(data), "replace")
