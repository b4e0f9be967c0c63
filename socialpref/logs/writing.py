"""Writing logs, so that no finished game is ever lost."""

import contextlib
import gzip
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Self

from socialpref.base.errors import InputError
from socialpref.files import PathLike, check_can_write, replacing
from socialpref.files.locking import sole_writer
from socialpref.logs.json_lines import to_line
from socialpref.logs.record import GameRecord


def write_logs(records: Iterable[GameRecord], path: PathLike, *, overwrite: bool = False) -> None:
    """Write records as JSON Lines, gzipped if ``path`` ends in ``.gz``. It is all or nothing."""
    check_can_write(path, overwrite=overwrite)
    with replacing(path) as stream:
        for record in records:
            stream.write(_encode(record, path))


class LogAppender:
    """A log that grows a game at a time. Each game is handed to the system whole, at once."""

    def __init__(self, path: PathLike, *, may_exist: bool) -> None:
        """Open ``path`` and lock it against other writers. Nothing in it is changed yet."""
        self._path, self._size = path, 0
        self._is_device = Path(path).exists() and not Path(path).is_file()
        mode = "ab" if self._is_device else "a+b" if may_exist else "x+b"
        with contextlib.ExitStack() as stack:
            if not self._is_device:
                stack.enter_context(sole_writer(path))
            try:
                self._file: IO[bytes] = stack.enter_context(Path(path).open(mode, buffering=0))
            except OSError as error:
                raise self._failure(error) from None
            self._held = stack.pop_all()

    def reader(self) -> IO[bytes]:
        """What is there already."""
        if self._is_device:
            return io.BytesIO()
        self._file.seek(0)
        return open(self._file.fileno(), "rb", closefd=False)

    def keep(self, size: int) -> None:
        """Drop all but the first ``size`` bytes."""
        if not self._is_device:
            try:
                self._size = self._file.truncate(size)
            except OSError as error:
                raise self._failure(error) from None

    def append(self, record: GameRecord) -> None:
        data = memoryview(_encode(record, self._path))
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError as error:
            with contextlib.suppress(OSError):
                self._file.truncate(self._size)
            raise self._failure(error) from None
        self._size += written

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def _failure(self, error: OSError) -> InputError:
        return InputError(f"cannot write {os.fspath(self._path)}: {error.strerror}")


def _encode(record: GameRecord, path: PathLike) -> bytes:
    """Gzip each game alone: the members join into one stream, and a torn one costs one game."""
    line = to_line(record).encode()
    return gzip.compress(line, mtime=0) if os.fspath(path).lower().endswith(".gz") else line
