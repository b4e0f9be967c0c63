"""Numbers as people write them: ``1234.5``, ``1.234,5``, ``1 234,5``, ``−3``, ``(3)``.

``1.234`` alone can mean two things. The table's other cells usually tell which; where they do
not, or where they disagree, the user is asked.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.tables.header import text_of

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", ".", "-"})
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}

_OTHER = {".": ",", ",": "."}
_TIDY = str.maketrans("−–’", "--'", "$€£¥")
_NEGATIVE = re.compile(r"\((.*)\)|(.*)-")
_LONGEST_NUMBER = 400
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)"
        rf"([{mark}]\d*)?(e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}


class Readings(NamedTuple):
    """A column's distinct cells, their values under each decimal mark, and each row's cell."""

    cells: list[Any]
    values: dict[str, Floats]
    codes: Ints

    @classmethod
    def of(cls, cells: list[Any], codes: Ints) -> "Readings":
        point, comma = np.array([*map(_parse, cells)]).T
        return cls(cells, {".": point, ",": comma}, codes)

    @property
    def are_numbers(self) -> bool:
        """Whether most of the filled cells are written as numbers."""
        texts = [*map(text_of, self.cells)]
        is_filled = np.array([text not in MISSING and text.lower() not in TRUTH for text in texts])
        is_number = is_filled & ~np.isnan(np.fmax(*self.values.values()))
        return bool(2 * is_number[self.codes].sum() > is_filled[self.codes].sum())

    @property
    def need_a_mark(self) -> bool:
        return not np.array_equal(self.values["."], self.values[","], equal_nan=True)


def decimal_mark(
    columns: Iterable[Readings], parsed: int, separator: str, place: Callable[[int], object]
) -> str:
    """The one mark of a table. ``parsed`` cells were already read with its usual one."""
    usual, is_fixed = usual_mark(separator), True
    shown, doubtful = Counter({usual: parsed}), Counter[str]()
    examples: dict[tuple[str, bool], tuple[int, str]] = {}  # by mark, and whether it is shown
    for cells, values, codes in columns:
        for mark, other in _OTHER.items():
            shows = ~np.isnan(values[mark]) & np.isnan(values[other])
            in_doubt = abs(values[mark]) < abs(values[other])
            for tally, rows in (shown, shows[codes]), (doubtful, in_doubt[codes]):
                if rows.any():
                    tally[mark] += int(rows.sum())
                    row = int(rows.argmax())
                    examples.setdefault((mark, tally is shown), (row, text_of(cells[codes[row]])))
            # With a fixed three decimals every cell has the mark; with thousands, only large ones.
            is_fixed &= not in_doubt.any() or bool((in_doubt | np.isnan(values[mark])).all())

    if marks := sorted(+shown, key=lambda mark: ((mark, True) not in examples, shown[mark])):
        mark, other = marks[0], _OTHER[marks[0]]
        if not shown[other] and (shown[mark] >= doubtful[other] or (mark, True) not in examples):
            return mark
        row, cell = examples[mark, True]
        raise InputError(
            f"{place(row)}: {quote(cell)} fits only {quote(mark)} as the decimal mark, but "
            f"{shown[other] + doubtful[other]:,} other cells suggest {quote(other)}; "
            f"correct it, or {_ask()}"
        )
    if not doubtful or (list(doubtful) == [usual] and (is_fixed or separator == ",")):
        return usual
    mark = next(iter(doubtful))
    row, cell = examples[mark, False]
    small, large = cell.replace(",", "."), cell.replace(mark, "")
    raise InputError(f"{place(row)}: {quote(cell)} may mean {small} or {large}; {_ask()}")


def usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def could_be_thousands(values: Floats) -> bool:
    """Whether a parser that took these for decimals may have met ``1.250`` meaning 1250."""
    for some in values[:1000], values:  # The first rows nearly always settle it.
        sizes = abs(some[np.isfinite(some)])
        fractions = sizes[sizes != sizes.round()]
        if ((fractions < 1) | (fractions > 1000) | (fractions != fractions.round(3))).any():
            return False
    return bool(len(sizes))


def _parse(cell: Any) -> tuple[float, ...]:
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN for none."""
    if not isinstance(cell, str):
        try:
            return (float(cell),) * 2
        except (TypeError, ValueError, OverflowError):
            return (math.nan,) * 2
    text = unicodedata.normalize("NFKC", text_of(cell)).lower().translate(_TIDY).strip()
    if text in TRUTH or len(text) > _LONGEST_NUMBER:
        return (TRUTH.get(text, math.nan),) * 2
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    digits = text.replace(" ", "").replace("'", "")
    return tuple(
        float(digits.replace(_OTHER[mark], "").replace(mark, "."))
        if pattern.fullmatch(text)
        else math.nan
        for mark, pattern in _WITH_MARK.items()
    )


def _ask() -> str:
    return f"say which mark is the decimal one, with {argument('decimal')}"
