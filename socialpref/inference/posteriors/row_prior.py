"""What ``bayes`` believes of a player before it has seen them move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.leanings import weights_at

# Normal priors, as mean and standard deviation. Precision is in log odds for a typical difference
# between options, and runs from play that is nearly random to play that is greedy.
LOG_PRECISION = 4.0, 2.3
LOGIT_SLIP = -3.0, 1.5

SELFISH_SD = 0.5

_SD_WITHOUT_INTERVAL = 0.3
_LEAST_SD = 0.01


class Leaning(NamedTuple):
    """A normal prior on each weight of a unit row. An infinite ``sd`` says nothing."""

    mean: Floats
    sd: Floats

    def log_density(self, rows: Floats) -> Floats:
        """Of rows ``(weights, N)``, relative to uniform directions and up to a constant."""
        known = np.isfinite(self.sd)
        if not known.any():
            return np.zeros(rows.shape[1])
        some = rows[known] / np.maximum(np.linalg.norm(rows[known], axis=0), 1e-30)
        density: Floats = -0.5 * self.sd[known] ** -2 @ (some - self.mean[known, None]) ** 2
        return density


@dataclass(frozen=True)
class RowPrior:
    """Uniform over directions; or within ``selfish_sd`` of selfish; or as in an ``earlier`` fit."""

    selfish_sd: float = np.inf
    earlier: Fit | None = None

    def leaning(self, player: str, parties: Sequence[str], own: int) -> Leaning:
        """For ``player``'s weights on ``parties``, of whom ``own`` is the player, or -1."""
        mean, sd = np.zeros(len(parties)), np.full(len(parties), np.inf)
        if (fit := self.earlier) is not None:
            places = fit.player_indices([player]), fit.column_indices(parties)
            weight, low, high = weights_at(fit, *places).T
            known, width = ~np.isnan(weight), high - low
            if known.any() and fit.centred:
                weight -= weight[known].mean()
            if (length := np.linalg.norm(weight[known])) > 0:
                spread = np.where(np.isnan(width), _SD_WITHOUT_INTERVAL, width / (2 * Z_95))
                mean[known] = weight[known] / length
                sd[known] = np.maximum(spread[known] / length, _LEAST_SD)
        elif own >= 0:
            mean[own], sd[:] = 1, self.selfish_sd
        return Leaning(mean, sd)
