"""A file's bytes, whether it is plain, gzipped or a pipe."""

import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MIB
from socialpref.files.paths import STANDARD_INPUT, PipeCopy, display_name, possible

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_BEST_RATIO = 1032
_GZIP_DAMAGE = EOFError, zlib.error, gzip.BadGzipFile
_BUFFER_BYTES = MIB // 16


@contextmanager
def open_bytes(path: str) -> Iterator["io.BufferedReader[Any]"]:
    """Open a file or ``-``, decompressing it if it is gzip, whatever its name."""
    possible(path)
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
            if path != STANDARD_INPUT:
                stack.enter_context(raw)
            stream = io.BufferedReader(_Counted(raw, path, sys.maxsize), _BUFFER_BYTES)
            if stream.peek(2).startswith(_GZIP_MAGIC):
                limit = MAX_DECOMPRESSED_BYTES
                unpacked = _Counted(gzip.GzipFile(fileobj=stream), path, limit)
                if path != STANDARD_INPUT and Path(path).is_file():
                    status = Path(path).stat()
                    unpacked.check(_unpacked_size(path, status.st_size, status.st_mtime_ns))
                stream = io.BufferedReader(unpacked, _BUFFER_BYTES)
            yield stream
    except OSError as error:
        raise InputError(f"{display_name(path)}: {error.strerror or error}") from None


@contextmanager
def rereadable(paths: Iterable[str]) -> Iterator[list[str]]:
    """The same files, with each pipe copied to disk under its old name, so it can be read twice."""
    with ExitStack() as stack:
        kept = []
        for path in paths:
            if path == STANDARD_INPUT or not Path(path).is_file():
                copy = PipeCopy(Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy"))
                with open_bytes(path) as stream, Path(copy).open("wb") as target:
                    while target.tell() <= MAX_DECOMPRESSED_BYTES and (block := stream.read(MIB)):
                        target.write(block)
                    if stream.peek(1):
                        limit = MAX_DECOMPRESSED_BYTES // MIB
                        raise InputError(f"{display_name(path)}: more than {limit:,} MiB in a pipe")
                copy.original, path = path, copy
            kept.append(path)
        yield kept


@lru_cache  # A file is opened more than once; its size and time tell whether it is the same.
def _unpacked_size(path: str, size: int, _modified: int) -> int:
    """Counted as far as the limit, if it could pass that. Parsing would take far longer to."""
    total = 0
    if size * _GZIP_BEST_RATIO > MAX_DECOMPRESSED_BYTES:
        with gzip.open(path) as stream, suppress(*_GZIP_DAMAGE):
            while total <= MAX_DECOMPRESSED_BYTES and (block := stream.read1(_BUFFER_BYTES)):
                total += len(block)
    return total


class _Counted(io.RawIOBase):
    """A stream that refuses to give more than ``limit`` bytes, and reports damage as bad input."""

    def __init__(self, stream: Any, path: str, limit: int) -> None:
        self._stream, self._name, self._limit, self._given = stream, display_name(path), limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            # read1 hands over what precedes a break in a gzip stream; read would lose it.
            data = self._stream.read1(len(buffer))
        except _GZIP_DAMAGE as error:
            raise InputError(f"{self._name}: damaged gzip data ({error})") from None
        self._given += len(data)
        self.check(self._given)
        buffer[: len(data)] = data
        return len(data)

    def check(self, size: int) -> None:
        if size > self._limit:
            raise InputError(f"{self._name}: unpacks to more than {self._limit // MIB:,} MiB")
