"""Priors: what is believed of a player's coefficients before they move."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.base.specs import check_range
from socialpref.inference.model.matrix import Layout

WEAK_SD = 5.0  # in standard units
SELFISH_SD = 0.5
FIXED_SD = 1e-5  # holds a coefficient at its prior mean

# As mean and standard deviation. Precision is in standard units, and runs from play that is nearly
# random to play that is greedy.
LOG_PRECISION = 4.0, 2.3
LOGIT_SLIP = -3.0, 1.5

_SD_RANGE = 1e-100, 1e100
_SD_WITHOUT_INTERVAL = 0.3
_LEAST_SD = 0.01


class Normal(NamedTuple):
    """Independent normal distributions, one for each coefficient. An infinite ``sd`` is flat."""

    mean: Floats
    sd: Floats

    @classmethod
    def weak(cls, size: int) -> "Normal":
        return cls(np.zeros(size), np.full(size, WEAK_SD))

    def pull(self, theta: Floats) -> Floats:
        """Return the gradient of minus the log density."""
        return (theta - self.mean) / self.sd**2

    def log_density(self, theta: Floats) -> Any:
        """Return the log density, less that at the mean."""
        z = (theta - self.mean) / self.sd
        return np.vecdot(z, z) / -2

    def posterior_precision(self, information: Any) -> Any:
        """Add the precision to a likelihood's information, which may be sparse."""
        if not isinstance(information, np.ndarray):
            return information + sparse.diags_array(self.sd**-2)
        total = information.copy()
        np.einsum("...ii->...i", total)[...] += self.sd**-2
        return total


class MultivariateNormal(NamedTuple):
    """A normal distribution with a full precision matrix. Its methods are those of ``Normal``."""

    mean: Floats
    precision: Any

    def pull(self, theta: Floats) -> Floats:
        return np.asarray(self.precision @ (theta - self.mean)[..., None])[..., 0]

    def log_density(self, theta: Floats) -> Any:
        return np.vecdot(theta - self.mean, self.pull(theta)) / -2

    def posterior_precision(self, information: Any) -> Any:
        return information + self.precision


Gaussian: TypeAlias = Normal | MultivariateNormal


class Prior(ABC):
    """What is believed of a player before they move.

    Attributes:
        is_flat: Whether it gives way to maximum likelihood, wherever that is finite.
    """

    is_flat = False

    @abstractmethod
    def over(self, layout: Layout) -> Normal:
        """Return the distribution of one player's coefficients, in standard units."""


@dataclass(frozen=True)
class Weak(Prior):
    """A prior around 0. Its deviation is ``sd`` in the columns' own units, or else ``WEAK_SD``."""

    sd: float | None = None
    is_flat: bool = False

    @staticmethod
    def parse(key: float | str | None, label: str) -> "Weak":
        """From the key ``prior``: ``auto``, ``none`` or a number."""
        if isinstance(key, int | float):
            check_range(f"{label}: prior", key, *_SD_RANGE)
            return Weak(float(key))
        return Weak(is_flat=key != "auto")

    def over(self, layout: Layout) -> Normal:
        weak = Normal.weak(len(layout.units))
        if self.sd is None:
            return weak
        is_weight = layout.in_row
        if layout.curve:  # The family's parameters follow log σ.
            is_weight = np.isin(np.arange(len(is_weight)), 1 + np.arange(len(layout.curve.names)))
        # A control's scale is the user's whim, so it keeps the prior that does not depend on it.
        given = (self.sd * layout.units).clip(*_SD_RANGE)
        return weak._replace(sd=np.where(is_weight, given, weak.sd))


@dataclass(frozen=True)
class Directions(Prior):
    """A prior on a row's direction: uniform, within ``selfish_sd`` of selfish, or as ``earlier``.

    Attributes:
        earlier: Gives a player's fitted weights on some columns, and their intervals: ``(n, 3)``.
    """

    selfish_sd: float = np.inf
    earlier: Callable[[str, Sequence[str]], Floats] | None = None

    def over(self, layout: Layout) -> Normal:
        mean, sd = np.zeros(len(layout.names)), np.full(len(layout.names), np.inf)
        if self.earlier is not None:
            weight, low, high = self.earlier(layout.player, layout.names).T
            known, width = ~np.isnan(weight), high - low
            if known.any() and layout.centred:
                weight -= weight[known].mean()
            if (length := np.linalg.norm(weight[known])) > 0:
                spread = np.where(np.isnan(width), _SD_WITHOUT_INTERVAL, width / (2 * Z_95))
                mean[known] = weight[known] / length
                sd[known] = np.maximum(spread[known] / length, _LEAST_SD)
        elif layout.is_own.any():
            mean[layout.is_own], sd[layout.in_row] = 1, self.selfish_sd
        return Normal(mean, sd)


def slip_prior(rate: float | str) -> tuple[float, float] | None:
    """Return the prior mean and deviation of a slip rate's logit, or None if nobody slips."""
    if isinstance(rate, str):
        return LOGIT_SLIP
    return (float(np.log(rate / (1 - rate))), FIXED_SD) if rate else None
