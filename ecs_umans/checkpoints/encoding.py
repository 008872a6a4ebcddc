"""Python values as JSON, with their arrays on the side.

A number, a text, a bool or None stands for itself. Anything else is a list that starts with a tag,
such as `["tuple", 1, 2]`. Those lists are numbered as they open, and a value that is met again is
`["same", its number]`, so what was shared stays shared.

Unlike pickle, this cannot name a function to call or a module to import.
"""

import collections
import enum
import math
import random
import struct
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ecs_umans.checkpoints.objects import (
    ObjectState,
    arguments_of,
    blank,
    can_be_saved,
    describe_class,
    restore,
    state_from,
    state_of,
)
from ecs_umans.checkpoints.schema import OF_ONE_STEP, attributes_from, keys_of, stored_name
from ecs_umans.ecs import Component, World
from ecs_umans.ecs.component import values_of
from ecs_umans.errors import InputError
from ecs_umans.user_code.locations import is_built_in

_MAPPINGS = {kind.__name__: kind for kind in (dict, collections.OrderedDict, collections.Counter)}
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_FACTORIES = {kind.__name__: kind for kind in (list, set, dict, int, float)}
_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


class Document(NamedTuple):
    tree: Any
    classes: list[list[str]]
    """The tree refers to these, and to the arrays, by their place."""
    arrays: list[NDArray[Any]]


