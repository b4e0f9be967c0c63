"""Finding the separator and the header that make a file a rectangle. It takes no pandas.

Only the shape of the first rows counts: which cells are empty, which are numbers, which are text.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from socialpref.base.limits import MAX_COLUMNS, MIB
from socialpref.tables.header import Wanted, text_of

ROWS_TO_FIND_A_HEADER = 50
ROWS_TO_JUDGE = 2 * ROWS_TO_FIND_A_HEADER

_SEPARATORS = "\t;|, "  # A tie goes to the one that is rarer within a cell.
_NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+([eE][-+]?\d+)?")


class Rectangle(NamedTuple):
    """How a text is laid out. ``titles`` counts the lines above ``rows``, of which one heads."""

    separator: str
    titles: int
    rows: list[list[str]]


class _Shape(NamedTuple):
    """The columns in which a row has anything, and those in which it has a number."""

    filled: set[int]
    numbers: set[int]

    @classmethod
    def of(cls, row: Sequence[Any]) -> "_Shape":
        texts = {at: text for at, cell in enumerate(row[:MAX_COLUMNS]) if (text := text_of(cell))}
        return cls(set(texts), {at for at, text in texts.items() if _NUMBER.fullmatch(text)})


def first_lines(lines: Iterator[str], wanted: Wanted | None = None) -> list[str]:
    """Enough to find a rectangle in, but few if they are very long."""
    start, length = [*itertools.islice(lines, (wanted and wanted.header) or 0)], 0
    for line in itertools.islice(lines, ROWS_TO_JUDGE):
        start.append(line)
        if (length := length + len(line)) > MIB:
            break
    return start


def find_rectangle(lines: list[str], wanted: Wanted) -> Rectangle:
    """The separator is that under which most columns of numbers have a heading.

    Of equals, it is that which gives most rows the same number of cells.
    """
    skipped = max((wanted.header or 0) - 1, 0)
    found = []
    for separator in wanted.separator or _SEPARATORS:
        records = dict(_records(lines, skipped, separator))
        rows = list(records.values())
        top = find_header(rows) if wanted.header is None else 0
        heading, *below = [*map(_Shape.of, rows[top:])] or [_Shape.of([])]
        numeric = _usual([shape.numbers for shape in below])
        headed = numeric if wanted.header == 0 else numeric & heading.filled - heading.numbers
        widths = Counter(len(row) for row in rows[top:] if len(row) > 1)
        fit = (len(headed), max(widths.values())) if widths else (0, int(separator == ","))
        found.append((fit, Rectangle(separator, [*records, skipped][top], rows[top:] or [[]])))
    return max(found, key=lambda candidate: candidate[0])[1]


def find_header(rows: Iterable[Sequence[Any]]) -> int:
    """The first row that has text over most of the table's columns. Titles stand above it."""
    shapes = [*map(_Shape.of, itertools.islice(rows, ROWS_TO_JUDGE))]
    columns = _usual([shape.filled for shape in shapes])
    ranks, rows_of_data = [], 0
    for filled, numbers in shapes[:ROWS_TO_FIND_A_HEADER]:
        ranks.append((bool(filled), len(columns & filled - numbers)))
        is_data = numbers and 2 * len(columns & filled) > len(columns)
        rows_of_data = rows_of_data + 1 if is_data else 0
        if rows_of_data == 3:  # The table has begun, so no later row is its header.
            break
    best = [at for at, rank in enumerate(ranks) if rank == max(ranks)] or [0]
    # A title that splits into more cells than any row of the table is no part of the rectangle.
    width = max((max(shape.filled, default=0) for shape in shapes[best[-1] :]), default=0)
    if rows_of_data:
        best = [at for at in best if max(shapes[at].filled) <= width]
    return best[0]


def _usual(rows: list[set[int]]) -> set[int]:
    """The columns that most rows have. A row counts by its size, so that titles count little."""
    weights = Counter[int]()
    for row in rows:
        weights.update(dict.fromkeys(row, len(row)))
    total = sum(map(len, rows))
    return {column for column, weight in weights.items() if 2 * weight > total}


def _records(lines: list[str], line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record from a line on, with its first line. A stray quote spoils only its own line."""
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    # Any sentence splits at its spaces, so among spaces a comment must not count.
    lines = ["" if separator == " " and text.startswith("#") else text for text in lines]
    while line < len(lines):
        reader = csv.reader(itertools.islice(lines, line, None), strict=True, **dialect)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = next(csv.reader([lines[line][: csv.field_size_limit()]], **dialect)), 1
        yield line, cells
        line += length
