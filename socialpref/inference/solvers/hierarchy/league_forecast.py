"""Predicting a league's moves, also between two people who never met."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from socialpref.base.arrays import Floats, Ints
from socialpref.base.columns import GrowingColumns
from socialpref.base.errors import InputError
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.hierarchy.common import FORECAST_POINTS, averaged_logs
from socialpref.inference.solvers.hierarchy.league_prior import LeaguePrior, Moments, find
from socialpref.inference.solvers.hierarchy.network import OTHERS, OWN, seating_of
from socialpref.inference.solvers.hierarchy.numerics import normal_points


class Coefficients(NamedTuple):
    """What a forecast needs of one player's estimate.

    Attributes:
        outside_row: Their controls and slopes, and then the logit of any slip rate.
        generosity: The mean and the variance of their usual weight on others, if they met any.
    """

    own: float
    on_others: Moments
    outside_row: Floats
    generosity: tuple[float, float] | None

    @classmethod
    def of(cls, estimate: Estimate, expected: Moments) -> Self:
        """``expected`` is what the league adds to the usual weight, for each weight of the row."""
        assert estimate.covariance is not None
        layout, mean, variances = estimate.layout, estimate.mean, estimate.covariance.diagonal()
        at, generosity = np.flatnonzero(estimate.in_row & ~layout.is_own), None
        if len(at):
            shares = np.bincount(at, minlength=len(variances)) / len(at)
            variance = shares @ (estimate.covariance @ shares)
            generosity = float(np.mean(mean[at] - expected.mean[at])), float(variance)
        slip = [logit(rate) for name, rate in estimate.traits.items() if name == "slip"]
        outside_row = np.append(mean[~estimate.in_row], slip)
        own = float(mean[layout.is_own].sum())
        return cls(own, Moments(mean[at], variances[at]), outside_row, generosity)


class LeagueForecast:
    """Keeps each player's fitted coefficients. A stranger has those of the league.

    Args:
        generosity: Each player's usual weight on others, if the network saw all their decisions.
            It is then a posterior mean, which forecasts a yes or no better than a mode does.
    """

    def __init__(self, matrix: ModelMatrix, prior: LeaguePrior, generosity: Moments | None) -> None:
        self._matrix, self._prior, self._knows_generosity = matrix, prior, generosity is not None
        self._numbers = {name: number for number, name in enumerate(matrix.players)}
        places = prior.places(np.append(np.arange(len(matrix.players)), -1))
        self._usual = Moments(prior.usual[places], prior.covariances[places, OTHERS, OTHERS])
        if generosity is not None:
            self._usual.mean[prior.people, OTHERS], self._usual.variance[prior.people] = generosity
        # For each weight on another: who that is, and its mean and variance.
        self._rows = GrowingColumns([np.int32, np.float32, np.float32])
        self._row_lengths = np.zeros(len(matrix.players), np.int64)

    def note(self, name: str, columns: Sequence[str], fitted: Coefficients) -> None:
        """Take in the next player, in the order of their numbers. ``columns`` names their row."""
        player = self._numbers[name]
        others = np.array([self._numbers[each] for each in columns if each != name], np.int64)
        order = np.argsort(others)
        means, variances = (each[order] for each in fitted.on_others)
        self._rows.extend([others[order], means, variances])
        self._row_lengths[player] = len(others)
        usual = self._usual.mean[player]
        usual[OWN], usual[2:] = fitted.own, fitted.outside_row
        if fitted.generosity and not self._knows_generosity:
            usual[OTHERS], self._usual.variance[player] = fitted.generosity

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        """Return each option's log probability, averaged over the doubt about weights on others."""
        fitted, people = self._matrix, len(self._matrix.players)
        if not (matrix.among_players and matrix.outside_columns == fitted.outside_columns):
            raise InputError("this population weighs named players, and these data name none")
        numbers = np.array([self._numbers.get(name, -1) for name in matrix.players])
        seating = seating_of(matrix, numbers)
        weights = self._on_others(seating.chooser[:, None], seating.people)
        usual = self._usual.mean[seating.chooser]
        row = weights.mean * seating.is_other + usual[:, [OWN]] * seating.is_own
        sds, seats = np.sqrt(weights.variance.clip(0)) * seating.is_other, row.shape[1]
        points = normal_points(max(FORECAST_POINTS // 4, 2 ** (2 * seats).bit_length()), seats)
        draws = (np.hstack([row + sds * point, usual[:, 2:]]) for point in points)
        units = np.append(fitted.units[0].repeat(seats), fitted.units[people:])
        return averaged_logs(matrix, draws, units)

    def _on_others(self, choosers: Ints, others: Ints) -> Moments:
        keys, means, variances = self._weights
        met, unmet = find(keys, self._keys(choosers, others)), self._prior.toward(choosers, others)
        return Moments(
            np.where(met < 0, self._usual.mean[choosers, OTHERS] + unmet.mean, means[met]),
            np.where(met < 0, self._usual.variance[choosers] + unmet.variance, variances[met]),
        )

    def _keys(self, choosers: Ints, others: Ints) -> Ints:
        is_known = (choosers >= 0) & (others >= 0)
        return np.where(is_known, choosers * len(self._numbers) + others, -1)

    @cached_property
    def _weights(self) -> tuple[Ints, Floats, Floats]:
        """The key of every fitted weight on another, in order, and its mean and variance."""
        others, means, variances = self._rows.arrays()
        choosers = np.arange(len(self._row_lengths)).repeat(self._row_lengths)
        return self._keys(choosers, others), means, variances
