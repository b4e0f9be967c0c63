"""Spreading work over cores or a Dask cluster, with results in the order of the work."""

import atexit
import gc
import itertools
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from socialpref.base.cluster import on_dask
from socialpref.base.errors import InputError, SocialprefWarning, warn
from socialpref.base.hints import as_flags, in_command
from socialpref.base.imports import ImportedFiles

Item = TypeVar("Item")
Result = TypeVar("Result")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_TASKS_WORTH_WORKERS = 8  # of about half a second each, against the two that workers take to start


class Workers(NamedTuple):
    """Where a fit may send its tasks: to ``jobs`` processes, or to the cluster at ``scheduler``."""

    jobs: int | None = 1
    scheduler: str | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let :func:`shared_map` use them, on this thread."""
        token = _WORKERS.set(self)
        try:
            yield
        finally:
            _WORKERS.reset(token)


_WORKERS = ContextVar("workers", default=Workers())  # noqa: B039 (it is immutable)


def shared_map(
    function: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """:func:`ordered_map` of ``count`` items on the workers in use, if the work is worth it."""
    jobs, scheduler = _WORKERS.get()
    if count < 2 or (jobs is None and scheduler is None and count < _TASKS_WORTH_WORKERS):
        return map(function, items)
    return ordered_map(partial(_alone, function), items, jobs=jobs, scheduler=scheduler)


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """``map``, lazily and in order, on ``jobs`` processes or on the cluster at ``scheduler``.

    ``jobs=None`` or -1 uses every core. Workers' warnings are given again here. A lost Dask
    worker's tasks are run again, so ``function`` must depend on nothing but its item.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"jobs must be at least 1, or -1 for every core, not {jobs}")
    items = iter(items)
    if scheduler is None:
        start = [] if jobs == 1 else list(itertools.islice(items, 2))
        items = itertools.chain(start, items)
        if len(start) < 2:
            yield from map(function, items)
            return
    task = partial(_on_worker, ImportedFiles(), in_command(), function)
    outcomes = (
        _on_cores(task, items, jobs) if scheduler is None else on_dask(task, items, scheduler)
    )
    for result, messages in outcomes:
        for message in messages:
            warn(message)
        yield result


def collect_rarely() -> None:
    """For a process of our own. The collector would scan all that is imported many times, and
    again on the way out, which costs a fifth of a short command.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep linear algebra on this thread. Ours gains nothing from more threads, which spin while
    they wait, and make a small solve ten times as slow when another core is busy.
    """
    with _thread_pools().limit(limits=1):
        yield


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while batch := list(itertools.islice(stream, size)):
        yield batch


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _alone(function: Callable[[Item], Result], item: Item) -> Result:
    """A task starts no workers of its own, and its sums round alike wherever it runs."""
    with Workers().in_use(), one_thread():
        return function(item)


def _on_worker(
    _: ImportedFiles, flags: bool, function: Callable[[Item], Result], item: Item
) -> tuple[Result, list[str]]:
    with as_flags(flags), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SocialprefWarning)
        result = function(item)
    ours = (str(each.message) for each in caught if each.category is SocialprefWarning)
    return result, list(dict.fromkeys(ours))


def _on_cores(
    task: Callable[[Item], Any], items: Iterable[Item], jobs: int | None
) -> Iterator[Any]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    can_stream = get_active_backend()[0].supports_return_generator
    pool = Parallel(
        jobs or -1,
        backend=None if can_stream else "loky",
        return_as="generator",
        max_nbytes=None,  # A memory map would be read-only, which numba types differently.
        initializer=_start_worker,
        initargs=(_lifeline()[0],),
    )
    outcomes = pool(delayed(task)(item) for item in items)
    try:
        for outcome in outcomes:  # noqa: UP028 (`yield from` would close it before the filter)
            yield outcome
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Stopping early is no news to the caller.
            outcomes.close()


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nothing is sent through. It closes when this process ends, however it ends."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _start_worker(lifeline: Any) -> None:
    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    collect_rarely()
    threading.Thread(target=exit_with_parent, daemon=True).start()
