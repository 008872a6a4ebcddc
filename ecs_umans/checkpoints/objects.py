"""Which objects can be saved, what their state is, and how they are made again.

An object's state is its attributes, less those that its class lists as `transient`. A class may
define `save_state` and `load_state` instead.
"""

import dataclasses
import enum
import importlib
import inspect
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import esper

from ecs_umans.blame import is_built_in, is_users_file
from ecs_umans.ecs import Component
from ecs_umans.errors import InputError
from ecs_umans.processors import OutputProcessor

_LOADED_ON_DEMAND = ("ecs_umans.navigation", "ecs_umans.inspection")


def can_be_saved(kind: type) -> bool:
    if issubclass(kind, enum.Enum | Component):
        return True
    if issubclass(kind, tuple):
        return hasattr(kind, "_fields") or is_built_in(kind)
    is_data = dataclasses.is_dataclass(kind) or hasattr(kind, "save_state")
    is_all_python = kind.__new__ is object.__new__  # or part of its state would be out of sight
    return is_all_python and (is_data or issubclass(kind, esper.Processor) or is_users_class(kind))


def is_users_class(kind: type) -> bool:
    """As opposed to one from an installed package."""
    file = _file_of(kind)
    return kind.__module__ == "__main__" or (file is not None and is_users_file(file))


def state_of(holder: Any) -> Any:
    return holder.save_state() if hasattr(holder, "save_state") else _attributes(holder)


def restore(holder: Any, state: Any) -> None:
    if hasattr(holder, "load_state"):
        holder.load_state(state)
    else:
        for name, value in state.items():
            object.__setattr__(holder, name, value)


def arguments_of(holder: Any) -> dict[str, Any]:
    """The settings that a system was made with, as far as it declares them."""
    if not (isinstance(holder, esper.Processor) and dataclasses.is_dataclass(holder)):
        return {}
    values = _attributes(holder)
    names = (field.name for field in dataclasses.fields(holder) if field.init)
    return {name: values[name] for name in names if name in values}


def blank(kind: type, arguments: Mapping[str, Any]) -> Any:
    """An instance to restore a state into. Only `__init__` can set up what is transient."""
    if issubclass(kind, esper.Processor) or hasattr(kind, "load_state"):
        try:
            inspect.signature(kind).bind(**arguments)
        except TypeError:
            if lost := _transient(kind) - _transient(OutputProcessor):
                raise InputError(
                    f"{kind.__name__} takes arguments, and only they can make its {min(lost)} "
                    "again; add it to the simulation in setup(sim)"
                ) from None
        else:
            return kind(**arguments)
    return object.__new__(kind)


def describe_class(kind: type) -> list[str]:
    """Its name, its module, and the name of its file for messages."""
    return [kind.__qualname__, kind.__module__, Path(_file_of(kind) or "").name]


def find_classes(descriptions: Sequence[Sequence[str]]) -> list[type]:
    """Among those that are loaded already, since a checkpoint never has code run.

    The module is only a hint: a script's class may now come from a plug-in.
    """
    for module in {module for _, module, _ in descriptions}:
        if (package := ".".join(module.split(".")[:2])) in _LOADED_ON_DEMAND:
            importlib.import_module(package)
    wanted = {name for name, _, _ in descriptions}
    loaded = [kind for kind in _all_classes() if kind.__qualname__ in wanted and can_be_saved(kind)]
    return [_choose(loaded, *each) for each in descriptions]


def _choose(loaded: list[type], name: str, module: str, file: str) -> type:
    is_ours = module.partition(".")[0] == "ecs_umans"
    namesakes = [
        kind
        for kind in loaded
        if kind.__qualname__ == name
        and (is_built_in(kind) if is_ours else kind.__module__ == module or is_users_class(kind))
    ]
    if not namesakes:
        cure = f"pass --plugin {file or 'FILE.py'}, or import it first"
        raise InputError(f"it needs the class {name}; {'upgrade ecs_umans' if is_ours else cure}")
    return max(reversed(namesakes), key=lambda kind: kind.__module__ == module)


def _all_classes() -> list[type]:
    """Of two with the same bases, the later comes later, as a notebook's redefinition does."""
    found: dict[int, type] = {id(object): object}
    for kind in (waiting := [object]):  # which grows
        fresh = [each for each in type.__subclasses__(kind) if id(each) not in found]
        found |= {id(each): each for each in fresh}
        waiting += fresh
    return list(found.values())


def _attributes(holder: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(holder) or {}
    if isinstance(state, tuple):  # it has slots
        state = (state[0] or {}) | state[1]
    left_out = _transient(type(holder))
    return {name: value for name, value in state.items() if name not in left_out}


def _transient(kind: type) -> set[str]:
    declared = (vars(base).get("transient", ()) for base in kind.__mro__)
    return {name for names in declared for name in ([names] if isinstance(names, str) else names)}


def _file_of(kind: type) -> str | None:
    return getattr(sys.modules.get(kind.__module__), "__file__", None)
