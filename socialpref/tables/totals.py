"""Rows of totals, subtotals and means. Arithmetic tells them, so their language does not matter.

Small numbers add up by chance, so a match is weighed by how many terms it sums. It weighs more
in a row that stands out, by a gap or by a label of its own.
"""

import contextlib

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import InputError, quote
from socialpref.display.wording import counted
from socialpref.tables.formulas import as_name, where_hint
from socialpref.tables.numbers import MISSING
from socialpref.tables.table import Table

_ENOUGH_TERMS = 9  # beyond the first of each sum
_STANDING_OUT = 3  # times the weight
_TERMS_IN_A_MEAN = 5  # what a fractional mean below whole numbers is worth
_FOOT = 5  # rows
_FIRST_WINDOW = 64  # rows
_LABELS_TO_LIST = 20


def mark_totals(table: Table) -> None:
    """Note them in ``table.totals``, while the rows that they sum are all still there."""
    columns = []
    for at in range(len(table.header)):
        with contextlib.suppress(InputError):  # A doubtful decimal mark may never matter.
            columns += [table.numbers(at)] if table.holds_numbers(at) else []
    if columns:
        found = _subtotals(table, columns)
        found |= _at_the_ends(table, columns, [*found])
        table.totals = {int(table.rows[row]): cause for row, cause in found.items()}


def refuse_totals(table: Table) -> None:
    """Stop at the first of them that ``where`` has not left out."""
    if table.totals and (is_total := np.isin(table.rows, [*table.totals])).any():
        row = int(is_total.argmax())
        raise InputError(
            f"{table.place(row)}: this row is {table.totals[table.rows[row]]}, and no observation "
            f"({counted(int(is_total.sum()), 'such row')} in all); {_way_on(table, is_total)}"
        )


def _subtotals(table: Table, columns: list[Floats]) -> dict[int, str]:
    """Each sums the rows since the last one. Short sums count if they keep coming."""
    found, weight, start, size = {}, 0.0, 0, _FIRST_WINDOW
    largest = np.array([max(np.fmax.reduce(each), -np.fmin.reduce(each)) for each in columns])
    while start < len(table):
        window = np.column_stack([each[start : start + size] for each in columns])
        terms = _terms_summed(window)
        for row in np.flatnonzero(terms >= 2).tolist():
            emphasis = _emphasis(table, start + row, start + row - 1, start)
            if emphasis > 1 or terms[row] >= _ENOUGH_TERMS:
                found[start + row] = f"the sum of the {row:,} rows above it"
                weight += terms[row] * emphasis
                start, size = start + row + 1, _FIRST_WINDOW
                break
        else:
            if start + size >= len(table) or not (abs(np.nansum(window, 0)) <= largest).any():
                break  # No later cell is large enough to be the sum.
            size *= 4
    return found if weight >= _ENOUGH_TERMS else {}


def _terms_summed(window: Floats) -> Floats:
    """For each row, how many terms above it add up to its cells; 0 unless half of them do."""
    values = np.nan_to_num(window)

    def above(cells: Floats | Bools) -> Floats:
        return np.asarray(np.cumsum(cells, axis=0) - cells)

    is_sum = np.isclose(window, above(values), rtol=1e-6)
    # Terms of opposite signs cancel, and so match by chance as easily as fewer would.
    terms = (abs(above(np.sign(values))) - 1).clip(0, _ENOUGH_TERMS) * (above(values) != 0)
    return _weight(window, is_sum, terms)


def _weight(cells: Floats, matches: Bools, terms: Floats) -> Floats:
    """A long sum may stand beside as many other numbers, but a short one only beside fewer."""
    weight, others = (terms * matches).sum(axis=-1), (np.isfinite(cells) & ~matches).sum(axis=-1)
    spare = matches.sum(axis=-1) - others
    return np.where((spare > 0) | ((spare == 0) & (weight >= _ENOUGH_TERMS)), weight, 0)


def _at_the_ends(table: Table, columns: list[Floats], subtotals: list[int]) -> dict[int, str]:
    """Sums and means of all the observations, in the last rows or in the first."""
    found: dict[int, str] = {}
    foot = [row for row in range(len(table))[2:][-_FOOT:] if row not in subtotals]
    left_out = [0, *subtotals, *foot]
    tallies = np.array([_tally(each) - _tally(each[left_out]) for each in columns]).T
    for row in [*foot, 0]:
        cells, first = np.array([[each[row], each[0]] for each in columns]).T
        total, count, signs, fractions = tallies + (_tally(first[:, None]) if row else 0)
        mean = total / count.clip(1)
        is_sum = np.isclose(cells, total, rtol=1e-6)
        is_mean = np.logical_or.reduce([np.isclose(cells, mean.round(n)) for n in (1, 2, 3, 4, 9)])
        as_sum = (abs(signs) - 1).clip(0, _ENOUGH_TERMS) * (total != 0)
        # A cell that the first rows hold as well says nothing, as in a constant column.
        is_new = [
            cell % 1 > 0 and cell not in each[1:][:2]
            for cell, each in zip(cells, columns, strict=True)
        ]
        as_mean = is_new * np.where(fractions, _TERMS_IN_A_MEAN / 4, _TERMS_IN_A_MEAN)
        weight = _weight(cells, is_sum | is_mean, np.where(is_sum, as_sum, as_mean))
        neighbours = (0, 1) if row else (1, 2)
        if weight and weight * _emphasis(table, row, *neighbours) >= _ENOUGH_TERMS:
            kind = "sum" if (is_sum * as_sum).any() else "mean"
            found[row] = f"the {kind} of the rows {'above' if row else 'below'} it"
        elif row:
            tallies += _tally(cells[:, None])
    return found


def _tally(values: Floats) -> Floats:
    """Along the last axis: the sum, the count, the sum of signs, and how many are fractions."""
    is_filled = values == values
    values = values if is_filled.all() else np.where(is_filled, values, 0)
    is_true = is_filled, values > 0, values < 0, values != np.rint(values)
    axis = None if values.ndim == 1 else -1
    count, positive, negative, fractions = (np.count_nonzero(each, axis) for each in is_true)
    return np.array([values.sum(axis), count, positive - negative, fractions])


def _emphasis(table: Table, row: int, *others: int) -> int:
    """A row stands out from two others by a gap, a word below numbers, or a label of its own."""
    for at in range(len(table.header)):
        own, first, second = (table.text(each, at) for each in (row, *others))
        if first in MISSING or second in MISSING:
            continue
        if own in MISSING or (_has_letters(own) and not _has_letters(first + second)):
            return _STANDING_OUT
        if first == second != own and first in own.split():  # As "Ann Total" is, below Ann's rows.
            return _STANDING_OUT
    return 1


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text.replace("e", "")))  # 1e-05 is a number.


def _way_on(table: Table, is_total: Bools) -> str:
    named = [at for at, heading in enumerate(table.header) if heading]
    tests = [
        f"not missing({as_name(table.header[at])})"
        for at in named
        if np.array_equal(table.is_missing(at), is_total)
    ]
    for at in [] if tests else named:
        texts = table.texts(at)
        labels = [*dict.fromkeys(texts[is_total])]
        is_label = all(label and _has_letters(label) for label in labels)
        if is_label and len(labels) <= _LABELS_TO_LIST and {*labels}.isdisjoint(texts[~is_total]):
            tests.append(f"{as_name(table.header[at])} not in [{', '.join(map(quote, labels))}]")
    return f"delete such rows, or leave them out with {where_hint(tests[0] if tests else '…')}"
