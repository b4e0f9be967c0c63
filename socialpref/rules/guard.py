"""Calling users' Python from compiled code, which neither exceptions nor bad values may reach."""

import ctypes
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.base.interrupts import HeldInterrupt
from socialpref.base.limits import MAX_SCORE
from socialpref.rules.kernels import OVER, Kernels, c_prototype

_RAISED_BY_GAME = "This was raised by the game's own code."


class Guard:
    """Turns Python functions into kernels.

    The first exception is kept, and ``running`` raises it again. Until then every call returns at
    once: ``mover`` says that the game is over, and the others write nothing.
    """

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self._lock = threading.RLock()
        self._callbacks: dict[int, Any] = {}  # An address is good only while its callback lives.

    def address(self, kernel: str, function: Callable[..., int | None]) -> int:
        """``function`` takes the kernel's arguments after ``rules``, with pointers as addresses."""

        def guarded(_rules: int, *arguments: int) -> int | None:
            if self.error is None:
                try:
                    return function(*arguments)
                except BaseException as error:
                    self.error = error
            return OVER if kernel == "mover" else 1

        callback = c_prototype(kernel)(guarded)
        address = ctypes.cast(callback, ctypes.c_void_p).value or 0
        self._callbacks[address] = callback
        return address

    def serves(self, kernels: Kernels) -> bool:
        return not self._callbacks.keys().isdisjoint(kernels)

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._lock, HeldInterrupt():
            try:
                yield
            finally:
                error, self.error = self.error, None
                if error is not None:
                    if not raised_by_game(error):
                        error.add_note(_RAISED_BY_GAME)
                    raise error


def raised_by_game(error: BaseException) -> bool:
    """Whether the fault is the game's, and not that of the agent that was searching it."""
    return _RAISED_BY_GAME in getattr(error, "__notes__", ())


def write_numbers(numbers: Iterable[float], address: int, count: int, source: str) -> None:
    """Hand a kernel exactly ``count`` finite numbers, which the function ``source`` returned."""
    (ctypes.c_double * count).from_address(address)[:] = [*checked_numbers(numbers, count, source)]


def checked_numbers(numbers: Iterable[float], count: int, source: str) -> list[float]:
    try:
        values = [float(number) for number in numbers]
    except (TypeError, ValueError, OverflowError):
        values = []
    if len(values) != count or not all(abs(value) <= MAX_SCORE for value in values):
        raise InputError(f"{source}() returned {quote(numbers)}, not {count} finite numbers")
    return values
