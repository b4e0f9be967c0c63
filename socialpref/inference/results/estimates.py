"""What a solver finds for one player, and the row and the parameters that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.confidence import Z_95
from socialpref.inference.model.matrix import Layout
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.figures import Parameter
from socialpref.inference.results.rows import Covariance, Row, known_part, normal_row, sampled_row
from socialpref.orientation import unit

_MOVED = 1e-6
_MOST_COVARIED = 32  # parameters of one player; more keep only their errors, so a fit stays small


class Parameters(NamedTuple):
    """Some parameters by name, with their covariance unless they are many."""

    named: dict[str, Parameter]
    covariance: Floats | None = None

    @classmethod
    def of(
        cls, names: list[str], values: Floats, jacobian: Floats, covariance: Covariance
    ) -> "Parameters":
        """By the delta method, from the covariance of the coefficients. NaN is unknown."""
        scales = np.abs(jacobian).max(axis=1, keepdims=True).clip(1e-300)  # against overflow
        inner = jacobian / scales @ np.transpose([covariance @ each for each in jacobian / scales])
        errors, known = scales[:, 0] * np.sqrt(inner.diagonal().clip(0)), ~np.isnan(values)
        with np.errstate(over="ignore"):
            outer = np.where(np.outer(known, known), inner * scales * scales.T, np.nan)
        return cls(_named(names, known, values, errors), outer)


@dataclass(frozen=True)
class Estimate:
    """One player's coefficients, in standard units.

    Attributes:
        evidence: For each coefficient, the decisions that bore on it.
        covariance: None for a point estimate. It may have further entries, such as a slip rate's.
        critical: The multiple of a standard error that spans 95%.
        draws: From a posterior, which then give the row's intervals: ``(draws, coefficients)``.
        ready: The row, where a solver gives that directly.
        beside: Likewise, the parameters outside the row.
        has_scale: Whether the coefficients are log odds, so that their length is a precision.
        blind: Mixes of the coefficients that no choice depended on, one in each row.
        warnings: Each has ``{}`` where the names of the players whom it concerns will go.
    """

    layout: Layout
    evidence: Ints
    mean: Floats
    covariance: Covariance | None = None
    critical: float = Z_95
    draws: Floats | None = None
    ready: Row | None = None
    beside: Parameters | None = None
    has_scale: bool = True
    loglik: float | None = None
    traits: Mapping[str, float] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    blind: Floats | None = None

    @cached_property
    def in_row(self) -> Bools:
        return self.layout.in_row

    def row(self) -> Row:
        """The weights at unit length. They are scaled against one unit, so nothing overflows."""
        if self.ready is not None:
            return self.ready
        at, centre = np.flatnonzero(self.in_row), self.layout.centred
        if curve := self.layout.curve:
            assert self.covariance is not None
            weights, jacobian = curve.row(self.mean, self.layout.units[0])
            jacobian[:, 0] = 0  # σ is positive here, so it leaves the direction alone.
            whole = _Part(self.covariance, np.arange(len(self.mean)), np.ones(len(self.mean)))
            spread = jacobian @ np.transpose([whole @ each for each in jacobian])
            return normal_row(
                self.evidence[at] > 0, weights, spread, centre=False, critical=self.critical
            )
        known, widest = self.evidence[at] > 0, self.layout.units[at].max()
        scales = widest / self.layout.units[at]
        theta = self.mean[at] * scales
        if self.draws is not None:
            row = sampled_row(known, self.draws[:, at] * scales, centre=centre)
        elif self.covariance is not None:
            covariance = _Part(self.covariance, at, scales)
            row = normal_row(known, theta, covariance, centre=centre, critical=self.critical)
        else:
            weight = unit(np.where(known, theta, np.nan), centre=centre)
            row = Row(weight, np.nan * weight, np.nan * weight, np.nan)
        return row._replace(precision=row.precision / widest)

    def outside_row(self) -> dict[str, float]:
        """The coefficients that are not in the row, as they weigh the model's columns."""
        if self.beside:
            return {name: each.estimate for name, each in self.beside.named.items()}
        layout, indices = self.layout, np.flatnonzero(~self.in_row & (self.evidence > 0))
        return {layout.names[at]: self.mean[at] / layout.units[at] for at in indices.tolist()}

    def parameters(self, family: Family | None) -> Parameters:
        """In the columns' own units: the family's, if one is given, and those outside the row."""
        at = self._listed(family)
        if self.beside or self.covariance is None or not len(at):
            return self.beside or Parameters({})
        covariance = _Part(self.covariance, at, np.ones(len(at)))
        if len(at) <= _MOST_COVARIED or (family and family.ratios) or self.layout.standardiser:
            return Parameters.of(*self.reparameterised(family), covariance)
        known, units = self.evidence[at] > 0, self.layout.units[at]
        centred = known & self.in_row[at] & self.layout.centred
        theta, variance = known_part(self.mean[at], covariance, known, centred)
        names = [self.layout.names[each] for each in at]
        return Parameters(_named(names, known, theta / units, np.sqrt(variance) / units))

    def reparameterised(self, family: Family | None) -> tuple[list[str], Floats, Floats]:
        """The names and values of :meth:`parameters`, and their Jacobian in the coefficients."""
        at = self._listed(family)
        names, known = [self.layout.names[each] for each in at], self.evidence[at] > 0
        mean, conversion = self.mean[at], np.eye(len(at))
        if self.layout.standardiser:  # A slope that nothing bore on moves no other figure.
            conversion = self.layout.to_users_terms()[np.ix_(at, at)] * known
            mean = conversion @ mean
        if curve := self.layout.curve:
            names, theta, slopes = curve.parameters(names, mean, self.layout.units)
            known[: curve.size] &= known[0]
            order = np.r_[1 : curve.size, 0, curve.size : len(at)]  # σ follows the rest.
            names, theta, jacobian = [names[i] for i in order], theta[order], np.diag(slopes)[order]
            known = known[order]
        else:
            centred = known & self.in_row[at] & self.layout.centred
            projection = np.diag(known) - np.outer(centred, centred) / max(centred.sum(), 1)
            jacobian = projection / self.layout.units[at]
            theta = jacobian @ mean
            if family is not None:
                row = slice(sum(map(family.owns, names, self.layout.roles)))
                names[row], theta[row], slopes = family.parameters(names[row], theta[row])
                known[row] = np.isfinite(theta[row]) & ((slopes != 0) <= known[row]).all(axis=1)
                jacobian[row] = np.nan_to_num(slopes, posinf=0, neginf=0) @ jacobian[row]
        jacobian = jacobian @ conversion
        if self.blind is not None and len(self.blind):
            moves = abs(jacobian @ self.blind[:, at].T).max(axis=1) > _MOVED * abs(jacobian).max(
                axis=1
            )
            # Plain weights stay: the warning names their direction, and the row shows the rest.
            known &= ~moves | (self.in_row[at] & (not (family and family.ratios)))
        return names, np.where(known, theta, np.nan), jacobian

    def _listed(self, family: Family | None) -> Ints:
        return np.flatnonzero(~self.in_row | (family is not None))


def _named(names: list[str], known: Bools, theta: Floats, errors: Floats) -> dict[str, Parameter]:
    figures = np.where(known, [theta, errors], np.nan).T.tolist()
    return {name: Parameter(*pair) for name, pair in zip(names, figures, strict=True)}


class _Part:
    """The covariance of some entries of θ, each times a scale."""

    def __init__(self, whole: Covariance, at: Ints, scales: Floats) -> None:
        self._whole, self._at, self._scales = whole, at, scales
        self._variances = whole.diagonal()

    def diagonal(self) -> Any:
        return self._variances[self._at] * self._scales**2

    def __matmul__(self, vector: Floats) -> Any:
        padded = np.zeros(len(self._variances))
        padded[self._at] = vector * self._scales
        return (self._whole @ padded)[self._at] * self._scales
