"""Which objects can be saved, what their state is, and how they are made again.

An object's state is its attributes, less those that its class lists as `transient`. A class may
define `save_state` and `load_state` instead. What the library's classes hold is stored under the
keys of `schema.py`, and what users' classes hold under their own names.
"""

import dataclasses
import enum
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import esper

from ecs_umans.checkpoints.schema import (
    attributes_from,
    built_in_bases,
    class_name,
    fields_of,
    keys_of,
    require_keys,
    stored_name,
)
from ecs_umans.declarations.blocks import SHIPPED_PLUGINS
from ecs_umans.ecs import Component
from ecs_umans.errors import InputError
from ecs_umans.processors import OutputProcessor
from ecs_umans.user_code.loading import load_installed_plugins
from ecs_umans.user_code.locations import is_built_in, is_users_file

_SYSTEMS = "ecs_umans.systems"
_LOADED_ON_DEMAND = (
    *SHIPPED_PLUGINS.values(),
    "ecs_umans.inspection",
    "ecs_umans.sph",
    "ecs_umans.specs.policy_steps",
)


class ObjectState(NamedTuple):
    built_in: dict[str, Any]
    unset: tuple[str, ...]
    """The keys whose attributes the object has yet to get."""
    own: Any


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


def state_of(holder: Any) -> ObjectState:
    kind: type = type(holder)
    if hasattr(holder, "save_state"):
        if not is_built_in(kind):
            return ObjectState({}, (), holder.save_state())
        held = holder.save_state()
        return ObjectState({key: held[name] for key, name in keys_of(kind).items()}, (), {})
    names = {**keys_of(kind), **{name: name for name in fields_of(kind)}}
    built_in = {key: getattr(holder, name) for key, name in names.items() if hasattr(holder, name)}
    wired = (name for base in built_in_bases(kind) for name in vars(base).get("dependencies", ()))
    known = {*names.values(), *wired}
    own = {name: value for name, value in _attributes(holder).items() if name not in known}
    return ObjectState(built_in, tuple(key for key in names if key not in built_in), own)


def restore(holder: Any, state: ObjectState) -> None:
    kind = type(holder)
    if hasattr(holder, "load_state") and not is_built_in(kind):
        holder.load_state(state.own)
        return
    attributes = attributes_from(kind, state.built_in, state.unset)
    if hasattr(holder, "load_state"):
        holder.load_state(attributes)
    else:
        for name, value in (attributes | state.own).items():
            object.__setattr__(holder, name, value)


def state_from(stored: Mapping[str, Any]) -> ObjectState:
    require_keys("state", stored, ObjectState._fields)
    return ObjectState(**stored)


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
    """Its name, its module, and the name of its file for messages. For one of ours, the last is
    where it is at present, which only tells it from a namesake."""
    if is_built_in(kind):
        return [stored_name(kind), "ecs_umans", kind.__module__]
    return [kind.__qualname__, kind.__module__, Path(_file_of(kind) or "").name]


def find_classes(descriptions: Sequence[Sequence[str]]) -> list[type]:
    """Among those that are loaded already, since a checkpoint never has code run.

    The module is only a hint: a script's class may now come from a plug-in.
    """
    wanted = {name for name, _, _ in descriptions}
    built_in = {class_name(name) for name, module, _ in descriptions if module == "ecs_umans"}
    if not built_in <= {kind.__qualname__ for kind in _all_classes() if is_built_in(kind)}:
        systems = pkgutil.iter_modules(importlib.import_module(_SYSTEMS).__path__, f"{_SYSTEMS}.")
        for module in *_LOADED_ON_DEMAND, *(each.name for each in systems):
            importlib.import_module(module)
    load_installed_plugins()
    loaded = [kind for kind in _all_classes() if stored_name(kind) in wanted and can_be_saved(kind)]
    return [_choose(loaded, *each) for each in descriptions]


def _choose(loaded: list[type], name: str, module: str, file: str) -> type:
    is_ours = module == "ecs_umans"
    namesakes = [
        kind
        for kind in loaded
        if stored_name(kind) == name
        and (is_built_in(kind) if is_ours else kind.__module__ == module or is_users_class(kind))
    ]
    if not namesakes:
        hint = f"pass --plugin {file or 'FILE.py'}, or import it first"
        raise InputError(f"it needs the class {name}; {'upgrade ecs_umans' if is_ours else hint}")
    return max(reversed(namesakes), key=lambda kind: kind.__module__ in (module, file))


def _all_classes() -> list[type]:
    """Of two with the same bases, the later comes later, as a notebook's redefinition does."""
    found: dict[int, type] = {id(object): object}
    for kind in (waiting := [object]):  # which grows
        fresh = [each for each in type.__subclasses__(kind) if id(each) not in found]
        found |= {id(each): each for each in fresh}
        waiting += fresh
    return [kind for kind in found.values() if "_is_discarded" not in vars(kind)]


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
