"""A normal stand-in for each player's likelihood, as a control variate for importance sampling.

The points' error in a posterior's variance is slight, but alike for all players. Where people
hardly differ, its sum outweighs the data, and would shrink the spread and the mean's error to
nothing. The stand-in's integral is known, so the points' error in it can be taken off.
"""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats


class StandIn(NamedTuple):
    """For each of P players, the log likelihood g·x − xᵀHx / 2, where x is θ less a centre."""

    centres: Floats
    gradients: Floats
    informations: Floats

    @classmethod
    def giving(cls, means: Floats, covariances: Floats, mean: Floats, root: Floats) -> "StandIn":
        """Find the stand-in that gives these posteriors, or narrower, under N(mean, root rootᵀ)."""
        inverse = np.linalg.inv(root)
        shares, axes = np.linalg.eigh(inverse @ covariances @ inverse.T)
        axes = inverse.T @ axes
        informations = axes * (1 / shares - 1).clip(0)[:, None] @ axes.transpose(0, 2, 1)
        return cls(means, (means - mean) @ inverse.T @ inverse, informations)

    def or_closer(
        self, other: "StandIn", points: Floats, logliks: Floats, weights: Floats
    ) -> "StandIn":
        """Pick the stand-in that follows each player's log likelihood better at the points."""
        gaps = logliks - np.array([self.logs(points), other.logs(points)])
        gaps -= np.sum(weights * gaps, axis=1, keepdims=True)
        picked = np.sum(weights * gaps**2, axis=1).argmin(axis=0), np.arange(len(self.centres))
        return StandIn(*(np.array(both)[picked] for both in zip(self, other, strict=True)))

    def logs(self, points: Floats) -> Floats:
        """Evaluate the stand-in at some points, from ``(K, P, n)`` to ``(K, P)``."""
        offsets = (points - self.centres).transpose(1, 0, 2)
        slopes = self.gradients[:, None] - offsets @ self.informations / 2
        return np.asarray(np.einsum("pkn,pkn->kp", slopes, offsets))

    def integrated(self, means: Floats, root: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log evidence, the mean's shift and the covariance, under each prior."""
        precisions = np.eye(len(root)) + root.T @ self.informations @ root
        covariances = root @ np.linalg.inv(precisions) @ root.T
        slopes = self.gradients - np.einsum("pnm,pm->pn", self.informations, means - self.centres)
        shifts = np.einsum("pnm,pm->pn", covariances, slopes)
        gains = np.sum(slopes * shifts, axis=1) - np.linalg.slogdet(precisions)[1]
        return self.logs(means[None])[0] + gains / 2, shifts, covariances
