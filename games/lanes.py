"""Thirty-two unsigned 16-bit numbers that kernels work on at once, with ``& | ^ + - << >>``.

``>=`` gives all ones in the lanes where it holds. LLVM splits the operations into whatever
vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from socialpref.rules.jit import primitive

Lanes: TypeAlias = Any  # Exists only in compiled code.

LANES, LANE_BITS = 32, 16
LANE_WORDS = LANES * LANE_BITS // 64

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.IntType(LANE_BITS), LANES)
_DOUBLED = ir.VectorType(ir.IntType(2 * LANE_BITS), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    """A whole number stands for itself in every lane."""
    if value.type == _VECTOR:
        return value
    one = builder.insert_element(_VECTOR(None), builder.trunc(value, _VECTOR.element), _INDEX(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, LANES)(None))


def _on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _, builder, __, values: emit(builder, *(_spread(builder, at) for at in values))


def _define(operation: Any, emit: Callable[..., Any]) -> None:
    def binary(left: Any, right: Any) -> Any:
        other = _LANES if right == _LANES else types.int64
        return _LANES(_LANES, other) if left == _LANES else None

    type_callable(operation)(lambda _: binary)
    for right in _LANES, types.int64:
        lower_builtin(operation, _LANES, right)(_on_lanes(emit))


_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
_define(operator.ge, lambda emit, a, b: emit.sext(emit.icmp_unsigned(">=", a, b), _VECTOR))


def _intrinsic(builder: Any, name: str, result: Any, value: Any) -> Any:
    kind = ir.FunctionType(result, [value.type])
    full_name = f"llvm.{name}.v{LANES}{value.type.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [value])


def _operand(kind: Any) -> Any:
    return _LANES if kind == _LANES else types.int64


@primitive
def spread(_: Any, number: Any) -> Any:
    return _LANES(types.int64), _on_lanes(lambda _, lanes: lanes)


@primitive
def where(_: Any, test: Any, if_any: Any, if_zero: Any) -> Any:
    def emit(builder: Any, test: Any, if_any: Any, if_zero: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", test, _VECTOR(None)), if_any, if_zero)

    return _LANES(_LANES, _operand(if_any), _operand(if_zero)), _on_lanes(emit)


@primitive
def count_bits(_: Any, lanes: Any) -> Any:
    return _LANES(_LANES), _on_lanes(lambda emit, lanes: _intrinsic(emit, "ctpop", _VECTOR, lanes))


@primitive
def high_product(_: Any, left: Any, right: Any) -> Any:
    """``left * right >> LANE_BITS``, without overflow."""

    def emit(builder: Any, *factors: Any) -> Any:
        product = builder.mul(*(builder.zext(factor, _DOUBLED) for factor in factors))
        return builder.trunc(builder.lshr(product, _DOUBLED([LANE_BITS] * LANES)), _VECTOR)

    return _LANES(_LANES, _LANES), _on_lanes(emit)


@primitive
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, which must itself fit in one."""

    def emit(builder: Any, lanes: Any) -> Any:
        summed = _intrinsic(builder, "vector.reduce.add", _VECTOR.element, lanes)
        return builder.zext(summed, ir.IntType(64))

    return types.int64(_LANES), _on_lanes(emit)


@primitive
def load_lanes(_: Any, words: Any, slot: Any) -> Any:
    """The lanes kept in ``LANE_WORDS`` words, from ``slot`` on."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        address = builder.gep(arguments[0], [arguments[1]])
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES(words, types.int64), emit
