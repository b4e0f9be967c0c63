"""Counting a kernel's work, and stopping it at a limit, on Ctrl-C, or when its game fails."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.interrupts import HeldInterrupt
from socialpref.rules.calls import call
from socialpref.rules.game import Game
from socialpref.rules.jit import helper

NODES, NODE_LIMIT, NEXT_POLL, POLL, STOPPED = range(5)

_NO_LIMIT = 2**62
_POLL_SECONDS = 0.002
_FIRST_POLL_NODES = 16
_Callback = ctypes.CFUNCTYPE(None)


@helper
def spend(meter: Ints, nodes: int) -> bool:
    """Count work, and say whether the kernel must now stop. Once true, it stays true."""
    meter[NODES] += nodes
    if meter[NODES] >= meter[NEXT_POLL]:
        call(meter[POLL], ())
    stopped: bool = meter[STOPPED] != 0
    return stopped


class Meter:
    """A budget. Inside ``with meter.running() as words``, kernels pass ``words`` to ``spend``.

    ``spend`` calls back into Python every few milliseconds, which is also what lets Python's
    signal handlers run. The clock starts when the meter is made.
    """

    def __init__(self, game: Game, nodes: int | None = None, seconds: float | None = None) -> None:
        self._game = game
        self._started = perf_counter()
        self._deadline = math.inf if seconds is None else self._started + seconds
        self._interrupt = HeldInterrupt()
        self._interval = _FIRST_POLL_NODES
        self._polled_at = perf_counter()
        self._words = np.zeros(STOPPED + 1, dtype=np.int64)
        self._words[NODE_LIMIT] = _NO_LIMIT if nodes is None else min(nodes, _NO_LIMIT)
        self._words[NEXT_POLL] = min(self._interval, self._words[NODE_LIMIT])

    @property
    def nodes(self) -> int:
        return int(self._words[NODES])

    @property
    def stopped(self) -> bool:
        return bool(self._words[STOPPED])

    @property
    def time_used(self) -> float:
        """The share of the time limit that has passed; 0 if there is none."""
        return (perf_counter() - self._started) / max(self._deadline - self._started, 1e-9)

    def stop(self) -> None:
        """Stop the kernel, which may be running on another thread."""
        self._words[STOPPED] = True

    @contextmanager
    def running(self) -> Iterator[Ints]:
        callback = _Callback(self._poll)
        self._words[POLL] = ctypes.cast(callback, ctypes.c_void_p).value or 0
        with self._game.running(), self._interrupt:
            yield self._words

    def _poll(self) -> None:
        now, nodes, limit = perf_counter(), self.nodes, int(self._words[NODE_LIMIT])
        if nodes >= limit or now >= self._deadline or self._interrupt.pending or self._game.failed:
            self.stop()
        # A node costs nanoseconds in one game and milliseconds in another.
        pace = _POLL_SECONDS / max(now - self._polled_at, 1e-9)
        self._interval = max(1, int(self._interval * min(pace, 8)))
        self._polled_at = now
        self._words[NEXT_POLL] = _NO_LIMIT if self.stopped else min(nodes + self._interval, limit)
