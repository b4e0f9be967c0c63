"""A folder to work in, which other fits may have open too."""

import os
import secrets
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from filelock import FileLock, lock_descriptor
from platformdirs import user_cache_path

from socialpref.base.errors import InputError
from socialpref.base.hints import argument
from socialpref.files.paths import PathLike, possible

_OURS = "socialpref-cache"  # Nothing outside a folder of this name is ever deleted from a cache.
_PRIVATE = 0o700
_temporary: "weakref.WeakSet[Folder]" = weakref.WeakSet()


class Folder:
    """Whoever has it open holds the lock on a *lease*, which the system frees if they are killed.

    Attributes:
        is_kept: Whether it is a cache. Otherwise it goes when this object or its process does.
        close: Gives up the lease, and removes a temporary folder.
    """

    def __init__(self, path: Path, *, is_kept: bool) -> None:
        self.path, self.is_kept = path, is_kept
        self.lease = path / f"{secrets.token_hex(8)}.lease"
        held = self.lease.open("xb")
        lock_descriptor(held.fileno(), blocking=False)
        self.close = weakref.finalize(self, _leave, held, self.lease, is_kept, os.getpid())

    @classmethod
    def cache(cls, given: PathLike) -> Self:
        path = _within(given)
        with writing_in(path.parent):
            path.mkdir(_PRIVATE, parents=True, exist_ok=True)
            with _gate(path):
                return cls(path, is_kept=True)

    @classmethod
    def temporary(cls) -> Self:
        """Make one among the user's caches, as the system's temporary folder may be in memory."""
        parent = user_cache_path("socialpref", appauthor=False) / "spilled"
        try:
            parent.mkdir(_PRIVATE, parents=True, exist_ok=True)
            with _gate(parent):
                for leftover in parent.glob("fit-*"):
                    if not any(map(_is_held, leftover.glob("*.lease"))):
                        shutil.rmtree(leftover, ignore_errors=True)
                folder = cls(Path(tempfile.mkdtemp(prefix="fit-", dir=parent)), is_kept=False)
        except OSError:  # A service often has no home to write in.
            with writing_in(parent):
                folder = cls(Path(tempfile.mkdtemp(prefix="socialpref-")), is_kept=False)
        _temporary.add(folder)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, _terminate)
        return folder

    def is_at(self, cache: PathLike) -> bool:
        return self.path == _within(cache)

    @contextmanager
    def alone(self) -> Iterator[bool]:
        """Say whether nobody else has the folder open, and let nobody open it meanwhile."""
        with writing_in(self.path), _gate(self.path):
            others = (lease for lease in self.path.glob("*.lease") if lease != self.lease)
            yield not any(map(_is_held, others))


@contextmanager
def writing_in(folder: PathLike) -> Iterator[None]:
    """Report a full disk, or any other failure to write, in one line."""
    try:
        yield
    except OSError as error:
        raise cannot_write(folder, error.strerror or str(error)) from None


def cannot_write(folder: PathLike, cause: str) -> InputError:
    return InputError(
        f"cannot keep the replayed games in {os.fspath(folder)}: {cause}; "
        f"make room there, or name another folder with {argument('cache')}"
    )


def write_whole(path: Path, data: bytes) -> None:
    """Let no reader see a part of a file. It is not synced, as each is checked before use."""
    draft = path.with_name(f"{secrets.token_hex(8)}.draft")
    with writing_in(path.parent):
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _within(cache: PathLike) -> Path:
    return Path(possible(cache)).expanduser().resolve() / _OURS


def _gate(path: Path) -> FileLock:
    return FileLock(path / "gate.lock")


def _is_held(lease: Path) -> bool:
    """Remove the lease if its holder was killed."""
    with suppress(FileNotFoundError):
        with lease.open("r+b") as file:
            if not lock_descriptor(file.fileno(), blocking=False):
                return True
        lease.unlink()
    return False


def _leave(held: IO[bytes], lease: Path, is_kept: bool, owner: int) -> None:
    held.close()
    if os.getpid() != owner:  # A forked child leaves the folder to its parent.
        return
    folder = lease.parent
    with suppress(OSError):
        lease.unlink()
        if not is_kept:  # Under another name, it gets no more files from workers.
            folder = folder.rename(f"{folder}-closed")
    if not is_kept:
        shutil.rmtree(folder, ignore_errors=True)


def _terminate(number: int, _: object) -> None:
    for folder in [*_temporary]:
        folder.close()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
