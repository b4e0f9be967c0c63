"""Spreading work over cores or a Dask cluster, with results in the order of the work."""

import atexit
import gc
import itertools
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from socialpref.base.cluster import WorkersError, on_dask
from socialpref.base.errors import InputError, SocialprefWarning, warn
from socialpref.base.hints import argument, as_flags, in_command
from socialpref.base.imports import ImportedFiles
from socialpref.base.interrupts import HeldInterrupt

Item = TypeVar("Item")
Result = TypeVar("Result")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_TASKS_WORTH_WORKERS = 8  # of about half a second each, against the two that workers take to start
_TASK_QUEUES: set[Any] = set()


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


def workers_in_use() -> Workers:
    return _WORKERS.get()


def shared_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    count: int,
    *,
    are_brief: bool = False,
) -> Iterator[Result]:
    """:func:`ordered_map` of ``count`` items on the workers in use, if the work is worth it.

    Workers that the user asked for are always used. Others are not, for few or brief tasks.
    """
    jobs, scheduler = _WORKERS.get()
    is_little = are_brief or count < _TASKS_WORTH_WORKERS
    if count < 2 or (jobs is None and scheduler is None and is_little):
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
    from joblib.externals.loky.process_executor import TerminatedWorkerError
    from joblib.parallel import get_active_backend

    _ignore_stale_tasks()
    can_stream = get_active_backend()[0].supports_return_generator
    pool = Parallel(
        jobs or -1,
        backend=None if can_stream else "loky",
        return_as="generator",
        max_nbytes=None,  # A memory map would be read-only, which numba types differently.
        initializer=_start_worker,
        initargs=(_lifeline()[0],),
    )
    try:
        with ExitStack() as stack:
            with _starting_workers():
                outcomes = pool(delayed(task)(item) for item in items)
                stack.callback(_close_quietly, outcomes)
                _hold_task_queues()
            for outcome in outcomes:  # noqa: UP028 (`yield from` would close it, and not quietly)
                yield outcome
    except TerminatedWorkerError:
        raise WorkersError(
            f"a worker was killed or crashed; if memory ran out, try fewer with {argument('jobs')}"
        ) from None


def _close_quietly(outcomes: Any) -> None:
    with warnings.catch_warnings(action="ignore"):  # Stopping early is no news to the caller.
        outcomes.close()


@cache
def _ignore_stale_tasks() -> None:
    """Keep loky from printing a traceback when it is stopped with tasks still queued.

    Its manager thread drops those tasks, kills the workers, and then looks the tasks up.
    """
    report = threading.excepthook

    def report_others(failure: threading.ExceptHookArgs) -> None:
        flags = getattr(failure.thread, "executor_flags", None)
        if not (failure.exc_type is KeyError and getattr(flags, "kill_workers", False)):
            report(failure)

    threading.excepthook = report_others


def _hold_task_queues() -> None:
    """Keep each of loky's task queues alive until the thread that feeds it has ended.

    That daemon thread would otherwise free a stopped pool's semaphores. If the interpreter exits
    meanwhile, it is cut short, and loky warns of a leak.
    """
    for thread in threading.enumerate():
        if queue := getattr(thread, "call_queue", None):
            _TASK_QUEUES.add(queue)
    for queue in [*_TASK_QUEUES]:
        feeder = queue._thread  # noqa: SLF001 (loky offers no other way to it)
        if feeder and not feeder.is_alive():
            _TASK_QUEUES.discard(queue)


@contextmanager
def _starting_workers() -> Iterator[None]:
    """Put off Ctrl-C until the workers are started, and keep it from them for good.

    A terminal sends it to every process, and a worker that is still importing would print a
    traceback. Workers inherit this thread's blocked signals, and it is this process that ends them.
    """
    with HeldInterrupt(), ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # Starting it later would unblock the signal.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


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

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows cannot block it.
    collect_rarely()
    threading.Thread(target=exit_with_parent, daemon=True).start()
