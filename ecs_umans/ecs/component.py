"""Components whose values live in numpy columns.

There is one copy of the state and two ways to reach it. The object that esper holds is a view:
`position.x += 1` writes to that entity's row. `world.columns(Position)["x"]` is the same
memory for all entities at once.
"""

import inspect
import numbers
import sys
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar, dataclass_transform, overload

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import record_type
from ecs_umans.declarations.attributes import Attribute
from ecs_umans.declarations.distributions import Distribution
from ecs_umans.declarations.registry import Registry
from ecs_umans.ecs.definitions import Definition
from ecs_umans.ecs.lifetimes import Kind
from ecs_umans.errors import InputError
from ecs_umans.user_code.locations import is_built_in

_BY_NAME: Registry["Component"] = Registry("component")
_GIVEN_BY_PLUGINS: set[type] = set()
_COLUMN_TYPES = {float: np.float64, int: np.int64, bool: np.bool_}


class Storage(Protocol):
    """Where a component object finds its values."""

    def read(self, entity: int, field: str) -> Any: ...
    def write(self, entity: int, field: str, value: Any) -> None: ...


class LooseValues(dict[str, Any]):
    """The storage of a component that is in no world's columns."""

    def read(self, entity: int, field: str) -> Any:
        return self[field]

    def write(self, entity: int, field: str, value: Any) -> None:
        self[field] = value


class _Field(property):
    """As text it is "Temper.gap", so a setting can be bound to `Temper.gap` itself."""

    def __init__(self, owner: str, name: str) -> None:
        super().__init__(
            lambda view: view._storage.read(view._entity, name),
            lambda view, value: view._storage.write(view._entity, name, value),
        )
        self._text = f"{owner}.{name}"

    def __repr__(self) -> str:
        return self._text


class _ComponentType(type):
    """Gives every component empty `__slots__`: views stay small, and a mistyped field raises.

    A notebook's cell that is run again unchanged gets the same class, so agents keep their values.
    """

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        earlier = _BY_NAME.latest(name)
        kind: Any = super().__new__(cls, name, bases, {"__slots__": (), **body})
        kind._definition = Definition.of(kind, body, sys._getframe(1))
        if earlier and kind._definition.repeats(earlier._definition):
            _BY_NAME.add(earlier)
            kind._is_discarded = True  # Python lists it as a subclass until it is collected
            return earlier
        return kind


@dataclass_transform()
class Component(metaclass=_ComponentType):
    """A component is a piece of data that an agent can have, such as its position or its energy.

    Subclass it like a dataclass, with `float`, `int` and `bool` fields, and leave the behaviour to
    systems. Each field is stored as a column with a row for every agent, so that a system can
    change all agents at once through `world.columns`. Give one to an agent with
    `AgentSpec(components=[…])`, or later with `World.attach`.

    For an `AgentSpec` or a `Source`, a float may be a distribution, as in
    `Energy(level="uniform(0.5, 1)")`. Each agent draws its own value as it appears.

    Example:
        >>> from ecs_umans import Component, Simulation
        >>> class Energy(Component):
        ...     level: float = 1.0
        >>> sim = Simulation.from_file("circle")
        >>> sim.world.attach(sim.agents.entity(1), Energy(level=0.5))
        >>> sim.agents.component(Energy)["level"][:3].tolist()  # the others read as the default
        [1.0, 0.5, 1.0]
    """

    __slots__ = ("_entity", "_storage")
    dtype: ClassVar[np.dtype[Any]]
    defaults: ClassVar[dict[str, Any]] = {}
    _definition: ClassVar[Definition]

    def __init_subclass__(cls) -> None:
        if not is_built_in(cls):
            _BY_NAME.add(cls)
        cls.defaults = dict(cls.defaults)
        own = [n for n, v in vars(cls).items() if isinstance(v, float | int) and n[:2] != "__"]
        if untyped := [name for name in own if name not in inspect.get_annotations(cls)]:
            raise TypeError(
                f"{cls.__name__}.{untyped[0]} needs a type; write {untyped[0]}: float = …"
            )
        for name, kind in inspect.get_annotations(cls, eval_str=True).items():
            if kind not in _COLUMN_TYPES:
                raise TypeError(
                    f"{cls.__name__}.{name} must be a float, an int or a bool to be a column; "
                    "use a plain dataclass for other values"
                )
            cls.defaults[name] = kind(vars(cls).get(name, 0))
        for name in cls.defaults:  # the inherited ones too, which have this class's name now
            setattr(cls, name, _Field(cls.__name__, name))
        cls.dtype = record_type(
            **{name: _COLUMN_TYPES[type(value)] for name, value in cls.defaults.items()}
        )

    def __init__(self, *values: Any, **named: Any) -> None:
        self._entity = -1
        self._storage: Storage = LooseValues(self.defaults)
        if len(values) > len(self.defaults):
            raise TypeError(f"{type(self).__name__} has only the fields {', '.join(self.defaults)}")
        for name, value in (*zip(self.defaults, values, strict=False), *named.items()):
            setattr(self, name, value)  # which refuses an unknown field
            setattr(self, name, _checked_value(type(self), name, value))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and values_of(other) == values_of(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.defaults)
        return f"{type(self).__name__}({fields})"


