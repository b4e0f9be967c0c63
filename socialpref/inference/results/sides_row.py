"""How the players of a fit of sides play, summed up as one mix and one row for everyone."""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.roles import EVERYONE, SELF, Role
from socialpref.inference.model.matrix import Layout, ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.shared_play import SharedPlay
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import FittedPlayer, assemble
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.mix import with_mix

_ROW = {SELF: Role.OWN, "partner": Role.OTHERS, "opponent": Role.OTHERS}
_FROM_BLOCKS = np.array([[0, 1, 0], [1, 0, 1], [0, 0, 1]])  # partners, own, others → the row


def pooled_fit(
    matrix: ModelMatrix, play: SharedPlay, basis: MixBasis, covariance: Floats, loglik: float
) -> Fit:
    """Reduce the model's three weights on each measure to one mix and one row.

    The mix is what players want more for their own side than for the other. The row has their
    weights on that mix for self, a partner and an opponent. Lone habits are left out.
    """
    model, theta, habits = play.model, play.mean, len(play.model.controls)
    to_mix = np.kron([1, 1, -1], np.eye(basis.size)) @ np.eye(3 * basis.size, len(theta))
    mix = to_mix @ theta
    direction = mix / (np.linalg.norm(mix) or 1)
    to_row = block_diag(np.kron(_FROM_BLOCKS, direction), np.eye(habits))
    to_row = to_row @ np.eye(to_row.shape[1], len(theta))
    pooled = matrix.replace(
        players=(EVERYONE,),
        columns=(*_ROW, *model.controls),
        roles=(*_ROW.values(), *matrix.roles[len(matrix.row_columns) :]),
    )
    length = np.linalg.norm(model.mixes @ direction) or 1
    units = np.append(np.full(len(_ROW), 1 / length), model.units)
    estimate = Estimate(
        Layout(EVERYONE, pooled.columns, pooled.roles, units, matrix.constant_sum),
        _evidence(matrix),
        to_row @ theta,
        to_row @ covariance @ to_row.T,
        loglik=loglik,
        traits={"slip": float(expit(theta[-1]))},
    )
    fit = assemble(pooled, Family(), [FittedPlayer.of(estimate, pooled, Family())])
    return with_mix(fit, basis, mix, to_mix @ covariance @ to_mix.T) if basis.size > 1 else fit


def _evidence(matrix: ModelMatrix) -> Ints:
    """Count the decisions that bear on each weight of the row, and on each habit."""
    in_scores, in_habits = np.split(matrix.spreads > 0, [matrix.row_width], axis=1)
    return np.append([in_scores.any(axis=1).sum()] * len(_ROW), in_habits.sum(axis=0))
