"""Load a user's Python file, so that the classes in it become known by name."""

import importlib.util
import sys
import traceback
from pathlib import Path

from ecs_umans.errors import FileError, InputError, Problem


def load_plugin(path: Path) -> None:
    """Only the user asks for this. A scenario file never runs code."""
    name = f"ecs_umans_plugin_{path.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, path) if path.is_file() else None
    if spec is None or spec.loader is None:
        raise InputError(f"{path} is no Python file; check the path, and that it ends in .py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.absolute().parent))  # so that it can import the files beside it
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == spec.origin
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise FileError([Problem(path, line, f"{type(error).__name__}: {error}")]) from error
