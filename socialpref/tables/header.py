"""Finding a table's header and separator, which takes no pandas."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from socialpref.base.errors import InputError, quote, warn
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_COLUMNS, MIB
from socialpref.display.wording import some

ROWS_TO_FIND_A_HEADER = 50

_WORD_BREAKS = re.compile(r"[\s._-]+")
_FIGURE = re.compile(r"[\d_,]*")


class Wanted(NamedTuple):
    """What a reader is told of a table before it opens the file.

    Attributes:
        known: The keys of columns to expect. They tell the header from a title.
        names: The keys of columns that hold names, which stay text.
        part: Which table to read, of a file that holds several.
    """

    known: Collection[str]
    names: Collection[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    part: str | None = None


class Header(NamedTuple):
    """A row that may be the header. The greater of two is the likelier."""

    known: int
    words: int
    earliness: int

    @property
    def row(self) -> int:
        return -self.earliness


def text_of(cell: Any) -> str:
    """A cell as it would be typed: no padding, and no point after a stored whole number."""
    if isinstance(cell, str):
        return cell.strip().strip("\u200b")
    if cell is None or cell != cell:
        return ""
    return str(cell).removesuffix(".0")


def key_of(name: Any) -> str:
    """A column's name without the differences that no reader would count."""
    return _WORD_BREAKS.sub("_", unicodedata.normalize("NFKC", text_of(name)).casefold())


def find_header(rows: Iterable[Sequence[Any]], known: Collection[str]) -> Header:
    """The row with most of the ``known`` names. Whatever stands above it is a title."""
    candidates = [Header(0, 0, 0)]
    for index, row in enumerate(itertools.islice(rows, ROWS_TO_FIND_A_HEADER)):
        keys = [*map(key_of, row[:MAX_COLUMNS])]
        words = sum(not _FIGURE.fullmatch(key) for key in keys)
        candidates.append(Header(len(set(keys).intersection(known)), words, -index))
    return max(candidates)


def first_lines(lines: Iterator[str]) -> list[str]:
    """Enough to find a header in, but few if they are very long."""
    start, length = [], 0
    for line in itertools.islice(lines, ROWS_TO_FIND_A_HEADER):
        start.append(line)
        if (length := length + len(line)) > MIB:
            break
    return start


def sniff(start: list[str], known: Collection[str]) -> tuple[Header, str]:
    """The header among a file's first lines, and the separator under which it makes most sense."""
    found = [(find_header(split_lines(start, mark), known), mark) for mark in ",;\t|"]
    best = max(found, key=lambda candidate: candidate[0])
    # Any sentence splits at its spaces, so they are the last resort.
    uncommented = ["" if line.lstrip().startswith("#") else line for line in start]
    spaced = find_header(split_lines(uncommented, " "), known)
    return (spaced, " ") if best[0].known < 2 <= spaced.known else best


def split_lines(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Each line alone, so that a stray quote in a title does not swallow the header."""
    for line in lines:
        try:
            yield next(csv.reader([line[:MIB]], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            yield []


def pick_part(headers: Mapping[str, Header], name: str, wanted: Wanted, noun: str) -> str:
    """Of a file's tables, the one asked for, or else the first with most of the known names."""
    if not headers:
        raise InputError(f"{name}: the file holds no table")
    if wanted.part is not None:
        for title in headers:
            if key_of(title) == key_of(wanted.part):
                return title
        listed = some([*map(quote, headers)])
        raise InputError(f"{name}: no {noun} {quote(wanted.part)}; there is {listed}")
    most = max(header.known for header in headers.values())
    first, *rivals = (title for title, header in headers.items() if header.known == most)
    if rivals and most:
        warn(
            f"{name}: only the {noun} {quote(first)} is read, not {some([*map(quote, rivals)])}; "
            f"{argument('table')} picks another"
        )
    return first
