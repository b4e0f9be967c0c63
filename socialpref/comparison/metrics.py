"""How well a fit predicts moves, and how near it comes to rows that are known."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.results.figures import among_players, weighs_scores, weights_at
from socialpref.inference.results.fit import Fit
from socialpref.orientation import angle, unit

_ROUNDING = 1e-9


class Recovery(NamedTuple):
    """One fitted row beside the true one.

    Attributes:
        angle: In degrees. NaN if the fit weighs something else than the players' scores.
        intervals: How many of its weights have an interval.
        covered: How many of those hold the true weight.
        width: Their widths, added up.
    """

    angle: float
    intervals: int = 0
    covered: int = 0
    width: float = 0.0


def hits(choices: Choices, log_proba: Floats) -> Floats:
    """For each decision, the chance of naming its move by drawing one of the likeliest: ``(D,)``.

    ``log_proba`` is ``Estimator.log_proba``. Neither the order of the moves nor their being stored
    as one option can help: one of k moves that tie earns 1/k.
    """
    firsts = choices.starts[:-1]
    highest = np.maximum.reduceat(log_proba, firsts).repeat(choices.sizes)
    is_likeliest = log_proba >= highest - _ROUNDING
    tied = np.add.reduceat(choices.counts * is_likeliest, firsts)
    return np.asarray(is_likeliest[choices.taken] / tied)


def recovery(fit: Fit, player: str, row: Mapping[str, float], *, centre: bool) -> Recovery:
    """Hold a player's fitted row against the true ``row``, which has their weights by name."""
    truth, source = np.array(list(row.values())), fit.player_indices([player])
    if weighs_scores(fit) and not among_players(fit):
        on_self, on_others = fit.grid([player, player], fit.pairs.weight)[0]
        pooled = np.where([name == player for name in row], on_self, on_others)
        return Recovery(float(angle(pooled, truth, centre=centre)))
    if not among_players(fit):
        return Recovery(np.nan)
    weight, low, high = weights_at(fit, source, fit.column_indices(list(row))).T
    # A fitted row has unit length over the weights that were tested, so the truth must too.
    tested = unit(np.where(np.isnan(weight), np.nan, truth), centre=centre)
    covered = (low - _ROUNDING <= tested) & (tested <= high + _ROUNDING)
    return Recovery(
        float(angle(weight, truth, centre=centre)),
        int(np.sum(~np.isnan(low))),
        int(covered.sum()),
        float(np.nansum(high - low)),
    )
