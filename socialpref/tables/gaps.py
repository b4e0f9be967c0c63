"""Payoffs that are missing, whether a cell is empty or holds a code such as -9999."""

import re

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_SCORE
from socialpref.display.wording import counted
from socialpref.tables.header import text_of
from socialpref.tables.menus import Menus

_CODE_FOR_MISSING = re.compile(r"-9|-?(9+[6-9]|88+|77+)")


def check_payoffs(menus: Menus, keys: list[str], payoffs: Floats, offered: Bools) -> Bools:
    """Blame the rows that lack a payoff. Returns which options have any of their own."""
    table, is_listed = menus.table, np.ones_like(offered)
    lacking = ~((payoffs <= MAX_SCORE) & (payoffs >= -MAX_SCORE))
    if menus.suffixes and lacking.any():
        own = [key for key in keys if len(menus.positions.get(key, ())) > 1]
        blank = [menus.spread(key, table.is_missing) for key in own]
        is_listed = ~np.logical_and.reduce(blank or [~is_listed]) | menus.marked
    inputs = set()
    for key, lacks in zip(keys, lacking.T, strict=True):
        if lacks.any():
            menus.blame(key, lacks & offered & is_listed)
        formula = menus.formula_of(key)
        inputs |= set(menus.inputs_of(formula) if formula else menus.positions.get(key, ()))
    for at in sorted(inputs):
        _look_for_gaps(menus, at, is_in_formula=at in menus.columns.used)
    return is_listed


def _look_for_gaps(menus: Menus, at: int, *, is_in_formula: bool) -> None:
    """Cells that may stand for "no answer", but that give a payoff all the same."""
    table, suspects = menus.table, {}
    if table.holds_numbers(at) and (code := _code_for_missing(table.numbers(at))) is not None:
        suspects[f"is {text_of(code)}, which may mean a missing value"] = table.numbers(at) == code
    if is_in_formula:
        suspects["is empty, and a formula gave a payoff anyway"] = table.is_missing(at)
    for cause, rows in suspects.items():
        if (found := np.flatnonzero(rows & ~np.isin(table.rows, list(table.faults)))).size:
            table.warnings.append(
                f"{table.place(found[0])}: {quote(table.header[at])} {cause} "
                f"({counted(len(found), 'row')} in all); "
                f"{argument('where')} can leave such rows out"
            )


def _code_for_missing(values: Floats) -> float | None:
    """A value such as -9999 or 999 that lies far from all the others."""
    for extreme in np.fmin.reduce(values), np.fmax.reduce(values):
        if _CODE_FOR_MISSING.fullmatch(text_of(extreme)):
            rest = values[np.isfinite(values) & (values != extreme)]
            if len(rest) > len(values) // 10 and (span := np.ptp(rest)):
                gap = max(rest.min() - extreme, extreme - rest.max())
                if gap > span or extreme < -9 < 0 <= rest.min():
                    return float(extreme)
    return None
