"""From a player's coefficients to a row of unit length, with intervals."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import chdtri, ndtri

from socialpref.base.arrays import Bools, Floats
from socialpref.base.confidence import ONE_SIDED_Z_95, Z_95
from socialpref.orientation import unit

_ONE_SIDED = ONE_SIDED_Z_95 / Z_95
_NEAR_AN_AXIS = 0.9
_WEISZFELD_STEPS = 4
_ROUNDING = 1e-9


class Covariance(Protocol):
    """All that an interval needs of a covariance matrix, which may be too large to hold."""

    def diagonal(self) -> Any: ...

    def __matmul__(self, vector: Floats, /) -> Any: ...


class RowEstimate(NamedTuple):
    """Weights at unit length, NaN where they were never tested; and the length that they had."""

    weight: Floats
    low: Floats
    high: Floats
    precision: float


def normal_row(
    known: Bools,
    mean: Floats,
    covariance: Covariance,
    *,
    centre: bool,
    critical: float = Z_95,
    is_shrunk: bool = False,
) -> RowEstimate:
    """A row from coefficients with normal errors.

    A unit weight is a function of the ratio of its coefficient to the length of the others, so
    Fieller's interval for a ratio applies. It stays inside [-1, 1] however thin the data.
    """
    theta, variance = known_part(mean, covariance, known, known & centre)
    pulled = _project(covariance @ theta, known, known & centre)
    rest = np.sqrt(np.maximum(theta @ theta - theta**2, 0))
    with np.errstate(all="ignore"):
        alone = rest <= 1e-7 * np.abs(theta)
        shared = np.where(alone, 0, (pulled - variance * theta) / rest)
        along = (theta @ pulled - 2 * theta * pulled + variance * theta**2) / rest**2
        typical = (variance.sum() - variance) / max(known.sum() - 1, 1)
        rest_variance = np.where(alone, typical, np.maximum(along, 0))
    margins = critical**2 * np.array([variance, shared, rest_variance])
    low, high = _fieller(theta, rest, *margins)
    if known.sum() - centre > 2 and (at_bound := (low <= -1) | (high >= 1)).any():
        # An end at ±1 cannot miss, so the other end takes the whole 5%.
        low, high = np.where(at_bound, _fieller(theta, rest, *margins * _ONE_SIDED**2), (low, high))
    if known.sum() - centre > 2:
        # Noise only ever lengthens the rest, so the ends away from 0 allow for a shorter one.
        noise = _most_noise(rest_variance, variance)
        shorter = np.sqrt(np.maximum(rest**2 - noise, 0))
        kept = np.divide(shorter, rest, out=np.zeros(len(rest)), where=rest > 0)
        least, greatest = _fieller(theta, shorter, margins[0], margins[1] * kept, margins[2])
        # But the rest is no shorter than its clear coefficients make it.
        ends = theta + critical * np.sqrt(variance) * [[-1], [1]]
        floor, ceiling = np.sin(np.arctan2(ends, _clear_length(theta, variance, known.sum())))
        low = np.where(low < 0, np.minimum(low, np.maximum(least, floor)), low)
        high = np.where(high > 0, np.maximum(high, np.minimum(greatest, ceiling)), high)
        if is_shrunk:  # The truth is then the estimate plus noise, so its rest may be longer.
            least, greatest = _fieller(theta, np.sqrt(rest**2 + noise), *margins)
            low, high = np.minimum(low, least), np.maximum(high, greatest)
    most = np.sqrt(1 - centre / max(known.sum(), 1))
    weight = unit(theta)
    if known.sum() - centre == 1:  # The row has only a sign, as where a fixed pie is split.
        is_clear = theta**2 > margins[0]
        low, high = np.where(is_clear, weight, -most), np.where(is_clear, weight, most)
    low, high = np.minimum(low.clip(-most), weight), np.maximum(high.clip(max=most), weight)
    weight, low, high = (np.where(known, figures, np.nan) for figures in (weight, low, high))
    precision = float(np.linalg.norm(theta)) if known.any() else np.nan
    return RowEstimate(weight, low, high, precision)


def sampled_row(known: Bools, draws: Floats, *, centre: bool) -> RowEstimate:
    """A row from draws of its coefficients, ``(draws, weights)``."""
    weight, low, high = np.full((3, len(known)), np.nan)
    if not known.any():
        return RowEstimate(weight, low, high, np.nan)
    thetas = draws[:, known] - centre * draws[:, known].mean(axis=1, keepdims=True)
    directions = unit(thetas)
    weight[known] = central_direction(directions)
    low[known], high[known] = np.quantile(directions, [0.025, 0.975], axis=0)
    if known.sum() - centre > 2:
        # Every draw is lengthened by its noise, so a clear weight may be stronger than all of them.
        everything = np.ones(known.sum(), np.bool_)
        normal = normal_row(everything, directions.mean(0), np.cov(directions.T), centre=centre)
        low[known] = np.where(high[known] < 0, np.minimum(low[known], normal.low), low[known])
        high[known] = np.where(low[known] > 0, np.maximum(high[known], normal.high), high[known])
    # No draw lies exactly on an axis, though a selfish row does.
    spans_zero = ~known | ((low <= 0) & (high >= 0))
    on_axis = (spans_zero.sum() - spans_zero == len(known) - 1) & (not centre)
    low = np.where(on_axis & (low < -_NEAR_AN_AXIS), -1, np.minimum(low, weight))
    high = np.where(on_axis & (high > _NEAR_AN_AXIS), 1, np.maximum(high, weight))
    precision = float(np.median(np.linalg.norm(thetas, axis=1)))
    return RowEstimate(weight, low, high, precision)


def central_direction(directions: Floats) -> Floats:
    """The unit row with the least mean angle to some others, by Weiszfeld's iteration."""
    centre = directions.sum(axis=0)
    for _ in range(_WEISZFELD_STEPS):
        cosines = directions @ centre / max(np.linalg.norm(centre), 1e-300)
        centre = (1 / np.sqrt(np.maximum(1 - cosines**2, 1e-12) + 0.1 * cosines.var())) @ directions
    return unit(centre)


