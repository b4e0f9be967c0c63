"""A file's text, in whatever encoding and with whatever line ends it was saved."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import Any

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DOCUMENT_BYTES, MAX_LINE_LENGTH, MIB
from socialpref.files.paths import display_name
from socialpref.files.streams import open_bytes

_LEGACY_BYTES = "socialpref-windows-1252"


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
