"""A table, whatever it was saved as: a header, then batches of cells that know their lines."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_BROKEN_ROWS, MAX_COLUMNS, MAX_TABLE_ROWS
from socialpref.files.places import Place
from socialpref.tables.cells import Cells, Column, all_filled, text_of

ROWS_TO_FIND_A_HEADER = 50
CELLS_PER_BATCH = 10_000  # Few enough to stay in the cache, and to die young.

_WORD_BREAKS = re.compile(r"[\s._-]+")
_COLUMNS_TO_LIST = 12


class Row(Place):
    """A place in a table that has no lines."""

    def __str__(self) -> str:
        return f"{self.file}, row {self.line}"


class Batch(NamedTuple):
    """Some rows, by column. ``faults`` says what is wrong with a row, by its index here."""

    lines: Ints
    columns: Sequence[Cells]
    faults: Mapping[int, str]


@dataclass
class Table:
    """A table that can be read once.

    Attributes:
        name: How messages call it.
        header: Column names as they were written, but for padding.
        separator: What parts its cells, if it is text.
        lines: After :meth:`read`, where each row starts in the file.
        faults: After :meth:`read`, what is wrong with each row that cannot be used.
    """

    name: str
    header: list[str]
    batches: Iterator[Batch]
    separator: str = ""
    lines: Ints = field(init=False)
    faults: dict[int, str] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise InputError(f"{self.name}: more than {MAX_COLUMNS:,} columns")

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        keys = [*map(key_of, self.header)]
        for name in names:
            found = [at for at, key in enumerate(keys) if key == key_of(name)]
            if len(found) > 1:
                raise InputError(f"{self.name}: {len(found)} columns are called {quote(name)}")
            if found:
                return found[0]
        return None

    def require(self, name: str, advice: str = "") -> int:
        position = self.find(name)
        if position is None:
            named = [column for column in self.header if column]
            listed = ", ".join(map(quote, named[:_COLUMNS_TO_LIST]))
            listed += ", …" * (len(named) > _COLUMNS_TO_LIST)
            raise InputError(f"{self.name}: no column {quote(name)} among {listed}{advice}")
        return position

    @cached_property
    def sample(self) -> Sequence[Cells]:
        """The first rows, by column. Looking at them does not use them up."""
        first = next(self.batches, None)
        if first is None:
            raise InputError(f"{self.name}: no rows below the header")
        self.batches = itertools.chain([first], self.batches)
        return first.columns

    def read(self, columns: Iterable[tuple[int, Column]]) -> None:
        """Hand every cell at each position to its column, and note the rows that fail."""
        columns, lines, rows = list(columns), [], 0
        for batch in self.batches if self.sample else ():
            faults = dict(batch.faults)
            for position, column in columns:
                cells = batch.columns[position]
                for row in column.add(cells):
                    text = text_of(cells[row])
                    cause = f"is {quote(text)}, not {column.expected}" if text else "is empty"
                    faults.setdefault(row, f"{quote(self.header[position])} {cause}")
            self.faults |= {rows + row: faults[row] for row in sorted(faults)}
            lines.append(batch.lines)
            rows += len(batch.lines)
            if rows > MAX_TABLE_ROWS:
                raise InputError(f"{self.name}: more than {MAX_TABLE_ROWS:,} rows")
            if len(self.faults) > MAX_BROKEN_ROWS:
                break
        self.lines = np.concatenate(lines)
        if len(self.faults) > MAX_BROKEN_ROWS:
            row, cause = next(iter(self.faults.items()))
            raise InputError(
                f"{self.place(row)}: {cause}; over {MAX_BROKEN_ROWS:,} rows are broken"
            )

    def place(self, row: int) -> Place:
        return (Place if self.separator else Row)(self.name, int(self.lines[row]))


def key_of(name: Any) -> str:
    """A column's name without the differences that no reader would count."""
    return _WORD_BREAKS.sub("_", unicodedata.normalize("NFKC", text_of(name)).casefold())


class Header(NamedTuple):
    """A row that may be the header. The greater of two is the likelier."""

    known: int
    filled: int
    earliness: int

    @property
    def row(self) -> int:
        return -self.earliness


def find_header(rows: Iterable[Sequence[Any]], known: Collection[str]) -> Header:
    """The row with most of the ``known`` names. Whatever stands above it is a title."""
    candidates = [Header(0, 0, 0)]
    for index, row in enumerate(itertools.islice(rows, ROWS_TO_FIND_A_HEADER)):
        names = [key for key in map(key_of, row[:MAX_COLUMNS]) if key]
        found = len(set(names).intersection(known))
        candidates.append(Header(found, len(names), -index))
    return max(candidates)


def batch_of(rows: list[list[Any]], lines: Ints, header: list[Any]) -> Iterator[Batch]:
    """Turn rows into columns, leaving out those that hold no data. Nothing, if none is left."""
    width, faults = len(header), dict[int, str]()
    if set(map(len, rows)) == {width} and header not in rows:
        columns = list(zip(*rows, strict=True))
        if all_filled(columns[0]):  # The usual case: no row can be empty.
            yield Batch(lines, columns, faults)
            return
    kept = [index for index, row in enumerate(rows) if row != header and _holds_data(row)]
    rows = [rows[index] for index in kept]
    for index, row in enumerate(rows):
        if any(map(text_of, row[width:])):
            faults[index] = f"{len(row)} cells, but the header has {width}; is a quote missing?"
        row[width:] = [""] * (width - len(row))
    if rows:
        yield Batch(lines[kept], list(zip(*rows, strict=True)), faults)


def _holds_data(row: Sequence[Any]) -> bool:
    """Not empty, a comment, or the fence around a table copied from a page."""
    filled = (text for text in map(text_of, row) if text)
    first = next(filled, "")
    is_remark = first.startswith(("# ", "```", "\x1a"))
    return bool(first) and not (is_remark and next(filled, None) is None)
