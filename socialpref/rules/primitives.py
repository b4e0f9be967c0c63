"""Small operations for compiled code: bits, stack space and seeded random numbers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from socialpref.base.arrays import Ints
from socialpref.rules.jit import helper, primitive

# SplitMix64's constants, as signed words.
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIXER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MIXER = 0x94D049BB133111EB - 2**64


def _word_operation(emit: Callable[..., Any], arity: int) -> Any:
    return types.int64(*[types.int64] * arity), lambda _, builder, __, args: emit(builder, *args)


@primitive
def popcount(_: Any, word: Any) -> Any:
    return _word_operation(lambda builder, word: builder.ctpop(word), 1)


@primitive
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    return _word_operation(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)), 1)


@primitive
def highest_bit(_: Any, word: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""
    return _word_operation(
        lambda builder, word: builder.sub(word.type(63), builder.ctlz(word, ir.IntType(1)(0))), 1
    )


@primitive
def shift_right(_: Any, word: Any, places: Any) -> Any:
    """``word >> places`` without copying the sign."""
    return _word_operation(lambda builder, word, places: builder.lshr(word, places), 2)


@primitive
def _add(_: Any, first: Any, second: Any) -> Any:
    """Wrap around on overflow, which numba's own ``+`` and ``*`` leave undefined."""
    return _word_operation(lambda builder, first, second: builder.add(first, second), 2)


@primitive
def _multiply(_: Any, first: Any, second: Any) -> Any:
    return _word_operation(lambda builder, first, second: builder.mul(first, second), 2)


@primitive
def as_word(_: Any, number: Any) -> Any:
    """The bits of a float."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(64))

    return types.int64(types.float64), emit


@primitive
def as_float(_: Any, word: Any) -> Any:
    """The float whose bits ``word`` holds, for floats among a game's constants."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.DoubleType())

    return types.float64(types.int64), emit


def _on_stack(element: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        item = context.get_data_type(element)
        return cgutils.alloca_once(builder, item, size=count.literal_value)

    return types.CPointer(element)(count), emit


@primitive
def scratch_ints(_: Any, count: Any) -> Any:
    """Uninitialised scratch for a constant ``count`` of words, good until the caller returns."""
    return _on_stack(types.int64, count)


@primitive
def scratch_floats(_: Any, count: Any) -> Any:
    """As :func:`scratch_ints`, for floats."""
    return _on_stack(types.float64, count)


@helper
def copy(source: Any, target: Any, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@helper
def mix(seed: int, word: int) -> int:
    """Hash ``word`` into ``seed``."""
    mixed: int = _add(seed ^ word, _GOLDEN_GAMMA)
    mixed = _multiply(mixed ^ shift_right(mixed, 30), _FIRST_MIXER)
    mixed = _multiply(mixed ^ shift_right(mixed, 27), _SECOND_MIXER)
    hashed: int = mixed ^ shift_right(mixed, 31)
    return hashed


@helper
def random_word(stream: Ints) -> int:
    """64 random bits. A stream is any one-word buffer that was set to a seed."""
    stream[0] = _add(stream[0], _GOLDEN_GAMMA)
    return mix(int(stream[0]), 0)


@helper
def random_below(stream: Ints, count: int) -> int:
    """A whole number in ``[0, count)``, for ``count`` below 2³¹."""
    drawn: int = shift_right(random_word(stream), 32) * count >> 32
    return drawn


@helper
def random_float(stream: Ints) -> float:
    """A number in ``[0, 1)``."""
    drawn: float = shift_right(random_word(stream), 11) * 2.0**-53
    return drawn
