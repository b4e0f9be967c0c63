"""Keeping a second writer away from a file, while anyone may read it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from socialpref.base.errors import InputError
from socialpref.files.paths import PathLike


@contextmanager
def sole_writer(path: PathLike) -> Iterator[None]:
    """Refuse if another run is writing ``path``, and otherwise keep such runs out.

    The lock is on a hidden file beside it, since a lock on Windows would stop readers as well.
    The system lets go of the lock when its process is killed, and the next run removes the file.
    """
    from filelock import lock_descriptor

    target = Path(path).resolve()
    side_file = target.with_name(f".{target.name}.lock")
    with ExitStack() as stack:
        is_ours = True
        with suppress(OSError):  # Some network drives have no locks.
            stack.callback(_remove_on_windows, side_file)
            lock = stack.enter_context(side_file.open("ab")).fileno()
            with suppress(OSError):
                is_ours = lock_descriptor(lock, blocking=False) and _is_at(lock, side_file)
            if is_ours:
                stack.callback(_remove, side_file)
        if not is_ours:
            raise InputError(f"{os.fspath(path)} is being written by another run")
        yield


def _is_at(descriptor: int, path: Path) -> bool:
    """Whether an open file is still there. The run that held its lock may just have removed it."""
    return path.exists() and os.path.samestat(os.fstat(descriptor), path.stat())


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _remove_on_windows(path: Path) -> None:
    """Windows removes a file only once nobody has it open."""
    if os.name == "nt":
        _remove(path)
