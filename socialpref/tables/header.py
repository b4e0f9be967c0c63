"""The names in a table's header, and what a reader is told before it opens the file."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from socialpref.base.errors import InputError, SpecError, quote, warn
from socialpref.base.hints import argument
from socialpref.display.wording import some

_WORD_BREAKS = re.compile(r"[\s._-]+")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class Wanted(NamedTuple):
    """What a reader is told of a table before it opens the file.

    Attributes:
        known: The keys of columns to expect. They pick among a file's tables.
        names: The keys of columns that hold names, which stay text.
        part: Which table to read, of a file that holds several.
        header: The header's line or row, counted from 1; or 0 if there is none.
    """

    known: Collection[str]
    names: Collection[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    part: str | None = None
    separator: str | None = None
    header: int | None = None

    def told(
        self,
        *,
        table: str | None = None,
        separator: str | None = None,
        header: int | str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> "Wanted":
        """With the user's keywords for how the file is laid out, once they are checked."""
        if decimal not in (None, ".", ","):
            raise SpecError(f'the decimal mark is "." or ",", not {quote(decimal)}')
        if separator is not None:
            separator = _SEPARATOR_NAMES.get(separator, separator)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
                expected = "one ASCII character, tab or space"
                raise SpecError(f"{argument('separator')} takes {expected}; not {quote(separator)}")
        if header is not None:
            if not re.fullmatch("none|[1-9][0-9]{0,5}", str(header).lower()):
                expected = "the header's row, counted from 1, or none"
                raise SpecError(f"{argument('header')} takes {expected}; not {quote(header)}")
            header = int(header) if str(header).isdigit() else 0
        return Wanted(self.known, self.names, decimal, encoding, table, separator, header)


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


def numbered_columns(count: int) -> list[str]:
    """The names of the columns in a table that has no header."""
    return [f"column{number}" for number in range(1, count + 1)]


def pick_part(
    headers: Mapping[str, Iterable[Any]], name: str, wanted: Wanted, noun: str, usual: str = ""
) -> str:
    """Of a file's tables, the one asked for, or else the one with most of the known columns.

    A tie is refused, unless the format has a ``usual`` table and that is among the best.
    """
    if not headers:
        raise InputError(f"{name}: the file holds no table")
    if wanted.part is not None:
        for title in headers:
            if key_of(title) == key_of(wanted.part):
                return title
        listed = some([*map(quote, headers)])
        raise InputError(f"{name}: no {noun} {quote(wanted.part)}; there is {listed}")
    keys = {title: {*map(key_of, header)} for title, header in headers.items()}
    known = {title: len(each.intersection(wanted.known)) for title, each in keys.items()}
    most = max(known.values())
    best = [title for title in headers if known[title] == most]
    if usual in best:
        if most and (others := [quote(title) for title in best if title != usual]):
            warn(
                f"{name}: only the {noun} {quote(usual)} is read, not {some(others)}; "
                f"{argument('table')} picks another"
            )
        return usual
    alike = [title for title in best if most or keys[title] == keys[best[0]]]
    if alike[1:]:
        raise InputError(
            f"{name}: more than one {noun} has such columns, {some([*map(quote, alike)])}; "
            f"pick one, as in {argument('table', alike[0])}"
        )
    return best[0]
