"""What a league says of one player before their own decisions are seen, and their fit under it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.matrix import Layout
from socialpref.inference.model.objective import Derivatives, solve
from socialpref.inference.model.priors import (
    FIXED_SD,
    WEAK_SD,
    Gaussian,
    MultivariateNormal,
    Normal,
    Prior,
)
from socialpref.inference.solvers.covariance import FactorCovariance
from socialpref.inference.solvers.hierarchy.heavy_tails import USUAL_SHARE, Exceptions
from socialpref.inference.solvers.hierarchy.network import OTHERS, OWN, pooled_design
from socialpref.inference.solvers.mode import Mode
from socialpref.inference.solvers.newton import NEGLIGIBLE_GAIN, Optimum, maximise, maximise_each

_MOST_REFITS = 8
_CLEAR = 3.0  # a log Bayes factor


class Moments(NamedTuple):
    """Means and variances, entry by entry."""

    mean: Floats
    variance: Floats


class RowPrior(NamedTuple):
    """A normal prior on one player's n coefficients.

    Each is one of the player's k *usual* coefficients, plus a part that is independent of the rest.
    The usual ones are the weights on self and on others in general, and those outside the row.

    Attributes:
        kinds: Which usual coefficient each one starts from: ``(n,)``.
        usual, covariance: The mean and the covariance of the usual coefficients.
        alone: The independent parts.
        extra: The variance added for exceptions: to each coefficient, and last to the usual weight
            on others.
        usual_root: A root of the usual weights' errors, if they were fitted first and are held.
    """

    kinds: Ints
    usual: Floats
    covariance: Floats
    alone: Moments
    extra: Floats
    usual_root: Floats

    def gaussian(self) -> Gaussian:
        """Return the prior for Newton's method. A long row's is taken to be diagonal."""
        mean, covariance = self.usual[self.kinds] + self.alone.mean, self.covariance.copy()
        covariance[OTHERS, OTHERS] += self.extra[-1]
        variance = self.alone.variance + self.extra[:-1] + FIXED_SD**2
        if len(mean) > MOST_DENSE:
            return Normal(mean, np.sqrt(variance + covariance.diagonal()[self.kinds]))
        whole = covariance[np.ix_(self.kinds, self.kinds)] + np.diag(variance)
        return MultivariateNormal(mean, np.linalg.inv(whole))

    def given_usual_weight(self, design: Design) -> Self:
        """Fit the usual weight on others first, so that a diagonal prior loses little."""
        decisions = design.matrix.part(design.decisions)
        pooled, covariance = pooled_design(decisions), self.covariance.copy()
        precision = np.linalg.inv(covariance + FIXED_SD**2 * np.eye(len(covariance)))
        mode = maximise(pooled, MultivariateNormal(self.usual, precision))
        posterior = np.linalg.inv(precision + pooled.gather_matrix(mode.at.informations))
        root = posterior[:, [OTHERS]] / np.sqrt(posterior[OTHERS, OTHERS])
        covariance[OTHERS, OTHERS] = 0
        return self._replace(usual=mode.theta, covariance=covariance, usual_root=root)


@dataclass(frozen=True, eq=False)
class LeaguePrior(Prior):
    """Each player's prior, from a sample of M people. An array's last entry is for anyone else.

    Attributes:
        people: The league's numbers for those in the sample.
        usual, covariances: Of each person's usual coefficients: ``(M + 1, k)``, ``(M + 1, k, k)``.
        is_personal: Whether each usual coefficient differs between people: ``(k,)``.
        receivers: The receiver's and the pair's effects, where the sample lacks the pair.
        pairs: The same where it has the pair, less what the chooser's own decisions said of them.
        pair_keys: For those, the chooser's place in ``people`` × M + the other's, in order.
        share: The share of weights on others that are exceptions.
        form: The variance, between games, of the factor that scales a player's row.
        spread_margin: How much greater the variance of pairs' effects could well be.
        hides_own: Whether the weight on self is held at 0, and so is unknown.
    """

    people: Ints
    usual: Floats
    covariances: Floats
    is_personal: Bools
    receivers: Moments
    pairs: Moments
    pair_keys: Ints
    share: float
    form: float
    spread_margin: float
    hides_own: bool

    def over(self, layout: Layout) -> Normal:
        """Return the prior of a player of whom, and of whose rivals, nothing is known."""
        kinds = _kinds(layout, len(layout.names))
        alone = (kinds == OTHERS) * self.receivers.variance[-1]
        return Normal(self.usual[-1, kinds], np.sqrt(self.covariances[-1, kinds, kinds] + alone))

    def places(self, players: Any) -> Ints:
        """Return each player's place in ``people``, or -1."""
        order = self._order
        return np.append(order, -1)[find(self.people[order], players)]

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.people)

    def toward(self, choosers: Any, others: Ints) -> Moments:
        """Return what some weights have beyond their choosers' usual weight on others."""
        choosers, others = self.places(choosers), self.places(others)
        keys = np.where((choosers < 0) | (others < 0), -1, choosers * len(self.people) + others)
        pairs = find(self.pair_keys, keys)
        return Moments(
            *(
                np.where(pairs < 0, of_receivers[others], of_pairs[pairs])
                for of_receivers, of_pairs in zip(self.receivers, self.pairs, strict=True)
            )
        )

    def evidence(self, evidence: Ints, is_own: Bools) -> Ints:
        """Return the decisions that bear on each coefficient, with none for a hidden one."""
        return np.where(is_own & self.hides_own, 0, evidence)

    def modes(self, designs: list[Design]) -> Iterator[Mode]:
        """Yield each player's mode, under a prior that is widened for any exceptions."""
        rows = [self._row_prior(design) for design in designs]
        priors = [row.gaussian() for row in rows]
        modes = maximise_each(designs, priors, last_gain=NEGLIGIBLE_GAIN)
        return map(self._with_exceptions, designs, rows, priors, modes)

    def _with_exceptions(
        self, design: Design, row: RowPrior, prior: Gaussian, mode: Optimum
    ) -> Mode:
        may_depart = np.append(self.is_personal[row.kinds], design.size <= MOST_DENSE)
        shares = np.append(np.where(row.kinds == OTHERS, self.share, USUAL_SHARE), USUAL_SHARE)
        for refits_left in reversed(range(_MOST_REFITS + 1)):
            tests = _score_tests(design, row, prior, _net_of_form(design, row, mode, self.form))
            found = Exceptions.of(*tests, row.extra, shares)
            wanted, evidence = found.extra(), found.log_bayes_factors
            is_due = may_depart & (wanted > 2 * row.extra)
            if not (is_due.any() and refits_left):
                break
            # Only the clearest go at once, since an exception makes its neighbours look odd too.
            strongest = evidence[is_due].max()
            is_due &= evidence >= strongest / 2 if strongest > _CLEAR else True
            row = row._replace(extra=np.where(is_due, wanted, row.extra))
            prior = row.gaussian()
            mode = maximise(design, prior, mode, last_gain=NEGLIGIBLE_GAIN)
        # The less that the choices say of a weight, the more it depends on the league's spread.
        from_prior = 1 - (row.alone.variance + row.extra[:-1]) * tests[1][:-1]
        of_spread = self.spread_margin * (row.kinds == OTHERS) * from_prior**2
        variances = (found.doubt() * may_depart)[:-1] + of_spread
        return Mode(
            design, prior, mode, doubt=FactorCovariance(variances, row.usual_root[row.kinds])
        )

    def _row_prior(self, design: Design) -> RowPrior:
        layout, player = design.layout, design.matrix.player[design.decisions[0]]
        kinds = _kinds(layout, design.size)
        is_other, alone = kinds == OTHERS, Moments(*np.zeros((2, design.size)))
        others = design.targets[np.flatnonzero(is_other)]
        alone.mean[is_other], alone.variance[is_other] = self.toward(player, others)
        evidence = self.evidence(design.evidence, layout.is_own)
        if np.count_nonzero(evidence[layout.in_row]) - layout.centred == 1:
            # Such a row is only a sign, which unit length blows up to the strongest weight there
            # is. The player's own choices must bear that out, so the prior is weak.
            alone.variance[self.is_personal[kinds]] += WEAK_SD**2
        place = self.places(player)
        extra, no_root = np.zeros(design.size + 1), np.empty((self.usual.shape[1], 0))
        row = RowPrior(kinds, self.usual[place], self.covariances[place], alone, extra, no_root)
        return row.given_usual_weight(design) if design.size > MOST_DENSE else row


