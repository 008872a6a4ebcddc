"""A setting that differs from agent to agent, because it is *bound* to a component's field.

Its value is the text "Temper.gap" in place of a number.
"""

import copy
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecs_umans.declarations.attributes import Attribute, HasAttributes, attributes_of
from ecs_umans.declarations.registry import class_named
from ecs_umans.ecs.component import Component, all_components
from ecs_umans.ecs.world import World
from ecs_umans.errors import InputError, suggest

Holder = TypeVar("Holder", bound=HasAttributes)

_FIELDS_FOR = {float: (float, int), int: (int,), bool: (bool,)}


class Binding:
    """One setting of one object, and the field that it is bound to."""

    def __init__(self, holder: HasAttributes, declared: Attribute) -> None:
        self.declared, text = declared, getattr(holder, declared.name)
        self._label = f"{type(holder).__name__}'s {declared.xml}={text!r}"
        name, _, field = text.partition(".")
        try:
            self.kind: type[Component] = class_named(name, all_components())
        except InputError as error:
            raise InputError(f"{self._label} is no number, and the component {error}") from None
        fields = self.kind.defaults
        if field not in fields:
            raise InputError(f"{self._label} names no field of {name}; {suggest(field, fields)}")
        if type(fields[field]) not in _FIELDS_FOR[declared.kind]:
            raise InputError(f"{self._label} needs a field of the type {declared.kind.__name__}")
        self.field, self.default = field, fields[field]

    def values(self, world: World, rows: NDArray[Any], ids: NDArray[Any]) -> NDArray[Any]:
        """A copy with an item for every row. Those in `rows` are held to the setting's limits."""
        values = np.array(world.columns(self.kind)[self.field], self.declared.kind)
        used = values[rows]
        for place in (used.argmin(), used.argmax()) if len(used) else ():
            try:
                self.declared.check(used.item(place))
            except InputError as error:
                lacks = f", which has no {self.kind.__name__}" * (
                    not world.has(self.kind)[rows[place]]
                )
                raise InputError(
                    f"{self._label} is {used.item(place):g} for agent {ids[rows[place]]}{lacks}, "
                    f"but {error}"
                ) from None
        return values

    def warn_if_nobody_has_it(self, world: World) -> None:
        column = world.columns(self.kind)[self.field]
        if not len(world.query(self.kind)) and (column == self.default).all():
            world.warn(
                f"{self._label} is the default, {self.default:g}, for everyone; give the agents "
                f'or their source a <Component name="{self.kind.__name__}" {self.field}="…"/>'
            )


def bindings_of(holder: HasAttributes) -> dict[str, Binding]:
    """By the setting's name. Raises InputError if one leads to no suitable field."""
    return {
        name: Binding(holder, declared)
        for name, declared in attributes_of(type(holder)).items()
        if declared.may_be_bound and isinstance(getattr(holder, name), str)
    }


def unbound(holder: Holder) -> Holder:
    """A copy for one who needs plain numbers: each bound setting has its field's default."""
    plain = copy.copy(holder)
    vars(plain).update({name: each.default for name, each in bindings_of(holder).items()})
    return plain
