"""The terminal. Results go to standard output; progress and warnings to standard error."""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from socialpref.base.cluster import WorkersError
from socialpref.base.errors import InputError, SocialprefWarning
from socialpref.base.text import printable
from socialpref.files import json_line, json_ready

_write_errors: list[OSError] = []


def say(message: str, style: str = "") -> None:
    """One line on standard error."""
    _console().print(printable(message), style=style, soft_wrap=True)


def show(text: str) -> None:
    """A result, as it is but for control characters."""
    write("\n".join(map(printable, text.split("\n"))) + "\n")


def show_json(value: object) -> None:
    """One line of strict JSON: an unknown number is ``null``."""
    write(json_line(json_ready(value)))


def write(text: str) -> None:
    """To standard output. If that fails, the command goes on, so that its files are still saved."""
    if _write_errors:
        return
    try:
        print(text, end="", flush=True)
    except OSError as error:
        _write_errors.append(error)


def is_read() -> bool:
    """Whether standard output still takes results."""
    return not _write_errors


@contextmanager
def results() -> Iterator[None]:
    """Report at the end that results could not be written, unless their reader had just left."""
    _write_errors.clear()
    try:
        yield
    finally:
        if _write_errors:  # Python would otherwise try to flush them again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error := _write_errors.pop(), BrokenPipeError):
                raise InputError(f"cannot write to standard output: {error.strerror}")


@contextmanager
def resumable(log: Path | None) -> Iterator[None]:
    """Say how to go on, if a run that logs its games is cut short."""
    hint = f"The finished games are in {log}; add --resume to go on."
    try:
        yield
    except KeyboardInterrupt:
        if log is not None and log.exists():
            say(f"Stopped. {hint}")
        raise
    except WorkersError as error:
        advice = "With --out, such a run can go on by --resume." if log is None else hint
        raise WorkersError(f"{error}. {advice}") from None


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar that shows only on a terminal. Yields the function that advances it."""
    console = _console()
    if not console.is_terminal:
        yield lambda _: None
        return

    from rich import progress as bars

    columns = *bars.Progress.get_default_columns()[:2], bars.MofNCompleteColumn()
    clock = bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn()
    with bars.Progress(
        *columns, clock, console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def notices() -> Iterator[None]:
    """Show each of the library's warnings and log messages once, as a plain line."""
    seen: set[str] = set()
    show_others = warnings.showwarning

    def say_once(message: str, style: str) -> None:
        if message not in seen:
            seen.add(message)
            say(message, style)

    def show_warning(message: Any, category: type[Warning], *place: Any) -> None:
        if issubclass(category, SocialprefWarning):
            say_once(f"warning: {message}", "yellow")
        else:
            show_others(message, category, *place)

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say_once(record.getMessage(), "dim")

    logger, handler = logging.getLogger("socialpref"), Handler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SocialprefWarning)
            warnings.showwarning = show_warning  # type: ignore[assignment]
            yield
    finally:
        logger.removeHandler(handler)


def _console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False)
