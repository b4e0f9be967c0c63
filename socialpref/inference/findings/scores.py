"""Score tests of each rival's name against a player's baseline.

A move's *favour* to a rival is how much more it gave them than the other rivals, beyond what the
baseline expected. Its projection on the baseline's own scores is taken off, so that errors in the
baseline do not leak in (Neyman's C(α) test).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.findings.baseline import Baseline, divided
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum

_MISFIT, _RELATIVE_MISFIT = 0.05, 0.02  # in log odds, and in lengths of the row
_NOTHING = 1e-9


def misfit(sharpness: Floats) -> Floats:
    """How far off a baseline's weight on a name may be, in log odds, however many the games."""
    return np.asarray(np.maximum(_MISFIT, _RELATIVE_MISFIT * sharpness))


@dataclass(frozen=True, eq=False)
class Scores:
    """The tests of a baseline's players. Each figure is by name: a rival as one player met them.

    Attributes:
        names: Each rival's number among all J names, or -1: ``(D, R)``.
        owners: Which of the baseline's players met each name, in order: ``(J,)``.
        is_open: The rivals who are compared, since their names are not in the baseline.
        is_reference: The open rivals with whom the others are compared.
        games: Each decision's.
    """

    baseline: Baseline
    prior: Normal
    mode: Optimum
    names: Ints
    owners: Ints
    is_open: Bools
    is_reference: Bools
    games: Ints

    @cached_property
    def favours(self) -> Floats:
        nuisance = self.baseline.gather(self.mode.at.gradients)[self.owners]
        return np.asarray(self._direct.sum(axis=0) - np.vecdot(self._projection, nuisance))

    def by_move(self, name: int) -> Floats:
        """Each of its player's decisions' share of one name's favours."""
        cells = self.baseline.cells_of(self.owners[name])
        direct = self._direct[:, [name]].toarray().ravel()
        return np.asarray(direct[cells] - self._nuisance[cells] @ self._projection[name])

    @cached_property
    def information(self) -> Floats:
        """What the moves can say of a name, beyond what the situations explain."""
        own = np.vecdot(self._cross[..., : self.baseline.rivals], self._contrasts)
        explained = np.vecdot(self._projection, self._covariances)
        return np.asarray(
            (np.bincount(self.names.clip(0).ravel(), own.ravel()) - explained).clip(0)
        )

    @cached_property
    def variance(self) -> Floats:
        """The largest of three estimates, each of which fails in its own way: the model's when it
        is wrong, the moves' when harm is rare, and the games' when they are few.
        """
        players = self.baseline.owners
        _, first, visits = np.unique(
            players * (np.ptp(self.games) + 1) + self.games, return_index=True, return_inverse=True
        )
        by_game = sparse.csc_array(
            (np.ones(len(visits)), visits, np.arange(len(visits) + 1))
        ).tocsr()
        met = by_game @ self._by_decision(self.names >= 0)
        shared = np.bincount(met.indices, minlength=len(self.owners))
        squares = self._squares(by_game @ self._direct, by_game @ self._nuisance, players[first])
        between = (squares - self.favours**2 / shared.clip(1)) * shared / (shared - 1).clip(1)
        moves = self._squares(self._direct, self._nuisance, players)
        return np.asarray(np.maximum.reduce([self.information, moves, between * (shared > 1)]))

    @cached_property
    def deviation(self) -> Floats:
        """The favours' standard error, with room for a baseline that is a little wrong."""
        bias = misfit(self.sharpness) * self.information
        return np.asarray(np.sqrt(self.variance + bias**2 + _NOTHING))

    @property
    def is_tested(self) -> Bools:
        return self.variance > _NOTHING

    @property
    def sharpness(self) -> Floats:
        return self.baseline.sharpness(self.mode.theta)[self.owners]

    def _squares(self, direct: Any, nuisance: Any, players: Ints) -> Floats:
        """Sum the squares of ``direct`` less its projection, over rows that belong to ``players``.

        The products are ordered so that the cost never grows as rows times names.
        """
        through = -2 * (direct.T @ nuisance)
        for names, rows in zip(self._slices, _runs(players), strict=True):
            projection, own = self._projection[names], nuisance[rows]
            is_small = min(len(projection), len(own)) < own.shape[1]
            through[names] += projection @ own.T @ own if is_small else projection @ (own.T @ own)
        return np.asarray(direct.power(2).sum(axis=0) + np.vecdot(through, self._projection))

    @cached_property
    def _slices(self) -> list[slice]:
        """Each player's names."""
        return _runs(self.owners)

    @cached_property
    def _contrasts(self) -> Floats:
        """Each rival, less the mean of themselves and the reference rivals: ``(D, R, R)``.

        A name in several seats has its whole contrast in the first of them.
        """
        themselves = self.names[:, :, None] == self.names[:, None]
        is_first = themselves.argmax(axis=2) == np.arange(self.baseline.rivals)
        compared = themselves | self.is_reference[:, None]
        mean = compared * (themselves.sum(axis=2) / compared.sum(axis=2))[..., None]
        # A lone rival is compared with those of other decisions, through the stance.
        mean[(is_first & (self.names >= 0)).sum(axis=1) == 1] = 0
        return np.asarray((themselves - mean) * (self.is_open & is_first)[..., None])

    @cached_property
    def _cross(self) -> Floats:
        return self._contrasts @ self.mode.at.informations[:, : self.baseline.rivals]

    @cached_property
    def _covariances(self) -> Floats:
        """The covariance of each name's score with those of the baseline: ``(J, P)``."""
        return self.baseline.by_parameter(self._cross, self.names)

    @cached_property
    def _projection(self) -> Floats:
        curvatures = self.baseline.curvatures(self.mode.at.informations, self.prior)
        by_player = (self._covariances[names] for names in self._slices)
        return np.concatenate([*map(divided, by_player, curvatures)])

    @cached_property
    def _nuisance(self) -> Floats:
        each = np.arange(len(self.names))[:, None]
        return self.baseline.by_parameter(self.mode.at.gradients[:, None], each)

    @cached_property
    def _direct(self) -> Any:
        """Each decision's favour to each name, before the projection: ``(D, J)``."""
        gradients = self.mode.at.gradients[:, : self.baseline.rivals]
        return self._by_decision(np.einsum("drs,ds->dr", self._contrasts, gradients))

    def _by_decision(self, by_rival: Any) -> Any:
        """Spread ``(D, R)`` figures into a sparse ``(D, J)`` matrix."""
        starts = np.arange(len(self.names) + 1) * self.baseline.rivals
        return sparse.csr_array((by_rival.ravel(), self.names.clip(0).ravel(), starts))


def _runs(players: Ints) -> list[slice]:
    """Where each player is, in a list of them that is in order."""
    starts = players.searchsorted(np.arange(players[-1] + 2))
    return [slice(*ends) for ends in pairwise(starts.tolist())]