def _checked_value(owner: type[Component], field: str, value: Any) -> Any:
    kind, label = type(owner.defaults[field]), f"{owner.__name__}.{field}"
    if kind is float and isinstance(value, str | Distribution) and "(" in str(value):
        try:
            return Distribution.coerce(value)
        except InputError as error:
            raise InputError(f"{label}={value!r} {error}") from None
    if not isinstance(value, numbers.Real | np.bool_) or (
        kind is not float and value != kind(value)
    ):
        hint = "; only a float can be drawn from a distribution" * ("(" in str(value))
        raise InputError(f"{label} must be a {kind.__name__}, not {value!r}{hint}")
    return value


def drawn_fields(component: Component) -> dict[str, Distribution]:
    return {f: v for f, v in values_of(component).items() if isinstance(v, Distribution)}


def values_of(component: Component) -> dict[str, Any]:
    return {field: getattr(component, field) for field in component.defaults}


def field_attributes(kind: type[Component]) -> dict[str, Attribute]:
    """How each field is read from text."""
    return {
        name: Attribute(
            name=name,
            xml=name,
            kind=type(v),
            default=v,
            drawn_as=Distribution if type(v) is float else None,
        )
        for name, v in kind.defaults.items()
    }


def own_components() -> dict[str, type[Component]]:
    """The users' components, which a scenario can give to its agents."""
    return _BY_NAME.classes()


def all_components() -> dict[str, type[Component]]:
    built_in = {each.__name__: each for each in Component.__subclasses__() if is_built_in(each)}
    return built_in | own_components()


def as_components(components: Any) -> tuple[Component, ...]:
    """Copies of the user's own components, for an agent or a source to keep."""
    listed: list[Any] = (
        [components] if isinstance(components, Component | type) else list(components)
    )
    if not all(isinstance(each, Component) and _may_be_given(type(each)) for each in listed):
        raise InputError(
            f"components={components!r} must be instances of your own Component classes"
        )
    if len(set(map(type, listed))) < len(listed):
        raise InputError("an agent takes only one component of each class")
    return tuple(map(_plain_copy, listed))


def given_by_a_plugin(kind: Kind) -> Kind:
    """For a built-in component that an `AgentSpec` may carry, as it does those of users."""
    _GIVEN_BY_PLUGINS.add(kind)
    return kind


def _may_be_given(kind: type) -> bool:
    return not is_built_in(kind) or kind in _GIVEN_BY_PLUGINS


def _plain_copy(component: Component) -> Component:
    values, drawn = values_of(component), drawn_fields(component)
    plain = {f: type(component.defaults[f])(v) for f, v in values.items() if f not in drawn}
    return type(component)(**plain, **drawn)


C_co = TypeVar("C_co", bound=Component, covariant=True)


class Columns(Protocol[C_co]):
    """A numpy structured array of one component: index it by row, or by a field's name."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, row: int, /) -> C_co: ...
        @overload
        def __getitem__(self, field_or_rows: str | NDArray[Any], /) -> NDArray[Any]: ...
        def __getitem__(self, index: Any, /) -> Any: ...
        def __setitem__(self, index: Any, values: Any, /) -> None: ...
        def __len__(self) -> int: ...
