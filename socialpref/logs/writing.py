"""Writing logs, so that no finished game is ever lost."""

import contextlib
import gzip
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from socialpref.base.errors import InputError
from socialpref.files import PathLike, check_can_write, replacing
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

    def __init__(self, path: PathLike, *, keep_bytes: int = 0) -> None:
        """Open ``path``, dropping all but its first ``keep_bytes``."""
        self._path = path
        try:
            self._file = Path(path).open("ab", buffering=0)  # noqa: SIM115
            if Path(path).is_file():
                self._file.truncate(keep_bytes)
        except OSError as error:
            raise self._failure(error) from None
        self._size = keep_bytes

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
        self._file.close()

    def _failure(self, error: OSError) -> InputError:
        return InputError(f"cannot write {os.fspath(self._path)}: {error.strerror}")


def _encode(record: GameRecord, path: PathLike) -> bytes:
    """Gzip each game alone: the members join into one stream, and a torn one costs one game."""
    line = to_line(record).encode()
    return gzip.compress(line, mtime=0) if os.fspath(path).lower().endswith(".gz") else line