def find(ordered: Ints, wanted: Any) -> Ints:
    """Return the place of each wanted number in an ordered array, or -1."""
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def _kinds(layout: Layout, size: int) -> Ints:
    weights = np.where(layout.is_own[layout.in_row], OWN, OTHERS)
    return np.append(weights, 2 + np.arange(size - len(weights)))


def _net_of_form(design: Design, row: RowPrior, mode: Optimum, variance: float) -> Optimum:
    """Integrate each cell's form out of its derivatives, so that a bad game is no exception."""
    logliks, gradients, informations = mode.at
    along = design.scatter(mode.theta * np.isin(row.kinds, (OWN, OTHERS)))
    pulled = np.einsum("cij,cj->ci", informations, along)
    gains = pulled * (variance / (1 + variance * np.vecdot(along, pulled)))[:, None]
    gradients = gradients - gains * np.vecdot(along, gradients)[:, None]
    informations = informations - gains[:, :, None] * pulled[:, None]
    return mode._replace(at=Derivatives(logliks, gradients, informations))


def _score_tests(
    design: Design, row: RowPrior, prior: Gaussian, mode: Optimum
) -> tuple[Floats, Floats]:
    """Return the score and the information of a shift in each effect, with θ integrated out.

    The effects are those of ``RowPrior.extra``.
    """
    is_other, information = row.kinds == OTHERS, design.gather_matrix(mode.at.informations)
    precision = prior.posterior_precision(information)
    step = solve(precision, design.gather(mode.at.gradients) - prior.pull(mode.theta))
    scores = prior.pull(mode.theta + step)
    scores = np.append(scores, scores[is_other].sum())
    if isinstance(prior, Normal):
        each = information.diagonal()
        return scores, np.append(each / (1 + each * prior.sd**2), 0)
    marginal = prior.precision @ solve(precision, information)
    return scores, np.append(marginal.diagonal(), is_other @ marginal @ is_other)