def known_part(
    mean: Floats, covariance: Covariance, known: Bools, centred: Bools
) -> tuple[Floats, Floats]:
    """The coefficients and their variances, 0 if not ``known``; the ``centred`` less their mean."""
    variance = covariance.diagonal() * known
    if centred.any():
        share = centred / centred.sum()
        towards = covariance @ share
        variance = variance + (share @ towards - 2 * towards) * centred
    return _project(mean, known, centred), np.maximum(variance, 0)


def _project(vector: Floats, known: Bools, centred: Bools) -> Floats:
    offset = vector[centred].mean() if centred.any() else 0.0
    return np.where(known, vector - offset * centred, 0.0)


def _most_noise(rest_variance: Floats, variance: Floats) -> Floats:
    """For each coefficient, the most that noise may add to the squared length of the others.

    Errors at right angles to a vector add their squares to its squared length. Their sum is taken
    to be a scaled χ², with Satterthwaite's degrees of freedom less the one along the vector.
    """
    across = np.maximum(variance.sum() - variance - rest_variance, 0)
    shares = variance / max(variance.sum(), 1e-300)
    freedom = (1 - shares) ** 2 / np.maximum(shares @ shares - shares**2, _ROUNDING)
    freedom = np.maximum(freedom - 1, 1)
    return np.asarray(across * chdtri(freedom, 0.025) / freedom)


def _clear_length(theta: Floats, variance: Floats, count: int) -> Floats:
    """For each coefficient, the least length of the others in joint 99% intervals."""
    squares = np.maximum(abs(theta) + ndtri(0.005 / count) * np.sqrt(variance), 0) ** 2
    return np.asarray(np.sqrt(np.maximum(squares.sum() - squares, 0)))


def _fieller(
    own: Floats, rest: Floats, own_margin: Floats, shared: Floats, rest_margin: Floats
) -> tuple[Floats, Floats]:
    """The cosines of the directions around (own, rest) that its error ellipse reaches.

    The margins are the ellipse's matrix: the covariance times the squared critical value.
    """
    # A direction φ is excluded where (own sin φ − rest cos φ)² exceeds its margin, that is, where
    # a + b cos 2φ + c sin 2φ > 0.
    sines, cosines = own**2 - own_margin, rest**2 - rest_margin
    a, b, c = (sines + cosines) / 2, (cosines - sines) / 2, shared - own * rest
    amplitude = np.hypot(b, c)
    bounded = a + amplitude > _ROUNDING * amplitude  # A flat ellipse around 0 gives exactly 0.
    half = np.arccos(np.clip(a / np.where(amplitude > 0, amplitude, 1), -1, 1)) / 2
    estimate = np.arctan2(rest, own)
    middle = estimate + (np.arctan2(-c, -b) / 2 - estimate + np.pi / 2) % np.pi - np.pi / 2
    low, high = (np.cos(np.clip(middle + sign * half, 0, np.pi)) for sign in (1, -1))
    return np.where(bounded, low, -1.0), np.where(bounded, high, 1.0)
