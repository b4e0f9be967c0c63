"""What a league says of one player before their own decisions are seen, and their fit under it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import Layout
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import FIXED_SD, WEAK_SD, MultivariateNormal, Normal, Prior
from socialpref.inference.model.stack import DesignStack
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.covariance import (
    Errors,
    FactorCovariance,
    errors,
    has_enough_clusters,
    with_doubt,
)
from socialpref.inference.solvers.elimination import is_easy_to_eliminate
from socialpref.inference.solvers.hierarchy.factor_rows import FactorRows
from socialpref.inference.solvers.hierarchy.heavy_tails import USUAL_SHARE, Exceptions
from socialpref.inference.solvers.hierarchy.network import OTHERS, OWN
from socialpref.inference.solvers.mode import Mode
from socialpref.inference.solvers.newton import NEGLIGIBLE_GAIN, Optimum, maximise, part_of

_PADDING = -1  # a kind of coefficient
_MOST_REFITS = 8
_CLEAR = 3.0  # a log Bayes factor


class Moments(NamedTuple):
    """Means and variances, entry by entry."""

    mean: Floats
    variance: Floats


class _RowPriors(NamedTuple):
    """The priors on the effects of a ``FactorRows``. Each array has a first axis of players.

    A coefficient is one of the player's k *usual* coefficients, plus a part of its own. The usual
    ones are the weights on self and on others in general, and those outside the row. They vary
    along k factors. One more, the last, lets the usual weight on others be an exception.

    Attributes:
        places: Each player's, in the list of designs.
        kinds: Which usual coefficient each coefficient starts from.
        shares: The prior chance that each effect is an exception.
        extra: The variance that has been added to each for that.
    """

    places: Ints
    kinds: Ints
    mean: Floats
    variance: Floats
    shares: Floats
    extra: Floats

    def normal(self) -> Normal:
        return Normal(self.mean, np.sqrt(self.variance + self.extra + FIXED_SD**2))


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
        weights = np.where(layout.is_own[layout.in_row], OWN, OTHERS)
        kinds = np.append(weights, 2 + np.arange(len(layout.names) - len(weights)))
        alone = (kinds == OTHERS) * self.receivers.variance[-1]
        return Normal(self.usual[-1, kinds], np.sqrt(self.covariances[-1, kinds, kinds] + alone))

    def places(self, players: Any) -> Ints:
        """Return each player's place in ``people``, or -1."""
        return np.asarray(self._places[np.minimum(players, len(self._places) - 1)])

    @cached_property
    def _places(self) -> Ints:
        places = np.full(self.people.max(initial=0) + 2, -1)
        places[self.people] = np.arange(len(self.people))
        return places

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

    def evidence(self, evidence: Any, is_own: Bools) -> Ints:
        """Return the decisions that bear on each coefficient, with none for a hidden one."""
        return np.where(is_own & self.hides_own, 0, evidence)

    def modes(self, designs: list[Design]) -> list[Mode]:
        """Return each player's mode, under a prior that is widened for any exceptions."""
        modes: dict[int, Mode] = {}
        for stacked in _stacked(designs):
            modes.update(self._with_exceptions(designs, *self._row_priors(designs, *stacked)))
        return [modes[place] for place in range(len(designs))]

    def _with_exceptions(
        self, designs: list[Design], rows: FactorRows, priors: _RowPriors
    ) -> Iterator[tuple[int, Mode]]:
        """Fit the players again and again, and yield each once they show no new exception."""
        mode = None
        for refits_left in reversed(range(_MOST_REFITS + 1)):
            mode = maximise(rows, priors.normal(), mode, last_gain=NEGLIGIBLE_GAIN)
            net = _net_of_form(rows, priors.kinds, mode, self.form)
            scores, informations = rows.score_tests(*net, priors.normal(), mode.theta)
            found = Exceptions.of(scores, informations, priors.extra, priors.shares)
            wanted, evidence = found.extra(), found.log_bayes_factors
            is_due = (wanted > 2 * priors.extra) & (refits_left > 0)
            if (is_done := np.asarray(~is_due.any(axis=1))).any():
                tests = scores[is_done], informations[is_done]
                yield from self._finished(designs, *part_of(rows, priors, mode, is_done), *tests)
            if is_done.all():
                return
            # Only the clearest go at once, since an exception makes its neighbours look odd too.
            strongest = evidence.max(axis=1, where=is_due, initial=0, keepdims=True)
            is_due &= (evidence >= strongest / 2) | (strongest <= _CLEAR)
            priors = priors._replace(extra=np.where(is_due, wanted, priors.extra))
            rows, priors, mode = part_of(rows, priors, mode, ~is_done)

    def _finished(
        self,
        designs: list[Design],
        rows: FactorRows,
        priors: _RowPriors,
        mode: Optimum,
        scores: Floats,
        informations: Floats,
    ) -> Iterator[tuple[int, Mode]]:
        """Yield each player's place, and their mode in their own coefficients."""
        normal, size = priors.normal(), rows.size
        # The less that the choices say of a weight, the more it depends on the league's spread.
        from_prior = 1 - (normal.sd**2 * informations)[:, :size]
        doubts = Exceptions.of(scores, informations, priors.extra, priors.shares).doubt()[:, :size]
        doubts += self.spread_margin * (priors.kinds == OTHERS) * from_prior**2
        posterior = rows.posterior(mode.at.informations, normal, np.zeros_like(mode.theta))
        roots = posterior.follow @ np.linalg.cholesky(posterior.of_factors)
        thetas, prior_roots = (
            rows.coefficients(mode.theta),
            rows.loadings * normal.sd[:, None, size:],
        )
        for problem, place in enumerate(priors.places.tolist()):
            design, cells = designs[place], rows.cells_of(problem)
            own = problem, slice(design.size)
            at = Derivatives(*(part[cells] for part in mode.at))
            optimum = Optimum(thetas[own], at, mode.step[problem])
            fitted = Mode(design, Normal(normal.mean[own], normal.sd[own]), optimum)
            covariance = posterior.given_factors.covariance(problem, posterior.variances[own])
            parts = covariance, prior_roots[own], FactorCovariance(doubts[own], roots[own])
            yield place, fitted._replace(errors=partial(_errors, fitted, *parts))

    def _row_priors(
        self, designs: list[Design], places: Ints, stack: DesignStack, long_row: Design | None
    ) -> tuple[FactorRows, _RowPriors]:
        matrix, columns = stack.design.matrix, stack.columns
        players = matrix.player[[designs[place].decisions[0] for place in places], None]
        people, person = len(matrix.row_columns), self.places(players[:, 0])
        cases = [columns < 0, columns == players, columns < people]
        kinds = np.select(cases, [_PADDING, OWN, OTHERS], 2 + columns - people)
        is_other, is_personal = kinds == OTHERS, np.append(self.is_personal, False)[kinds]
        mean, variance = (each * is_other for each in self.toward(players, columns))
        evidence = self.evidence(stack.by_coefficient(stack.design.tested), kinds == OWN)
        # A row of one free weight is only a sign, which unit length blows up to the strongest
        # weight there is. The player's own choices must bear that out, so the prior is weak.
        is_sign = np.count_nonzero(evidence * (kinds <= OTHERS), axis=1) == 1 + matrix.constant_sum
        variance += WEAK_SD**2 * (is_sign[:, None] & is_personal)
        shares = np.where(is_other, self.share, USUAL_SHARE) * is_personal
        is_of_kind = kinds[..., None] == np.arange(len(self.is_personal))
        of_factors, axes = np.linalg.eigh(self.covariances[person])
        loadings = np.dstack([is_of_kind @ axes, is_other])
        no_factors, last = np.zeros_like(of_factors), np.zeros((len(places), 1))
        mean += np.vecdot(is_of_kind, self.usual[person, None])
        mean = np.hstack([mean, no_factors, last])
        variance = np.hstack([variance, of_factors.clip(0), last])
        shares = np.hstack([shares, no_factors, last + USUAL_SHARE])
        rows = FactorRows(stack.design, stack.lengths, stack.slots, stack.size, loadings, long_row)
        return rows, _RowPriors(places, kinds, mean, variance, shares, np.zeros_like(mean))


