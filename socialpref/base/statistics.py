"""Intervals and a stopping rule for results that come in rounds of related games."""

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95, t_95

_STAKES = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])
_MEANS_TO_TRY = 4001
_WEALTH_TO_STOP = 20  # One over the 5% chance of stopping when there is no difference


def win_rate_interval(wins: Floats, games: Floats) -> tuple[float, float]:
    """Wilson's 95% interval from each round's counts.

    Where the games of a round move together they count for less, but never for more.
    """
    total = games.sum()
    if not total:
        return 0.0, 1.0
    rate = wins.sum() / total
    spread = np.sum((wins - rate * games) ** 2)
    if spread > total * rate * (1 - rate):
        total *= total * rate * (1 - rate) / spread
    pull = Z_95**2 / total
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return float(max(0, min(rate, centre - reach))), float(min(1, max(rate, centre + reach)))


def lead_interval(leads: Floats, games: Floats) -> tuple[float, float, float]:
    """The difference of two win rates with its 95% interval, from each round's lead in wins."""
    rounds, total = len(games), games.sum()
    mean = float(leads.sum() / total) if total else 0.0
    if rounds < 2:
        return mean, -1.0, 1.0
    # The added 1 is one game's doubt, so that a short run of equal rounds does not look certain.
    spread = np.sum((leads - mean * games) ** 2) * rounds / (rounds - 1) + 1
    reach = float(t_95(rounds) * np.sqrt(spread) / total)
    return mean, max(-1.0, mean - reach), min(1.0, mean + reach)


def interval_after_stop(outcomes: Floats) -> tuple[float, float]:
    """A 95% interval for the mean of rounds' outcomes in [-1, 1], wherever the match stopped.

    It holds every mean that the bets of ``SequentialTest`` would not reject.
    """
    values, counts = np.unique(outcomes, return_counts=True)
    means = np.linspace(-1, 1, _MEANS_TO_TRY)
    gains = (values - means[:, None]) / (1 + np.abs(means[:, None]))
    log_wealth = np.log1p(np.multiply.outer([*_STAKES, *-_STAKES], gains)) @ counts
    log_mean_wealth = np.logaddexp.reduce(log_wealth) - np.log(len(log_wealth))
    kept = means[log_mean_wealth < np.log(_WEALTH_TO_STOP)]
    return float(kept[0]), float(kept[-1])


class SequentialTest:
    """Says when two agents clearly differ, and may be asked after every round.

    It bets on each of them at several stakes. If they are equal the bets are fair, and by Ville's
    inequality the chance that the mean wealth ever reaches 20 is at most 5%.
    """

    def __init__(self) -> None:
        self._wealth = np.ones((2, len(_STAKES)))

    def add(self, difference: float) -> bool:
        """Add a round's difference of win rates, in [-1, 1], and say whether to stop."""
        self._wealth *= 1 + np.outer([difference, -difference], _STAKES)
        return bool(self._wealth.mean() >= _WEALTH_TO_STOP)
