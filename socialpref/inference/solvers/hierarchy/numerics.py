"""Quadrature rules and small inverses, for integrating the players out."""

from functools import cache

import numpy as np
from scipy.special import ndtri

from socialpref.base.arrays import Floats

NUDGE = 1e-5  # the step of a forward difference, in standard units


@cache
def normal_points(count: int, width: int) -> Floats:
    """Return mirrored quasi-random points with a standard normal's exact mean and covariance."""
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(width, rng=0).random(count // 2))
    points = np.vstack([half, -half])
    return np.asarray(np.linalg.solve(np.linalg.cholesky(points.T @ points / count), points.T).T)


def hermite_grid(counts: list[int]) -> tuple[Floats, Floats]:
    """Return Gauss-Hermite points and weights for a standard normal, ``counts`` along each axis."""
    rules = [np.polynomial.hermite_e.hermegauss(count) for count in counts]
    points, weights = (
        np.stack(np.meshgrid(*each), axis=-1).reshape(-1, len(counts))
        for each in zip(*rules, strict=True)
    )
    return points, weights.prod(axis=1) / weights.prod(axis=1).sum()


def inverses(matrices: Floats) -> Floats:
    """Invert a stack of matrices. Up to 2 by 2, a formula is many times faster than LAPACK."""
    if matrices.shape[-1] == 1:
        return 1 / matrices
    if matrices.shape[-1] > 2:
        return np.linalg.inv(matrices).astype(np.float64, copy=False)
    a, b, c, d = matrices.reshape(-1, 4).T
    return np.asarray((np.array([d, -b, -c, a]) / (a * d - b * c)).T.reshape(matrices.shape))


def positive_inverse(information: Floats, least: float) -> Floats:
    """Invert an estimated information matrix, with its eigenvalues raised to ``least``."""
    sizes, axes = np.linalg.eigh((information + information.T) / 2)
    return np.asarray(axes / np.maximum(abs(sizes), least) @ axes.T)
