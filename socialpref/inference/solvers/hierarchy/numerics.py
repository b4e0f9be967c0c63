"""Quadrature rules and small inverses, for integrating the players out."""

from functools import cache

import numpy as np
from scipy.special import ndtri

from socialpref.base.arrays import Floats
from socialpref.rules.jit import kernel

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
    """Invert a stack of small matrices, many times faster than a call of LAPACK for each."""
    inverted = np.broadcast_to(np.eye(matrices.shape[-1]), matrices.shape).copy()
    _reduce_rows(np.array(matrices, np.float64, order="C"), inverted)
    return inverted


@kernel
def _reduce_rows(matrices: Floats, beside: Floats) -> None:
    """Gauss-Jordan elimination with partial pivoting, on each matrix and the one beside it."""
    size = matrices.shape[1]
    for at in range(len(matrices)):
        left, right = matrices[at], beside[at]
        for step in range(size):
            best = step
            for row in range(step + 1, size):
                best = row if abs(left[row, step]) > abs(left[best, step]) else best
            scale = 1 / left[best, step]
            for side in left, right:
                for column in range(size):
                    pivot = side[best, column] * scale
                    side[best, column], side[step, column] = side[step, column], pivot
            for row in range(size):
                if row != step:
                    multiple = left[row, step]
                    for column in range(size):
                        left[row, column] -= multiple * left[step, column]
                        right[row, column] -= multiple * right[step, column]


def positive_inverse(information: Floats, least: float) -> Floats:
    """Invert an estimated information matrix, with its eigenvalues raised to ``least``."""
    sizes, axes = np.linalg.eigh((information + information.T) / 2)
    return np.asarray(axes / np.maximum(abs(sizes), least) @ axes.T)
