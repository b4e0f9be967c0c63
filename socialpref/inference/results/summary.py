"""A fit in words: its conclusion, its figures, and how far to trust them."""

import textwrap

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.columns import GrowingColumns
from socialpref.base.text import printable
from socialpref.display import notebook
from socialpref.display.heat_map import is_open
from socialpref.display.order import in_natural_order
from socialpref.display.wording import aligned, counted, figure
from socialpref.inference.results.conclusion import conclusion
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.figures import (
    MOST_IN_A_GRID,
    PAIR_TYPES,
    Figures,
    Pairs,
    among_players,
    in_display_order,
    own_columns,
    weights_at,
)
from socialpref.inference.results.findings import effect
from socialpref.inference.results.listing import columns_used, parameters
from socialpref.inference.results.notice import Standing, notes_that_are
from socialpref.inference.results.reading import adjustment, check_in_words, doubts
from socialpref.inference.results.spectrum import describe

_STRONGEST = 15
_LINE_LENGTH = 100
_SCALE = "from -1 (against) to +1 (for)"
_CENTRED = "One player's gain is another's loss here, so only the differences within a row count."
_STANCES = "Stance, the weight on every rival alike. Holding rivals back can be how one wins."
_OPEN = "open: the moves allow both no weight and a strong one, so the figure is only a guess."
_BY_CHANCE = "Among so many, some look strong by chance. The findings allow for that."


def summarise(fit: Figures, *, details: bool = False) -> str:
    figures = _matrix(fit) if _has_a_scale(fit) else _findings(fit)
    return _paragraphs(_opening(fit), figures, *_below_the_matrix(fit, details=details))


def for_notebook(fit: Figures) -> str:
    """Give the summary as HTML, with a small matrix as a heat map."""
    if not (_is_small(fit) and _has_a_scale(fit)):
        return notebook.preformatted(summarise(fit))
    return notebook.notebook(
        notebook.preformatted(_paragraphs(_opening(fit), _grid_title(fit))),
        notebook.heat_map(*_grid(fit)),
        notebook.preformatted(_paragraphs(*_below_the_matrix(fit, details=False))),
    )


def extent(fit: Figures) -> str:
    """Say how much was fitted, as in "90 decisions in 3 games"."""
    games = f" in {counted(fit.games, 'game')}" if fit.games else ""
    skipped = f", with {counted(len(fit.skipped), 'record')} skipped" if fit.skipped else ""
    return f"{counted(fit.decisions, 'decision')}{games}{skipped}"


def weight_figure(weight: float, low: float, high: float) -> str:
    """The figure of a weight in a row, marked if the moves leave it open."""
    return "open " * is_open(low, high) + figure(weight, low, high)


def _paragraphs(*sections: list[str]) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _opening(fit: Figures) -> list[str]:
    return [*conclusion(fit), *notes_that_are(Standing.CONCLUSION, fit.notices)]


def _below_the_matrix(fit: Figures, *, details: bool) -> list[list[str]]:
    # Beside a game's matrix, the only parameters are the mix and the players' habits.
    are_asked_for = any(key in fit.estimator for key in ("mix=learn", "controls="))
    are_detail = fit.scoring is not None and (among_players(fit) or bool(fit.sections.sides))
    return [
        parameters(fit) if details or are_asked_for or not are_detail else [],
        _popularity(fit),
        describe(fit, MOST_IN_A_GRID),
        notes_that_are(Standing.FIGURES, fit.notices),
        *(_details(fit) if details else ()),
        columns_used(fit),
        [_trust(fit)],
    ]


def _details(fit: Figures) -> list[list[str]]:
    return [
        _findings(fit) if _has_a_scale(fit) else [*_matrix(fit), *_about_the_rows(fit)],
        _wrapped(adjustment(fit)) if fit.adjusted_for else [],
        _stances(fit),
        notes_that_are(Standing.DETAIL, fit.notices),
        _wrapped(check_in_words(fit.check)) if fit.check else [],
    ]


