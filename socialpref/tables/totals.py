"""Rows of totals, subtotals and means. Arithmetic tells them, so their language does not matter.

Small numbers add up by chance, so a match is weighed by how many terms it sums. It weighs more
in a row that stands out, by a gap or by a label of its own.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import InputError, quote
from socialpref.display.wording import counted
from socialpref.tables.formulas import as_name, where_hint
from socialpref.tables.header import text_of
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
        row, test = int(is_total.argmax()), next(_tests_that_drop(table, is_total), "…")
        raise InputError(
            f"{table.place(row)}: this row is {table.totals[table.rows[row]]}, and no observation "
            f"({counted(int(is_total.sum()), 'such row')} in all); "
            f"delete such rows, or leave them out with {where_hint(test)}"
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

    def above(cells: Floats) -> Floats:
        return np.asarray(np.cumsum(cells, axis=0) - cells)

    sums = above(values)
    return _weight(
        window, np.isclose(window, sums, rtol=1e-6), _terms(above(np.sign(values)), sums)
    )


def _terms(signs: Floats, sums: Floats) -> Floats:
    """Terms of opposite signs cancel, and so match by chance as easily as fewer would."""
    return np.asarray((abs(signs) - 1).clip(0, _ENOUGH_TERMS) * (sums != 0))


def _weight(cells: Floats, matches: Bools, terms: Floats) -> Floats:
    """A long sum may stand beside as many other numbers, but a short one only beside fewer."""
    weight, others = (terms * matches).sum(axis=-1), (np.isfinite(cells) & ~matches).sum(axis=-1)
    spare = matches.sum(axis=-1) - others
    return np.where((spare > 0) | ((spare == 0) & (weight >= _ENOUGH_TERMS)), weight, 0)


def _at_the_ends(table: Table, columns: list[Floats], subtotals: list[int]) -> dict[int, str]:
    """Sums and means of all the observations, in the last rows or in the first."""
    found: dict[int, str] = {}
    foot = [row for row in range(len(table))[2:][-_FOOT:] if row not in subtotals]
    # The sums and counts of the rows between the ends are taken once, since the table may be long.
    left_out = [0, *subtotals, *foot]
    between = np.array([_tally(each) - _tally(each[left_out]) for each in columns])
    start = np.setdiff1d(np.arange(min(len(table), _FIRST_WINDOW)), left_out).tolist()
    ends = [0]
    for row in [*foot, 0] if foot else []:
        ends = ends if row else ends[1:]
        cells = np.array([each[row] for each in columns])
        total, count = (between + [_tally(each[ends]) for each in columns]).T
        sample = np.nan_to_num([each[start + ends] for each in columns])
        is_sum, mean = np.isclose(cells, total, rtol=1e-6), total / count.clip(1)
        is_mean = np.any([np.isclose(cells, mean.round(digits)) for digits in range(1, 6)], axis=0)
        as_sum = _terms(np.sign(sample).sum(axis=1), total)
        # A mean tells only if it is a value that the other rows do not hold.
        is_new = (cells % 1 > 0) & (sample != cells[:, None]).all(axis=1)
        as_mean = is_new * _TERMS_IN_A_MEAN / np.where((sample % 1).any(axis=1), 4, 1)
        weight = _weight(cells, is_sum | is_mean, np.where(is_sum, as_sum, as_mean))
        emphasis = _emphasis(table, row, 1, 0 if row else 2)
        if weight * emphasis >= _ENOUGH_TERMS:
            kind = "sum" if (is_sum * as_sum).any() else "mean"
            found[row] = f"the {kind} of the rows {'above' if row else 'below'} it"
        elif emphasis > 1 and row - 1 in (*found, *subtotals[-1:]):
            found[row] = "a further summary, below the totals"
        else:
            ends.append(row)
    return found


def _tally(values: Floats) -> Floats:
    """The sum and the count of the filled cells."""
    if np.isnan(total := values.sum()):
        return _tally(values[~np.isnan(values)])
    return np.array([total, len(values)])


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


def _tests_that_drop(table: Table, is_total: Bools) -> Iterator[str]:
    """Formulas that hold for every row but the totals, the plainest first."""
    names = {at: as_name(heading) for at, heading in enumerate(table.header) if heading}
    for at, name in names.items():
        if np.array_equal(table.is_missing(at), is_total):
            yield f"not missing({name})"
    for at, name in names.items():
        texts = table.texts(at)
        labels, others = [*dict.fromkeys(texts[is_total])], {*texts[~is_total]}
        is_label = all(label and _has_letters(label) for label in labels)
        if is_label and len(labels) <= _LABELS_TO_LIST and others.isdisjoint([None, *labels]):
            yield f"{name} not in [{', '.join(map(quote, labels))}]"
    for at, name in names.items():
        values = table.numbers(at)
        if (largest := values[~is_total].max(initial=0)) < values[is_total].min():
            yield f"{name} <= {text_of(largest)}"
