"""Quadrature and differences, for integrating the players out."""

from collections.abc import Callable
from functools import cache

import numpy as np

from socialpref.base.arrays import Floats

_NUDGE = 1e-5


@cache
def normal_points(count: int, width: int) -> Floats:
    """Evenly spread, in mirrored pairs, with a standard normal's exact mean and covariance."""
    from scipy.special import ndtri
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(width, rng=0).random(count // 2))
    points = np.vstack([half, -half])
    return np.asarray(np.linalg.solve(np.linalg.cholesky(points.T @ points / count), points.T).T)


def hermite_grid(counts: list[int]) -> tuple[Floats, Floats]:
    """Gauss and Hermite's points for a standard normal, so many along each axis, and weights."""
    rules = [np.polynomial.hermite_e.hermegauss(count) for count in counts]
    points, weights = (
        np.stack(np.meshgrid(*each), axis=-1).reshape(-1, len(counts))
        for each in zip(*rules, strict=True)
    )
    return points, weights.prod(axis=1) / weights.prod(axis=1).sum()


def jacobian(function: Callable[[Floats], Floats], at: Floats, nudge: float = _NUDGE) -> Floats:
    """By forward differences, with the axis of ``at`` last."""
    here = function(at)
    return np.stack([(function(at + step) - here) / nudge for step in nudge * np.eye(len(at))], -1)


def inverses(matrices: Floats) -> Floats:
    """Of a stack. LAPACK takes many times as long over the smallest."""
    if matrices.shape[-1] == 1:
        return 1 / matrices
    if matrices.shape[-1] > 2:
        return np.linalg.inv(matrices).astype(np.float64, copy=False)
    a, b, c, d = matrices.reshape(-1, 4).T
    return np.asarray((np.array([d, -b, -c, a]) / (a * d - b * c)).T.reshape(matrices.shape))


def positive_inverse(information: Floats, least: float) -> Floats:
    """Of a curvature that rounding, or being far from the mode, has left a little out of shape."""
    sizes, axes = np.linalg.eigh((information + information.T) / 2)
    return np.asarray(axes / np.maximum(abs(sizes), least) @ axes.T)


def softmax(logs: Floats) -> tuple[Floats, Floats]:
    """Along the first axis: the shares, and the log of the total."""
    top = logs.max(axis=0)
    odds = np.exp(logs - top)
    total = odds.sum(axis=0)
    return odds / total, top + np.log(total)
