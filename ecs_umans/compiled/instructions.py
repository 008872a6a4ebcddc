"""The LLVM instructions behind `lanes.py`. Nothing here is needed to follow the simulation."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ecs_umans.compiled.arrays import LANES
from ecs_umans.compiled.jit import Function

_ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_COMPARISONS = {operator.le: "<=", operator.eq: "==", operator.ne: "!="}
_FLOATS, _FLAGS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(1), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"lanes of {item}")


@extending.register_model(_Lanes)
class _InARegister(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, kind: _Lanes) -> None:
        super().__init__(models, kind, ir.VectorType(models[kind.item].get_value_type(), LANES))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature.args[0], *arguments)
    vector = context.get_value_type(signature.return_type)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)


def _mask(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), ir.IntType(64))


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def _intrinsic(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    form = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, form, f"llvm.{name}")
    return builder.call(function, arguments)


def _root(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _intrinsic(builder, "sqrt.v16f32", _FLOATS, *arguments)


def _largest(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    largest = _intrinsic(builder, "vector.reduce.fmax.v16f32", ir.FloatType(), *arguments)
    largest.fastmath.add("nnan")
    return largest


def _larger(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)


def _pack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, mask, target, place = arguments
    if isinstance(values.type.element, ir.IntType):  # moving bits is the same for any 32 of them
        values = builder.bitcast(values, _FLOATS)
    values = values if values.type == _FLOATS else builder.fptrunc(values, _FLOATS)
    address = _address(context, builder, signature.args[2], target, place)
    address = builder.bitcast(address, _FLOATS.element.as_pointer())
    if _has(context, "avx512f"):
        flags = builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), _FLAGS)
        name = "x86.avx512.mask.compress.v16f32"
        _put(builder, _intrinsic(builder, name, _FLOATS, values, values, flags), address)
    elif _has(context, "avx2"):
        _pack_by_halves(context, builder, values, mask, address)
    else:  # write always and advance sometimes, since a branch would often be mispredicted
        for lane in range(LANES):
            builder.store(builder.extract_element(values, mask.type(lane)), address)
            advance = builder.and_(builder.lshr(mask, mask.type(lane)), mask.type(1))
            address = builder.gep(address, [advance])
    return context.get_dummy_value()


def _pack_by_halves(context: Any, builder: Any, values: Any, mask: Any, address: Any) -> None:
    """AVX2 cannot compress, but it can put eight lanes in an order that is looked up."""
    orders = b"".join(
        bytes(sorted(range(8), key=lambda lane: ~bits >> lane & 1)) for bits in range(256)
    )
    table = context.insert_const_bytes(builder.module, orders, "packing_orders")
    table = builder.bitcast(table, ir.IntType(64).as_pointer())
    indices = ir.VectorType(ir.IntType(32), 8)
    for first in (0, 8):
        half = builder.shuffle_vector(values, values, indices([*range(first, first + 8)]))
        bits = builder.and_(builder.lshr(mask, mask.type(first)), mask.type(255))
        order = builder.load(builder.gep(table, [bits]), align=1)
        order = builder.zext(builder.bitcast(order, ir.VectorType(ir.IntType(8), 8)), indices)
        _put(builder, _intrinsic(builder, "x86.avx2.permps", half.type, half, order), address)
        address = builder.gep(address, [builder.ctpop(bits)])


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _put(builder, arguments[0], _address(context, builder, signature.args[1], *arguments[1:]))
    return context.get_dummy_value()


def _put(builder: Any, values: Any, address: Any) -> None:
    builder.store(values, builder.bitcast(address, values.type.as_pointer()), align=4)


def _operation(operation: Any) -> Callable[..., Any]:
    """Of lanes with lanes, or with one number that stands for sixteen."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (left, right), (kind, right_kind) = arguments, signature.args
        if right_kind != kind:
            number, right = context.cast(builder, right, right_kind, kind.item), left.type(None)
            for lane in range(LANES):
                right = builder.insert_element(right, number, ir.IntType(32)(lane))
        if operation in _ARITHMETIC:
            return getattr(builder, _ARITHMETIC[operation])(left, right)
        compare = builder.fcmp_ordered if kind.item in types.real_domain else builder.icmp_unsigned
        return compare(_COMPARISONS[operation], left, right)

    def result(left: Any, right: Any) -> Any:
        if isinstance(left, _Lanes):
            return left if operation in _ARITHMETIC else _Lanes(types.boolean)
        return None

    extending.type_callable(operation)(lambda _: result)
    extending.lower_builtin(operation, _Lanes, types.Any)(emit)
    return emit


_OPERATIONS = tuple(map(_operation, (*_ARITHMETIC, *_COMPARISONS)))


def _compiled_as(emit: Any, result: Any, *kinds: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        extending.type_callable(function)(lambda _: result)
        extending.lower_builtin(function, *kinds)(emit)
        vars(function)["instructions"] = emit, _OPERATIONS  # for the fingerprint
        return function

    return decorate


loading = _compiled_as(_load, lambda array, first: _Lanes(array.dtype), types.Array, types.int64)
rooting = _compiled_as(_root, lambda values: values, _Lanes)
maximising = _compiled_as(_larger, lambda candidates, best: best, _Lanes, _Lanes)
reducing = _compiled_as(_largest, lambda values: types.float32, _Lanes)
storing = _compiled_as(
    _store, lambda values, target, place: types.none, _Lanes, types.Array, types.int64
)
masking = _compiled_as(_mask, lambda flags: types.int64, _Lanes)
packing = _compiled_as(
    _pack,
    lambda values, mask, target, place: types.none,
    _Lanes,
    types.int64,
    types.Array,
    types.int64,
)
