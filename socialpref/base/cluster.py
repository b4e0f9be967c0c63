"""Running tasks on a Dask cluster, whose workers may come and go."""

import itertools
import logging
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from socialpref.base.errors import InputError, needs_extra, quote
from socialpref.base.hints import argument

_TASKS_PER_THREAD = 4
_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 0.5


class WorkersError(InputError):
    """The workers or their cluster failed partway. The results that came before stand."""


def on_dask(task: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    with needs_extra("dask", argument("scheduler")):
        from distributed import Client, KilledWorker

    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {quote(address)}: {error}") from None
    with _silenced("distributed"), _silenced("distributed.client"), client:
        try:
            yield from _keeping_busy(client, (partial(task, item) for item in items))
        except KilledWorker:
            raise WorkersError(f"the workers at {quote(address)} keep dying") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, _connection_errors()):
                raise
            raise WorkersError(f"the Dask scheduler at {quote(address)} has gone") from None


def _keeping_busy(client: Any, tasks: Iterator[Callable[[], Any]]) -> Iterator[Any]:
    """Keep a few tasks in hand for each thread. Workers come and go, so they are counted often."""
    running: deque[Any] = deque()
    threads, counted_at = 0, -math.inf
    while True:
        if time.monotonic() - counted_at >= _RECOUNT_SECONDS:
            threads, is_first = sum(client.nthreads().values()), counted_at == -math.inf
            counted_at = time.monotonic()
            if is_first and not threads:
                logging.getLogger(__name__).info("Waiting for the scheduler's first worker.")
        wanted = max(_TASKS_PER_THREAD * max(threads, 2) - len(running), 0)
        running.extend(_submit(client, task) for task in itertools.islice(tasks, wanted))
        if not running:
            return
        try:
            running[0].exception(timeout=_RECOUNT_SECONDS)
        except TimeoutError:
            continue
        yield running.popleft().result()


def _submit(client: Any, task: Callable[[], Any]) -> Any:
    """Send a task with its data, however large, so that the scheduler can run it again.

    Dask advises scattering large data instead, but what is scattered is lost with its worker.
    """
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        return client.submit(task, pure=False)


def _connection_errors() -> tuple[type[BaseException], ...]:
    from distributed.comm.core import CommClosedError

    return CancelledError, CommClosedError


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Dask logs pages of tracebacks for what we report in a line."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
