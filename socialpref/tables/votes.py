"""Votes and ballots as choices among named partners, in which nothing costs the voter anything.

A ballot is a series of such choices, each among those who got fewer points (Plackett and Luce).
"""

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.files.places import Skipped
from socialpref.tables import candidates
from socialpref.tables.broken import check_skipped
from socialpref.tables.candidates import Candidates, Votes
from socialpref.tables.cells import Labels
from socialpref.tables.columns import Columns, rename_hint
from socialpref.tables.decisions import ChoiceTable
from socialpref.tables.numbers import MISSING
from socialpref.tables.people import check_names
from socialpref.tables.recipe import Recipe
from socialpref.tables.roles import NAMING, OTHER, SELF, VOTING
from socialpref.tables.table import Table
from socialpref.tables.totals import mark_totals

_ALSO_CALLED = {"player": ("voter",), "partner": ("target", "vote")}


def votes_in(table: Table, recipe: Recipe, *, strict: bool) -> ChoiceTable:
    mark_totals(table)
    columns = Columns(table, recipe)
    roles = _roles(columns)
    votes = _votes(table, roles)
    if "candidates" in roles:
        offered = candidates.as_listed(votes, roles["candidates"])
    elif "points" in roles:
        offered = candidates.of_ballots(votes)
    else:
        offered = candidates.of_the_round(votes, has_rounds="round" in roles)
    firsts = votes.firsts
    sizes = np.bincount(offered.ballot, minlength=len(firsts))
    candidates.check_sizes(votes, sizes)
    points = _points(votes, offered, is_ranked="points" in roles)
    sound, skipped = _sound_ballots(votes, recipe, strict=strict)

    # Whoever got more points than someone else was chosen over all who got fewer.
    least = np.full(len(firsts), np.inf)
    np.minimum.at(least, offered.ballot, points)
    picks = np.flatnonzero((points > least[offered.ballot]) & sound[offered.ballot])
    if not len(picks):
        raise InputError(f"{table.name}: no vote is a choice between two or more candidates")
    ballot = offered.ballot[picks]
    options = candidates.spans((sizes.cumsum() - sizes)[ballot], sizes[ballot], table.name)
    pick = picks.repeat(sizes[ballot])
    is_open = (points[options] < points[pick]) | (options == pick)
    options, pick = options[is_open], pick[is_open]
    starts, rows = pick.searchsorted(picks), firsts[ballot]

    def named(people: Ints) -> Labels:
        return pd.Categorical.from_codes(people, pd.Index([*votes.numbers], dtype=object))

    has_rounds = "game" in roles or "round" in roles or "candidates" not in roles
    game = table.codes(roles["game"]).codes if "game" in roles else votes.round
    used = columns.used | {at: role for role, at in roles.items()}
    return ChoiceTable(
        name=table.name,
        payoffs=np.tile([0.0, 1.0 if recipe.votes == "for" else -1.0], (len(options), 1)),
        columns=[SELF, OTHER],
        sizes=np.diff(starts, append=len(options)),
        chosen=np.flatnonzero(options == pick) - starts,
        labels={"player": named(votes.voter[rows])}
        | ({"game": pd.Categorical(game[rows])} if has_rounds else {}),
        partners=named(offered.person[options]),
        extras={},
        codebook={},
        columns_used={
            it: used.get(at, "ignored") for at, it in enumerate(table.header[: columns.width])
        },
        sound=sound,
        skipped=skipped,
        warnings=tuple(dict.fromkeys(table.warnings)),
        votes=offered.words,
        rounds=votes.round[rows] if has_rounds else np.full(len(rows), -1),
    )


def _roles(columns: Columns) -> dict[str, int]:
    """Find the column that plays each part."""
    table, recipe, roles = columns.table, columns.recipe, dict[str, int]()
    if columns.pending:
        formula = columns.pending[0][1]
        raise InputError(f"{table.name}: {formula.label} needs a column that the table lacks")
    for role in (*NAMING, *VOTING):
        names = [name for name in (role, *_ALSO_CALLED.get(role, ())) if name not in recipe.named]
        at = table.aliases.get(role) if role in recipe.columns else table.find(*names)
        if at is None and (role in recipe.columns or role in _ALSO_CALLED):
            at = table.require(recipe.columns.get(role, role), rename_hint(role))
        roles |= {} if at is None else {role: at}
    return roles


