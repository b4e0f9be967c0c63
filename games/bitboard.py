"""A 128-bit set of cells for kernels, with the operators ``& | ~ << >>`` and a truth value."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from socialpref.rules.jit import helper, primitive
from socialpref.rules.primitives import lowest_bit, popcount

Cells: TypeAlias = Any  # Exists only in compiled code.

_WIDE, _WORD = ir.IntType(128), ir.IntType(64)


class _CellsType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="cells")


_CELLS = _CellsType()
register_model(_CellsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WIDE))


def _emitter(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _, builder, __, arguments: emit(builder, *arguments)


def _define(operation: Any, signature: Any, emit: Callable[..., Any]) -> None:
    def binary(left: Any, right: Any) -> Any:
        return signature if left == _CELLS else None

    def unary(operand: Any) -> Any:
        return signature if operand == _CELLS else None

    type_callable(operation)(lambda _: binary if len(signature.args) == 2 else unary)
    lower_builtin(operation, *signature.args)(_emitter(emit))


_SET_OPERATION, _SHIFT = _CELLS(_CELLS, _CELLS), _CELLS(_CELLS, types.int64)
_TEST = types.boolean(_CELLS)
_define(operator.and_, _SET_OPERATION, ir.IRBuilder.and_)
_define(operator.iand, _SET_OPERATION, ir.IRBuilder.and_)
_define(operator.or_, _SET_OPERATION, ir.IRBuilder.or_)
_define(operator.ior, _SET_OPERATION, ir.IRBuilder.or_)
_define(operator.invert, _CELLS(_CELLS), ir.IRBuilder.not_)
_define(operator.lshift, _SHIFT, lambda emit, cells, by: emit.shl(cells, emit.zext(by, _WIDE)))
_define(operator.rshift, _SHIFT, lambda emit, cells, by: emit.lshr(cells, emit.zext(by, _WIDE)))
_define(bool, _TEST, lambda emit, cells: emit.icmp_unsigned("!=", cells, _WIDE(0)))
_define(operator.not_, _TEST, lambda emit, cells: emit.icmp_unsigned("==", cells, _WIDE(0)))


@primitive
def _widen(_: Any, word: Any) -> Any:
    return _CELLS(types.int64), _emitter(lambda emit, word: emit.zext(word, _WIDE))


@primitive
def _low_word(_: Any, cells: Any) -> Any:
    return types.int64(_CELLS), _emitter(lambda emit, cells: emit.trunc(cells, _WORD))


@primitive
def without_first(_: Any, cells: Any) -> Any:
    return _CELLS(_CELLS), _emitter(lambda emit, cells: emit.and_(cells, emit.sub(cells, _WIDE(1))))


@helper
def no_cells() -> Cells:
    return _widen(0)


@helper
def only(cell: int) -> Cells:
    return _widen(1) << cell


@helper
def first(cells: Cells) -> int:
    low = _low_word(cells)
    cell: int = lowest_bit(low) if low else 64 + lowest_bit(_low_word(cells >> 64))
    return cell


@helper
def size(cells: Cells) -> int:
    count: int = popcount(_low_word(cells)) + popcount(_low_word(cells >> 64))
    return count


@helper
def load(words: Any, slot: int) -> Cells:
    """The set kept in two words, from ``slot`` on."""
    return _widen(words[slot]) | _widen(words[slot + 1]) << 64


@helper
def store(words: Any, slot: int, cells: Cells) -> None:
    words[slot], words[slot + 1] = _low_word(cells), _low_word(cells >> 64)


def to_words(cells: int) -> list[int]:
    """A set held as a Python integer, in the form that ``load`` reads."""
    data = cells.to_bytes(16, "little")
    return [int.from_bytes(data[at : at + 8], "little", signed=True) for at in (0, 8)]


def from_words(words: Any, slot: int) -> int:
    return int(words[slot]) % 2**64 | int(words[slot + 1]) % 2**64 << 64
