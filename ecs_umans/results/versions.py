"""Every stored format says which version of itself it is, in the same way."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecs_umans.errors import InputError
from ecs_umans.files.reading import read_bytes
from ecs_umans.version import __version__

_PRODUCT = "ecs_umans"


def stamp(format_version: int) -> dict[str, Any]:
    return {"format_version": format_version, "product": _PRODUCT, "version": __version__}


def read_versioned(file: Path, newest: int, what: str, **kinds: type) -> dict[str, Any]:
    """A stamped JSON file of `what`, with entries of the given `kinds`."""
    try:
        data = read_bytes(file, "is it the right file?")
    except InputError as error:
        raise InputError(f"{error}; name {what}") from None
    with reporting_damage(file, f"name {what}"):
        facts: dict[str, Any] = json.loads(data)
        if facts["product"] != _PRODUCT:
            raise ValueError("another product")
        if facts["format_version"] <= newest:
            for name in (name for name in kinds if not isinstance(facts[name], kinds[name])):
                raise TypeError(name)
            return facts
    raise InputError(f"{file} is from a later version of ecs_umans; upgrade to read it")


@contextlib.contextmanager
def reporting_damage(file: Path, hint: str) -> Iterator[None]:
    """For a block that takes a stored file apart, and trusts it to be as it was written."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{file} is damaged, or not from ecs_umans ({error}); {hint}") from None
