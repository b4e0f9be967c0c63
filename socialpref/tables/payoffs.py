"""Which columns are payoffs. Beside ``self`` and ``other``, only those that were named."""

import re
from collections.abc import Collection

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.tables.header import key_of
from socialpref.tables.menus import Menus
from socialpref.tables.roles import CIRCUMSTANCES, KNOWN, OTHER, ROLES, SELF

_NUMBERING = re.compile(
    r"index|row|option|alternative|alt|item|round|trial|period|level_0"
    r"|(.*_)?(id|idx|index|nr|no|num|number|code)|(other|option|alt|subject|partner|row)id|id_.*"
)
_OTHERS = re.compile(rf"{OTHER}s?_?\d*")
_ROWS_TO_TELL_A_COUNTER = 10


def find_payoffs(menus: Menus, players: Collection[str]) -> dict[str, str]:
    """Their names as written, by key, with ``self`` and ``other`` in front."""
    recipe, table = menus.columns.recipe, menus.table
    defined = {key_of(name): name for name, _ in recipe.definitions}
    if recipe.payoffs:
        names = {key_of(name): name for name in recipe.payoffs}
    elif recipe.actions or SELF in defined:
        if SELF not in menus:
            raise InputError(
                f"{table.name}: {argument('actions')} needs payoffs, "
                f"as in {argument('define', ('self', '10-action'))}"
            )
        others = {key: name for key, name in defined.items() if key.startswith(OTHER)}
        names = {SELF: SELF} | ({OTHER: OTHER} if OTHER in (others or menus) else {}) | others
    else:
        keys = _by_default(menus, {*map(key_of, players)}, set(defined))
        names = {key: defined.get(key) or _as_written(menus, key) for key in keys}
    for key, name in names.items():
        menus.require(name, "payoff column")
        for at in () if key in defined else menus.positions.get(key, ()):
            if table.keys.count(table.keys[at]) > 1:
                raise InputError(f"{table.name}: two columns are called {quote(table.header[at])}")
    return {key: key if key in KNOWN else name for key, name in names.items()}


def _by_default(menus: Menus, players: set[str], defined: set[str]) -> list[str]:
    """``self`` and the others where the table names them, or else every free column of numbers."""
    table, recipe = menus.table, menus.columns.recipe
    for key in SELF, OTHER:
        if any(f"{key}_{suffix}" in menus for suffix in menus.suffixes):
            menus.require(key, "payoff column")
    taken = {*ROLES, *CIRCUMSTANCES, *recipe.named - KNOWN}
    taken |= {key for key in defined if not key.startswith(OTHER)}
    keys = [key for key in menus.made if key.startswith(OTHER)]
    for key, positions in menus.positions.items():
        is_free = key not in taken and key not in keys and len(positions) >= len(menus.suffixes)
        if is_free and (key in (SELF, OTHER) or any(map(table.holds_numbers, positions))):
            keys.append(key)
    others = [*filter(_OTHERS.fullmatch, keys)]
    named = [key for key in keys if key in (SELF, *others, *defined) or key in players]
    if SELF in keys and others:
        keys = named
    else:
        keys = [key for key in keys if key in named or _may_be_payoff(menus, key, len(named) > 1)]
    if not keys:
        raise InputError(
            f"{table.name}: no column of numbers to take as payoffs; pass {argument('payoffs')}"
        )
    return sorted(keys, key=lambda key: (key != SELF, key != OTHER))


def _may_be_payoff(menus: Menus, key: str, is_beside_players: bool) -> bool:
    """Whether an unnamed column counts. Beside players' columns it may be a further player's."""
    if _NUMBERING.fullmatch(key):
        return False
    values, name = menus.numbers(key), quote(_as_written(menus, key))
    is_whole = len(values) >= _ROWS_TO_TELL_A_COUNTER and (values == values.round()).all()
    low, high = (each.reduceat(values, menus.starts) for each in (np.fmin, np.fmax))
    if is_whole and ((np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all()):
        is_payoff, verdict = False, "numbers the rows, so it is not a payoff"
    elif not is_beside_players:
        return True
    elif (high > low).any():
        is_payoff, verdict = True, "is taken as a payoff, though no chooser has that name"
    else:
        is_payoff, verdict = False, "never differs within a decision, so it is not a payoff"
    menus.table.warnings.append(f"{name} {verdict}; {argument('payoffs')} overrides this")
    return is_payoff


def _as_written(menus: Menus, key: str) -> str:
    heading = menus.table.header[menus.positions[key][0]] if key in menus.positions else key
    starts = (heading[:end] for end in range(len(heading), 0, -1))
    return next((start for start in starts if key_of(start) == key), key)
