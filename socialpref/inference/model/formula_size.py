"""Refusing a formula of covariates that is far too large, before formulaic works it out."""

import ast
import math
from typing import Any

from socialpref.base.errors import SpecError
from socialpref.base.limits import MAX_COVARIATES

_MOST_PRODUCTS = 5000  # of terms; many of them may turn out to be the same
_BASES = ("poly", "bs", "cr", "cs", "cc", "hashed")  # Their second argument counts their columns.


def check_terms(node: Any, label: str) -> float:
    """At most how many terms a node of formulaic's syntax tree multiplies out to."""
    if not hasattr(node, "operator"):
        return 1
    sizes, symbol = [check_terms(each, label) for each in node.args], node.operator.symbol
    size = sum(sizes)
    if symbol in ("**", "^"):
        size = max(sizes[0], 2) ** min(float(str(node.args[1])), 20)
    elif symbol in ("*", ":"):
        size = math.prod(sizes) + size * (symbol == "*")
    if size > _MOST_PRODUCTS:
        raise too_many(label, "thousands of")
    return size


def check_constants(code: str, label: str) -> None:
    """The numbers in one factor, such as ``poly(age, 3)``, must be of a size to work with."""
    from socialpref.tables.formulas import Formula

    def value_of(node: ast.expr) -> float:
        plain = ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop
        if not all(isinstance(each, plain) for each in ast.walk(node)):
            return 0
        (value,) = Formula(ast.unparse(node), f"{label}:").evaluate({}, 1, print)
        return 0 if isinstance(value, str) else float(value)

    for node in ast.walk(ast.parse(code.replace("`", '"'))):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            value_of(node)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in _BASES:
            named = [each.value for each in node.keywords if each.arg in ("df", "degree", "levels")]
            for width in map(value_of, [*node.args[1:2], *named]):
                if width > MAX_COVARIATES:
                    raise too_many(label, f"{width:,.0f}")


def too_many(label: str, count: str) -> SpecError:
    return SpecError(
        f"{label} makes {count} columns, not 1 to {MAX_COVARIATES}; "
        "text makes one for each of its values but the first, and * and : multiply them"
    )
