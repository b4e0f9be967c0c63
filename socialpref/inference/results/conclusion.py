"""What a fit says first, in the terminal and on a page."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.confidence import Z_95
from socialpref.display.order import in_natural_order
from socialpref.display.wording import chance, counted, some
from socialpref.inference.data.roles import EVERYONE, Role
from socialpref.inference.results.figures import MOST_IN_A_GRID, Figures, among_players
from socialpref.inference.results.notices import SURE
from socialpref.inference.results.reading import reading

_NOUNS = {Role.OWN: "their own payoff"}


def conclusion(fit: Figures) -> list[str]:
    """Give the sides, the findings, or the weights that are clear, whichever the fit is about."""
    if fit.sections.sides:
        return _of_sides(fit)
    return reading(fit) if among_players(fit) else _of_table(fit)


def _of_sides(fit: Figures) -> list[str]:
    claimed = np.array([game.probability for game in fit.sections.sides or ()])
    sure = f"In {np.sum(claimed > SURE):,} of {counted(len(claimed), 'game')}"
    return [
        f"{sure}, one split into sides has a probability above {SURE:.0%}.",
        f"The likeliest split has a mean probability of {chance(claimed.mean())}.",
    ]


def _of_table(fit: Figures) -> list[str]:
    """Say how many people clearly weigh each column, and which way."""
    if not fit.pairs.has_intervals:
        return ["There are no intervals, so nothing here is known to be more than chance."]
    columns = range(min(len(fit.columns), MOST_IN_A_GRID))
    return [*(_of_column(fit, column) for column in columns), *_of_parameters(fit)]


def _of_column(fit: Figures, column: int) -> str:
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


def _who(fit: Figures, players: list[int]) -> str:
    if len(fit.players) > MOST_IN_A_GRID:
        return counted(len(players), "player")
    return some(in_natural_order(fit.players[at] for at in players))


def _of_parameters(fit: Figures) -> Iterator[str]:
    """Those that everyone shares, such as a pooled family's."""
    if len(fit.players) == 1:
        clear = [
            f"{label.name} {estimate:.3g} ± {Z_95 * error:.2g}"
            for label, (estimate, error) in fit.parameter_table.items()
            if label.scale.can_be_zero and abs(estimate) > Z_95 * error
        ]
        if clear:
            yield f"Parameters whose 95% intervals exclude 0: {some(clear)}."
