"""Which decisions cannot be used. Each is reported with the row to look at."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_BROKEN_ROWS, MAX_OPTIONS
from socialpref.files.places import Skipped
from socialpref.tables.menus import Menus

_ALONE = "this row is not chosen, and no other has its decision, player and game"
_CUT_SHORT = "this decision has few options, and the broken row beside it may be one of them"


def sound_decisions(menus: Menus, *, strict: bool) -> tuple[Bools, tuple[Skipped, ...]]:
    broken = _broken(menus)
    if menus.is_long and broken:
        broken |= _cut_short(menus, broken)
    skipped = tuple(Skipped(menus.table.place(row), why) for row, why in sorted(broken.values()))
    if skipped and strict:
        raise InputError(str(skipped[0]))
    if len(skipped) == len(menus.sizes) or len(skipped) > MAX_BROKEN_ROWS:
        raise InputError(f"{skipped[0]}; in all, {len(skipped):,} decisions cannot be used")
    sound = np.ones(len(menus.sizes), np.bool_)
    sound[list(broken)] = False
    return sound, skipped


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
