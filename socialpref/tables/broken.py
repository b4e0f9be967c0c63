"""Which decisions cannot be used. A few are skipped and reported; more would bias the answer."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.base.errors import InputError
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_BROKEN_ROWS, MAX_OPTIONS
from socialpref.files.places import Skipped
from socialpref.tables.menus import Menus
from socialpref.tables.recipe import Recipe
from socialpref.tables.turns import off_turn

_MOST_SKIPPED = 0.05  # of the rows
_ALONE = "this row is not chosen, and no other has its decision, player and game"
_CUT_SHORT = "this decision has few options, and the broken row beside it may be one of them"


def sound_decisions(menus: Menus, *, strict: bool) -> tuple[Bools, tuple[Skipped, ...]]:
    broken = _broken(menus)
    if menus.is_long and broken:
        broken |= _cut_short(menus, broken)
    sound = np.ones(len(menus.sizes), np.bool_)
    sound[list(broken)] = False
    waiting = _waiting(menus) if broken else np.zeros_like(sound)
    faults = sorted(fault for decision, fault in broken.items() if not waiting[decision])
    skipped = tuple(Skipped(menus.table.place(row), why) for row, why in faults)
    if skipped:
        rows = (menus.sizes if menus.is_long else np.ones_like(menus.sizes))[~waiting]
        check_skipped(skipped, rows, sound[~waiting], menus.columns.recipe, strict=strict)
    return sound & ~waiting, skipped


def check_skipped(
    skipped: tuple[Skipped, ...], rows: Ints, sound: Bools, recipe: Recipe, *, strict: bool
) -> None:
    """Raise ``InputError`` if too much is skipped, given each decision's number of ``rows``."""
    if strict:
        raise InputError(str(skipped[0]))
    if not sound.any() or len(skipped) > MAX_BROKEN_ROWS:
        raise InputError(f"{skipped[0]}; in all, {len(skipped):,} decisions cannot be used")
    if not recipe.skip_broken:
        _check_share(skipped, int(rows[~sound].sum()), int(rows.sum()))


def _waiting(menus: Menus) -> Bools:
    """The rows of those whose turn it was not. They are no decisions, so none is lost with them."""
    answers = [at for at, part in menus.columns.used.items() if part in ("choice", "chosen")]
    if menus.is_long or not answers or not menus.columns.recipe.needs_answers:
        return np.zeros(len(menus.sizes), np.bool_)
    return off_turn(menus.table, answers[0], menus.columns.role("player"))[menus.rows[menus.starts]]


def _check_share(skipped: tuple[Skipped, ...], lost: int, rows: int) -> None:
    """The rows that are left are no fair sample. The message has the commonest kind of cause."""
    if lost > _MOST_SKIPPED * rows:
        kinds = [re.sub(r"[\d.]+", "", each.reason) for each in skipped]
        example = skipped[kinds.index(Counter(kinds).most_common(1)[0][0])]
        raise InputError(
            f"{example}; in all, {lost:,} of {rows:,} rows cannot be used, and skipping over "
            f"{_MOST_SKIPPED:.0%} could bias the answer. Mend them, pick the rows to keep with "
            f"{argument('where')}, or skip them all the same with {argument('skip_broken', True)}"
        )


def _broken(menus: Menus) -> dict[int, tuple[int, str]]:
    """For each decision that cannot be used, the row to look at and the cause."""
    table, starts, found = menus.table, menus.starts, dict[int, tuple[int, str]]()
    if table.faults:
        options = np.flatnonzero(np.isin(table.rows, list(table.faults))[menus.rows])
        decisions, firsts = np.unique(starts.searchsorted(options, "right") - 1, return_index=True)
        for decision, row in zip(decisions.tolist(), menus.rows[options[firsts]], strict=True):
            found[decision] = int(row), table.faults[table.rows[row]]
    marks = np.add.reduceat(menus.marked, starts, dtype=np.int64)
    odd = np.flatnonzero((marks != 1) | (menus.sizes > MAX_OPTIONS))
    for decision in odd[: MAX_BROKEN_ROWS + 1].tolist():
        count, size = marks[decision], menus.sizes[decision]
        cause = f"{count or 'none'} of this decision's {size:,} options are chosen, not one"
        if size == 1:
            cause = _ALONE
        elif size > MAX_OPTIONS:
            cause = f"this decision has more than {MAX_OPTIONS:,} options"
        found.setdefault(decision, (int(menus.rows[starts[decision]]), cause))
    return found


def _cut_short(menus: Menus, found: Mapping[int, Any]) -> dict[int, tuple[int, str]]:
    """A broken row alone in its decision has lost its key. Its neighbours may lack it."""
    strays = [row for decision, (row, _) in found.items() if menus.sizes[decision] == 1]
    beside = np.flatnonzero(np.isin(menus.rows, np.add.outer(strays, [-1, 1])))
    usual = np.median(menus.sizes)
    return {
        decision: (int(menus.rows[menus.starts[decision]]), _CUT_SHORT)
        for decision in (menus.starts.searchsorted(beside, "right") - 1).tolist()
        if decision not in found and menus.sizes[decision] < usual
    }
