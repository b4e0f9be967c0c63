"""Naming an argument in a message as its reader would write it: as a flag, or in Python."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

_in_command = ContextVar("in_command", default=False)
_in_browser = ContextVar("in_browser", default=False)


def in_command() -> bool:
    return _in_command.get()


def can_pass_arguments() -> bool:
    """Whether advice about an argument is of any use to the reader."""
    return not _in_browser.get()


def as_flags(flags: bool = True) -> AbstractContextManager[None]:
    return _setting(_in_command, flags)


def in_browser() -> AbstractContextManager[None]:
    return _setting(_in_browser, value=True)


@contextmanager
def _setting(variable: ContextVar[bool], value: bool) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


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
