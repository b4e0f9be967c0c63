"""Naming an argument in a message as its reader would write it: as a flag, or in Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_command = ContextVar("in_command", default=False)


@contextmanager
def as_flags() -> Iterator[None]:
    token = _in_command.set(True)
    try:
        yield
    finally:
        _in_command.reset(token)


def argument(name: str, value: object = None) -> str:
    """``--game pig`` within a command, and otherwise ``game="pig"``."""
    if _in_command.get():
        return f"--{name}" if value is None else f"--{name} {value}"
    return f"{name}=" if value is None else f'{name}="{value}"'