def _trust(fit: Figures) -> str:
    """Say in one line what the fit rests on, and what most limits it."""
    limits = [*_about_the_rows(fit), *doubts(fit)] if _has_a_scale(fit) else []
    if fit.check and _has_a_scale(fit) and not limits:
        limits.append(f"The weights explain {fit.check.explained:.0%} of the play.")
    if fit.findings:
        limits.append("A finding is evidence, not proof.")
    return " ".join([f"From {extent(fit)}, by {fit.estimator}.", *limits])


def _about_the_rows(fit: Figures) -> list[str]:
    return notes_that_are(Standing.TRUST, fit.notices)


def _is_small(fit: Figures) -> bool:
    return max(len(fit.players), len(fit.columns)) <= MOST_IN_A_GRID


def _has_a_scale(fit: Figures) -> bool:
    """Whether choices cost the chooser anything. If not, findings say more than the rows."""
    return fit.effect_unit == "weight"


def _matrix(fit: Figures) -> list[str]:
    if _is_small(fit):
        names, columns, figures = _grid(fit)
        rows = zip(names, figures.tolist(), strict=True)
        cells = [[name, *(weight_figure(*cell) for cell in row)] for name, row in rows]
        has_open = any(map(is_open, fit.pairs.low, fit.pairs.high))
        return [*_grid_title(fit), *aligned([["", *columns], *cells]), *[_OPEN] * has_open]
    is_crowd = len(fit.players) > MOST_IN_A_GRID and not among_players(fit)
    if is_crowd and fit.scoring is None and fit.parameters:  # Those say more than single rows.
        return [f"There are {len(fit.players):,} players. --json has each one's weights."]
    return _strongest(fit)


def _grid_title(fit: Figures) -> list[str]:
    what = "payoff" if fit.scoring is None else "score"
    intervals = ", with 95% intervals" * fit.pairs.has_intervals
    title = f"How much each player (row) cares about each {what}, {_SCALE}{intervals}:"
    return [_CENTRED] * fit.centred + [title]


def _grid(fit: Figures) -> tuple[list[str], list[str], Floats]:
    rows, columns = in_display_order(fit, np.arange(len(fit.players)))
    figures = weights_at(fit, rows[:, None], columns[None])
    return [fit.players[at] for at in rows], [fit.columns[at] for at in columns], figures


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
    title = f"The strongest of {known:,} weights among {len(fit.players):,} players, {_SCALE}:"
    table = aligned([["from", "to", "weight", "moves"], *rows], labels=2)
    table += [_CENTRED] * fit.centred
    return (
        [title, *table, _BY_CHANCE]
        if among_players(fit) and fit.sections.population is None
        else [title, *table]
    )


def _surest(pairs: Pairs) -> Pairs:
    return pairs.take(np.argsort(-pairs.sureness, kind="stable")[:_STRONGEST])


def _findings(fit: Figures) -> list[str]:
    if not fit.findings:
        return []
    rows = [[f"  {each.claim}", figure(*effect(each))] for each in fit.findings[:_STRONGEST]]
    title = f"The surest findings, as {EFFECT_WORDS[fit.effect_unit].label} with 95% intervals:"
    return [title, *aligned(rows)]


def _popularity(fit: Figures) -> list[str]:
    if not fit.popularity:
        return []
    shown = sorted(fit.popularity, key=lambda each: each.p)[:_STRONGEST]
    rows = [[f"  {each.player}", figure(each.effect, each.low, each.high)] for each in shown]
    label, more = EFFECT_WORDS[fit.effect_unit].label, len(fit.popularity) - len(shown)
    title = f"Popularity, as {label}: how the others as a whole treat one player."
    return [title, *aligned(rows), *([f"And {more:,} more."] if more else [])]


def _stances(fit: Figures) -> list[str]:
    if not 0 < len(fit.stances) <= MOST_IN_A_GRID:
        return []
    rows = [[f"  {name}", figure(*fit.stances[name])] for name in in_natural_order(fit.stances)]
    return [_STANCES, *aligned(rows)]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _LINE_LENGTH)
