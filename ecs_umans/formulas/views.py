"""Give a compiled function components as attributes, as in `other.group.number`.

A kernel cannot loop over fields of different types. So, as `dataclasses` does, this writes the
source of a small function for the components at hand. For `reads=[Group]` that is:

    def view(base, columns, presence, row):
        return Other(base.dx, …, presence[0][row], Group(columns[0][row]["number"]))

What may only be read is a named tuple, which refuses any assignment.
"""

import functools
import keyword
import re
from collections import namedtuple
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ecs_umans.compiled.in_place import in_place
from ecs_umans.compiled.jit import helper
from ecs_umans.ecs import Component, World
from ecs_umans.errors import InputError
from ecs_umans.formulas.snapshot import Function

Components = type[Component] | Sequence[type[Component]]
Kinds = tuple[type[Component], ...]

_named_tuple: Any = namedtuple


def attribute_name(kind: type) -> str:
    """`Group` is `group`, and `BodyHeat` is `body_heat`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", kind.__name__).lower()


def as_kinds(given: Any, what: str, taken: Collection[str] = ()) -> Kinds:
    """One class of component or several. `taken` are the attributes that a view has anyway."""
    listed, names = given if isinstance(given, list | tuple) else [given], list(taken)
    for kind in listed:
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise InputError(f"{what} must list subclasses of Component, and {kind!r} is none")
    for kind in (kinds := tuple(dict.fromkeys(listed))):
        name = attribute_name(kind)
        if taken and (name in names or keyword.iskeyword(name) or name.startswith("_")):
            raise InputError(f"{what} would make agent.{name}, which is taken; rename the class")
        names.append(name)
    return kinds


def columns_for(world: World, kinds: Kinds) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The `columns` and the `presence` that a view takes."""
    return tuple(map(world.columns, kinds)), tuple(map(world.table.presence, kinds))


@functools.cache
def view_of(name: str, base: tuple[str, ...], kinds: Kinds, writable: Kinds = ()) -> Function:
    """A helper that extends the fields `base` by the components of one row."""
    parts = {field: f"base.{field}" for field in base}
    names: dict[str, Any] = {"in_place": in_place}
    for k, kind in enumerate(kinds):
        parts[f"has_{attribute_name(kind)}"] = f"presence[{k}][row]"
        if fields := [field for field in kind.defaults if not field.startswith("_")]:
            names[f"Values{k}"] = _values_type(kind.__name__, *fields)
            values = ", ".join(f"columns[{k}][row][{field!r}]" for field in fields)
            parts[attribute_name(kind)] = (
                f"in_place(columns[{k}][row])" if kind in writable else f"Values{k}({values})"
            )
    names["View"] = _named_tuple(name, parts)
    return _written("view(base, columns, presence, row)", "View", parts.values(), names)


@functools.cache
def row_picker(kind: Any, has_rows: tuple[bool, ...]) -> Function:
    """A helper that copies a tuple as a `kind`, and takes one row of those items that have rows."""
    if not any(has_rows):
        return _as_it_is
    items = (f"given[{k}]" + "[row]" * is_array for k, is_array in enumerate(has_rows))
    return _written("pick(given, row)", "" if kind is tuple else "Kind", items, {"Kind": kind})


@functools.cache
def _values_type(name: str, *fields: str) -> Any:
    """One for the agent and its neighbours, so that a variable can hold either's."""
    return _named_tuple(name, fields)


def _written(head: str, maker: str, items: Iterable[str], names: dict[str, Any]) -> Function:
    """Only the names of classes and fields, which are identifiers, get into the source."""
    namespace = {"__name__": __name__, **names}
    source = f"def {head}: return {maker}({', '.join(items)},)"
    exec(compile(source, __file__, "exec"), namespace)
    function: Function = namespace[head.partition("(")[0]]
    return helper(function)


@helper
def _as_it_is(given: Sequence[Any], row: int) -> Sequence[Any]:
    return given