def find(ordered: Ints, wanted: Any) -> Ints:
    """Return the place of each wanted number in an ordered array, or -1."""
    places = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def _stacked(designs: list[Design]) -> Iterator[tuple[Ints, DesignStack, Design | None]]:
    """Yield the places of some designs, their stack, and the design itself if it must stand alone.

    Each is padded to a power of 2, so the stacks are few, and no row depends on who is beside it.
    """
    by_size = defaultdict(list)
    for place, design in enumerate(designs):
        if is_easy_to_eliminate(design):
            by_size[1 << (design.size - 1).bit_length()].append(place)
        else:
            yield np.array([place]), DesignStack.of([design]), design
    for size, places in by_size.items():
        yield np.array(places), DesignStack.of([designs[place] for place in places], size), None


def _net_of_form(
    rows: FactorRows, kinds: Ints, mode: Optimum, variance: float
) -> tuple[Floats, Floats]:
    """Integrate each cell's form out of its derivatives, so that a bad game is no exception."""
    _, gradients, informations = mode.at
    along = rows.by_slot(rows.coefficients(mode.theta) * (kinds <= OTHERS))
    pulled = np.einsum("cij,cj->ci", informations, along)
    gains = pulled * (variance / (1 + variance * np.vecdot(along, pulled)))[:, None]
    gradients = gradients - gains * np.vecdot(along, gradients)[:, None]
    return informations - gains[:, :, None] * pulled[:, None], gradients


def _errors(
    mode: Mode, given_factors: Covariance, prior_root: Floats, rest: FactorCovariance, enough: int
) -> Errors:
    """Return a player's errors. Only the sandwich needs the prior to be written out.

    Args:
        mode: Its prior is that of the coefficients' own parts, to which ``prior_root`` adds.
        rest: The doubt about exceptions and the spread, and a root of what the factors add.
    """
    design, parts, optimum, *_ = mode
    if not has_enough_clusters(design, enough):
        return with_doubt(Errors(given_factors), rest)
    assert isinstance(parts, Normal)
    precision = np.linalg.inv(np.diag(parts.sd**2) + prior_root @ prior_root.T)
    found = errors(design, MultivariateNormal(parts.mean, precision), optimum, enough)
    return with_doubt(found, rest._replace(root=rest.root[:, :0]))
