"""Opening users' files as they really save them, and writing without losing what was there."""

import codecs
import errno
import glob
import gzip
import io
import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeAlias

from socialpref.errors import InputError, quote
from socialpref.limits import (
    MAX_DECOMPRESSED_BYTES,
    MAX_DOCUMENT_BYTES,
    MAX_LINE_LENGTH,
    MAX_NESTING,
    MIB,
)

PathLike: TypeAlias = str | os.PathLike[str]
STANDARD_INPUT = "-"

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_BEST_RATIO = 1032
_GZIP_DAMAGE = EOFError, zlib.error, gzip.BadGzipFile
_BUFFER_BYTES = MIB // 16
_JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_JSON_BRACKET = re.compile(r"[][{}]")
_LEGACY_BYTES = "socialpref-windows-1252"


def expand(paths: Iterable[PathLike], suffixes: Collection[str]) -> Iterator[str]:
    """Resolve folders and globs to files. A folder gives those with one of ``suffixes``."""
    for path in map(_possible, paths):
        if path == STANDARD_INPUT or os.path.lexists(path):
            matches = [path]
        else:
            matches = sorted(glob.glob(os.path.expanduser(path), recursive=True))  # noqa: PTH111, PTH207
        if not matches:
            raise InputError(f"{path}: no such file")
        for match in matches:
            yield from _files_in(match, suffixes) if Path(match).is_dir() else [match]


def suffix_of(path: str) -> str:
    """The extension in lower case, without its dot, looking through ``.gz``."""
    return Path(path.lower().removesuffix(".gz")).suffix.lstrip(".")


def display_name(path: str) -> str:
    path = path.original if isinstance(path, _Copy) else path
    return "standard input" if path == STANDARD_INPUT else path


@contextmanager
def rereadable(paths: Iterable[str]) -> Iterator[list[str]]:
    """The same files, with each pipe copied to disk under its old name, so it can be read twice."""
    with ExitStack() as stack:
        kept = []
        for path in paths:
            if path == STANDARD_INPUT or not Path(path).is_file():
                copy = _Copy(Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy"))
                with open_bytes(path) as stream, Path(copy).open("wb") as target:
                    while target.tell() <= MAX_DECOMPRESSED_BYTES and (block := stream.read(MIB)):
                        target.write(block)
                    if stream.peek(1):
                        limit = MAX_DECOMPRESSED_BYTES // MIB
                        raise InputError(f"{display_name(path)}: more than {limit:,} MiB in a pipe")
                copy.original, path = path, copy
            kept.append(path)
        yield kept


@contextmanager
def open_bytes(path: str) -> Iterator["io.BufferedReader[Any]"]:
    """Open a file or ``-``, decompressing it if it is gzip, whatever its name."""
    _possible(path)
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


def read_lines(path: str) -> Iterator[str]:
    """Stream a text file's lines. Every kind of line end reads as ``\\n``."""
    with open_bytes(path) as stream:
        yield from decode_lines(stream, display_name(path))


def decode_lines(stream: "io.BufferedReader[Any]", name: str) -> Iterator[str]:
    """Decode UTF-8, UTF-16 or UTF-32. Bytes that are not UTF-8 are taken for Windows-1252."""
    text = io.TextIOWrapper(stream, _encoding(stream.peek(4)[:4]), errors=_LEGACY_BYTES)
    number = 0
    while line := text.readline(MAX_LINE_LENGTH + 1):
        number += 1
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"{name}, line {number}: longer than {MAX_LINE_LENGTH:,} characters")
        yield line.lstrip("\ufeff")  # Files joined with `cat` have marks in the middle.


def join_lines(lines: Iterable[str], name: str) -> str:
    """The whole text, for formats that cannot be streamed."""
    text = io.StringIO()
    for line in lines:
        if text.tell() + text.write(line) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name}: larger than {MAX_DOCUMENT_BYTES // MIB:,} MiB")
    return text.getvalue()


def check_json_nesting(text: str) -> None:
    if text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for bracket in _JSON_BRACKET.finditer(_JSON_STRING.sub("", text)):
            depth += 1 if bracket[0] in "[{" else -1
            if depth > MAX_NESTING:
                raise InputError(f"JSON nested more than {MAX_NESTING} levels deep")


def parse_json(text: str, parse_float: Callable[[str], object] | None = None) -> Any:
    """Parse JSON, or raise ``InputError`` with the cause. The caller adds the place."""
    check_json_nesting(text)
    try:
        return json.loads(text, parse_float=parse_float)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise InputError(f"not valid JSON: {error.msg} ({line}column {error.colno})") from None
    except ValueError:
        raise InputError("not valid JSON: a number has too many digits") from None


def read_json(path: PathLike) -> Any:
    name = os.fspath(path)
    text = join_lines(read_lines(name), name)
    try:
        return parse_json(text, lambda number: whole_if_it_is(float(number)))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def whole_if_it_is(value: Any) -> Any:
    """Many tools write 2 as ``2.0``."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
    return int(value) if is_whole else value


def check_can_write(path: PathLike, *, overwrite: bool) -> None:
    """Refuse an output path before any long work is done for it."""
    target = Path(_possible(path))
    if target.is_dir():
        raise InputError(f"{target} is a folder")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}")
    if target.is_file() and not overwrite:
        raise InputError(f"{target} exists; pass --overwrite to replace it")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all: a kill or a full disk leaves the earlier one as it was."""
    target = Path(path)
    is_device = target.exists() and not target.is_file()
    target = target if is_device else target.resolve()
    draft = target if is_device else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            if not is_device:
                os.fsync(stream.fileno())
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="replace"))


def _possible(path: PathLike) -> str:
    """Refuse what the system cannot even look for, such as a name with a NUL or a very long one."""
    try:
        Path(path).stat()
    except (ValueError, OSError) as error:
        if getattr(error, "errno", errno.ENAMETOOLONG) == errno.ENAMETOOLONG:
            raise InputError(f"{quote(os.fspath(path))} cannot be a file's name") from None
    return os.fspath(path)


@lru_cache  # A file is opened more than once; its size and time tell whether it is the same.
def _unpacked_size(path: str, size: int, _modified: int) -> int:
    """Counted as far as the limit, if it could pass that. Parsing would take far longer to."""
    total = 0
    if size * _GZIP_BEST_RATIO > MAX_DECOMPRESSED_BYTES:
        with gzip.open(path) as stream, suppress(*_GZIP_DAMAGE):
            while total <= MAX_DECOMPRESSED_BYTES and (block := stream.read1(_BUFFER_BYTES)):
                total += len(block)
    return total


class _Copy(str):
    """The path of a pipe's copy."""

    original: str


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


def _files_in(folder: str, suffixes: Collection[str]) -> list[str]:
    found = [
        str(path)
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
        and suffix_of(path.name) in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"{folder}: no files that end in .{', .'.join(sorted(suffixes))}")
    return found


def _encoding(start: bytes) -> str:
    if start in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return "utf-32"
    if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    zeros = tuple(byte == 0 for byte in start)
    unmarked = {(False, True, False, True): "utf-16-le", (True, False, True, False): "utf-16-be"}
    return unmarked.get(zeros, "utf-8")  # type: ignore[arg-type]


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error(_LEGACY_BYTES, _as_windows_1252)
