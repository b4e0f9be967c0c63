"""A utility on its family's own scale: σ times a value that depends on a few parameters.

θ is then log σ, those parameters, each one's slope on each covariate, and any controls. Around any
θ the utility is linear in its own gradient, so the one likelihood serves as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices

SIGMA = "sigma"
IDEAL = "ideal"

# A CES utility with rho above 1 would prefer any extreme to a mix.
_RANGES = {IDEAL: (0.0, 1.0), "rho": (-np.inf, 1.0)}

_ORIGINS = {IDEAL: 0.5, "rho": 0.5}  # where θ is 0, and so where a weak prior is centred
_FURTHEST_LOG = 40.0
_LOG_SIGMA_OF_CHANCE = -10.0  # in standard units; it stands for a σ of 0
_LEAST_PAYOFF = 1e-300
_LEAST_RHO = 1e-5  # At 0 the formula divides by zero, though its limit is Cobb and Douglas's.


def kept_as(covariate: str) -> str:
    """Return a covariate's key in a matrix's ``extras``."""
    return f"covariate {covariate}"


@dataclass(frozen=True)
class Curve:
    """The value is the first feature, plus each further one times its parameter.

    Attributes:
        names: Of the parameters besides σ.
        covariates: What they vary with.
    """

    names: tuple[str, ...]
    covariates: tuple[str, ...] = ()

    is_linear: ClassVar[bool] = True

    @property
    def size(self) -> int:
        """How many entries of θ are the curve's."""
        return 1 + len(self.names) * (1 + len(self.covariates))

    def linearised(
        self, options: Choices, thetas: Floats, units: Floats, *, gradient: bool
    ) -> Floats:
        """Return each option's utility under its own θ, and then any further derivatives in θ."""
        count = len(self.names)
        covariates = [options.extras[kept_as(key)] for key in self.covariates]
        slopes = thetas[:, 1 + count : self.size].reshape(len(thetas), count, len(covariates))
        own = thetas[:, 1 : 1 + count]
        for at, covariate in enumerate(covariates):
            own = own + slopes[:, :, at] * covariate[:, None]
        value, derivatives = self._value(options.values, own)
        sigma = np.exp(thetas[:, :1].clip(-_FURTHEST_LOG, _FURTHEST_LOG)) / units[0]
        if not gradient:
            return np.asarray(sigma * value[:, None])
        by_slope = [column * covariate for column in derivatives.T for covariate in covariates]
        return np.asarray(sigma * np.column_stack([value, derivatives, *by_slope]))

    def parameters(
        self, columns: Sequence[str], theta: Floats, units: Floats
    ) -> tuple[list[str], Floats, Floats]:
        """Return, for each entry of θ, its parameter's name, value and derivative."""
        names = [SIGMA, *self.names, *columns[1 + len(self.names) :]]
        values, slopes = theta / units + [_ORIGINS.get(name, 0) for name in names], 1 / units
        values[0] = slopes[0] = np.exp(theta[0]) / units[0]
        return names, values, slopes

    def coefficients(self, names: Sequence[str], values: Floats, units: Floats) -> Floats:
        """Invert :meth:`parameters`. A value out of its range gives an entry that is not finite."""
        theta = (values - [_ORIGINS.get(name, 0) for name in names]) * units
        with np.errstate(all="ignore"):
            theta[0] = np.log(theta[0])
            if not self.is_linear:
                theta[1] = np.log(values[1] / (1 - values[1]))
        return np.asarray(theta)

    def bounds(self, size: int) -> tuple[Floats, Floats]:
        """Return the least and greatest θ. With slopes, they hold at the covariates' means."""
        low, high = np.full(size, -np.inf), np.full(size, np.inf)
        low[0] = _LOG_SIGMA_OF_CHANCE
        for at, name in enumerate(self.names, 1):
            if name in _ORIGINS:  # The others are on scales that keep them in range.
                low[at], high[at] = np.subtract(_RANGES[name], _ORIGINS[name])
        return low, high

    def row(self, theta: Floats, unit: float) -> tuple[Floats, Floats]:
        """Return the weights on the row's columns, and their Jacobian in θ."""
        sigma, count = np.exp(theta[0]) / unit, 1 + len(self.names)
        weights = sigma * np.append(1, theta[1:count])
        jacobian = sigma * np.eye(count, len(theta))
        jacobian[:, 0] = weights
        return weights, jacobian

    def _value(self, features: Floats, own: Floats) -> tuple[Floats, Floats]:
        rest = features[:, 1 : 1 + len(self.names)]
        return features[:, 0] + np.einsum("vk,vk->v", rest, own), rest


@dataclass(frozen=True)
class ConstantElasticity(Curve):
    """(share · self^ρ + (1 − share) · other^ρ)^(1/ρ), with the share in θ as log odds."""

    is_linear: ClassVar[bool] = False

    def parameters(
        self, columns: Sequence[str], theta: Floats, units: Floats
    ) -> tuple[list[str], Floats, Floats]:
        names, values, slopes = super().parameters(columns, theta, units)
        values[1] = share = expit(theta[1])
        slopes[1] = share * (1 - share)
        return names, values, slopes

    def row(self, theta: Floats, unit: float) -> tuple[Floats, Floats]:
        """Return the weights at an equal split, and their Jacobian in θ."""
        sigma, share = np.exp(theta[0]) / unit, expit(theta[1])
        weights, jacobian = sigma * np.array([share, 1 - share]), np.zeros((2, len(theta)))
        jacobian[:, 0], jacobian[:, 1] = weights, weights[0] * (1 - share) * np.array([1, -1])
        return weights, jacobian

    def _value(self, features: Floats, own: Floats) -> tuple[Floats, Floats]:
        mine, theirs = np.log(np.maximum(features[:, :2], _LEAST_PAYOFF)).T
        odds, rho = own[:, 0], own[:, 1] + _ORIGINS["rho"]
        rho = np.where(abs(rho) < _LEAST_RHO, _LEAST_RHO, rho)
        tilt = rho * (theirs - mine)
        log_mean = np.logaddexp(odds, tilt) - np.logaddexp(odds, 0)
        value, theirs_counts = np.exp(mine + log_mean / rho), expit(tilt - odds)
        by_odds = (expit(-odds) - theirs_counts) / rho
        by_rho = (theirs_counts * tilt - log_mean) / rho**2
        return value, value[:, None] * np.column_stack([by_odds, by_rho])
