"""Every stored format says which version of itself it is, in the same way."""

import json
from pathlib import Path
from typing import Any

from ecs_umans.errors import InputError
from ecs_umans.input_files import read_bytes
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
    try:
        facts: dict[str, Any] = json.loads(data)
        is_ours = facts["product"] == _PRODUCT
        is_ours &= all(isinstance(facts[name], kind) for name, kind in kinds.items())
        is_newer = facts["format_version"] > newest
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise InputError(f"{file} is damaged, or not from ecs_umans; name {what}")
    if is_newer:
        raise InputError(f"{file} is from a later version of ecs_umans; upgrade to read it")
    return facts
