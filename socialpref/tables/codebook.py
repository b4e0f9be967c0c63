"""What a column's values stand for: categories with labels, or a code for a missing value."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.files.places import Place
from socialpref.tables.header import text_of

_LONG_CODES = [
    int(digits)
    for length in range(2, 9)
    for digits in ("9" * length + "9", "9" * length + "8", "9" * length + "7", "8" + "8" * length)
]
_CODES = [-9, -77, -88, -98, -99, 99, -777, 777, *_LONG_CODES, *(-code for code in _LONG_CODES)]
_FAR = 3  # times the size of every other value
_ENOUGH_TO_SHOW_A_SIGN = 20  # cells


class MissingCode(NamedTuple):
    """A number such as -9999 among small ones, and the first cell that holds it."""

    value: float
    place: Place
    heading: str

    def refusal(self) -> InputError:
        from socialpref.tables.formulas import as_name, where_hint  # These load pandas.

        name, code = as_name(self.heading), text_of(self.value)
        keep = f"{name} {'>=' if self.value < 0 else '<='} {code}"
        return InputError(
            f"{self.place}: {quote(self.heading)} is {code}, far from its other values, as a code "
            f"for a missing one is; leave such rows out with {where_hint(f'{name} != {code}')}, "
            f"or, if it is a real value, say so with {where_hint(keep)}"
        )


class Entry(NamedTuple):
    """What a table said of a column, beyond its values.

    Attributes:
        levels: If it holds categories, the label of each value, in their order.
        missing_code: Refused only if a model uses the column as a number.
    """

    levels: Mapping[Any, str]
    missing_code: MissingCode | None = None

    def check_numbers(self, values: Any) -> None:
        if self.missing_code and (values == self.missing_code.value).any():
            raise self.missing_code.refusal()


def joined_codebooks(books: Sequence[Mapping[str, Entry]]) -> dict[str, Entry]:
    """Levels come in the order that the tables first have them."""
    joined: dict[str, Entry] = {}
    for key, entry in (item for book in books for item in book.items()):
        levels, missing_code = joined.get(key, entry)
        # A value that two tables label differently has no label, which covariates refuse.
        both = {
            v: label if levels.get(v, label) == label else "" for v, label in entry.levels.items()
        }
        joined[key] = Entry({**levels, **both}, missing_code or entry.missing_code)
    return joined


def code_for_missing(values: Floats) -> float | None:
    """An extreme such as 999 that lies far from the rest, or -99 where nothing else is negative."""
    for extreme in np.fmin.reduce(values), np.fmax.reduce(values):
        if extreme not in _CODES:
            continue
        is_code = np.isin(values, _CODES) & (values * extreme > 0)
        if not len(rest := values[np.isfinite(values) & ~is_code]):
            return None
        is_far = abs(extreme) > _FAR * abs(rest).max()
        is_only_negative = extreme < 0 <= rest.min() and len(rest) >= _ENOUGH_TO_SHOW_A_SIGN
        if extreme == -9:  # It is a likely payoff too, as in a prisoner's dilemma.
            is_far, is_only_negative = False, is_only_negative and len(np.unique(rest)) > 4
        # A short code needs more to compare it with than a constant, or a handful of cells.
        if (is_far or is_only_negative) and (abs(extreme) > 99 or (np.ptp(rest) and rest[5:].size)):
            return float(extreme)
    return None
