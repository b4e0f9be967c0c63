"""Players' rows side by side, each under a prior that is diagonal but for a few shared factors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import Gaussian, Normal
from socialpref.inference.model.stack import DesignStack
from socialpref.inference.solvers.elimination import Elimination, Iteration, Ordering


class RowPosterior(NamedTuple):
    """The normal approximation for each problem of a ``FactorRows``.

    Attributes:
        step: Newton's, for all the effects.
        given_factors: The precision of the coefficients, were the factors known.
        variances: The diagonal of its inverse, if that was asked for.
        follow: How the coefficients' means move with the factors: ``(P, n, K)``.
        of_factors: The factors' covariance: ``(P, K, K)``.
    """

    step: Floats
    given_factors: Elimination | Iteration
    variances: Floats
    follow: Floats
    of_factors: Floats


@dataclass(frozen=True, eq=False)
class FactorRows(DesignStack):
    """A stack whose θ holds *effects*: a part of each of n coefficients, and then K factors.

    The effects are independent under the prior, which is thus a ``Normal``. So nothing of n by n
    is ever written out, and the cost grows with the cells.

    Attributes:
        loadings: What each factor adds to each coefficient: ``(P, n, K)``.
        long_row: The only design, if it is too hard to eliminate.
    """

    loadings: Floats
    long_row: Design | None

    def __getitem__(self, problems: Bools) -> Self:
        return replace(super().__getitem__(problems), loadings=self.loadings[problems])

    def coefficients(self, theta: Floats) -> Floats:
        parts, factors = theta[:, : self.size], theta[:, self.size :]
        return np.asarray(parts + _times(self.loadings, factors))

    def scatter(self, theta: Floats) -> Floats:
        return np.asarray(self.by_slot(self.coefficients(theta)))

    def gather(self, by_cell: Floats) -> Floats:
        sums = self.by_coefficient(by_cell)
        return np.hstack([sums, _times(self.loadings.mT, sums)])

    def newton_step(self, informations: Floats, prior: Gaussian, slope: Floats) -> Floats:
        assert isinstance(prior, Normal)
        return self.posterior(informations, prior, slope, with_variances=False).step

    def posterior(
        self, informations: Floats, prior: Normal, slope: Floats, *, with_variances: bool = True
    ) -> RowPosterior:
        """Solve for the coefficients given the factors, and for those by Schur's complement."""
        size, loadings = self.size, self.loadings
        of_parts, of_factors = prior.sd[:, :size] ** -2, prior.sd[:, size:] ** -2
        given_factors = (
            Iteration(self.long_row, informations, of_parts)
            if self.long_row
            else Elimination(self._ordering, informations, of_parts)
        )
        pulls = of_parts[..., None] * loadings
        sides = np.concatenate([slope[:, :size, None], pulls], axis=2)
        solved, variances = given_factors.solve(sides, with_variances=with_variances)
        follow = solved[..., 1:]
        resisted = loadings - follow
        covariance: Any = np.linalg.inv(
            pulls.mT @ resisted + of_factors[..., None] * np.eye(of_factors.shape[1])
        )
        in_factors = _times(covariance, slope[:, size:] - _times(resisted.mT, slope[:, :size]))
        step = np.hstack([solved[..., 0] - _times(resisted, in_factors), in_factors])
        return RowPosterior(step, given_factors, variances, follow, covariance)

    def score_tests(
        self, informations: Floats, gradients: Floats, prior: Normal, theta: Floats
    ) -> tuple[Floats, Floats]:
        """Return the score and the information of a shift in each effect, with θ integrated out."""
        found = self.posterior(informations, prior, self.gather(gradients) - prior.pull(theta))
        resisted = self.loadings - found.follow
        of_parts = found.variances + np.einsum("pik,pik->pi", resisted @ found.of_factors, resisted)
        variances = np.hstack([of_parts, np.einsum("pkk->pk", found.of_factors)])
        return prior.pull(theta + found.step), (1 - variances / prior.sd**2) / prior.sd**2

    @cached_property
    def _ordering(self) -> Ordering:
        return Ordering.of(self)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
