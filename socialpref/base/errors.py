"""The errors and warnings that a user can act on. Anything else that is raised is a fault."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from socialpref.base.text import printable

_LONGEST_QUOTE = 60


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the place, then the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())  # A file's name, too, is a user's text.


class SpecError(InputError):
    """A spec with an unknown name or key, or a value that its key does not take."""


class IllegalMoveError(InputError):
    """A move that cannot be read, or that the rules forbid."""


class SocialprefWarning(UserWarning):
    """The result stands, but something about it deserves a look."""


def warn(message: str) -> None:
    warnings.warn(printable(message), SocialprefWarning, stacklevel=3)


def quote(value: object) -> str:
    """Show a user's value in a message: on one line, control characters escaped, and short."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the way to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the socialpref folder'
        ) from error
