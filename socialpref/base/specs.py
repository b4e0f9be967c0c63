"""Specs: ``name:key=value,key=(nested:key=value)`` names a game, an agent or an estimator."""

import difflib
import inspect
import math
import numbers
import os
import pkgutil
import types
import typing
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Generic, Literal, TypeVar

from socialpref.base.errors import SpecError, quote
from socialpref.base.limits import MAX_NESTING

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    types.NoneType: "none",
}


@dataclass(frozen=True)
class Spec:
    """A name with its options. Values stay text until :func:`build` knows their types."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        name, _, rest = text.partition(":")
        options: dict[str, str] = {}
        for item in _split_items(rest, text):
            key, equals, value = (part.strip() for part in item.partition("="))
            key = key.lower().replace("-", "_")
            if not (key and equals and value):
                raise SpecError(f"in {quote(text)}: expected key=value, found {quote(item)}")
            if key in options:
                raise SpecError(f"in {quote(text)}: {quote(key)} is given twice")
            nested = value.startswith("(") and value.endswith(")")
            options[key] = value[1:-1] if nested else value
        return cls(name.strip().lower(), options)

    def __str__(self) -> str:
        items = ",".join(f"{key}={_spell(value)}" for key, value in self.options.items())
        return f"{self.name}:{items}" if items else self.name


class Registry(Generic[T]):
    """The names of one kind of object: those built in, and those that entry points add.

    Both map a name to ``"module:attribute"``, which is imported only when it is asked for.
    """

    def __init__(self, kind: str, built_in: Mapping[str, str] | None = None) -> None:
        self._kind = kind
        self._built_in = dict(built_in or {})

    def __contains__(self, name: str) -> bool:
        return name in self._built_in or name in _plugins(self._kind)

    def names(self) -> list[str]:
        return sorted({*self._built_in, *_plugins(self._kind)})

    def load(self, name: str) -> T:
        if name not in self:
            raise SpecError(f"unknown {self._kind} {_suggest(name, self.names())}")
        target = self._built_in.get(name) or _plugins(self._kind)[name]
        return typing.cast(T, pkgutil.resolve_name(target))


def build(factory: Callable[..., T], spec: Spec) -> T:
    """Call ``factory`` with the spec's options, converted to the types that it declares.

    A trailing underscore lets a parameter have a reserved word as its key: ``class_``.
    """
    parameters = _parameters(factory)
    arguments = {}
    for key, value in spec.options.items():
        if key not in parameters:
            raise SpecError(f"{spec.name} has no key {_suggest(key, parameters)}")
        parameter = parameters[key]
        arguments[parameter.name] = convert(value, parameter.annotation, f"{spec.name}: {key}")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and parameter.name not in arguments:
            raise SpecError(f"{spec.name} needs {key}=…")
    return factory(**arguments)


def convert(value: object, annotation: object, label: str) -> Any:
    """Read ``value`` as the first type in ``annotation`` that fits it, named values first."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    kinds = typing.get_args(annotation) if is_union else (annotation,)
    named = [name for kind in kinds if _is_literal(kind) for name in typing.get_args(kind)]
    spelling = _spell(value).lower()
    for name in named:
        if spelling == _spell(name).lower():
            return name
    if annotation in (inspect.Parameter.empty, Any):
        return _guess(value)
    for plain in (types.NoneType, bool, int, float, str):
        if plain in kinds:
            try:
                return _as_plain(value, plain)
            except (ValueError, KeyError, OverflowError):
                continue
    is_object = not isinstance(value, str | numbers.Number | None)
    if is_object and any(kind not in _KIND_NAMES and not _is_literal(kind) for kind in kinds):
        return value  # Only Python callers can pass these, and the factory checks them.
    expected = [*map(_spell, named), *(_KIND_NAMES[kind] for kind in kinds if kind in _KIND_NAMES)]
    raise SpecError(f"{label} must be {' or '.join(expected) or 'an object'}, not {quote(value)}")


def check_range(label: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse a setting outside ``[low, high]``. None, which means "not set", passes."""
    if value is not None and not low <= value <= high:
        allowed = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise SpecError(f"{label} must be {allowed}, not {quote(value)}")


def _as_plain(value: object, kind: type) -> object:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    spelling = _spell(value).lower()
    if kind is types.NoneType and spelling == "none":
        return None
    if kind is bool:
        return _TRUTH[spelling]
    if kind is str and isinstance(value, str):
        return value
    if kind is int and spelling.lstrip("+-").isdecimal():
        return int(spelling)
    if kind in (int, float):
        number = float(spelling)
        if math.isfinite(number) and (kind is float or number.is_integer()):
            return kind(number)
    raise ValueError(value)


def _guess(value: object) -> object:
    """Read a value for a parameter that declares no type."""
    return convert(value, bool | int | float | str, "") if isinstance(value, str) else value


def _is_literal(kind: object) -> bool:
    return typing.get_origin(kind) is Literal


def _spell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    text = str(value)
    return f"({text})" if "," in text or text.startswith("(") else text


def _split_items(options: str, whole: str) -> Iterator[str]:
    """Split at the commas that are outside parentheses."""
    depth = start = 0
    for index, character in enumerate(options):
        depth += (character == "(") - (character == ")")
        if depth > MAX_NESTING // 10:
            raise SpecError(f"in {quote(whole)}: more than {MAX_NESTING // 10} levels of nesting")
        if depth < 0:
            break
        if character == "," and depth == 0:
            yield options[start:index]
            start = index + 1
    if depth:
        raise SpecError(f"in {quote(whole)}: the parentheses do not match")
    if options[start:].strip():
        yield options[start:]


def _suggest(name: str, valid: Collection[str]) -> str:
    close = difflib.get_close_matches(name, valid, n=1)
    guess = f" (did you mean {close[0]}?)" if close else ""
    return f"{quote(name)}{guess}; valid: {', '.join(valid) or 'none'}"


@cache
def _parameters(factory: Callable[..., object]) -> dict[str, inspect.Parameter]:
    signature = inspect.signature(factory, eval_str=True)
    return {
        name.rstrip("_"): parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


@cache
def _plugins(kind: str) -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=f"socialpref.{kind}s")}
