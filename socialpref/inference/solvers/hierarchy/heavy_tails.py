"""Heavy tails for a normal prior: any effect has a small chance of being an exception.

An exception has the weak prior's variance added to its own. So a real alliance is not shrunk away
with the noise, and does not make everyone else's effects seem to spread.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit, ndtri

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.inference.model.priors import WEAK_SD

USUAL_SHARE = 0.01  # of effects that are exceptions, until a league shows its own

_TAIL = 0.025  # what a 95% interval leaves out on each side
_WORTH_WIDENING = 0.05  # a posterior chance
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Exceptions:
    """What the data say of whether each of some effects is an exception.

    Attributes:
        chances: The posterior chance that it is.
        shifts, variances: Its posterior mean and variance beyond the ordinary effect, if it is.
    """

    log_bayes_factors: Floats
    chances: Floats
    shifts: Floats
    variances: Floats

    @classmethod
    def of(cls, scores: Floats, informations: Floats, extra: Floats, share: Any) -> Self:
        """Judge each effect by a score test.

        Args:
            scores, informations: The slope and the curvature of the log marginal likelihood in
                each effect's prior mean.
            extra: The variances that had been added when those were worked out.
            share: The prior chance of an exception.
        """
        left = np.maximum(1 - extra * informations, _ROUNDING)
        scores, informations = scores / left, informations.clip(0) / left
        variances = 1 / (WEAK_SD**-2 + informations)
        log_bayes_factors = (scores**2 * variances + np.log(variances / WEAK_SD**2)) / 2
        chances = expit(logit(share) + log_bayes_factors)
        return cls(log_bayes_factors, chances, scores * variances, variances)

    def share(self) -> float:
        """Estimate the share of exceptions, as if one more had been seen at the usual share."""
        return float((self.chances.sum() + 1) / (self.chances.size + 1 / USUAL_SHARE))

    def extra(self) -> Floats:
        """Return the added variances under which a normal prior gives the same posterior means."""
        chances = self.chances
        extra = chances / (chances / WEAK_SD**2 + (1 - chances) / self.variances)
        # It sets in gradually, so that no estimate jumps when the league changes a little.
        return np.asarray(extra * (2 * chances / _WORTH_WIDENING - 1).clip(0, 1))

    def doubt(self) -> Floats:
        """Return the variances to add to those posteriors, so that intervals span both cases."""
        chances, shifts = self.chances, abs(self.shifts)
        quantiles = ndtri(1 - _TAIL / np.maximum(chances, _TAIL + _ROUNDING))
        outward = (1 - chances) * shifts + quantiles * np.sqrt(self.variances)
        inward = np.where(1 - chances > _TAIL, chances * shifts, 0)
        needed = (np.maximum(outward, inward) / Z_95) ** 2
        for_interval = np.where(chances > _TAIL, needed - chances * self.variances, 0)
        # Chances too small to move one interval still add up in the length of a row.
        return np.maximum(for_interval, chances * (1 - chances) * shifts**2)
