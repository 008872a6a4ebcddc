"""Load users' code, so that the classes in it become known by name.

Only the user asks for this, by naming a file or by installing a package. A scenario never does.
"""

import functools
import importlib.metadata
import importlib.util
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from ecs_umans.errors import FileError, InputError, Problem, SimulationWarning
from ecs_umans.user_code.error_context import failure
from ecs_umans.user_code.locations import users_frame

ENTRY_POINT_GROUP = "ecs_umans.plugins"


def load_plugin(path: Path) -> ModuleType:
    name = f"ecs_umans_plugin_{path.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, path) if path.is_file() else None
    if spec is None or spec.loader is None:
        raise InputError(f"{path} is no Python file; check the path, and that it ends in .py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.absolute().parent))  # so that it can import the files beside it
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        own = users_frame(error)
        file = Path(own[0].f_code.co_filename) if own else path
        file = path if file == path.absolute() else file
        line = own[1] if own else getattr(error, "lineno", None)
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        cause += "; save it as UTF-8" * ("null bytes" in cause)
        raise FileError([Problem(file, line, cause)]) from error
    return module


def call_setups(plugins: Iterable[ModuleType], sim: Any) -> None:
    """Each plug-in's function `setup(sim)`, if it has one."""
    for setup in filter(None, (getattr(plugin, "setup", None) for plugin in plugins)):
        try:
            setup(sim)
        except Exception as error:
            raise InputError(str(failure("setup", "before the first step", error))) from error


def load_installed_plugins() -> None:
    waiting = _entry_points()
    while waiting:
        entry_point = waiting.pop()
        try:
            entry_point.load()
        except Exception as error:
            message = (
                f"the installed plug-in {entry_point.name} ({entry_point.value}) cannot be loaded, "
                f"and is left out: {type(error).__name__}: {error}"
            )
            warnings.warn(message, SimulationWarning, stacklevel=2)


@functools.cache
def _entry_points() -> list[importlib.metadata.EntryPoint]:
    found = importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    return sorted(found, key=lambda each: each.name, reverse=True)
