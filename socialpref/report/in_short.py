"""What a page says first."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from socialpref.arena.experiments.lab import ExperimentResult, WinRate
from socialpref.arena.standings import Tournament
from socialpref.base.confidence import Z_95
from socialpref.comparison.result import Comparison
from socialpref.display.wording import counted, percent, some
from socialpref.inference import Fit
from socialpref.inference.data.roles import EVERYONE, Role
from socialpref.inference.results.reading import own_group, popularity, reading
from socialpref.inference.results.summary import MOST_IN_A_GRID
from socialpref.report.relations import by_pair, tally, verdict

_NOUNS = {Role.OWN: "their own payoff"}
_SUREST_PAIRS = 5
_BEST_AT = {
    "loglik": (max, "predicts held-out moves best"),
    "angle": (min, "comes nearest to the true rows"),
}


def of_findings(fit: Fit) -> list[str]:
    """The fit's own reading; or, of many findings, how many there are and the surest."""
    pairs = by_pair(fit.findings)
    if len(pairs) <= MOST_IN_A_GRID:
        return reading(fit)
    lines = [f"Among {len(fit.players):,} players: {tally(pairs)}. The surest come first."]
    lines += [f"{verdict(ways)}." for ways in pairs[:_SUREST_PAIRS]]
    if seated := sum(any(it.caveat for it in ways) for ways in pairs):
        share = "all" if seated == len(pairs) else f"{seated:,} of the"
        lines.append(
            f"In {share} {len(pairs):,} pairs it may be an effect of the seats: the two nearly "
            "always sit in the same places."
        )
    return [*own_group(fit), *lines, *popularity(fit)]


def of_table(fit: Fit) -> list[str]:
    """For a choice table: how many people clearly weigh each column, and which way."""
    if not fit.pairs.has_intervals:
        return ["There are no intervals, so nothing here is known to be more than chance."]
    columns = range(min(len(fit.columns), MOST_IN_A_GRID))
    return [*(_of_column(fit, column) for column in columns), *_of_parameters(fit)]


def of_experiment(result: ExperimentResult) -> Iterator[str]:
    """The best and the worst of each group, and whether chance could explain the gap."""
    for group, members in groupby(result.rows, lambda row: row.group):
        ranked = sorted(members, key=lambda row: -row.rate)
        best, worst = ranked[0], ranked[-1]
        if best is worst:
            yield f"{group}: {_wins(best)}."
        elif max(row.low for row in ranked) > min(row.high for row in ranked):
            yield f"{group}: the win rate runs from {_wins(worst)} to {_wins(best)}."
        else:
            rates = " to ".join(dict.fromkeys(percent(row.rate) for row in (worst, best)))
            yield f"{group}: win rates of {rates}, with intervals that all overlap."


def of_tournament(result: Tournament) -> Iterator[str]:
    if played := [row for row in result.standings if row.games]:
        best = max(played, key=lambda row: row.rate)
        interval = f"{percent(best.low)} to {percent(best.high)}"
        yield f"The highest win rate is that of {best.agent}: {percent(best.rate)} ({interval})."
        gaps = [(it.agent, it.other, it.low, it.high) for it in result.differences]
        yield from _ties(best.agent, [row.agent for row in played], gaps)


def of_comparison(result: Comparison) -> Iterator[str]:
    for metric, (pick, merit) in _BEST_AT.items():
        figures = {row.estimator: it[0] for row in result.rows if (it := getattr(row, metric))}
        if figures:
            best = pick(figures, key=figures.__getitem__)
            gaps = [
                (it.estimator, it.other, it.difference.low, it.difference.high)
                for it in result.differences
                if it.metric == metric
            ]
            yield " ".join([f"{best} {merit}.", *_ties(best, [*figures], gaps)])


def _ties(
    best: str, everyone: list[str], gaps: list[tuple[str, str, float, float]]
) -> Iterator[str]:
    """Whom the best does not clearly lead, by the paired 95% intervals of their differences."""
    clear = {frozenset((one, other)) for one, other, low, high in gaps if low > 0 or high < 0}
    if level := [name for name in everyone if name != best and {best, name} not in clear]:
        yield f"Its lead over {some(level)} could be chance."
    elif len(everyone) > 1:
        yield "Its lead over each of the others is clear."


def _wins(row: WinRate) -> str:
    return f"{percent(row.rate)} for {row.label}"


def _of_column(fit: Fit, column: int) -> str:
    pairs, name = fit.pairs, fit.columns[column]
    what = _NOUNS.get(fit.roles[name], f"“{name}”")
    is_known = (pairs.target == column) & ~np.isnan(pairs.weight)
    if not is_known.any():
        return f"No choice tested the weight on {what}."
    sides = {"positive": is_known & (pairs.low > 0), "negative": is_known & (pairs.high < 0)}
    clear = {sign: pairs.source[at].tolist() for sign, at in sides.items() if at.any()}
    if len(fit.players) == 1:
        whose = "The" if fit.players == (EVERYONE,) else f"{fit.players[0]}'s"
        verdict = f"is clearly {next(iter(clear))}" if clear else "could be 0"
        return f"{whose} weight on {what} {verdict}."
    clauses = [f"clearly {sign} for {_who(fit, players)}" for sign, players in clear.items()]
    if unclear := int(is_known.sum()) - sum(map(len, clear.values())):
        clauses.append(f"unclear for {counted(unclear, 'player')}")
    return f"The weight on {what} is {some(clauses)}."


def _who(fit: Fit, players: list[int]) -> str:
    if len(fit.players) > MOST_IN_A_GRID:
        return counted(len(players), "player")
    return some([fit.players[at] for at in players])


def _of_parameters(fit: Fit) -> Iterator[str]:
    """Those that everyone shares, such as a pooled family's."""
    if len(fit.players) == 1:
        clear = [
            f"{label.name} {estimate:.3g} ± {Z_95 * error:.2g}"
            for label, (estimate, error) in fit.parameter_table.items()
            if label.scale.can_be_zero and abs(estimate) > Z_95 * error
        ]
        if clear:
            yield f"Parameters whose 95% intervals exclude 0: {some(clear)}."
