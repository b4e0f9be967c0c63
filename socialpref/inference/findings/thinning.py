"""Which of a player's games are worth a look, when they have very many with the same rivals."""

import numpy as np

from socialpref.base.arrays import Bools
from socialpref.inference.data.drawing import chances
from socialpref.inference.model.matrix import ModelMatrix

# Beyond this, a test is limited by the baseline's misfit and no longer by chance.
_ENOUGH_GAMES = 1000


def thinned(matrix: ModelMatrix) -> Bools:
    """Draw games so that each player keeps about as many with each rival as a test can use."""
    is_kept = np.ones(len(matrix), dtype=np.bool_)
    for player, own in matrix.by_player():
        if len(own) <= _ENOUGH_GAMES:
            continue
        labels = np.where(matrix.game[own] < 0, -1 - np.arange(len(own)), matrix.game[own])
        games, game = np.unique(labels, return_inverse=True)
        parties = matrix.parties[own, : matrix.row_width]
        meetings = parties * len(games) + game[:, None]
        meetings = np.unique(meetings[(parties >= 0) & (parties != player)])
        rivals, met_in = np.divmod(meetings, len(games))
        shares = np.zeros(len(games))
        np.maximum.at(shares, met_in, _ENOUGH_GAMES / np.bincount(rivals)[rivals])
        is_kept[own] = (chances(games) < shares)[game]
    return is_kept
