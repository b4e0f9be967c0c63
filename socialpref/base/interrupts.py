"""Ctrl-C at moments when it must wait, such as while compiled code runs."""

import signal
import threading
from types import FrameType
from typing import Any


class HeldInterrupt:
    """Hold Ctrl-C back for the length of a ``with`` block, and deliver it on the way out.

    A ``KeyboardInterrupt`` raised inside a callback from compiled code would be printed and lost.
    So the callback looks at ``pending`` and asks the kernel to stop. A second Ctrl-C is not held.
    """

    def __init__(self) -> None:
        self.pending = False
        self._handler: Any = None

    def __enter__(self) -> "HeldInterrupt":
        on_main_thread = threading.current_thread() is threading.main_thread()
        if on_main_thread and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._hold)
        return self

    def __exit__(self, *_: object) -> None:
        handler, self._handler = self._handler, None
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
            if self.pending:
                self.pending = False
                handler(signal.SIGINT, None)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        if self.pending:
            self._handler(number, frame)
        self.pending = True
