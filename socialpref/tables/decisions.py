"""The sound decisions of a choice table, as plain arrays and names."""

import contextlib
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.files.places import Skipped
from socialpref.tables.actions import made_menus
from socialpref.tables.broken import sound_decisions
from socialpref.tables.cells import Cells, Labels
from socialpref.tables.codebook import Entry
from socialpref.tables.columns import Columns
from socialpref.tables.gaps import check_payoffs, codebook_of
from socialpref.tables.header import key_of
from socialpref.tables.identity import Source, check_who_decided
from socialpref.tables.menus import Menus
from socialpref.tables.partners import partners_of, suggest_partner
from socialpref.tables.payoffs import find_payoffs
from socialpref.tables.people import check_names, suggest_player
from socialpref.tables.recipe import Recipe
from socialpref.tables.roles import CIRCUMSTANCES, KNOWN, NAMING
from socialpref.tables.shapes import A_MARK, listed_menus
from socialpref.tables.table import Table
from socialpref.tables.totals import mark_totals

_ALSO_AVAILABLE = ("avail", "av", "availability", "is_available", "offered")


@dataclass(frozen=True)
class ChoiceTable:
    """D decisions with V options in all.

    Attributes:
        name: How messages call the table.
        payoffs: ``(V, len(columns))``.
        chosen: The option taken, counted from the decision's first: ``(D,)``.
        labels: The ``player`` and ``game``, where the table has them: each ``(D,)``.
        partners: Whom each option's ``other`` goes to, if they are named: ``(V,)``.
        extras: Every other column, as numbers or as objects, by its key: each ``(V,)``.
        codebook: The levels of those that have any, and their codes for missing values.
        columns_used: The part that each column played.
        sound: For each decision in the file, whether it is among the D.
        votes: If the decisions are votes, who the candidates were taken to be.
        rounds: And then the round of each, by number, or -1: ``(D,)``.
    """

    name: str
    payoffs: Floats
    columns: list[str]
    sizes: Ints
    chosen: Ints
    labels: dict[str, Labels]
    partners: "Labels | None"
    extras: dict[str, Cells]
    codebook: dict[str, Entry]
    columns_used: dict[str, str]
    sound: Bools
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    votes: str = ""
    rounds: Ints | None = None


def decisions_in(table: Table, recipe: Recipe, *, strict: bool) -> ChoiceTable:
    mark_totals(table)
    columns = Columns(table, recipe)
    labels = _labels(columns)
    check_who_decided(Source(table, recipe))
    if recipe.actions:
        menus = made_menus(columns, recipe.actions)
    else:
        apart = [labels[role].codes for role in ("player", "game") if role in labels]
        menus = listed_menus(columns, apart)
    menus.define()
    for at in sorted(columns.inputs):
        table.blame_cells(columns.unreadable(at), at)

    players = labels["player"].categories if "player" in labels else ()
    offered = _offered(menus)
    names = find_payoffs(menus, players)
    payoffs = np.column_stack([menus.numbers(key) for key in names])
    offered &= check_payoffs(menus, [*names], payoffs, offered)
    partners = partners_of(menus, labels, [*names], payoffs) if "partner" in labels else None
    extras = _extras(menus, [*names], offered)

    if not (recipe.needs_answers or menus.marked.any()):  # The first option stands in for one.
        before: Ints = np.cumsum(offered) - offered
        menus.marked = offered & (before == before[menus.starts].repeat(menus.sizes))
    sound, skipped = sound_decisions(menus, strict=strict)
    kept = offered & sound.repeat(menus.sizes)
    options = slice(None) if kept.all() else kept
    sizes = np.add.reduceat(kept, menus.starts, dtype=np.int64)[sound]
    firsts = menus.rows[menus.starts[sound]]
    # A payoff column that is named for a player is that player's, however it is cased.
    spelled = {key_of(name): name for name in players}
    return ChoiceTable(
        name=table.name,
        payoffs=payoffs[options],
        columns=[name if key in KNOWN else spelled.get(key, name) for key, name in names.items()],
        sizes=sizes,
        chosen=np.flatnonzero(menus.marked[options]) - (np.cumsum(sizes) - sizes),
        labels={role: each[firsts] for role, each in labels.items() if role != "partner"},
        partners=None if partners is None else partners[options],
        extras={key: values[options] for key, values in extras.items()},
        codebook=codebook_of(menus, extras),
        columns_used=_columns_used(menus, names),
        sound=sound,
        skipped=skipped,
        warnings=tuple(dict.fromkeys(table.warnings)),
    )


