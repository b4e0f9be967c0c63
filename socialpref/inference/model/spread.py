"""The covariance of some effects across a population, as free numbers, with its weak prior."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialpref.base.arrays import Floats, Ints

_LKJ = 2.0  # Lewandowski, Kurowicka and Joe's prior, which keeps correlations off ±1
_COMPLEX_STEP = 1e-20


@dataclass(frozen=True)
class Spread:
    """The numbers are the logs of the deviations, and then the entries below the diagonal of a
    root of the correlations, whose diagonal is 1 before its rows are scaled to unit length.

    Attributes:
        correlated: How many of the effects, from the first, may correlate.
        is_exchangeable: Whether they share one deviation, as the two sides of a pair do.
        usual_sd: The scale of each deviation's half-normal prior, in standard units.
    """

    effects: int
    correlated: int
    is_exchangeable: bool = False
    usual_sd: float = 2.5

    @property
    def deviations(self) -> int:
        return 1 if self.is_exchangeable else self.effects

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The later and the earlier effect of each correlation."""
        return np.tril_indices(self.correlated, -1)

    @property
    def size(self) -> int:
        return self.deviations + len(self.pairs[0])

    def root(self, free: Floats) -> Floats:
        """Return the Cholesky factor of the covariance."""
        root = np.eye(self.effects, dtype=free.dtype)
        root[self.pairs] = free[self.deviations :]
        scales = np.exp(free[: self.deviations]) / np.sqrt((root**2).sum(axis=1))
        return np.asarray(root * scales[:, None])

    def covariance(self, free: Floats) -> Floats:
        root = self.root(free)
        return root @ root.T

    def log_prior(self, free: Floats) -> Floats:
        """Return the log density in the free numbers, whose mode is never at a deviation of 0."""
        logs, below = np.split(free, [self.deviations])
        lengths = np.ones(self.effects, free.dtype)
        np.add.at(lengths, self.pairs[0], below**2)
        by_correlation = np.log(lengths).sum() * (_LKJ + (self.correlated - 1) / 2)
        return np.asarray((logs - np.exp(2 * logs) / (2 * self.usual_sd**2)).sum() - by_correlation)

    def slope(self, free: Floats, squares: Floats, count: float) -> Floats:
        """The log posterior's gradient, given the expected Σ x xᵀ over ``count`` draws x."""
        covariance = self.covariance(free)
        inverse = np.linalg.inv(covariance)
        by_entry = inverse @ (squares - count * covariance) @ inverse / 2
        nudged = free + 1j * _COMPLEX_STEP * np.eye(len(free))
        changes = [np.sum(by_entry * self.covariance(at)) + self.log_prior(at) for at in nudged]
        return np.asarray(np.imag(changes) / _COMPLEX_STEP)

    def information(self, free: Floats, posteriors: Floats) -> Floats:
        """Return Fisher's information, given each draw's posterior covariance, plus the prior's.

        The draws are taken to be independent. For a correlation, the prior's part is that at 0.
        """
        inverse = np.linalg.inv(self.covariance(free))
        nudged = free + 1j * _COMPLEX_STEP * np.eye(len(free))
        changes = np.imag([self.covariance(at) for at in nudged]) / _COMPLEX_STEP
        learned = (inverse - inverse @ posteriors @ inverse)[:, None] @ changes
        of_prior = np.full(self.size, 2 * _LKJ + self.correlated - 1)
        of_prior[: self.deviations] = 2 * np.exp(2 * free[: self.deviations]) / self.usual_sd**2
        of_draws = np.einsum("piab,pjba->ij", learned, learned, optimize=True) / 2
        return np.asarray(of_draws + np.diag(of_prior))

    def figures(self, free: Floats) -> tuple[Floats, Floats]:
        """The deviations, and the correlations of ``pairs``."""
        covariance = self.covariance(free)
        sds = np.sqrt(covariance.diagonal())
        return sds, (covariance / np.outer(sds, sds))[self.pairs]
