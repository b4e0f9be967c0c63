"""Formulas over columns, as ``--define`` and ``--where`` take them. Empty stays empty in them."""

import ast
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument, in_command
from socialpref.tables.operations import FUNCTIONS, OPERATORS, among

_TOKEN = re.compile(
    r"""(?:"[^"]*")|'[^']*'|`(?P<odd>[^`]+)`"""
    r"|(?<![\w.])(?P<name>[^\W\d]\w*(?:\.\w+)*)(?P<call>\s*\()?|(?P<sign>[&|~^])"
)
_WORDS = ("and", "or", "not", "in", "True", "False")
# As in pandas, & and | bind as loosely as the words do. As in R and Stata, ^ is a power.
_SIGNS = {"&": " and ", "|": " or ", "~": " not ", "^": "**"}
_MEMBERSHIP = {ast.In: True, ast.Eq: True, ast.NotIn: False, ast.NotEq: False}

# A part of a formula is a constant, or a function of the columns and of ``previous``.
_Part = float | str | Callable[[Mapping[str, Any]], Any]


class Formula:
    """An expression that a user typed.

    Attributes:
        names: The columns that it reads.
        compared: The texts that it compares something with.
        numbers: The numbers that are written in it, without their signs.
    """

    def __init__(self, expression: str, given_as: str, defines: str = "") -> None:
        written = f"{defines}={expression}" if defines else expression
        self.label = given_as + ("" if given_as.endswith("=") else " ") + quote(written)
        self.names: list[str] = []
        self.compared: set[str] = set()
        self.numbers: set[float] = set()
        try:
            tree = ast.parse(_TOKEN.sub(self._respell, expression).strip(), mode="eval")
            self._whole = self._compile(tree.body)
        except InputError:
            raise
        except (SyntaxError, KeyError, TypeError, ValueError, RecursionError, MemoryError):
            has_one_sign = re.search(r"(?<![=!<>])=(?!=)", expression)
            hint = "; to compare, write ==" if has_one_sign else "; put odd names in `backticks`"
            raise SpecError(f"{self.label} is not a formula{hint}") from None
        except OverflowError:
            raise SpecError(f"{self.label} holds a number that is infinite or too large") from None

    def evaluate(
        self, columns: Mapping[str, Any], count: int, previous: Callable[..., Any]
    ) -> NDArray[Any]:
        """``count`` numbers, or as many texts. True is 1 and false 0."""
        scope = {f"column{at}": columns[name] for at, name in enumerate(self.names)}
        try:
            with np.errstate(all="ignore"):
                result = _value(self._whole, scope | {"previous": previous})
            values = np.broadcast_to(result, count)
        except InputError:
            raise
        except (TypeError, ValueError, IndexError, ArithmeticError, RecursionError) as error:
            texts = [quote(name) for name in self.names if columns[name].dtype == object]
            cause = f"{texts[0]} holds text" if texts else str(error)[:100]
            raise InputError(f"{self.label} cannot be worked out: {cause}") from None
        is_text = values.dtype.kind not in "biuf" and any(isinstance(v, str) for v in values)
        return values.astype(object if is_text else np.float64)

    def _respell(self, token: re.Match[str]) -> str:
        """Each name becomes a plain one, so dots and spaces in it mean nothing to Python."""
        name = token["odd"] or token["name"]
        if not name or token["name"] in _WORDS:
            return _SIGNS.get(token[0], token[0])
        if token["call"]:
            if name not in (*FUNCTIONS, "previous"):
                known = ", ".join([*FUNCTIONS, "previous"])
                raise SpecError(f"{self.label}: no function {quote(name)}; there are {known}")
            return f"{name}("
        if name not in self.names:
            self.names.append(name)
        return f" column{self.names.index(name)} "

    def _compile(self, node: ast.expr) -> _Part:
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Constant(int(number) | float(number)):
                self.numbers.add(number)
                return _applied(float, float(number))
            case ast.Name(name):
                return lambda scope: scope[name]
            case ast.UnaryOp(sign, operand):
                return _applied(OPERATORS[type(sign)], self._compile(operand))
            case ast.BinOp(left, sign, right):
                return _applied(OPERATORS[type(sign)], self._compile(left), self._compile(right))
            case ast.BoolOp(word, operands):
                tests = [*map(self._compile, operands)]
                if not all(map(callable, tests)):
                    raise SpecError(
                        f"{self.label}: each side of 'and' or 'or' must be a whole test, "
                        "as in 'round==2 or round==3', or 'round in [2, 3]'"
                    )
                return _applied(OPERATORS[type(word)], *tests)
            case ast.Compare(first, signs, rest):
                tests = [*map(self._comparison, [first, *rest], signs, rest)]
                return _applied(OPERATORS[ast.And], *tests) if tests[1:] else tests[0]
            case ast.Call(ast.Name("previous"), operands, []):
                parts = [*map(self._compile, operands)]
                return lambda scope: scope["previous"](*(_value(part, scope) for part in parts))
            case ast.Call(ast.Name(name), operands, []):
                return _applied(FUNCTIONS[name], *map(self._compile, operands))
        raise SyntaxError

    def _comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> _Part:
        subject, *items = map(self._compile, [left, *getattr(right, "elts", [right])])
        self.compared |= {part for part in (subject, *items) if isinstance(part, str)}
        if not hasattr(right, "elts") and type(sign) in OPERATORS:
            return _applied(OPERATORS[type(sign)], subject, *items)
        if any(map(callable, items)):
            raise SpecError(f"{self.label}: 'in' takes a list of numbers or of quoted texts")
        found = _applied(functools.partial(among, items), subject)
        return found if _MEMBERSHIP[type(sign)] else _applied(OPERATORS[ast.Not], found)


def as_name(heading: str) -> str:
    """A column as a formula must spell it."""
    return heading if heading.replace(".", "_").isidentifier() else f"`{heading}`"


def where_hint(test: str) -> str:
    """The argument that keeps the rows that pass a test, quoted so that it can be pasted."""
    mark = "'" if "`" in test and "'" not in test else '"'
    return argument("where", f"{mark}{test}{mark}" if in_command() else test)


def _applied(function: Callable[..., Any], *parts: _Part) -> _Part:
    """What needs no column is worked out now, so a mistake in it shows before a file is read."""
    if any(map(callable, parts)):
        return lambda scope: function(*[_value(part, scope) for part in parts])
    with np.errstate(all="ignore"):
        constant: float | str = np.asarray(function(*[_value(part, {}) for part in parts])).item()
    if constant in (np.inf, -np.inf):
        raise OverflowError
    return constant


def _value(part: _Part, scope: Mapping[str, Any]) -> NDArray[Any]:
    if callable(part):
        return np.asarray(part(scope))
    return np.asarray(part, object if isinstance(part, str) else np.float64)
