"""Naming an argument in a message as its reader would write it: as a flag, or in Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_command = ContextVar("in_command", default=False)


def in_command() -> bool:
    return _in_command.get()


@contextmanager
def as_flags(flags: bool = True) -> Iterator[None]:
    token = _in_command.set(flags)
    try:
        yield
    finally:
        _in_command.reset(token)


def argument(name: str, value: object = None) -> str:
    """``--game pig`` within a command, and otherwise ``game="pig"``.

    A pair is an entry of a dict: ``--columns player=id``, or ``columns={"player": "id"}``.
    """
    if value is None or value is True:
        return f"--{name.replace('_', '-')}" if in_command() else f"{name}={value or ''}"
    if isinstance(value, tuple):
        key, entry = value
        return f"--{name} {key}={entry}" if in_command() else f'{name}={{"{key}": "{entry}"}}'
    return f"--{name} {value}" if in_command() else f'{name}="{value}"'
