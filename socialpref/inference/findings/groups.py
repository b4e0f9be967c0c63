"""How the members of some groups treat each other, net of situation and popularity.

A pair's extra weight is a giver's effect, plus a receiver's, plus a bias toward one's own group,
plus the pair's own liking. This is fitted by marginal quasi-likelihood (Breslow and Clayton):
each pass puts the present effects into the baselines, and regresses what is left over on them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.special import stdtr, stdtrit

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.meetings import pair_keys
from socialpref.inference.findings.name_tests import Tests
from socialpref.inference.findings.screening import Screening

_MOST_PASSES = 8
_SETTLED = 0.1  # standard errors
_RECEIVER_SD = 1.0  # It keeps the popularity of someone who is seldom met within bounds.
_LEAST_LEFT = 0.5  # of the weight, once one giver is left out
_NOTHING = 1e-9


class Contrast(NamedTuple):
    """An estimate with its 95% interval and its two-sided p-value."""

    estimate: float
    low: float
    high: float
    p: float


@dataclass(frozen=True, eq=False)
class GroupRegression:
    """Weighted least squares over N ordered pairs.

    Attributes:
        group: Each player's, from 0.
        treatment: Each pair's extra weight.
        weights: The information in each pair's moves. With these, the estimate is a plain logit's.
    """

    source: Ints
    target: Ints
    group: Ints
    treatment: Floats
    weights: Floats

    @cached_property
    def own_group(self) -> Contrast:
        return self._contrast(self._own_influence)

    def between(self, giver: int, receiver: int) -> Contrast | None:
        """One cell of the matrix among groups, in which each row and column is centred."""
        cell = (
            self.weights
            * (self.group[self.source] == giver)
            * (self.group[self.target] == receiver)
        )
        if not cell.any():
            return None
        mean = self._net(cell / cell.sum() / self.weights) * self.weights
        beyond_bias = mean - (mean @ self._is_own) * self._own_influence
        share = (giver == receiver) - 1 / (self.group.max() + 1)
        return self._contrast(share * self._own_influence + beyond_bias)

    def predicted(self) -> Floats:
        """Each pair's extra weight, without its own liking or the giver's effect."""
        bias = self.own_group.estimate * self._is_own
        rest = self.treatment - self._residuals - bias
        giver = np.unique(self.source, return_inverse=True)[1]
        means = np.bincount(giver, rest * self.weights) / np.bincount(giver, self.weights)
        return np.asarray(bias + rest - means[giver])

    @property
    def is_identified(self) -> bool:
        spread = self._own_net @ (self.weights * self._own_net)
        return bool(self._unknowns + 1 < len(self.source) and spread > 1e-6 * self.weights.sum())

    def _contrast(self, influence: Floats) -> Contrast:
        """The variance is the largest of the model's, and of those clustered by pair and by giver.

        The last is a jackknife. It allows for givers who differ in their bias, or whose scale is
        poorly known.
        """
        dyads = pair_keys(self.source, self.target, len(self.group))
        kept, shares = self._freedom / len(dyads), influence * self._residuals
        # The variance of the pairs' own likings, by DerSimonian and Laird's moments.
        liking = (
            max(float(self.weights @ self._residuals**2) - self._freedom, 0)
            / kept
            / self.weights.sum()
        )
        pair, giver = (np.unique(each, return_inverse=True)[1] for each in (dyads, self.source))
        pairs, spread = np.bincount(pair, shares), influence**2 / self.weights
        # A giver who weighs much pulls the fit toward themselves, so their residuals are scaled up.
        leverage = np.bincount(giver, spread / spread.sum())
        givers = np.bincount(giver, shares) / (1 - leverage).clip(_LEAST_LEFT)
        variance, freedom = max(
            (influence**2 @ (1 / self.weights + liking), len(pairs) * kept),
            (pairs @ pairs / kept, len(pairs) * kept),
            (givers @ givers / kept, 1 / float(leverage @ leverage) - 1),
        )
        estimate, error, freedom = (
            float(influence @ self.treatment),
            np.sqrt(variance),
            max(freedom, 1),
        )
        reach, p = stdtrit(freedom, 0.975) * error, 2 * stdtr(freedom, -abs(estimate) / error)
        return Contrast(estimate, float(estimate - reach), float(estimate + reach), float(p))

    @cached_property
    def _is_own(self) -> Floats:
        return np.asarray(self.group[self.source] == self.group[self.target], dtype=np.float64)

    @cached_property
    def _own_net(self) -> Floats:
        return self._net(self._is_own)

    @cached_property
    def _own_influence(self) -> Floats:
        weighted = self.weights * self._own_net
        return np.asarray(weighted / (weighted @ self._is_own))

    @cached_property
    def _residuals(self) -> Floats:
        return self._net(self.treatment) - (self._own_influence @ self.treatment) * self._own_net

    @property
    def _unknowns(self) -> int:
        return len(np.unique(self.source)) + len(np.unique(self.target))

    @cached_property
    def _freedom(self) -> int:
        return len(self.source) - self._unknowns

    def _net(self, values: Floats) -> Floats:
        """Take out the effects of giver, receiver and the receiver's group."""
        roots, (design, lengths) = np.sqrt(self.weights), self._design
        wanted = np.append(roots * values, np.zeros(len(self.group)))
        effects = lsqr(design / lengths, wanted, atol=1e-8, btol=1e-8)[0] / lengths
        return np.asarray(values - (design @ effects)[: len(values)] / roots)

    @cached_property
    def _design(self) -> tuple[Any, Floats]:
        """The weighted design with the receivers' prior below it, and its columns' lengths."""
        players, count, roots = len(self.group), len(self.source), np.sqrt(self.weights)
        rows = np.append(np.tile(np.arange(count), 3), count + np.arange(players))
        effects = self.source, players + self.target, 2 * players + self.group[self.target]
        columns = np.concatenate([*effects, players + np.arange(players)])
        values = np.append(np.tile(roots, 3), np.full(players, 1 / _RECEIVER_SD))
        lengths = np.sqrt(np.bincount(columns, values**2)).clip(_NOTHING)
        return sparse.csr_array((values, (rows, columns))), lengths


