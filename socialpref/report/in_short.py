"""What a page says first."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from socialpref.arena.experiments.lab import Finding, Findings
from socialpref.base.confidence import Z_95
from socialpref.display.wording import counted, percent, some
from socialpref.inference import Fit
from socialpref.inference.data.roles import EVERYONE, Role
from socialpref.inference.results.summary import MOST_IN_A_GRID

_NOUNS = {Role.OWN: "their own payoff"}


def of_table(fit: Fit) -> list[str]:
    """For a choice table: how many people clearly weigh each column, and which way."""
    if not fit.pairs.has_intervals:
        return ["There are no intervals, so nothing here is known to be more than chance."]
    columns = range(min(len(fit.columns), MOST_IN_A_GRID))
    return [*(_of_column(fit, column) for column in columns), *_of_parameters(fit)]


def of_experiment(result: Findings) -> Iterator[str]:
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


def _wins(row: Finding) -> str:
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
            f"{name} {estimate:.3g} ± {Z_95 * error:.2g}"
            for name, (estimate, error) in fit.parameters.items()
            if abs(estimate) > Z_95 * error
        ]
        if clear:
            yield f"Parameters whose 95% intervals exclude 0: {some(clear)}."
