"""Whose turn it was: which rows have no choice by design, and which round came before which."""

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import counted, some
from socialpref.tables.table import Table

_ROUNDS = ("round", "period", "subsession.round_number", "round_number", "trial")
_SHARE_TO_EXPLAIN = 0.25  # of the empty choices that are left


def off_turn(table: Table, answer: int, player: int | None) -> Bools:
    """The rows without a choice that another column accounts for, as a role does.

    It has values under which nobody ever chose, or it is filled only where the choice is not.
    Nor did a turn come in the rounds after a player's last choice.
    """
    is_empty = table.is_missing(answer)
    left = is_empty.copy()
    if is_empty.all() or not is_empty.any():
        return np.zeros_like(is_empty)
    marks = {at: _never_choosing(table, at, is_empty) for at in range(len(table.header))}
    while left.any():
        at = max(marks, key=lambda each: np.count_nonzero(marks[each] & left))
        rows = np.flatnonzero(marks[at] & left)
        if len(rows) < _SHARE_TO_EXPLAIN * left.sum():
            break
        left[rows] = False
        values = some([*map(quote, table.names(at)[rows].unique())])
        table.warnings.append(
            f"{table.name}: {counted(len(rows), 'row')} without a choice taken as not that "
            f"person's turn, since nobody chose where {quote(table.header[at])} is {values}"
        )
    if player is not None and (late := left & _after_last_choice(table, player, is_empty)).any():
        left &= ~late
        table.warnings.append(
            f"{table.place(int(late.argmax()))}: this player made no further choice, so the round "
            f"is taken as never reached ({counted(int(late.sum()), 'row')} in all)"
        )
    return is_empty & ~left


def _after_last_choice(table: Table, player: int, is_empty: Bools) -> Bools:
    if (at := _round_column(table)) is None:
        return np.zeros_like(is_empty)
    rounds = pd.Series(table.numbers(at))
    last = rounds.mask(is_empty).groupby(table.names(player).codes).transform("max")
    return np.asarray(rounds > last)


def _round_column(table: Table) -> int | None:
    at = table.find(*_ROUNDS)
    return at if at is not None and table.holds_numbers(at) else None


def _never_choosing(table: Table, at: int, is_empty: Bools) -> Bools:
    is_filled = ~table.is_missing(at)
    if not (is_filled & ~is_empty).any():
        return is_filled
    codes = pd.factorize(table.cells[at][table.rows])[0] + 1
    # A value that only one row has, such as a time, accounts for nothing.
    is_role = (np.bincount(codes, ~is_empty) == 0) & (np.bincount(codes) > 1)
    return np.asarray(is_role[codes] & is_filled)


def rows_before(table: Table, keys: list[Ints]) -> Ints:
    """For each row, the one before it among those that agree in ``keys``; or -1.

    Rounds give the order. Where they start again, the rows must already be in it.
    """
    group = pd.DataFrame(dict(enumerate(keys))).groupby([*range(len(keys))]).ngroup().to_numpy()
    rows = np.argsort(group, kind="stable")
    if (at := _round_column(table)) is not None:
        rounds = table.numbers(at)
        rows = rows[~np.isnan(rounds[rows])]
        frame = pd.DataFrame({"group": group[rows], "round": rounds[rows]})
        by_group = frame.groupby("group")["round"]
        repeats = frame.duplicated().groupby(frame["group"]).transform("any")
        lowest, goes_back = by_group.transform("min"), by_group.diff() < 0
        is_restart = (frame["round"] == lowest) & (by_group.transform("first") == lowest)
        if (is_unclear := repeats & goes_back & ~is_restart).any():
            raise InputError(
                f"{table.place(rows[is_unclear.argmax()])}: {quote(table.header[at])} goes back, "
                "and the player has some rounds twice, so previous() cannot tell their order; "
                f"sort the rows, or tell games apart with {argument('columns', ('game', 'NAME'))}"
            )
        rows = rows[np.lexsort((np.where(repeats, 0, rounds[rows]), group[rows]))]
    before = np.full(len(table), -1)
    before[rows[1:]] = np.where(group[rows[1:]] == group[rows[:-1]], rows[:-1], -1)
    return before
