"""A file's bytes, whether it is plain, compressed or a pipe."""

import gzip
import hashlib
import io
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from socialpref.base.errors import InputError, quote, warn
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_DOCUMENT_BYTES, MIB
from socialpref.files.paths import STANDARD_INPUT, PipeCopy, display_name, is_litter, possible

Stream: TypeAlias = "io.BufferedReader[Any]"

ZIP_MAGIC = b"PK\x03\x04"
_GZIP_MAGIC = b"\x1f\x8b"
_BUFFER_BYTES = MIB // 16


@contextmanager
def open_bytes(path: str) -> Iterator[Stream]:
    """Open a file or ``-``, unpacking gzip, bzip2, xz, zstd or zip, whatever its name."""
    with _opened(possible(path)) as (stream, is_packed):
        if is_packed and is_file(path):
            status = Path(path).stat()
            _check_size(_unpacked_size(path, status.st_size, status.st_mtime_ns), path)
        yield stream


def read_whole(stream: Stream, name: str) -> bytes:
    data = io.BytesIO()
    while block := stream.read(MIB):
        if data.tell() + data.write(block) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name}: larger than {MAX_DOCUMENT_BYTES // MIB:,} MiB")
    return data.getvalue()


@contextmanager
def reporting_damage(name: str, what: str) -> Iterator[None]:
    """Others' parsers raise all sorts on a damaged file, and Rust's panics are no ``Exception``."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        cause = str(error).strip().partition("\n")[0][:100] or type(error).__name__
        raise InputError(f"{name}: damaged {what} ({cause})") from error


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


def distinct(paths: Iterable[str]) -> list[str]:
    """Without the files that hold just what an earlier one does, each of which gets a warning."""
    paths, kept = list(paths), list[str]()
    alike: dict[str, list[str]] = {}
    for path in paths:
        earlier = alike.setdefault(_digest(path, _BUFFER_BYTES) if paths[1:] else path, [])
        whole = _digest(path) if earlier else ""
        if twin := next((other for other in earlier if _digest(other) == whole), None):
            again = "is given twice" if twin == path else f"holds the same as {display_name(twin)}"
            warn(f"{display_name(path)} {again}, so it is counted once")
        else:
            earlier.append(path)
            kept.append(path)
    return kept


def _digest(path: str, length: int = sys.maxsize) -> str:
    """Of a file's first bytes, once unpacked. A pipe or a damaged file stands for itself."""
    digest = hashlib.blake2b()
    with suppress(InputError):
        if is_file(path):
            with _opened(path) as (stream, _):
                while length > 0 and (block := stream.read(_BUFFER_BYTES)):
                    digest.update(block)
                    length -= len(block)
            return digest.hexdigest()
    return path


def is_file(path: str) -> bool:
    return path != STANDARD_INPUT and Path(path).is_file()


@contextmanager
def _opened(path: str) -> Iterator[tuple[Stream, bool]]:
    """The contents, and whether they had to be unpacked."""
    from xopen import xopen

    try:
        with ExitStack() as stack:
            is_piped = path == STANDARD_INPUT
            raw = sys.stdin.buffer if is_piped else stack.enter_context(Path(path).open("rb"))
            # This has no name, so xopen goes by the content.
            stream = io.BufferedReader(_Guarded(raw, path, is_packed=False), _BUFFER_BYTES)
            if stream.peek(4).startswith(ZIP_MAGIC):
                contents = _unzip(read_whole(stream, display_name(path)), display_name(path))
            elif stream.peek(2).startswith(_GZIP_MAGIC):
                # xopen's faster reader drops the last games before a tear; this one keeps them.
                contents = gzip.GzipFile(fileobj=stream)
            else:
                contents = xopen(stream, "rb", threads=0)
            if contents is stream:
                yield stream, False
            else:
                stack.enter_context(contents)
                yield io.BufferedReader(_Guarded(contents, path), _BUFFER_BYTES), True
    except OSError as error:
        raise InputError(f"{display_name(path)}: {error.strerror or error}") from None


def _unzip(data: bytes, name: str) -> Any:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""
    with reporting_damage(name, "xlsx or zip file"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [each for each in archive.namelist() if not (each[-1] == "/" or is_litter(each))]
        if "xl/workbook.xml" in members:
            return io.BytesIO(data)
        if len(members) != 1:
            raise InputError(
                f"{name}: an archive of {len(members):,} files, {quote(members)}, and no xlsx "
                "workbook; unpack it, or save it as xlsx or CSV"
            )
        return archive.open(members[0])


@lru_cache  # A file is opened more than once; its size and time tell whether it is the same.
def _unpacked_size(path: str, _size: int, _modified: int) -> int:
    """Counted as far as the limit. Parsing would take far longer to get there."""
    with _opened(path) as (stream, _), suppress(InputError):
        while stream.read1(MIB):
            pass
    return int(stream.raw.given)


def _check_size(size: int, path: str) -> None:
    if size > MAX_DECOMPRESSED_BYTES:
        limit = MAX_DECOMPRESSED_BYTES // MIB
        raise InputError(f"{display_name(path)}: unpacks to more than {limit:,} MiB")


class _Guarded(io.RawIOBase):
    """A stream that reports damage, and unpacking past the limit, as bad input."""

    def __init__(self, stream: Any, path: str, *, is_packed: bool = True) -> None:
        self._stream, self._path, self._is_packed, self.given = stream, path, is_packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        what = "gzip or other compressed data" if self._is_packed else "file"
        with reporting_damage(display_name(self._path), what):
            # read1 hands over what precedes a break in the stream; read would lose it.
            data = self._stream.read1(len(buffer))
        self.given += len(data)
        if self._is_packed:
            _check_size(self.given, self._path)
        buffer[: len(data)] = data
        return len(data)
