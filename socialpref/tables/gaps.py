"""Values that are missing, whether a cell is empty or holds a code such as -9999."""

import contextlib
from collections.abc import Iterable

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_SCORE
from socialpref.tables.codebook import Entry, MissingCode, code_for_missing
from socialpref.tables.columns import Columns
from socialpref.tables.formulas import Formula
from socialpref.tables.menus import Menus
from socialpref.tables.roles import NAMING


def check_payoffs(menus: Menus, keys: list[str], payoffs: Floats, offered: Bools) -> Bools:
    """Blame the rows that lack a payoff. Returns which options have any of their own."""
    table, is_listed = menus.table, np.ones_like(offered)
    lacking = ~((payoffs <= MAX_SCORE) & (payoffs >= -MAX_SCORE))
    if menus.suffixes and lacking.any():
        own = [key for key in keys if len(menus.positions.get(key, ())) > 1]
        blank = [menus.spread(key, table.is_missing) for key in own]
        is_listed = ~np.logical_and.reduce(blank or [~is_listed]) | menus.marked
    for key, values, lacks in zip(keys, payoffs.T, lacking.T, strict=True):
        if lacks.any():
            menus.blame(key, lacks & offered & is_listed)
        # An option that was not offered may hold anything.
        is_suspect = key not in menus.made and not menus.formula_of(key)
        if is_suspect and code_for_missing(values if offered.all() else values[offered]):
            _refuse_codes(menus.columns, menus.positions[key])
    for at, formula in menus.columns.readers:
        _refuse_codes(menus.columns, [at], formula)
    return is_listed


def codebook_of(menus: Menus, keys: Iterable[str]) -> dict[str, Entry]:
    """An entry for each of these further columns that has levels or a code for a missing value."""
    entries = {}
    for key in keys:
        positions = [] if key in menus.made else menus.positions.get(key, [])
        with contextlib.suppress(InputError):  # A doubtful decimal mark may never matter.
            levels = [menus.table.levels(at) for at in positions]
            entries[key] = Entry(
                {value: label for each in levels if all(levels) for value, label in each.items()},
                _missing_code(menus.columns, positions),
            )
    return {key: entry for key, entry in entries.items() if any(entry)}


def _refuse_codes(columns: Columns, positions: list[int], formula: Formula | None = None) -> None:
    if code := _missing_code(columns, positions, formula):
        raise code.refusal()


def _missing_code(
    columns: Columns, positions: list[int], formula: Formula | None = None
) -> MissingCode | None:
    """Whoever writes the number in a formula of its column knows of it, and has the last word."""
    table = columns.table
    for at in positions:
        if at >= columns.width or columns.used.get(at) in NAMING or not table.holds_numbers(at):
            continue
        if (code := code_for_missing(values := table.numbers(at))) is None:
            continue
        readers = [each for read, each in columns.readers if read == at]
        if not any(
            abs(code) in each.numbers for each in readers if each in (formula, columns.recipe.where)
        ):
            return MissingCode(code, table.place(int((values == code).argmax())), table.header[at])
    return None
