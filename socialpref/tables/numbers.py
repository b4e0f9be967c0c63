"""Numbers as people write them: ``1234.5``, ``1.234,5``, ``1 234,5``, ``−3``, ``(3)``.

``1.234`` alone can mean two things. The table's other cells usually tell which; where they do
not, the user is asked.
"""

import contextlib
import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.tables.cells import Cells, Column, map_cells, text_of
from socialpref.tables.table import Table

# What a cell says about the decimal mark.
_NOTHING, _POINT, _COMMA, _POINT_OR_THOUSANDS, _COMMA_OR_THOUSANDS = range(5)
_SHOWS = {".": _POINT, ",": _COMMA}
_IN_DOUBT = {".": _POINT_OR_THOUSANDS, ",": _COMMA_OR_THOUSANDS}
_OTHER = {".": ",", ",": "."}

_PARSED = np.dtype([("value", np.float64), ("hint", np.int8)])
_TIDY = str.maketrans("−–’", "--'", "$€£¥")
_NEGATIVE = re.compile(r"\((.*)\)|(.*)-")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_LONGEST_NUMBER = 400
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.ASCII
    )
    for mark, other in _OTHER.items()
}


class Numbers(Column):
    """A column of numbers, NaN where there is none. :func:`take_numbers` gives their values.

    An empty cell is reported if numbers are ``required``, and any other text if ``checked``.
    """

    expected = "a finite number"

    def __init__(self, *, required: bool = True, checked: bool = True) -> None:
        super().__init__()
        self._required, self._checked = required, checked
        self.hints: list[NDArray[np.int8]] = []
        self.examples: dict[int, tuple[int, str]] = {}  # hint → its first row and cell
        self._rows = 0

    def _convert(self, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        values, hints = self._plain(cells), np.zeros(len(cells), np.int8)
        if values is None:
            parsed = map_cells(_parse, cells, _PARSED)
            values, hints = parsed["value"].copy(), parsed["hint"].copy()
            for hint in np.unique(hints).tolist():
                row = int(np.argmax(hints == hint))
                self.examples.setdefault(hint, (self._rows + row, text_of(cells[row])))
        self.hints.append(hints)
        self._rows += len(cells)
        unreadable = ~(np.abs(values) <= MAX_SCORE)
        values[unreadable] = np.nan
        if not self._required:
            rows = np.flatnonzero(unreadable).tolist()
            unreadable[rows] = [self._checked and bool(text_of(cells[row])) for row in rows]
        return values, unreadable

    def _plain(self, cells: Cells) -> Floats | None:
        """The quick way, for cells that are stored as numbers or hold no news about marks."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            return cells.astype(np.float64)
        with contextlib.suppress(TypeError, ValueError):
            text = "".join(cells)
            if "_" not in text and (_POINT in self.examples or "." not in text):
                return np.fromiter(map(float, cells), np.float64, len(cells))
        return None


def share_of_numbers(cells: Cells) -> float:
    """How many of the filled cells are written as numbers, from 0 to 1."""
    filled = [cell for cell in cells if text_of(cell) and text_of(cell).lower() not in _TRUTH]
    return sum(not math.isnan(_parse(cell)[0]) for cell in filled) / max(len(filled), 1)


def take_numbers(table: Table, columns: Sequence[Numbers], decimal: str | None = None) -> Floats:
    """The columns side by side, all read with one decimal mark: ``decimal``, if it is given."""
    examples = {hint: first for column in columns[::-1] for hint, first in column.examples.items()}
    shown = [mark for mark in _SHOWS if _SHOWS[mark] in examples]
    doubtful = [mark for mark in _IN_DOUBT if _IN_DOUBT[mark] in examples]
    if doubtful and decimal is None:
        decimal = shown[0] if len(shown) == 1 else _usual_mark(table, columns, doubtful)
    if doubtful and decimal is None:
        row, cell = examples[_IN_DOUBT[doubtful[0]]]
        small, large = cell.replace(",", "."), cell.replace(doubtful[0], "")
        raise InputError(
            f"{table.place(row)}: {quote(cell)} may mean {small} or {large}; say which mark is "
            'the decimal one, with --decimal "." or --decimal ","'
        )
    values = np.empty((len(table.lines), len(columns)))
    for index, column in enumerate(columns):
        values[:, index] = column.take()
        if doubtful and decimal:
            grouped = np.concatenate(column.hints) == _IN_DOUBT[_OTHER[decimal]]
            values[grouped, index] = np.round(values[grouped, index] * 1000)
    return values


def _usual_mark(table: Table, columns: Sequence[Numbers], doubtful: list[str]) -> str | None:
    """The mark that goes with the separator, unless the cells look like grouped thousands."""
    usual = "," if table.separator == ";" else "."
    if doubtful != [usual]:
        return None
    # With a fixed three decimals every cell has the mark; with thousands, only the large ones.
    in_doubt = [column for column in columns if _IN_DOUBT[usual] in column.examples]
    is_fixed = all(hints.all() for column in in_doubt for hints in column.hints)
    return usual if is_fixed or table.separator == "," else None


def _parse(cell: Any) -> tuple[float, int]:
    """A cell's value, or NaN, with its hint. A mark in doubt is taken as decimal for now."""
    if not isinstance(cell, str):
        try:
            return float(cell), _NOTHING
        except (TypeError, ValueError, OverflowError):
            return math.nan, _NOTHING
    text = unicodedata.normalize("NFKC", text_of(cell)).lower().translate(_TIDY).strip()
    if text in _TRUTH or len(text) > _LONGEST_NUMBER:
        return _TRUTH.get(text, math.nan), _NOTHING
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    marks = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)]
    if not marks:
        return math.nan, _NOTHING
    if len(marks) == 1:
        mark, hint = marks[0], _SHOWS[marks[0]]
    else:
        mark = "," if "," in text else "."
        hint = _IN_DOUBT[mark] if mark in text else _NOTHING
    digits = text.replace(_OTHER[mark], "").replace(" ", "").replace("'", "").replace(mark, ".")
    try:
        return float(digits), hint
    except ValueError:  # Signs and marks, but no digit.
        return math.nan, _NOTHING
