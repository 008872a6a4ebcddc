"""A sequence whose items are made as they are asked for, in kernels as in Python.

`mapped(function, items, context)` acts like `[function(item, context) for item in items]`, but it
stores nothing and cannot be changed. The compiler inlines the function, and drops whatever part of
an item the loop does not use. The first two definitions say so in Python; the rest tell numba.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    register_model,
    type_callable,
)

from ecs_umans.compiled.jit import CHECKED_INLINE


@dataclass(frozen=True)
class _Mapped(Sequence[Any]):
    _function: Callable[[Any, Any], Any]
    _items: Any
    _context: Any

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Mapped(self._function, self._items[index], self._context)
        return self._function(self._items[index], self._context)

    def __repr__(self) -> str:
        return repr(list(self))


def mapped(function: Callable[[Any, Any], Any], items: Any, context: Any) -> Any:
    """`function` is a helper, and `items` an array."""
    return _Mapped(function, items, context)


class _MappedType(types.IterableType):  # type: ignore[misc]
    def __init__(self, function: Any, items: Any, context: Any, call: Any) -> None:
        self.function, self.items, self.context, self.call = function, items, context, call
        super().__init__(f"Sequence({id(function.typing_key)}, {items}, {context})")

    @property
    def iterator_type(self) -> Any:
        return _IteratorType(self)


class _IteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, over: _MappedType) -> None:
        self.over = over
        super().__init__(f"iter({over})", over.call.return_type)


@register_model(_MappedType)
class _MappedModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _MappedType) -> None:
        super().__init__(manager, kind, [("items", kind.items), ("context", kind.context)])


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _IteratorType) -> None:
        members = [("inner", kind.over.items.iterator_type), ("context", kind.over.context)]
        super().__init__(manager, kind, members)


def _type(typing: Any) -> Any:
    def of_call(function: Any, items: Any, context: Any) -> _MappedType:
        call = typing.resolve_function_type(function, (items.dtype, context), {})
        return _MappedType(function, items, context, call)

    return of_call


def _make(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    made = cgutils.create_struct_proxy(signature.return_type)(target, builder)
    made.items, made.context = arguments[1:]
    return made._getvalue()


def _start(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    given = cgutils.create_struct_proxy(kind := signature.args[0])(target, builder, arguments[0])
    iterator = cgutils.create_struct_proxy(signature.return_type)(target, builder)
    iterator.inner = imputils.call_getiter(target, builder, kind.items, given.items)
    iterator.context = given.context
    return iterator._getvalue()


def _advance(target: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    iterator = cgutils.create_struct_proxy(signature.args[0])(target, builder, arguments[0])
    kind = signature.args[0].over
    following = imputils.call_iternext(target, builder, kind.items.iterator_type, iterator.inner)
    result.set_valid(following.is_valid())
    with builder.if_then(following.is_valid(), likely=True):
        function = target.get_function(kind.function, kind.call)
        result.yield_(function(builder, (following.yielded_value(), iterator.context)))


def _length(sequence: Any) -> Any:
    return (lambda sequence: len(sequence._items)) if isinstance(sequence, _MappedType) else None


def _truth(sequence: Any) -> Any:
    return (lambda sequence: len(sequence) > 0) if isinstance(sequence, _MappedType) else None


def _item(sequence: Any, index: Any) -> Any:
    if not isinstance(sequence, _MappedType):
        return None
    function = sequence.function.typing_key
    if isinstance(index, types.SliceType):
        return lambda sequence, index: mapped(function, sequence._items[index], sequence._context)
    return lambda sequence, index: function(sequence._items[index], sequence._context)


make_attribute_wrapper(_MappedType, "items", "_items")
make_attribute_wrapper(_MappedType, "context", "_context")
type_callable(mapped)(_type)
lower_builtin(mapped, types.Any, types.Array, types.Any)(_make)
lower_builtin("getiter", _MappedType)(_start)
lower_builtin("iternext", _IteratorType)(
    imputils.iternext_impl(imputils.RefType.UNTRACKED)(_advance)
)
overload(len, jit_options=CHECKED_INLINE, strict=False)(_length)
overload(bool, jit_options=CHECKED_INLINE, strict=False)(_truth)
overload(operator.getitem, jit_options=CHECKED_INLINE, strict=False)(_item)
vars(mapped)["instructions"] = _make, _start, _advance, _length, _truth, _item  # for fingerprints
