"""A name for a user's function that tells it from others, and is the same in every process."""

import contextlib
import inspect
from collections.abc import Callable
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import joblib

_DIGEST_LENGTH = 8


def function_name(function: Callable[..., Any]) -> str:
    """Its own name. A lambda or a ``partial`` has none, so it gets a hash of what it does."""
    name: str = getattr(function, "__name__", type(function).__name__)
    if name != "<lambda>" and not isinstance(function, partial):
        return name
    return f"{name.strip('<>')}-{_digest(function, ())[:_DIGEST_LENGTH]}"


def digest_of(value: Any) -> str:
    """A hash of a value, which looks inside functions that have no name."""
    return _digest(value, ())


def _digest(value: Any, within: tuple[int, ...]) -> str:
    parts = None if id(value) in within else _parts(value)
    if parts is not None:
        value = [_digest(part, (*within, id(value))) for part in parts]
    with contextlib.suppress(Exception):  # What cannot be pickled goes by its type.
        return str(joblib.hash(value))
    return type(value).__name__


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, partial):
        return [value.func, value.args, sorted(value.keywords.items())]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType) and "<" in value.__qualname__:  # No module holds it.
        used = inspect.getclosurevars(value)
        variables = sorted({**used.globals, **used.nonlocals}.items())
        return [value.__code__, value.__defaults__, value.__kwdefaults__, variables]
    if isinstance(value, frozenset):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, tuple | list) else None
