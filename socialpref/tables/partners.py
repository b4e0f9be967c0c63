"""Named partners: whom each option's ``other`` goes to."""

import numpy as np
import pandas as pd

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_PLAYERS, MAX_SEATS
from socialpref.tables.cells import Labels
from socialpref.tables.menus import Menus
from socialpref.tables.numbers import MISSING
from socialpref.tables.roles import OTHER, SELF
from socialpref.tables.table import Table


def partners_of(
    menus: Menus, labels: dict[str, Labels], keys: list[str], payoffs: Floats
) -> Labels:
    """For each option. One that leaves everyone else alone, such as a pass, may name nobody."""
    table, by_row = menus.table, labels["partner"]
    if "player" not in labels or keys != [SELF, OTHER]:
        raise InputError(
            f"{table.name}: a partner receives what a player gives, so this needs a player column "
            f"and just the payoffs self and other; the payoffs are {', '.join(keys)}"
        )
    nobody = MISSING.difference(labels["player"].categories)  # unless someone is called NA
    by_row = by_row.remove_categories(by_row.categories.intersection([*nobody]))
    is_self = np.asarray(labels["player"]) == np.asarray(by_row)
    table.blame(is_self, lambda row: f"{quote(by_row[row])} is their own partner")
    partners: Labels = by_row[menus.rows]
    unnamed = (partners.codes < 0) & (np.nan_to_num(payoffs[:, 1]) != 0)
    table.blame_cells(np.unique(menus.rows[unnamed]), table.aliases["partner"], "a name")
    is_crowded = _seats(partners.codes, menus.sizes) >= MAX_SEATS
    table.blame(menus.rows[is_crowded], lambda _: f"a decision has over {MAX_SEATS - 1} partners")
    return partners


def suggest_partner(table: Table, players: Labels) -> None:
    """A column ``partner`` may hold conditions, so it is pointed out only if it names players."""
    at = table.keys.index("partner") if "partner" in table.keys else None
    if at is not None and table.names(at).categories.isin(players.categories).any():
        heading = table.header[at]
        table.warnings.append(
            f"{quote(heading)} names players, but the weights are on others in general; "
            f"for a weight on each of them, pass {argument('columns', ('partner', heading))}"
        )


def seated(
    players: Labels, partners: Labels, sizes: Ints, payoffs: Floats
) -> tuple[tuple[str, ...], Ints, Floats]:
    """As at a game's table, with the chooser in seat 0.

    Returns the names, choosers first; who has each seat, or -1: ``(D, m)``; and scores: ``(V, m)``.
    """
    numbers, names = pd.factorize(np.concatenate([np.asarray(players), np.asarray(partners)]))
    if len(names) > MAX_PLAYERS:
        raise InputError(f"more than {MAX_PLAYERS:,} players")
    choosers, receivers = np.split(numbers, [len(sizes)])
    seats = _seats(receivers, sizes).clip(1)
    parties = np.full((len(sizes), seats.max() + 1), -1)
    scores = np.zeros((len(seats), seats.max() + 1))
    np.maximum.at(parties, (np.arange(len(sizes)).repeat(sizes), seats), receivers)
    scores[np.arange(len(seats)), seats] = payoffs[:, 1]
    parties[:, 0], scores[:, 0] = choosers, payoffs[:, 0]
    return tuple(names), parties, scores


def _seats(partners: Ints, sizes: Ints) -> Ints:
    """For each option, its partner's place among those of its decision, from 1; 0 for nobody."""
    decision, starts = np.arange(len(sizes)).repeat(sizes), np.cumsum(sizes) - sizes
    order = np.lexsort((partners, decision))
    is_new = np.diff(partners[order].astype(np.int64), prepend=-1) != 0
    is_new[starts] = partners[order[starts]] >= 0
    counted, seats = np.cumsum(is_new), np.empty(len(partners), np.int64)
    seats[order] = counted - (counted - is_new)[starts].repeat(sizes)
    return seats
