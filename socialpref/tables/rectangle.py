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
from socialpref.tables.header import Wanted, numbered_columns, text_of

ROWS_TO_FIND_A_HEADER = 50
ROWS_TO_JUDGE = 2 * ROWS_TO_FIND_A_HEADER

_SEPARATORS = "\t;|, "  # A tie goes to the one that is rarer within a cell.
_NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+([eE][-+]?\d+)?")


class Rectangle(NamedTuple):
    """How a text is laid out. ``rows`` are its first rows of data, below ``lines_above``."""

    separator: str
    header: list[str]
    lines_above: int
    rows: list[list[str]]


class _Shape(NamedTuple):
    """The columns in which a row has anything, and those in which it has a number."""

    filled: set[int]
    numbers: set[int]

    @classmethod
    def of(cls, row: Sequence[Any]) -> "_Shape":
        texts = {at: text for at, cell in enumerate(row[:MAX_COLUMNS]) if (text := text_of(cell))}
        return cls(set(texts), {at for at, text in texts.items() if _NUMBER.fullmatch(text)})


def first_lines(lines: Iterator[str], wanted: Wanted) -> list[str]:
    """Enough to find a rectangle in, but few if they are very long."""
    start, length = [*itertools.islice(lines, wanted.header or 0)], 0
    for line in itertools.islice(lines, ROWS_TO_JUDGE):
        start.append(line)
        if (length := length + len(line)) > MIB:
            break
    return start


def find_rectangle(lines: list[str], wanted: Wanted) -> Rectangle:
    """The separator is that under which most columns of numbers have a heading.

    Of equals, it is that which gives most rows the same number of cells.
    """
    candidates = [_cut(lines, mark, wanted.header) for mark in wanted.separator or _SEPARATORS]
    return max(candidates, key=_fit)


def _cut(lines: list[str], separator: str, header: int | None) -> Rectangle:
    records = dict(_records(lines, header - 1 if header else 0, separator))
    starts, rows = [*records, len(lines)], [*records.values()]
    if header == 0 or not rows:
        return Rectangle(separator, numbered_columns(max([1, *map(len, rows)])), starts[0], rows)
    top = 0 if header else find_header(rows)
    return Rectangle(separator, [*map(text_of, rows[top])], starts[top + 1], rows[top + 1 :])


def _fit(found: Rectangle) -> tuple[int, int]:
    widths = Counter(len(row) for row in [found.header, *found.rows] if len(row) > 1)
    if not widths:  # A single column is read as CSV.
        return 0, int(found.separator == ",")
    heading = _Shape.of(found.header)
    numeric = _usual([_Shape.of(row).numbers for row in found.rows])
    return len(numeric & heading.filled - heading.numbers), max(widths.values())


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
    if not ranks:
        return 0
    best = max(ranks)
    first, *rivals = (at for at, rank in enumerate(ranks) if rank == best)
    for rival in rivals if any(shape.numbers for shape in shapes) else ():
        # A title may have as many cells as the header. Then it juts out, or stands apart.
        juts_out = max(shapes[first].filled) > max(max([0, *s.filled]) for s in shapes[rival:])
        between = shapes[first + 1 : rival]
        if juts_out or (between and not any(shape.filled for shape in between)):
            first = rival
    return first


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
