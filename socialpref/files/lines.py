"""A file's text, in whatever encoding and with whatever line ends it was saved."""

import codecs
import io
import math
import re
from collections.abc import Iterable, Iterator

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_DOCUMENT_BYTES, MAX_LINE_LENGTH, MIB
from socialpref.files.paths import display_name
from socialpref.files.streams import Stream, is_file, open_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ACCENTED_WORD = re.compile(rb"(?<![@-\xff])[@-~]*+[\x80-\xff][@-\xff]*")
_NOT_WESTERN = re.compile(
    rb"[\x81-\x9f].(?:[\x81-\x9f\xe0-\xea].)*|(?:[@-~]|[\xc2-\xf4][\x80-\xbf]{1,3})++"
)
_WORDS_TO_JUDGE = 200
_UNDECODED = re.compile("[\ud800-\udfff]")
_KEEP_BYTES = "socialpref-keep-bytes"

# As surrogateescape, which gives up on the bytes below 128 that UTF-16 can leave over.
codecs.register_error(_KEEP_BYTES, lambda error: ("\udcff", error.end))


def read_text(path: str) -> str:
    """Read a whole document, however long its lines are.

    A plain file may be any size, since a saved fit grows with its league. A pipe may never end, so
    it has a limit.
    """
    name, blocks = display_name(path), []
    with open_bytes(path) as stream:
        room = math.inf if is_file(path) else MAX_DECOMPRESSED_BYTES
        for block in _decode(stream, name, None):
            if "\0" in block:
                raise InputError(f"{name}: not a text file")
            if (room := room - len(block)) < 0:
                raise InputError(
                    f"{name}: more than {MAX_DECOMPRESSED_BYTES // MIB:,} MiB in a pipe"
                )
            blocks.append(block.replace("\ufeff", ""))
    text = "".join(blocks)
    check_legible(text, name)
    return text


def decode_lines(stream: Stream, name: str, encoding: str | None = None) -> Iterator[str]:
    """Line by line. Bytes that are not text stay, for :func:`check_legible` to find."""
    for block in decode_blocks(stream, name, encoding):
        yield from io.StringIO(block)


def decode_blocks(stream: Stream, name: str, encoding: str | None = None) -> Iterator[str]:
    """Many whole lines at a time."""
    line_ends, rest, lines = io.IncrementalNewlineDecoder(None, translate=True), "", 0
    for text in _decode(stream, name, encoding):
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
        raise InputError(
            (f"{name}, line {line}: " if name else "")
            + "this is damaged, or is not UTF-8, UTF-16, UTF-32 or Western Windows-1252; "
            f"name the encoding, as in {argument('encoding', 'shift-jis')} "
            f"or {argument('encoding', 'latin-1')}"
        )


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


def _decode(stream: Stream, name: str, encoding: str | None) -> Iterator[str]:
    """Lines in ASCII or Windows-1252 may be followed by others, so only a UTF settles the rest."""
    block = b""
    while encoding is None:
        block += (more := stream.read1(MIB))
        end = block.rfind(b"\n") + 1 if more and len(block) < 4 * MIB else len(block)
        is_plain = b"\0" not in block[:end] and block[:end].isascii()
        found = "ascii" if is_plain else _encoding_of(block, end)
        if more and found in ("ascii", "cp1252"):
            yield block[:end].decode(found, _KEEP_BYTES)
            block = block[end:]
        else:
            encoding = found
    decoder = _decoder(encoding)
    try:
        yield decoder.decode(block)
        while block := stream.read1(MIB):
            yield decoder.decode(block)
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        hint = f"is {argument('encoding')} right?"
        raise InputError(f"{name}: not {encoding} ({error}); {hint}") from None


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)(_KEEP_BYTES)
    except (LookupError, ValueError):
        raise SpecError(f"unknown encoding {quote(encoding)}; try shift-jis or cp1251") from None


def _encoding_of(block: bytes, end: int) -> str:
    """``end`` is where the last whole line ends."""
    from charset_normalizer import from_bytes

    # The library judges prose, so it is shown the telling words in a sentence, not among figures.
    words = [*dict.fromkeys(_ACCENTED_WORD.findall(block, 0, end))][:_WORDS_TO_JUDGE]
    prose = b"".join(b"the name is %b " % word for word in words) * 4
    is_wide = 4 * block.count(0) > len(block) + 3 or block[:2] in (b"\xff\xfe", b"\xfe\xff")
    sample = block[:4096] if is_wide else prose
    # It takes a third of short Shift-JIS names, and UTF-8 with one damaged byte, for Western text.
    is_western = 2 * sum(bool(_NOT_WESTERN.fullmatch(word)) for word in words) < len(words)
    candidates = _ENCODINGS if is_western else _ENCODINGS[:-1]
    match = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    return match.encoding if match else "utf_8"
