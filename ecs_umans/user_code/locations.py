"""Tell a user's code from the library's."""

import hashlib
import inspect
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType

_HERE = Path(__file__).parents[1]
_NOT_THE_USERS: tuple[Path | str, ...] = (
    *(_HERE, _HERE.parent / "systems", _HERE.parent / "components"),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


def is_built_in(kind: type | Callable[..., object]) -> bool:
    return str(kind.__module__).partition(".")[0] == "ecs_umans"


def source_digest(kind: type) -> str | None:
    """Of the file that defines a class. A notebook's class has none."""
    file = Path(getattr(inspect.getmodule(kind), "__file__", None) or "")
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def is_users_file(file: str) -> bool:
    return not file.startswith("<frozen") and not any(
        Path(file).is_relative_to(folder) for folder in _NOT_THE_USERS
    )


def innermost_frame(error: BaseException) -> FrameType:
    """The one that raised it."""
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1]


def users_frame(error: BaseException) -> tuple[FrameType, int] | None:
    """The innermost call in the user's own files, and its line."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [
        (frame, line)
        for frame, line in frames
        if is_users_file(frame.f_code.co_filename)
        and not frame.f_code.co_qualname.endswith(".__setattr__")  # which a dataclass generates
    ]
    return own[-1] if own else None