def regress_on_groups(screening: Screening, group: Ints) -> GroupRegression:
    """Fit the pairs whose players both have a ``group``. Those without one have -1."""
    tests, fitted = screening.left_over(), None
    predicted = np.zeros(len(tests.z))
    for _ in range(_MOST_PASSES):
        is_used = (group[tests.source] >= 0) & (group[tests.target] >= 0)
        is_used &= tests.information > _NOTHING
        earlier, fitted = fitted, _regression(tests, predicted, is_used, group.clip(0))
        if not (is_used.any() and fitted.is_identified):
            raise InputError(
                "a bias toward one's own group cannot be told from popularity here: that takes "
                "several players who each chose between their own group and another"
            )
        estimate, low, high, _ = fitted.own_group
        if earlier and abs(estimate - earlier.own_group.estimate) < _SETTLED * (high - low) / 4:
            break
        predicted[is_used] = fitted.predicted()
        offsets = predicted * tests.scale
        tests = screening.left_over(offsets)
        predicted = offsets / tests.scale
    assert fitted is not None
    return fitted


def _regression(tests: Tests, predicted: Floats, is_used: Bools, group: Ints) -> GroupRegression:
    """A test compares a rival with the player's others. Here each is set against their mean."""
    share = tests.information / np.bincount(tests.source, tests.information)[tests.source].clip(
        _NOTHING
    )
    against_mean = (1 - share).clip(0.5)[is_used]
    used = tests.take(is_used)
    treatment = predicted[is_used] + used.effect * against_mean
    return GroupRegression(
        used.source, used.target, group, treatment, used.information / against_mean
    )
