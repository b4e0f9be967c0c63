"""From a player's coefficients to a row of unit length, with intervals."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import chdtri, ndtri

from socialpref.base.arrays import Bools, Floats
from socialpref.base.confidence import ONE_SIDED_Z_95, Z_95
from socialpref.orientation import unit
from socialpref.rules.jit import helper, kernel

_ONE_SIDED = ONE_SIDED_Z_95 / Z_95
_NEAR_AN_AXIS = 0.9
_WEISZFELD_STEPS = 4
_ROUNDING = 1e-9


class Covariance(Protocol):
    """All that an interval needs of a covariance matrix, which may be too large to hold."""

    def diagonal(self) -> Any: ...

    def __matmul__(self, vector: Floats, /) -> Any: ...


class _Coefficient(NamedTuple):
    """A coefficient and the length of the rest of its row, with their errors' covariance."""

    own: float
    rest: float
    variance: float
    shared: float
    rest_variance: float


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
    count = int(np.count_nonzero(known))
    row, most = np.empty((3, len(theta))), math.sqrt(1 - centre / max(count, 1))
    limits = float(critical), float(-ndtri(0.005 / max(count, 1))), most
    figures = theta, variance, pulled, _most_over_mean(variance)
    length = _fill_row(figures, count, bool(centre), limits, is_shrunk, row)
    weight, low, high = np.where(known, row, np.nan)
    return RowEstimate(weight, low, high, length if count else np.nan)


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


def _most_over_mean(variance: Floats) -> Floats:
    """For each coefficient, how many times its mean the others' sum of squared errors may be.

    The sum is taken to be a scaled χ², with Satterthwaite's degrees of freedom less the one along
    the others' own direction.
    """
    shares = variance / max(variance.sum(), 1e-300)
    freedom = (1 - shares) ** 2 / np.maximum(shares @ shares - shares**2, _ROUNDING)
    freedom = np.maximum(freedom - 1, 1)
    return np.asarray(chdtri(freedom, 0.025) / freedom)


@kernel
def _fill_row(
    figures: tuple[Floats, Floats, Floats, Floats],
    count: int,
    centre: bool,
    limits: tuple[float, float, float],
    is_shrunk: bool,
    row: Floats,
) -> float:
    """Write the weights and their intervals' ends, and return the coefficients' length.

    ``limits`` has the critical values of one 95% interval and of joint 99% intervals, and then the
    greatest weight that there can be.
    """
    theta, variances, pulled, most_over_mean = figures
    critical, joint, most = limits
    squares = along = all_variance = clear_squares = 0.0
    for at in range(len(theta)):
        squares += theta[at] ** 2
        along += theta[at] * pulled[at]
        all_variance += variances[at]
        clear_squares += _clear_square(theta[at], variances[at], joint)
    for at in range(len(theta)):
        own, variance = theta[at], variances[at]
        weight = own / math.sqrt(squares) if squares else 0.0
        rest = math.sqrt(max(squares - own**2, 0))
        shared, rest_variance = 0.0, (all_variance - variance) / max(count - 1, 1)
        if rest > 1e-7 * abs(own):
            shared = (pulled[at] - variance * own) / rest
            rest_variance = max(along - 2 * own * pulled[at] + variance * own**2, 0) / rest**2
        each = _Coefficient(own, rest, variance, shared, rest_variance)
        if count - centre == 1:  # The row has only a sign, as where a fixed pie is split.
            low, high = (weight, weight) if own**2 > critical**2 * variance else (-most, most)
        elif count - centre > 2:
            # Errors at right angles to the rest add their squares to its squared length.
            noise = max(all_variance - variance - rest_variance, 0) * most_over_mean[at]
            clear = math.sqrt(max(clear_squares - _clear_square(own, variance, joint), 0))
            low, high = _among_several(each, critical, noise, clear, is_shrunk)
        else:
            low, high = _fieller(each, critical)
        row[0, at] = weight
        row[1, at], row[2, at] = min(max(low, -most), weight), max(min(high, most), weight)
    return math.sqrt(squares)


@helper
def _among_several(
    each: _Coefficient, critical: float, noise: float, clear: float, is_shrunk: bool
) -> tuple[float, float]:
    """The interval where the rest has several coefficients.

    ``noise`` is the most that errors may add to its squared length, and ``clear`` its least length.
    """
    own, rest, variance, shared, rest_variance = each
    low, high = _fieller(each, critical)
    if low <= -1 or high >= 1:  # An end at ±1 cannot miss, so the other end takes the whole 5%.
        low, high = _fieller(each, critical * _ONE_SIDED)
    # Noise only ever lengthens the rest, so the ends away from 0 allow for a shorter one.
    shorter = math.sqrt(max(rest**2 - noise, 0))
    kept = shorter / rest if rest > 0 else 0.0
    least, greatest = _fieller(
        _Coefficient(own, shorter, variance, shared * kept, rest_variance), critical
    )
    # But the rest is no shorter than its clear coefficients make it.
    margin = critical * math.sqrt(variance)
    if low < 0:
        low = min(low, max(least, math.sin(math.atan2(own - margin, clear))))
    if high > 0:
        high = max(high, min(greatest, math.sin(math.atan2(own + margin, clear))))
    if is_shrunk:  # The truth is then the estimate plus noise, so its rest may be longer.
        longer = _Coefficient(own, math.sqrt(rest**2 + noise), variance, shared, rest_variance)
        least, greatest = _fieller(longer, critical)
        low, high = min(low, least), max(high, greatest)
    return low, high


@helper
def _clear_square(coefficient: float, variance: float, critical: float) -> float:
    """The least square of a coefficient within its interval."""
    return max(abs(coefficient) - critical * math.sqrt(variance), 0) ** 2


@helper
def _fieller(each: _Coefficient, critical: float) -> tuple[float, float]:
    """The cosines of the directions around (own, rest) that its error ellipse reaches."""
    own, rest, variance, shared, rest_variance = each
    # A direction φ is excluded where (own sin φ − rest cos φ)² exceeds its margin, that is, where
    # a + b cos 2φ + c sin 2φ > 0.
    sines, cosines = own**2 - critical**2 * variance, rest**2 - critical**2 * rest_variance
    a, b, c = (sines + cosines) / 2, (cosines - sines) / 2, critical**2 * shared - own * rest
    amplitude = math.hypot(b, c)
    if not a + amplitude > _ROUNDING * amplitude:  # A flat ellipse around 0 gives exactly 0.
        return -1.0, 1.0
    half = math.acos(min(max(a / (amplitude or 1.0), -1), 1)) / 2
    estimate = math.atan2(rest, own)
    middle = estimate + (math.atan2(-c, -b) / 2 - estimate + math.pi / 2) % math.pi - math.pi / 2
    widest, narrowest = middle + half, middle - half
    return math.cos(min(max(widest, 0), math.pi)), math.cos(min(max(narrowest, 0), math.pi))
