"""A fit in words: the figures, and below them a plain reading."""

from collections.abc import Iterator, Sequence

import numpy as np

from socialpref.base.text import printable
from socialpref.display.wording import aligned, counted, some
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.results.figures import Figures, among_players, own_columns
from socialpref.inference.results.listing import columns_used, parameters
from socialpref.inference.results.relations import circles_of
from socialpref.inference.results.spectrum import describe

MOST_IN_A_GRID = 12
_STRONGEST = 15
_BY_CHANCE = (
    "Among so many, some look strong by chance. --pairs allows for that, "
    "and logit:prior=population shrinks them."
)


def is_small(fit: Figures) -> bool:
    return max(len(fit.players), len(fit.columns)) <= MOST_IN_A_GRID


def summarise(fit: Figures) -> str:
    sections = [
        _heading(fit),
        _grid(fit) if is_small(fit) else _strongest(fit),
        parameters(fit),
        reading(fit),
        describe(fit, MOST_IN_A_GRID),
        fit.notes,
        columns_used(fit),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def reading(fit: Figures) -> list[str]:
    """Sentences that say only what the intervals support."""
    if not among_players(fit):
        return []
    lines = [f"{some(team)} favour each other." for team in fit.teams if len(team) > 1]
    if len(lines) > _STRONGEST:
        lines[_STRONGEST:] = [f"So do the members of {len(lines) - _STRONGEST:,} more teams."]
    if not fit.pairs.has_intervals:
        return lines or ["There are no intervals, so nothing here is known to be more than chance."]
    if len(fit.players) <= MOST_IN_A_GRID:
        lines += _attitudes(fit)
    elif not lines:
        return ["No group clearly favours its own members above everyone else."]
    return lines or ["No one clearly favours or opposes anyone."]


def figure(weight: float, low: float, high: float) -> str:
    if np.isnan(weight):
        return "unknown"
    return f"{weight:+z.2f}" + ("" if np.isnan(low) else f" [{low:+z.2f}, {high:+z.2f}]")


def _heading(fit: Figures) -> list[str]:
    games = f" in {counted(fit.games, 'game')}" if fit.games else ""
    skipped = f"; {counted(len(fit.skipped), 'record')} skipped" if fit.skipped else ""
    intervals = ", with 95% intervals" if fit.pairs.has_intervals else ""
    lines = [
        f"{fit.estimator}: {counted(fit.decisions, 'decision')}{games}{skipped}",
        f"How much each player weighs each score, in rows of unit length{intervals}.",
    ]
    if fit.centred:
        lines.append("The scores have a constant sum, so rows are centred: only differences count.")
    return lines


def _grid(fit: Figures) -> list[str]:
    rows = zip(fit.players, fit.matrix, fit.low, fit.high, strict=True)
    return aligned([["", *fit.columns], *([name, *map(figure, *row)] for name, *row in rows)])


def _strongest(fit: Figures) -> list[str]:
    """The pairs whose interval lies furthest from 0."""
    pairs = fit.pairs
    wanted = ~np.isnan(pairs.weight)
    if len(fit.columns) > 1:
        wanted &= pairs.target != own_columns(fit)[pairs.source]
    shown = np.flatnonzero(wanted)[np.argsort(-pairs.sureness[wanted], kind="stable")[:_STRONGEST]]
    rows = [
        [fit.players[source], fit.columns[target], figure(weight, low, high), f"{evidence:,}"]
        for source, target, weight, low, high, evidence in zip(
            *(column[shown] for column in pairs), strict=True
        )
    ]
    title = f"The strongest of {wanted.sum():,} weights among {len(fit.players):,} players:"
    table = aligned([["from", "to", "weight", "evidence"], *rows], labels=2)
    return [title, *table, _BY_CHANCE] if among_players(fit) else [title, *table]


def _attitudes(fit: Figures) -> Iterator[str]:
    """What each player clearly feels, beyond what their team already says."""
    pairs = fit.pairs
    team_of = {name: team for team in fit.teams for name in team}
    for player, row in indices_by_label(pairs.source):
        name = fit.players[player]
        said = team_of.get(name, (name,))

        def listed(targets: Sequence[int], said: Sequence[str] = said) -> str:
            return some([fit.players[at] for at in targets if fit.players[at] not in said])

        if fit.centred:
            if len(said) == 1 and (circle := next(circles_of(pairs, player, row), None)):
                yield f"{name} weighs {listed(circle)} above the other players."
            continue
        feelings = {
            "favours": listed(pairs.target[row[pairs.low[row] > 0]].tolist()),
            "opposes": listed(pairs.target[row[pairs.high[row] < 0]].tolist()),
        }
        if clauses := [f"{verb} {whom}" for verb, whom in feelings.items() if whom]:
            yield f"{name} {', and '.join(clauses)}."
