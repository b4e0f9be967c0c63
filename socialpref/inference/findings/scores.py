"""Score tests of each rival's name against one player's baseline.

A move's *favour* to a rival is how much more it gave them than the other rivals, beyond what the
baseline expected. Its projection on the baseline's own scores is taken off, so that errors in the
baseline do not leak in (Neyman's C(α) test).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum

# How far off the baseline's weight on a name may be: in log odds, and in lengths of the row.
_MISFIT, _RELATIVE_MISFIT = 0.05, 0.02
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Scores:
    """One player's tests, each figure by name.

    Attributes:
        names: Each rival's number among the J whom the player met, or -1: ``(D, R)``.
        is_open: The rivals who are compared, since their names are not in the baseline.
        is_reference: The open rivals with whom the others are compared.
        games: Each decision's, numbered from 0.
    """

    baseline: Baseline
    prior: Normal
    mode: Optimum
    names: Ints
    is_open: Bools
    is_reference: Bools
    games: Ints

    @cached_property
    def favours(self) -> Floats:
        return np.asarray(self._direct.sum(axis=0) - self._projection @ self._nuisance.sum(axis=0))

    def by_move(self, name: int) -> Floats:
        """Each decision's share of one name's favours."""
        direct = self._direct[:, [name]].toarray().ravel()
        return np.asarray(direct - self._nuisance @ self._projection[name])

    @cached_property
    def information(self) -> Floats:
        """What the moves can say of a name, beyond what the situations explain."""
        rivals = self.names.shape[1]
        own = np.sum(self._cross[..., :rivals] * self._contrasts, axis=2)
        explained = np.sum(self._projection * self._covariances, axis=1)
        return np.asarray((self._by_name @ own.ravel() - explained).clip(0))

    @cached_property
    def variance(self) -> Floats:
        """The largest of three estimates, each of which fails in its own way: the model's when it
        is wrong, the moves' when harm is rare, and the games' when they are few.
        """
        games = _indicator(self.games).tocsr()
        shared = self.shared_games
        squares = self._sum_of_squares(games @ self._direct, games @ self._nuisance)
        between = (squares - self.favours**2 / shared.clip(1)) * shared / (shared - 1).clip(1)
        moves = self._sum_of_squares(self._direct, self._nuisance)
        return np.asarray(np.maximum.reduce([self.information, moves, between * (shared > 1)]))

    @cached_property
    def deviation(self) -> Floats:
        """The favours' standard error, with room for a baseline that is a little wrong."""
        misfit = max(_MISFIT, _RELATIVE_MISFIT * self.sharpness) * self.information
        return np.asarray(np.sqrt(self.variance + misfit**2 + _NOTHING))

    @property
    def is_tested(self) -> Bools:
        return self.variance > _NOTHING

    @cached_property
    def shared_games(self) -> Ints:
        decision, seat = np.nonzero(self.names >= 0)
        games = self.games.max() + 1
        meetings = np.unique(self.names[decision, seat] * games + self.games[decision])
        return np.bincount(meetings // games)

    @property
    def sharpness(self) -> float:
        return self.baseline.sharpness(self.mode.theta)

    def _sum_of_squares(self, direct: Any, nuisance: Floats) -> Floats:
        """Sum the squares of ``direct`` less its projection, without making either dense."""
        through = self._projection @ (nuisance.T @ nuisance) - 2 * (direct.T @ nuisance)
        return np.asarray(direct.power(2).sum(axis=0) + np.sum(through * self._projection, axis=1))

    @cached_property
    def _contrasts(self) -> Floats:
        """Each rival, less the mean of themselves and the reference rivals: ``(D, R, R)``."""
        themselves = np.eye(self.names.shape[1])
        compared = np.maximum(themselves, self.is_reference[:, None])
        mean = compared / compared.sum(axis=2, keepdims=True)
        # A lone rival is compared with those of other decisions, through the stance.
        mean[(self.names >= 0).sum(axis=1) == 1] = 0
        return np.asarray((themselves - mean) * self.is_open[..., None])

    @cached_property
    def _cross(self) -> Floats:
        return self._contrasts @ self.mode.at.informations[:, : self.names.shape[1]]

    @cached_property
    def _covariances(self) -> Floats:
        """The covariance of each name's score with those of the baseline: ``(J, P)``."""
        by_rival = self.baseline.by_parameter(self._cross)
        return np.asarray(self._by_name @ by_rival.reshape(self.names.size, -1))

    @cached_property
    def _projection(self) -> Floats:
        curvature = self.baseline.curvature(self.mode.at.informations, self.prior)
        return np.asarray(np.linalg.solve(curvature, self._covariances.T).T)

    @cached_property
    def _nuisance(self) -> Floats:
        return self.baseline.by_parameter(self.mode.at.gradients[:, None])[:, 0]

    @cached_property
    def _direct(self) -> Any:
        """Each decision's favour to each name, before the projection: ``(D, J)``."""
        count, rivals = self.names.shape
        favours = np.einsum("drs,ds->dr", self._contrasts, self.mode.at.gradients[:, :rivals])
        starts = np.arange(count + 1) * rivals
        return sparse.csr_array((favours.ravel(), self.names.clip(0).ravel(), starts))

    @cached_property
    def _by_name(self) -> Any:
        return _indicator(self.names.clip(0).ravel())


def _indicator(labels: Ints) -> Any:
    """The matrix that adds up rows by their label."""
    return sparse.csc_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
