"""Formulas over columns, as ``--define`` and ``--where`` take them. pandas evaluates them."""

import ast
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialpref.base.errors import InputError, SpecError, quote

_TOKEN = re.compile(
    r"""(?:"[^"]*")|'[^']*'|`(?P<odd>[^`]+)`"""
    r"|(?<![\w.])(?P<name>[^\W\d]\w*(?:\.\w+)*)(?P<call>\s*\()?|(?P<sign>[&|~^])"
)
_WORDS = ("and", "or", "not", "in", "True", "False")
# As in pandas, & and | bind as loosely as the words do. As in R and Stata, ^ is a power.
_SIGNS = {"&": " and ", "|": " or ", "~": " not ", "^": "**"}


def _truth(values: Any) -> Any:
    values = np.asarray(values, np.float64)
    return (values != 0) & ~np.isnan(values)


def _where(condition: Any, then: Any, otherwise: Any) -> Any:
    sides = [
        np.asarray(side, object if isinstance(side, str) else None) for side in (then, otherwise)
    ]
    return np.where(_truth(condition), *sides)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": _where,
    "min": lambda first, second, *rest: functools.reduce(np.minimum, (first, second, *rest)),
    "max": lambda first, second, *rest: functools.reduce(np.maximum, (first, second, *rest)),
    "missing": pd.isna,
    **{name: getattr(np, name) for name in ("abs", "round", "floor", "ceil", "sqrt", "exp", "log")},
}


class Formula:
    """An expression that a user typed.

    Attributes:
        names: The columns that it reads.
        compared: The texts that it compares something with.
    """

    def __init__(self, expression: str, given_as: str, defines: str = "") -> None:
        written = f"{defines}={expression}" if defines else expression
        self.label = given_as + ("" if given_as.endswith("=") else " ") + quote(written)
        self.names: list[str] = []
        try:
            tree = ast.parse(_TOKEN.sub(self._respell, expression).strip(), mode="eval")
            self.compared = {*_texts_compared(tree)}
            self._code = ast.unparse(_TruthsAsNumbers().visit(tree))
        except (SyntaxError, RecursionError, MemoryError):
            has_one_sign = re.search(r"(?<![=!<>])=(?!=)", expression)
            hint = "; to compare, write ==" if has_one_sign else "; put odd names in `backticks`"
            raise SpecError(f"{self.label} is not a formula{hint}") from None

    def evaluate(
        self, columns: Mapping[str, Any], count: int, previous: Callable[..., Any]
    ) -> NDArray[Any]:
        """``count`` numbers, or as many texts. True is 1 and false 0."""
        scope = {f"column{at}": pd.Series(columns[name]) for at, name in enumerate(self.names)}
        own = {"previous": previous, "truth": _truth, "number": lambda x: np.asarray(x, float)}
        functions = {f"call_{name}": _on_arrays(each) for name, each in (_FUNCTIONS | own).items()}
        try:
            with np.errstate(all="ignore"):
                result = pd.eval(self._code, engine="python", resolvers=[scope, functions])
            values = np.broadcast_to(np.asarray(result), count)
        except InputError:
            raise
        except Exception as error:  # pandas lets through whatever an operation raises.
            texts = [quote(name) for name in self.names if columns[name].dtype == object]
            cause = re.sub(r"column(\d+)", lambda found: self.names[int(found[1])], str(error))
            hint = f"; note that {texts[0]} holds text" if texts else ""
            raise InputError(f"{self.label} cannot be worked out: {cause[:100]}{hint}") from None
        is_text = values.dtype.kind not in "biuf" and any(isinstance(v, str) for v in values)
        return values.astype(object if is_text else np.float64)

    def _respell(self, token: re.Match[str]) -> str:
        """Each name becomes a plain one, so dots and spaces in it mean nothing to Python."""
        name = token["odd"] or token["name"]
        if not name or token["name"] in _WORDS:
            return _SIGNS.get(token[0], token[0])
        if token["call"]:
            if name not in (*_FUNCTIONS, "previous"):
                known = ", ".join([*_FUNCTIONS, "previous"])
                raise SpecError(f"{self.label}: no function {quote(name)}; there are {known}")
            return f"call_{name}("
        if name not in self.names:
            self.names.append(name)
        return f"column{self.names.index(name)}"


def _texts_compared(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        for side in [node.left, *node.comparators] if isinstance(node, ast.Compare) else ():
            for item in getattr(side, "elts", [side]):
                if isinstance(item, ast.Constant) and isinstance(item.value, str):
                    yield item.value


def _on_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        return pd.Series(result, copy=False) if np.ndim(result) else np.asarray(result).item()

    return call


class _TruthsAsNumbers(ast.NodeTransformer):
    """Left alone, pandas takes ``(a > 0) + (b > 0)`` for "or", and refuses ``not kin``."""

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.Attribute):
            raise SyntaxError
        if isinstance(node, ast.BoolOp):
            node.values = [self._call("truth", value) for value in node.values]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return ast.BinOp(
                ast.Constant(1), ast.Sub(), self._call("number", self._call("truth", node.operand))
            )
        elif not isinstance(node, ast.Compare):
            return node
        return self._call("number", node)

    @staticmethod
    def _call(name: str, argument: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(f"call_{name}"), [argument], [])
