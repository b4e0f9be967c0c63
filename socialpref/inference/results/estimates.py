"""What a solver finds for one player, and the row and the parameters that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.confidence import Z_95
from socialpref.inference.model.matrix import Layout
from socialpref.inference.model.standardising import Standardiser
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.parameters import FAMILY_SCALES, Label, Parameters, Scale
from socialpref.inference.results.rows import (
    Covariance,
    RowEstimate,
    known_part,
    normal_row,
    sampled_row,
)
from socialpref.orientation import unit

_MOVED = 1e-6
_MOST_COVARIED = 32  # parameters of one player; more keep only their errors, so a fit stays small


@dataclass(frozen=True)
class Estimate:
    """One player's coefficients, in standard units.

    Attributes:
        evidence: For each coefficient, the decisions that bore on it.
        covariance: None for a point estimate. It may have further entries, such as a slip rate's.
        critical: The multiple of a standard error that spans 95%.
        draws: A posterior's draws, which give the row's intervals: ``(draws, coefficients)``.
        ready: The row, where a solver gives that directly.
        beside: The parameters outside the row, where a solver gives those directly.
        has_scale: Whether the coefficients are log odds, so that their length is a precision.
        is_shrunk: Whether an informative prior has pulled the coefficients together.
        blind: Mixes of the coefficients that no choice depended on, one in each row.
        warnings: What is in doubt about this player's estimate.
        kept: What the solver wants back for its report and forecasts, wherever it was run.
    """

    layout: Layout
    evidence: Ints
    mean: Floats
    covariance: Covariance | None = None
    critical: float = Z_95
    draws: Floats | None = None
    ready: RowEstimate | None = None
    beside: Parameters | None = None
    has_scale: bool = True
    is_shrunk: bool = False
    loglik: float | None = None
    traits: Mapping[str, float] = field(default_factory=dict)
    warnings: Sequence[Notice] = ()
    blind: Floats | None = None
    kept: Any = None

    @cached_property
    def in_row(self) -> Bools:
        return self.layout.in_row

    def row(self) -> RowEstimate:
        """Scale the row to unit length. All weights go by the widest unit, so none overflows."""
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
            row = normal_row(
                known,
                theta,
                covariance,
                centre=centre,
                critical=self.critical,
                is_shrunk=self.is_shrunk,
            )
        else:
            weight = unit(np.where(known, theta, np.nan), centre=centre)
            row = RowEstimate(weight, np.nan * weight, np.nan * weight, np.nan)
        return row._replace(precision=row.precision / widest)

    def outside_row(self) -> dict[str, float]:
        """Give the coefficients outside the row, in the units of the model's columns."""
        if self.beside:
            return {label.name: each.estimate for label, each in self.beside.table.items()}
        layout, indices = self.layout, np.flatnonzero(~self.in_row & (self.evidence > 0))
        return {layout.names[at]: self.mean[at] / layout.units[at] for at in indices.tolist()}

    def parameters(self, family: Family | None) -> Parameters:
        """List the coefficients outside the row, and any ``family``'s, in the user's units."""
        at = self._listed(family)
        if self.beside or self.covariance is None or not len(at):
            return self.beside or Parameters({})
        covariance = _Part(self.covariance, at, np.ones(len(at)))
        if len(at) <= _MOST_COVARIED or (family and family.ratios) or self.layout.standardiser:
            return Parameters.of(*self.reparameterised(family), covariance)
        known, units = self.evidence[at] > 0, self.layout.units[at]
        centred = known & self.in_row[at] & self.layout.centred
        theta, variance = known_part(self.mean[at], covariance, known, centred)
        labels = [Label(self.layout.names[each]) for each in at]
        values = np.where(known, theta / units, np.nan)
        return Parameters.with_errors(labels, values, np.sqrt(variance) / units)

    def reparameterised(self, family: Family | None) -> tuple[list[Label], Floats, Floats]:
        """Give the labels and values of :meth:`parameters`, and their Jacobian in θ."""
        at = self._listed(family)
        names, known = [self.layout.names[each] for each in at], self.evidence[at] > 0
        mean, conversion = self.mean[at], np.eye(len(at))
        standardiser, in_family = self.layout.standardiser, 0
        if standardiser:  # A slope that nothing bore on moves no other figure.
            conversion = self.layout.to_users_terms()[np.ix_(at, at)] * known
            mean = conversion @ mean
        if curve := self.layout.curve:
            names, theta, slopes = curve.parameters(names, mean, self.layout.units)
            known[: curve.size] &= known[0]
            order = np.r_[1 : curve.size, 0, curve.size : len(at)]  # σ follows the rest.
            names, theta, jacobian = [names[i] for i in order], theta[order], np.diag(slopes)[order]
            known, in_family = known[order], curve.size
        else:
            centred = known & self.in_row[at] & self.layout.centred
            projection = np.diag(known) - np.outer(centred, centred) / max(centred.sum(), 1)
            jacobian = projection / self.layout.units[at]
            theta = jacobian @ mean
            if family is not None and family.ratios:
                in_family = self.in_row.sum() + (len(standardiser.parts) if standardiser else 0)
                row = slice(in_family)
                names[row], theta[row], slopes = family.parameters(names[row], theta[row])
                known[row] = np.isfinite(theta[row]) & ((slopes != 0) <= known[row]).all(axis=1)
                jacobian[row] = np.nan_to_num(slopes, posinf=0, neginf=0) @ jacobian[row]
        jacobian = jacobian @ conversion
        if self.blind is not None and len(self.blind):
            along_blind = abs(jacobian @ self.blind[:, at].T).max(axis=1)
            moves = along_blind > _MOVED * abs(jacobian).max(axis=1)
            # Plain weights stay: the warning names their direction, and the row shows the rest.
            known &= ~moves | (self.in_row[at] & (not (family and family.ratios)))
        labels = [label_of(name, standardiser) for name in names]
        for place, name in enumerate(names[:in_family]):
            labels[place] = labels[place]._replace(scale=FAMILY_SCALES.get(name, Scale.REAL))
        return labels, np.where(known, theta, np.nan), jacobian

    def _listed(self, family: Family | None) -> Ints:
        return np.flatnonzero(~self.in_row | (family is not None))


def label_of(column: str, standardiser: Standardiser | None) -> Label:
    """Label a column's coefficient. The standardiser of the covariates knows which are slopes."""
    parts = standardiser and standardiser.parts.get(column)
    return Label(*parts) if parts else Label(column)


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
