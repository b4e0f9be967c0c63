"""Which columns are payoffs. One that cannot be is never taken for one without a word."""

import re
from collections.abc import Collection

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import some
from socialpref.tables.header import key_of
from socialpref.tables.menus import Menus
from socialpref.tables.roles import CIRCUMSTANCES, KNOWN, OTHER, ROLES, SELF

_NUMBERING = re.compile(
    r"index|row|option|alternative|alt|item|round|trial|period|level_0"
    r"|(.*_)?(id|idx|index|nr|no|num|number|code)|(other|option|alt|subject|partner|row)id|id_.*"
)
_SURELY_A_PAYOFF = re.compile(rf"{SELF}|{OTHER}s?_?\d*")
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
    elif "partner" in recipe.columns and SELF in menus and OTHER in menus:
        # Further numbers describe the move, unless they are a second other's payoff.
        keys = [SELF, OTHER, *filter(_SURELY_A_PAYOFF.fullmatch, menus.positions)]
        names = {key: key for key in keys}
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
    """Every column of numbers that has no other job, and is not seen to be something else."""
    table, renamed = menus.table, {*map(key_of, menus.columns.recipe.columns.values())}
    for key in SELF, OTHER:
        if any(f"{key}_{suffix}" in menus for suffix in menus.suffixes):
            menus.require(key, "payoff column")
    keys = [key for key in menus.made if key.startswith(OTHER)]
    for key, positions in menus.positions.items():
        is_free = key not in (*ROLES, *CIRCUMSTANCES, *keys, *renamed - KNOWN)
        is_free &= key.startswith(OTHER) or key not in defined
        if is_free and len(positions) >= len(menus.suffixes):
            is_numeric = key in (SELF, OTHER) or any(map(table.holds_numbers, positions))
            if is_numeric and (key in players or not _NUMBERING.fullmatch(key)):
                keys.append(key)
    unsure = [key for key in keys if key not in players and not _SURELY_A_PAYOFF.fullmatch(key)]
    has_sure = len(keys) - len(unsure) > 1
    for key in unsure:
        name = quote(_as_written(menus, key))
        if cause := _why_no_payoff(menus, menus.numbers(key), has_sure):
            keys.remove(key)
            table.warnings.append(
                f"{name} {cause}, so it is not a payoff; {argument('payoffs')} overrides this"
            )
    if has_sure and (more := [key for key in unsure if key in keys and not key.startswith(OTHER)]):
        listed = some([quote(_as_written(menus, key)) for key in more])
        table.warnings.append(
            f"also taken as payoffs: {listed}; {argument('payoffs')} picks them yourself"
        )
    if not keys:
        raise InputError(
            f"{table.name}: no column of numbers to take as payoffs; pass {argument('payoffs')}"
        )
    return sorted(keys, key=lambda key: (key != SELF, key != OTHER))


def _why_no_payoff(menus: Menus, values: Floats, has_sure: bool) -> str:
    """Beside payoffs that are sure, less is needed to set a column aside."""
    is_whole = len(values) >= _ROWS_TO_TELL_A_COUNTER and (values == values.round()).all()
    if is_whole and ((np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all()):
        return "numbers the rows"
    low, high = (each.reduceat(values, menus.starts) for each in (np.fmin, np.fmax))
    if has_sure and not (high > low).any():
        return "is the same for all the options of each decision"
    is_run = (high - low == menus.sizes - 1) & (low == low[0]) & (low[0] in (0, 1))
    return "numbers the options" if has_sure and is_run.all() else ""


def _as_written(menus: Menus, key: str) -> str:
    heading = menus.table.header[menus.positions[key][0]] if key in menus.positions else key
    starts = (heading[:end] for end in range(len(heading), 0, -1))
    return next((start for start in starts if key_of(start) == key), key)
