"""Arithmetic for kernels that the compiler can vectorise, as it cannot Python's own."""

from typing import Any

import numpy as np

from socialpref.rules.jit import helper, primitive
from socialpref.rules.primitives import as_float, as_word

_LOG2_E = 1.4426950408889634
_LN_2 = 0.6931471805599453
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves the nearest whole number in the lowest bits.
_EXPONENT_BIAS, _MANTISSA_BITS = 1023, 52
_LEAST_EXPONENT = -200.0  # Products of smaller results would be subnormal, which is slow.
_ROUGH_LIMIT = 48.0


@primitive
def multiply_add(_: Any, first: Any, second: Any, addend: Any) -> Any:
    """``first * second + addend``, free to be fused, and for a sum of them to be reordered."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        flags = ("contract", "reassoc")
        return builder.fadd(builder.fmul(args[0], args[1], flags=flags[:1]), args[2], flags=flags)

    return addend(addend, addend, addend), emit


@helper
def exp_of_negative(x: float) -> float:
    """exp(x) for x ≤ 0, to 13 digits: a power of 2, times a series in what is left."""
    x = x if x > _LEAST_EXPONENT else _LEAST_EXPONENT
    rounded = x * _LOG2_E + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LN_2
    series = multiply_add(rest, 1 / 39916800, 1 / 3628800)
    series = multiply_add(rest, multiply_add(rest, series, 1 / 362880), 1 / 40320)
    series = multiply_add(rest, multiply_add(rest, series, 1 / 5040), 1 / 720)
    series = multiply_add(rest, multiply_add(rest, series, 1 / 120), 1 / 24)
    series = multiply_add(rest, multiply_add(rest, series, 1 / 6), 1 / 2)
    series = multiply_add(rest, multiply_add(rest, series, 1.0), 1.0)
    result: float = series * as_float((as_word(rounded) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return result


@helper
def rough_exp(x: np.float32) -> Any:
    """exp(x) to 4 digits wherever it matters to a probability: exp(x / 64), squared six times."""
    limit, one = np.float32(_ROUGH_LIMIT), np.float32(1)
    x = x if x < limit else limit
    x = (x if x > -limit else -limit) * np.float32(1 / 64)
    y = multiply_add(x, np.float32(1 / 24), np.float32(1 / 6))
    y = multiply_add(x, multiply_add(x, multiply_add(x, y, np.float32(1 / 2)), one), one)
    for _ in range(6):
        y *= y
    return y