def _votes(table: Table, roles: dict[str, int]) -> Votes:
    voters, targets = (table.names(roles[role]) for role in ("player", "partner"))
    check_names(table, roles["player"], voters)
    table.blame_cells(voters.codes < 0, roles["player"])
    nobody = MISSING.difference(voters.categories)  # unless someone is called NA
    targets = targets.remove_categories(targets.categories.intersection([*nobody]))
    names = dict.fromkeys([*voters.categories, *targets.categories])
    numbers = {name: number for number, name in enumerate(names)}
    voter, target = (
        np.array([*map(numbers.get, each.categories), -1])[each.codes] for each in (voters, targets)
    )
    labels = [table.identifiers(roles[role]) for role in ("game", "round") if role in roles]
    rounds = _numbered(np.zeros_like(voter), *labels)
    votes = Votes(
        table, numbers, voter.clip(0), target, rounds, np.arange(len(table)), target * 0 + 1.0
    )
    if "points" not in roles:
        return votes
    ballot = _numbered(rounds, voter)
    if ballot.max() + 1 == len(table):
        raise InputError(
            f"{table.name}: each voter has one row a round, so "
            f"{quote(table.header[roles['points']])} ranks nothing; "
            f"leave it out of {argument('columns')}, or give it another heading"
        )
    points = table.numbers(roles["points"])
    table.blame_cells(np.isnan(points) & (target != voter), roles["points"])
    return votes._replace(ballot=ballot, points=np.nan_to_num(points))


def _numbered(*labels: Ints) -> Ints:
    """Number the distinct combinations of some labels, in order of appearance."""
    return np.asarray(pd.MultiIndex.from_arrays(labels).factorize()[0], dtype=np.int64)


def _points(votes: Votes, offered: Candidates, *, is_ranked: bool) -> Floats:
    """Give each candidate their points, and blame the rows that are on nobody's list."""
    table, names = votes.table, [*votes.numbers]
    rows = np.flatnonzero((votes.target >= 0) & ~(is_ranked & (votes.target == votes.voter)))
    wanted, keys = (
        (votes.ballot * len(names) + votes.target)[rows],
        offered.ballot * len(names) + offered.person,
    )
    order = np.argsort(keys, kind="stable")
    places = keys.searchsorted(wanted, sorter=order)
    is_found = np.append(keys[order], -1)[places] == wanted

    def stranger(row: int) -> str:
        if votes.target[row] == votes.voter[row]:
            return f"{quote(names[votes.voter[row]])} votes on themselves"
        return f"{quote(names[votes.target[row]])} is not among the candidates"

    table.blame(rows[~is_found & (votes.points[rows] != 0)], stranger)
    table.blame(
        rows[pd.Index(wanted).duplicated()],
        lambda row: f"this ballot already has {quote(names[votes.target[row]])}",
    )
    points = np.zeros(len(keys))
    points[order[places[is_found]]] = votes.points[rows[is_found]]
    return points


def _sound_ballots(
    votes: Votes, recipe: Recipe, *, strict: bool
) -> tuple[Bools, tuple[Skipped, ...]]:
    table, rows = votes.table, np.bincount(votes.ballot)
    broken = np.flatnonzero(np.isin(table.rows, [*table.faults]))
    ballots, firsts = np.unique(votes.ballot[broken], return_index=True)
    sound = ~np.isin(np.arange(len(rows)), ballots)
    skipped = tuple(
        Skipped(table.place(row), table.faults[table.rows[row]]) for row in broken[firsts]
    )
    if skipped:
        check_skipped(skipped, rows, sound, recipe, strict=strict)
    return sound, skipped
