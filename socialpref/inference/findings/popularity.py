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
from socialpref.base.columns import blocks
from socialpref.inference.findings.name_tests import Tests
from socialpref.inference.findings.scores import misfit

_OUTLIER = 2.5  # Standard errors from the mean, beyond which a witness counts for less and less.
_REWEIGHTINGS = 9
_PRIOR_NULLS = 9  # Imagined names of no popularity, as in adaptive shrinkage (Stephens, 2017).
_EM_STEPS = 100


class Mean(NamedTuple):
    """An estimate and its standard error, which is infinite if nobody is a witness."""

    effect: Floats
    error: Floats


class Receivers(NamedTuple):
    """Each name's popularity by all its witnesses, and the z that is left without the strongest."""

    effect: Floats
    error: Floats
    z: Floats


@dataclass(frozen=True, eq=False)
class ReceiverEffects:
    """The popularity of so many ``players``, from the tests for which ``is_witness`` holds.

    The tests are visited a block at a time, and nothing is kept for each.
    """

    tests: Tests
    is_witness: Bools
    players: int

    def by_name(self) -> Receivers:
        """The baselines' misfit is shared by the witnesses, so it does not average out."""
        effect, error = _mean(*self._sums)
        error = np.hypot(error, floor := self._misfits)
        signs, sizes = np.sign(effect), np.abs(effect) / error
        for rows in blocks(len(self.is_witness)):
            target, others = self.tests.target[rows], self._by_others(rows)
            z = others.effect / np.hypot(others.error, floor[target])
            np.minimum.at(sizes, target, (z * signs[target]).clip(0))
        return Receivers(effect, error, signs * sizes)

    def expected(self, rows: slice) -> Mean:
        """For some tests, the target's popularity by everyone but the source, as a posterior.

        Its prior is learned from all the names. Where nobody is popular this is 0 with no error,
        so that the tests lose no power.
        """
        effect, error = self._by_others(rows)
        sds, shares = (each[:, None] for each in self._prior)
        is_known = np.isfinite(error)
        expected = Mean(np.zeros(len(effect)), np.zeros(len(effect)))
        effect, noise = effect[is_known], error[is_known] ** 2
        with np.errstate(divide="ignore"):
            chances = softmax(np.log(shares) + _log_density(effect, noise + sds**2), axis=0)
        kept = sds**2 / (noise + sds**2)
        mean = np.sum(chances * kept, axis=0) * effect
        variance = np.sum(chances * (kept * noise + (kept * effect - mean) ** 2), axis=0)
        expected.effect[is_known], expected.error[is_known] = mean, np.sqrt(variance)
        return expected

    def _by_others(self, rows: slice) -> Mean:
        return _mean(*(self._sums[:, self.tests.target[rows]] - self._terms(rows, self._means)))

    @property
    def _misfits(self) -> Floats:
        sums = np.zeros(self.players)
        for rows in blocks(len(self.is_witness)):
            weights, scale = self._terms(rows, self._means)[0], self.tests.scale[rows]
            np.add.at(sums, self.tests.target[rows], weights * misfit(scale) / scale)
        return np.asarray(sums / np.where(self._sums[0] > 0, self._sums[0], 1))

    @cached_property
    def _prior(self) -> tuple[Floats, Floats]:
        return _learn_prior(_mean(*self._sums))

    @cached_property
    def _means(self) -> Floats:
        """Each name's robust mean, from which its witnesses' last weights are measured."""
        means = np.zeros(self.players)
        for _ in range(_REWEIGHTINGS):
            total, summed, _variance = self._summed_terms(means)
            means = np.divide(summed, total, out=np.zeros(self.players), where=total > 0)
        return means

    @cached_property
    def _sums(self) -> Floats:
        return self._summed_terms(self._means)

    def _summed_terms(self, means: Floats) -> Floats:
        sums = np.zeros((3, self.players))
        for rows in blocks(len(self.is_witness)):
            target = self.tests.target[rows].astype(np.intp)
            for total, term in zip(sums, self._terms(rows, means), strict=True):
                np.add.at(total, target, term)
        return sums

    def _terms(self, rows: slice, means: Floats) -> Floats:
        """Some tests' weights, weighted treatments and weighted variances: ``(3, tests)``.

        The weights follow the information and not the error, which grows with a rare harm. Else
        a league of short records would seem fond of everyone.
        """
        tests = self.tests
        treatment, error, information = (
            each[rows].astype(np.float64)
            for each in (tests.treatment, tests.error, tests.information)
        )
        counts = self.is_witness[rows] & (information > 0)
        variance = np.where(counts, error**2, 1)
        # Where the moves scatter far more than the model expects, they bound the weight.
        precision = np.where(counts, np.minimum(information, 4 / variance), 0)
        distance = treatment - means.take(tests.target[rows])
        excess = np.maximum(distance**2 / (_OUTLIER**2 * variance), 1)
        weights = precision / excess
        # A feeling may be the witness's own, so nobody alone can show more than an outlier would.
        variance = np.maximum(variance * excess, (treatment / _OUTLIER) ** 2)
        return np.array([weights, weights * treatment, weights**2 * variance])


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
