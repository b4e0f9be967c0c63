"""What formulas do to numbers and texts. As in SQL, a test of an empty cell is empty."""

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from socialpref.base.arrays import Floats
from socialpref.tables.cells import Cells, is_text


def among(items: list[Any], values: Cells) -> Floats:
    found = pd.Series(values.ravel()).isin(items).to_numpy().reshape(values.shape)
    return np.where(pd.isna(values), np.nan, found)


def _keeping_gaps(function: np.ufunc) -> Callable[..., Cells]:
    def apply(*operands: Cells) -> Cells:
        if len(operands) != function.nin:
            raise TypeError(f"{function.__name__}() takes {function.nin} value")
        is_empty = functools.reduce(np.logical_or, map(pd.isna, operands))
        if not any(map(is_text, operands)):
            return np.where(is_empty, np.nan, function(*operands))
        filled = function(*(each[~is_empty] for each in np.broadcast_arrays(*operands)))
        result = np.full(is_empty.shape, np.nan, object if is_text(filled) else np.float64)
        result[~is_empty] = filled
        return result

    return apply


def _truth(values: Cells) -> Floats:
    """1, 0 or empty."""
    return np.asarray(np.sign(abs(values.astype(np.float64))))


def _any(*tests: Cells) -> Floats:
    """One true test settles it, even if the others are empty."""
    truths = [*map(_truth, tests)]
    is_settled = functools.reduce(np.fmax, truths) == 1
    return np.where(is_settled, 1.0, functools.reduce(np.maximum, truths))


def _not(test: Cells) -> Floats:
    return np.asarray(1 - _truth(test))


def _where(test: Cells, then: Cells, otherwise: Cells) -> Cells:
    truth = _truth(test)
    return np.where(np.isnan(truth), np.nan, np.where(truth == 1, then, otherwise))


def _of_several(function: np.ufunc) -> Callable[..., Cells]:
    return lambda first, second, *rest: functools.reduce(
        _keeping_gaps(function), (first, second, *rest)
    )


_ELEMENTWISE: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
OPERATORS: dict[type, Callable[..., Cells]] = {
    **{sign: _keeping_gaps(function) for sign, function in _ELEMENTWISE.items()},
    ast.Not: _not,
    ast.Or: _any,
    ast.And: lambda *tests: _not(_any(*map(_not, tests))),
}
FUNCTIONS: dict[str, Callable[..., Cells]] = {
    "where": _where,
    "min": _of_several(np.minimum),
    "max": _of_several(np.maximum),
    "missing": lambda values: np.asarray(pd.isna(values), np.float64),
    "round": lambda values, digits=0: np.asarray(np.round(values, int(digits))),
    **{n: _keeping_gaps(getattr(np, n)) for n in ("abs", "floor", "ceil", "sqrt", "exp", "log")},
}
