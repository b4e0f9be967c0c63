"""Covariates in standard form, so that no fit depends on their origin or their scale.

A solver sees covariates with mean 0 and deviation 1, each made orthogonal to those before it in
the formula. So a year is as good as the years since 2021, in ``year*arm`` too. Parameters are
turned back into the user's terms when they are reported.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.ragged import rows_of

_COLLINEAR = 1e-9  # the share of a covariate's deviation that those before it leave unexplained
_CLEAR = 1e-3  # deviations from the mean, which rounding cannot account for


class Standardiser(NamedTuple):
    """Holds bases: matrices B such that ``[1, covariates] @ B`` is ``[1, standard covariates]``.

    Attributes:
        slopes: For each column whose weight varies, the names of its slopes, one a covariate.
        parts: For each slope, the parameter that it moves and its covariate.
        shared: The basis of all the data.
        by_player: The basis of each player who has slopes of their own.
    """

    slopes: Mapping[str, Sequence[str]]
    parts: Mapping[str, tuple[str, str]]
    shared: Floats
    by_player: Mapping[str, Floats]

    @classmethod
    def of(
        cls,
        slopes: Mapping[str, Sequence[str]],
        parts: Mapping[str, tuple[str, str]],
        covariates: Floats,
        choices: Choices,
        *,
        per_player: bool,
    ) -> "Standardiser":
        """Learn the bases from ``covariates``, which has a row for each option of ``choices``."""
        by_player = {
            choices.players[player]: _basis(covariates[rows_of(choices.starts, decisions)])
            for player, decisions in (choices.by_player() if per_player else ())
        }
        return cls(slopes, parts, _basis(covariates), by_player)

    def standardised(self, covariates: Floats, choices: Choices) -> Floats:
        standard = self.shared[0, 1:] + covariates @ self.shared[1:, 1:]
        for player, decisions in choices.by_player() if self.by_player else ():
            basis, options = (
                self._basis_of(choices.players[player]),
                rows_of(choices.starts, decisions),
            )
            standard[options] = basis[0, 1:] + covariates[options] @ basis[1:, 1:]
        return standard

    def to_users_terms(
        self, player: str, names: Sequence[str], is_rival: Bools | None = None
    ) -> Floats:
        """The matrix that turns fitted coefficients into those on the covariates as given.

        A weight then stands for covariates of 0. Among named players, the slopes move the weight
        on each column that ``is_rival``.
        """
        basis, places = self._basis_of(player), {name: at for at, name in enumerate(names)}
        conversion = np.eye(len(names))
        for column, slopes in self.slopes.items():
            if slopes[0] in places:
                indices = np.array([places[slope] for slope in slopes])
                is_moved = np.array(names) == column if is_rival is None else is_rival
                conversion[np.ix_(np.flatnonzero(is_moved), indices)] = basis[0, 1:]
                conversion[np.ix_(indices, indices)] = basis[1:, 1:]
        return conversion

    def _basis_of(self, player: str) -> Floats:
        return self.by_player.get(player, self.shared)


def _basis(covariates: Floats) -> Floats:
    """Find a basis by Gram and Schmidt's method.

    A constant becomes 0, and a mix of earlier covariates stays one, so that both are found to be
    unidentified.
    """
    basis, orthonormal = np.eye(1 + covariates.shape[1]), dict[int, Floats]()
    for at, column in enumerate(covariates.T if len(covariates) else (), 1):
        if not np.ptp(column):
            basis[0, at] = -column[0]
            continue
        basis[0, at] = -column.mean()
        residual, mix = column - column.mean(), basis[:, at].copy()
        for earlier, direction in orthonormal.items():
            overlap = np.mean(residual * direction)
            residual, mix = residual - overlap * direction, mix - overlap * basis[:, earlier]
        if (deviation := residual.std()) > _COLLINEAR * column.std():
            # The first clear value is made positive, so that a sampler's draws ignore the sign too.
            deviation *= np.sign(residual[np.argmax(abs(residual) > _CLEAR * deviation)])
            orthonormal[at], basis[:, at] = residual / deviation, mix / deviation
        else:
            basis[:, at] /= column.std()
    return basis