def _labels(columns: Columns) -> dict[str, Labels]:
    table, labels = columns.table, {}
    for role in NAMING:
        if (at := columns.role(role)) is not None:
            labels[role] = table.codes(at) if role == "game" else table.names(at)
            check_names(table, at, labels[role])
            if role != "partner":
                table.blame_cells(labels[role].codes < 0, at)
    if "player" not in labels:
        suggest_player(table)
    elif "partner" not in (*labels, *columns.recipe.named):
        suggest_partner(table, labels["player"])
    return labels


def _offered(menus: Menus) -> Bools:
    """Whether each option was there to be chosen."""
    table, recipe, key = menus.table, menus.columns.recipe, "available"
    for other in (name for name in _ALSO_AVAILABLE if name not in recipe.named):
        if key not in menus and other in menus.positions and not recipe.actions:
            marks = menus.spread(other, table.marks)
            if not np.isnan(marks).any() and (marks[menus.marked] == 1).all():
                menus.positions[key] = menus.positions.pop(other)
    # In an experiment's file, a column of that name holds an amount.
    if key not in menus or not menus.is_meant(key):
        return np.ones(len(menus.rows), np.bool_)
    marks = menus.numbers(key) if key in menus.made else menus.spread(key, table.marks)
    unsure = np.isnan(marks)
    if key not in menus.made and not (marks == 0).any():  # As with x, and nothing for no.
        unsure &= ~menus.spread(key, table.is_missing)
    menus.blame(key, unsure, A_MARK)
    offered: Bools = np.nan_to_num(marks) != 0
    table.blame(menus.rows[menus.marked & ~offered], lambda _: "the choice was not available")
    menus.columns.used |= dict.fromkeys(menus.positions.get(key, ()), key)
    return offered


def _extras(menus: Menus, payoffs: list[str], offered: Bools) -> dict[str, Cells]:
    table, extras = menus.table, {}
    for key in dict.fromkeys([*menus.positions, *menus.made]):
        is_empty = key not in menus.made and all(map(table.is_empty, menus.positions[key]))
        if key in payoffs or is_empty or (key == "available" and menus.is_meant(key)):
            continue
        if key in CIRCUMSTANCES:
            if not menus.is_meant(key) and np.isnan(menus.numbers(key)).all():
                continue  # The kind of game, say.
            extras[key] = menus.numbers(key)
            menus.blame(key, np.isnan(extras[key]) & offered)
            menus.columns.used |= dict.fromkeys(menus.positions.get(key, ()), key)
        elif key in menus.made:
            extras[key] = menus.made[key]
        else:
            extras[key] = menus.spread(key, lambda at: _as_far_as_clear(table, at))
    for at, part in menus.columns.used.items():  # So that errors can be clustered by them.
        if part in NAMING and table.keys[at] not in (part, *extras):
            extras[table.keys[at]] = table.texts(at)[menus.rows]
    return extras


def _as_far_as_clear(table: Table, at: int) -> Cells:
    """A doubtful decimal mark in a column that may never be used is no reason to stop."""
    with contextlib.suppress(InputError):
        return table.values(at)
    return table.texts(at)


def _columns_used(menus: Menus, payoffs: dict[str, str]) -> dict[str, str]:
    columns, header = menus.columns, menus.table.header
    listed = [key for key in payoffs if key not in menus.made]
    parts = columns.used | {at: "payoff" for key in listed for at in menus.positions[key]}
    used = {
        name: parts.get(at, "ignored")
        for at, name in enumerate(header)
        if name and (at < columns.width or parts.get(at) == "payoff")
    }
    return used | {name: "payoff" for key, name in payoffs.items() if key in menus.made}
