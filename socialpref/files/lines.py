"""A file's text, in whatever encoding and with whatever line ends it was saved."""

import codecs
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from socialpref.base.errors import InputError, SpecError, quote, warn
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_DOCUMENT_BYTES, MAX_LINE_LENGTH, MIB
from socialpref.files.paths import display_name
from socialpref.files.streams import Stream, is_file, open_bytes

Note: TypeAlias = Callable[[str], object]

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
_WORD = re.compile(r"[^\0-@\[-`{-\x7f]+")
_WORDS_TO_SHOW = 3
_UNDECODED = re.compile("[\ud800-\udfff]")
_KEEP_BYTES = "socialpref-keep-bytes"

# As surrogateescape, which gives up on the bytes below 128 that UTF-16 can leave over.
codecs.register_error(_KEEP_BYTES, lambda error: ("\udcff", error.end))


def text_blocks(path: str) -> Iterator[str]:
    """Read a whole document in blocks, however long its lines are.

    A plain file may be any size, since a saved fit grows with its league. A pipe may never end, so
    it has a limit.
    """
    name = display_name(path)
    with open_bytes(path) as stream:
        room = math.inf if is_file(path) else MAX_DECOMPRESSED_BYTES
        for block in _decode(stream, name, None, warn):
            if "\0" in block:
                raise InputError(f"{name}: not a text file")
            if (room := room - len(block)) < 0:
                raise InputError(
                    f"{name}: more than {MAX_DECOMPRESSED_BYTES // MIB:,} MiB in a pipe"
                )
            yield block.replace("\ufeff", "")


def decode_lines(
    stream: Stream, name: str, encoding: str | None = None, note: Note = warn
) -> Iterator[str]:
    """Line by line. Bytes that are not text stay, for :func:`check_legible` to find."""
    for block in decode_blocks(stream, name, encoding, note):
        yield from io.StringIO(block)


def decode_blocks(stream: Stream, name: str, encoding: str | None, note: Note) -> Iterator[str]:
    """Many whole lines at a time. ``note`` is told if the text is taken for Windows-1252."""
    line_ends, rest, lines = io.IncrementalNewlineDecoder(None, translate=True), "", 0
    for text in _decode(stream, name, encoding, note):
        # Files joined with `cat` have marks in the middle.
        text = rest + line_ends.decode(text).replace("\ufeff", "")
        if len(text) > MAX_LINE_LENGTH and text.find("\n", 0, MAX_LINE_LENGTH) < 0:
            raise InputError(
                f"{name}, line {lines + 1}: longer than {MAX_LINE_LENGTH:,} characters"
            )
        end = text.rfind("\n") + 1
        lines, rest = lines + text.count("\n"), text[end:]
        yield text[:end]
    yield rest + line_ends.decode("", final=True)


def check_legible(text: str, name: str = "", first_line: int = 1) -> None:
    """Refuse what could not be decoded. Without a ``name``, the caller adds the place."""
    if not text.isascii() and (found := _UNDECODED.search(text)):
        line = first_line + text.count("\n", 0, found.start())
        place = f"{name}, line {line}: " if name else ""
        raise InputError(f"{place}this is damaged, or in another encoding; {_ask()}")


def legible(lines: Iterable[str], name: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if not line.isascii():
            check_legible(line, name, number)
        yield line


def join_lines(lines: Iterable[str], name: str) -> str:
    """The whole text, for formats that cannot be streamed."""
    text = io.StringIO()
    for line in lines:
        if text.tell() + text.write(line) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name}: larger than {MAX_DOCUMENT_BYTES // MIB:,} MiB")
    return text.getvalue()


def encoding_of(sample: bytes, name: str, note: Note) -> str:
    """Ask charset-normalizer which of the documented encodings some text is in."""
    from charset_normalizer import from_bytes

    # Its tests of style suit prose, and misjudge names among figures. So they see only enough
    # to tell UTF-16 apart, and what counts is whether the whole sample can be decoded.
    match = from_bytes(
        sample,
        steps=1,
        chunk_size=16,
        threshold=1,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise SpecError(
            f"{name}: not a text file, or damaged, or not in UTF-8, UTF-16, UTF-32 or "
            f"Windows-1252; {_ask()}"
        )
    if match.encoding == "cp1252":
        words = dict.fromkeys(word for word in _WORD.findall(str(match)) if not word.isascii())
        names_first = sorted(words, key=lambda word: not word.istitle())
        shown = ", ".join(map(quote, names_first[:_WORDS_TO_SHOW]))
        note(f"{name} was taken for Windows-1252, and so has {shown}; if that is wrong, {_ask()}")
    return match.encoding


def codec_of(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)  # Some codecs, such as zip, are not for text.
        return codecs.lookup(encoding)
    except (LookupError, ValueError):
        raise SpecError(f"unknown encoding {quote(encoding)}; try shift-jis or cp1251") from None


def _decode(stream: Stream, name: str, encoding: str | None, note: Note) -> Iterator[str]:
    """One encoding holds for the whole file. It is asked for where plain ASCII ends."""
    blocks = iter(partial(stream.read1, MIB), b"")
    start = held = b""
    while encoding is None:
        held += (more := next(blocks, b""))
        sample = held[: _last_boundary(held)] if more and len(held) < 4 * MIB else held
        if not sample.isascii() or b"\0" in sample:
            encoding = encoding_of(start + sample, name, note)
        else:
            yield sample.decode()
            start, held = start or sample, held[len(sample) :]
            if not more:
                return
    decoder = codec_of(encoding).incrementaldecoder(_KEEP_BYTES)
    try:
        yield from map(decoder.decode, itertools.chain([held], blocks))
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        hint = f"is {argument('encoding')} right?"
        raise InputError(f"{name}: not {encoding} ({error}); {hint}") from None


def _last_boundary(data: bytes) -> int:
    """Where the bytes can be cut without splitting a character, whatever their encoding."""
    if data.isascii() and b"\0" not in data:
        return len(data)
    ends = range(len(data) // 4 * 4, 0, -4)
    return next((end for end in ends if data[end - 4 : end].isascii()), 0)


def _ask() -> str:
    return f"name the encoding with {argument('encoding')}, such as cp1250, shift-jis or utf-8"
