"""A fit in words: the figures, and below them a plain reading."""

import textwrap

import numpy as np

from socialpref.base.columns import GrowingColumns
from socialpref.base.text import printable
from socialpref.display.heat_map import is_open
from socialpref.display.wording import aligned, counted, figure
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.figures import (
    PAIR_TYPES,
    Figures,
    Pairs,
    among_players,
    own_columns,
)
from socialpref.inference.results.listing import columns_used, parameters
from socialpref.inference.results.reading import adjustment, check_in_words, doubts, reading
from socialpref.inference.results.spectrum import describe

MOST_IN_A_GRID = 12
_STRONGEST = 15
_LINE_LENGTH = 100
_STANCES = "Stance, the weight on every rival alike. Holding rivals back can be how one wins."
_OPEN = "open: the moves allow both no weight and a strong one, so the figure is only a guess."
_BY_CHANCE = "Among so many, some look strong by chance. The findings allow for that."


def is_small(fit: Figures) -> bool:
    return max(len(fit.players), len(fit.columns)) <= MOST_IN_A_GRID


def summarise(fit: Figures) -> str:
    sections = [
        _heading(fit),
        _grid(fit) if is_small(fit) else [] if _is_a_study(fit) else _strongest(fit),
        parameters(fit),
        _findings(fit),
        _popularity(fit),
        _stances(fit),
        describe(fit, MOST_IN_A_GRID),
        fit.notes,
        _check(fit),
        columns_used(fit),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _is_a_study(fit: Figures) -> bool:
    """Whether this is a table of many people, where parameters say more than single rows."""
    is_crowd = len(fit.players) > MOST_IN_A_GRID and not among_players(fit)
    return is_crowd and fit.scoring is None and bool(fit.parameters)


def weight_figure(weight: float, low: float, high: float) -> str:
    """The figure of a weight in a row, marked if the moves leave it open."""
    return "open " * is_open(low, high) + figure(weight, low, high)


def _heading(fit: Figures) -> list[str]:
    games = f" in {counted(fit.games, 'game')}" if fit.games else ""
    skipped = f"; {counted(len(fit.skipped), 'record')} skipped" if fit.skipped else ""
    intervals = ", with 95% intervals" if fit.pairs.has_intervals else ""
    lines = [
        f"{fit.estimator}: {counted(fit.decisions, 'decision')}{games}{skipped}",
        f"How much each player weighs each score, in rows of unit length{intervals}.",
    ]
    if _is_a_study(fit):
        lines[1] = (
            f"{len(fit.players):,} players. --json has each one's weights, in a row of unit length."
        )
    if fit.centred:
        lines.append("The scores have a constant sum, so rows are centred: only differences count.")
    return lines


def _grid(fit: Figures) -> list[str]:
    rows = zip(fit.players, fit.matrix, fit.low, fit.high, strict=True)
    cells = [[name, *map(weight_figure, *row)] for name, *row in rows]
    has_open = any(map(is_open, fit.pairs.low, fit.pairs.high))
    return [*aligned([["", *fit.columns], *cells]), *[_OPEN] * has_open]


def _strongest(fit: Figures) -> list[str]:
    """List the pairs whose interval lies furthest from 0."""
    own, known, candidates = own_columns(fit), 0, GrowingColumns(PAIR_TYPES)
    for pairs in fit.pairs.in_blocks():
        is_listed = (pairs.target != own[pairs.source]) | (len(fit.columns) == 1)
        wanted = np.flatnonzero(is_listed & ~np.isnan(pairs.weight))
        known += len(wanted)
        candidates.extend(_surest(pairs.take(wanted)))
    rows = [
        [
            fit.players[source],
            fit.columns[target],
            weight_figure(weight, low, high),
            f"{evidence:,}",
        ]
        for source, target, weight, low, high, evidence in zip(
            *_surest(Pairs(*candidates.arrays())), strict=True
        )
    ]
    title = f"The strongest of {known:,} weights among {len(fit.players):,} players:"
    table = aligned([["from", "to", "weight", "evidence"], *rows], labels=2)
    return (
        [title, *table, _BY_CHANCE]
        if among_players(fit) and fit.sections.population is None
        else [title, *table]
    )


def _surest(pairs: Pairs) -> Pairs:
    return pairs.take(np.argsort(-pairs.sureness, kind="stable")[:_STRONGEST])


def _findings(fit: Figures) -> list[str]:
    return [*reading(fit), *(_wrapped(adjustment(fit)) if fit.adjusted_for else [])]


def _popularity(fit: Figures) -> list[str]:
    if not fit.popularity:
        return []
    shown = sorted(fit.popularity, key=lambda each: each.p)[:_STRONGEST]
    rows = [[f"  {each.player}", figure(each.effect, each.low, each.high)] for each in shown]
    label, more = EFFECT_WORDS[fit.effect_unit].label, len(fit.popularity) - len(shown)
    title = f"Popularity, as {label}: how the others as a whole treat one player."
    return [title, *aligned(rows), *([f"And {more:,} more, in popularity."] if more else [])]


def _stances(fit: Figures) -> list[str]:
    if not 0 < len(fit.stances) <= MOST_IN_A_GRID:
        return []
    rows = [[f"  {name}", figure(*stance)] for name, stance in fit.stances.items()]
    return [_STANCES, *aligned(rows)]


def _check(fit: Figures) -> list[str]:
    if fit.check is None:
        return []
    return _wrapped(" ".join([check_in_words(fit.check), *doubts(fit)]))


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _LINE_LENGTH)