class Encoder:
    def __init__(self, parts: Mapping[str, object] | None = None) -> None:
        """`parts` are the things that exist anyway when it is decoded, by name."""
        self.classes: list[type] = []
        self._arrays: list[NDArray[Any]] = []
        self._parts = {id(part): name for name, part in reversed([*(parts or {}).items()])}
        self._seen: dict[int, tuple[int, object]] = {}
        self._owner = "the simulation"

    def document(self, value: Any) -> Document:
        tree = self._encode(value)
        return Document(tree, list(map(describe_class, self.classes)), self._arrays)

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind is IfSaved:
            is_saved = id(value.value) in self._parts or id(value.value) in self._seen
            return self._encode(value.value) if is_saved else None
        if kind in (int, str, bool) or value is None or (kind is float and math.isfinite(value)):
            return value
        if id(value) in self._parts:
            return ["part", self._parts[id(value)]]
        if is_built_in(kind) and stored_name(kind) in OF_ONE_STEP:
            return None
        if id(value) in self._seen:
            return ["same", self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value  # kept alive, or its id could be reused
        return self._container(value) or self._leaf(value) or self._instance(value)

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return list(map(self._encode, values))

    def _pairs(self, mapping: Mapping[Any, Any]) -> list[Any]:
        return self._all(each for pair in mapping.items() for each in pair)

    def _container(self, value: Any) -> list[Any] | None:
        kind = type(value)
        if kind is list or kind in _COLLECTIONS.values():
            return [kind.__name__, *self._all(value)]
        if kind in _MAPPINGS.values():
            return [kind.__name__, *self._pairs(value)]
        if kind is collections.defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", value.default_factory.__name__, *self._pairs(value)]
        if kind is collections.deque:
            return ["deque", value.maxlen, *self._all(value)]
        if kind is np.ndarray and value.dtype == object:
            return ["objects", list(value.shape), *self._all(value.flat)]
        if kind is StateOf:
            return self._state(value.holder, value.state)
        return None

    def _leaf(self, value: Any) -> list[Any] | None:
        kind = (
            np.ndarray
            if isinstance(value, np.ndarray) and is_built_in(type(value))
            else type(value)
        )
        if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
            self._arrays.append(np.asarray(value))
            return ["array" if kind is np.ndarray else "scalar", len(self._arrays) - 1]
        if kind is float:
            return ["float", struct.pack(">d", value).hex()]  # which tells NA from NaN
        if kind is complex:
            return ["complex", *self._all([value.real, value.imag])]
        if kind is bytes:
            return ["bytes", value.hex()]
        if kind is range:
            return ["range", value.start, value.stop, value.step]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if isinstance(value, shapely.Geometry):
            return ["shape", value.wkb_hex]
        if kind is np.random.Generator:
            return ["generator", self._encode(value.bit_generator.state)]
        if kind is random.Random:
            return ["random", self._encode(value.getstate())]
        if isinstance(value, type) and can_be_saved(value):
            return ["class", self._number_of(value)]
        return None

    def _instance(self, value: Any) -> list[Any]:
        if not can_be_saved(type(value)):
            raise InputError(
                f"{self._owner} holds a {type(value).__name__}, which cannot be saved; keep plain "
                "data there, or name the attribute in its class's transient = (…)"
            )
        number = self._number_of(type(value))
        if isinstance(value, enum.Enum):
            return ["member", number, self._encode(value.value)]
        if isinstance(value, tuple) and is_built_in(type(value)) and hasattr(value, "_fields"):
            keys = {name: key for key, name in keys_of(type(value)).items()}
            names = (keys.get(name, name) for name in value._fields)
            return ["fields", number, self._encode(dict(zip(names, value, strict=True)))]
        if isinstance(value, tuple):
            return ["record", number, *self._all(value)]
        if isinstance(value, Component):
            is_view = value._entity >= 0
            return [
                "component",
                number,
                self._encode(value._entity if is_view else values_of(value)),
            ]
        arguments = self._encode(StateOf(value, arguments_of(value)))
        return ["object", number, arguments, self._encode(stored_state(value))]

    def _state(self, holder: Any, state: Any) -> list[Any]:
        outer, name = self._owner, type(holder).__name__
        encoded = ["state" if type(state) is dict else "itself"]
        for key, value in state.items() if type(state) is dict else [("save_state()", state)]:
            self._owner = f"{name}.{key}"
            encoded += self._all([key, value])
        self._owner = outer
        return encoded

    def _number_of(self, kind: type) -> int:
        if kind not in self.classes:
            self.classes.append(kind)
        return self.classes.index(kind)


class StateOf(NamedTuple):
    """It is decoded as just the state. The holder is there to be named if that cannot be saved."""

    holder: Any
    state: Any


class IfSaved(NamedTuple):
    """It is decoded as the value if that came earlier in the document, and else as None."""

    value: Any


def stored_state(holder: Any) -> dict[str, Any]:
    built_in, unset, own = state_of(holder)
    return {"built_in": StateOf(holder, built_in), "unset": unset, "own": StateOf(holder, own)}


class Decoder:
    def __init__(
        self,
        document: Document,
        classes: Sequence[Any],
        parts: Mapping[str, Any] | None = None,
    ) -> None:
        self._document, self._classes, self._parts = document, classes, parts or {}
        self._seen: list[Any] = []

    def value(self) -> Any:
        return self._decode(self._document.tree)

    def _decode(self, node: Any) -> Any:
        if type(node) is not list:
            return node
        tag, *items = node
        if tag == "part":
            return self._parts[items[0]]
        if tag == "same":
            return self._seen[items[0]]
        place = len(self._seen)
        self._seen.append(None)
        self._seen[place] = value = self._build(tag, items, place)
        return value

    def _all(self, nodes: Iterable[Any]) -> list[Any]:
        return list(map(self._decode, nodes))

    def _build(self, tag: str, items: list[Any], place: int) -> Any:
        """What could contain itself takes its place before it is filled."""
        value: Any
        if tag in ("list", "deque"):
            self._seen[place] = value = (
                [] if tag == "list" else collections.deque(maxlen=items.pop(0))
            )
            value.extend(self._all(items))
        elif tag in (*_MAPPINGS, "defaultdict", "state"):
            self._seen[place] = value = (
                collections.defaultdict(_FACTORIES[items.pop(0)])
                if tag == "defaultdict"
                else _MAPPINGS.get(tag, dict)()
            )
            flat = self._all(items)
            for key, item in zip(flat[::2], flat[1::2], strict=True):
                value[key] = item
        elif tag == "object":
            self._seen[place] = value = blank(self._classes[items[0]], self._decode(items[1]))
            restore(value, self._state(type(value), self._decode(items[2])))
        else:
            value = self._finished(tag, items)
        return value

    def _state(self, kind: type, stored: Any) -> ObjectState:
        return state_from(stored)

    def _finished(self, tag: str, items: list[Any]) -> Any:
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](self._all(items))
        match tag, items:
            case "itself", [_, state]:
                return self._decode(state)
            case "array", [number]:
                return self._document.arrays[number]
            case "scalar", [number]:
                return self._document.arrays[number][()]
            case "objects", [shape, *cells]:
                return np.fromiter(self._all(cells), object, len(cells)).reshape(shape)
            case "float", [bits]:
                return struct.unpack(">d", bytes.fromhex(bits))[0]
            case "complex", _:
                return complex(*self._all(items))
            case "bytes", [text]:
                return bytes.fromhex(text)
            case "range", _:
                return range(*items)
            case "path", [text]:
                return Path(text)
            case "shape", [text]:
                return shapely.from_wkb(text)
            case "generator", [state]:
                return _generator(self._decode(state))
            case "random", [state]:
                (generator := random.Random()).setstate(self._decode(state))
                return generator
            case "class", [number]:
                return self._classes[number]
            case "member", [number, value] if issubclass(self._classes[number], enum.Enum):
                return self._classes[number](self._decode(value))
            case "fields", [number, fields]:
                return named_tuple(self._classes[number], self._decode(fields))
            case "record", [number, *fields]:
                return tuple.__new__(self._classes[number], self._all(fields))
            case "component", [number, held] if issubclass(self._classes[number], Component):
                return self._component(self._classes[number], self._decode(held))
        raise ValueError(f"unknown tag {tag!r}")

    def _component(self, kind: Any, held: int | dict[str, Any]) -> Any:
        if isinstance(held, dict):
            return kind(**held)
        world: World = self._parts["World"]
        return world.table.store(kind).view(held)


def named_tuple(kind: Any, stored: dict[str, Any]) -> Any:
    attributes = attributes_from(kind, stored)
    return tuple.__new__(kind, [attributes[name] for name in kind._fields])


def _generator(state: dict[str, Any]) -> np.random.Generator:
    bits = getattr(np.random, _GENERATORS[_GENERATORS.index(state["bit_generator"])])()
    bits.state = state
    return np.random.Generator(bits)
