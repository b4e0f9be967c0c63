"""How the players as a whole treat each name: the receiver effect of the social relations model.

Each player who met a name is a witness to its popularity. Their treatments are averaged robustly,
so that one ally or enemy does not move the mean. A pair is then judged against the other witnesses.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.findings.name_tests import Tests

_OUTLIER = 2.5  # Standard errors from the mean, beyond which a witness counts for less and less.
_REWEIGHTINGS = 10
_PRIOR_NULLS = 9  # Imagined names of no popularity, as in adaptive shrinkage (Stephens, 2017).
_EM_STEPS = 100


class Mean(NamedTuple):
    """An estimate and its standard error, which is infinite if nobody is a witness."""

    effect: Floats
    error: Floats


@dataclass(frozen=True, eq=False)
class ReceiverEffects:
    """The popularity of so many ``players``, from the tests for which ``is_witness`` holds."""

    tests: Tests
    is_witness: Bools
    players: int

    @cached_property
    def by_name(self) -> Mean:
        """Each name's popularity, by all its witnesses."""
        return _mean(*self._sums)

    @cached_property
    def by_others(self) -> Mean:
        """For each test, the popularity of its target by everyone but its source."""
        return _mean(*(self._sums[:, self.tests.target] - self._terms))

    @cached_property
    def z(self) -> Floats:
        """For each name, the evidence that is left without its strongest witness."""
        signs = np.sign(self.by_name.effect)
        sizes = np.abs(self.by_name.effect) / self.by_name.error
        without_one = self.by_others.effect / self.by_others.error * signs[self.tests.target]
        np.minimum.at(sizes, self.tests.target, without_one.clip(0))
        return np.asarray(signs * sizes)

    @cached_property
    def expected(self) -> Mean:
        """``by_others`` as a posterior, under a prior that is learned from all the names.

        Where nobody is popular this is 0 with no error, so that the tests lose no power.
        """
        effect, error = self.by_others
        sds, shares = _learn_prior(self.by_name)
        is_known = np.isfinite(error)
        expected = Mean(np.zeros(len(effect)), np.zeros(len(effect)))
        effect, noise = effect[is_known, None], error[is_known, None] ** 2
        with np.errstate(divide="ignore"):
            chances = softmax(np.log(shares) + _log_density(effect, noise + sds**2), axis=1)
        kept = sds**2 / (noise + sds**2)
        mean = np.sum(chances * kept * effect, axis=1, keepdims=True)
        variance = np.sum(chances * (kept * noise + (kept * effect - mean) ** 2), axis=1)
        expected.effect[is_known], expected.error[is_known] = mean[:, 0], np.sqrt(variance)
        return expected

    @cached_property
    def _sums(self) -> Floats:
        return np.array([np.bincount(self.tests.target, at, self.players) for at in self._terms])

    @cached_property
    def _terms(self) -> Floats:
        """Each test's weight, weighted treatment and weighted variance: ``(3, tests)``.

        The weights follow the information and not the error, which grows with a rare harm. Else
        a league of short records would seem fond of everyone.
        """
        tests = self.tests
        counts = self.is_witness & (tests.information > 0)
        variance = np.where(counts, tests.error**2, 1)
        # Where the moves scatter far more than the model expects, they bound the weight.
        precision = np.where(counts, np.minimum(tests.information, 4 / variance), 0)
        means = np.zeros(self.players)
        for _ in range(_REWEIGHTINGS):
            excess = (tests.treatment - means[tests.target]) ** 2 / (_OUTLIER**2 * variance)
            weights = precision / excess.clip(1)
            total, summed = (
                np.bincount(tests.target, each, self.players)
                for each in (weights, weights * tests.treatment)
            )
            means = np.divide(summed, total, out=np.zeros(self.players), where=total > 0)
        # A feeling may be the witness's own, so nobody alone can show more than an outlier would.
        variance = np.maximum(variance * excess.clip(1), (tests.treatment / _OUTLIER) ** 2)
        return np.array([weights, weights * tests.treatment, weights**2 * variance])


def _mean(weight: Floats, weighted: Floats, variance: Floats) -> Mean:
    is_known = (weight > 0) & (variance > 0)
    weight = np.where(is_known, weight, 1)
    error = np.where(is_known, np.sqrt(variance.clip(0)) / weight, np.inf)
    return Mean(weighted / weight * is_known, error)


def _learn_prior(names: Mean) -> tuple[Floats, Floats]:
    """Fit a mixture of normals around 0 to the names. Returns their deviations and shares."""
    effect, error = (each[np.isfinite(names.error), None] for each in names)
    if not len(effect):
        return np.zeros(1), np.ones(1)
    sds = np.append(0, np.median(error) * 2.0 ** np.arange(7))
    likelihoods = softmax(_log_density(effect, error**2 + sds**2), axis=1)
    shares = np.full(len(sds), 1 / len(sds))
    for _ in range(_EM_STEPS):
        counts = shares * (likelihoods.T @ (1 / (likelihoods @ shares)))
        counts[0] += _PRIOR_NULLS
        shares = counts / counts.sum()
    return sds, shares


def _log_density(values: Floats, variances: Floats) -> Floats:
    return np.asarray(-(values**2 / variances + np.log(variances)) / 2)
