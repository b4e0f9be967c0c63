"""Which of a player's games are worth a look, when they have very many."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.inference.data.drawing import chances
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.pieces import Giant

# Beyond this, a test is limited by the baseline's misfit and no longer by chance.
_ENOUGH_GAMES = 1000


class Panel(NamedTuple):
    """Some rivals of a giant, who are tested together, and the games for their tests."""

    rivals: Ints
    games: Ints


def thinned(matrix: ModelMatrix) -> Bools:
    """Draw games so that each player keeps about as many with each rival as a test can use."""
    is_kept = np.ones(len(matrix), dtype=np.bool_)
    for _, own in matrix.by_player():
        if len(own) <= _ENOUGH_GAMES:
            continue
        labels = np.where(matrix.game[own] < 0, -1 - np.arange(len(own)), matrix.game[own])
        games, game = np.unique(labels, return_inverse=True)
        seated, telling = _meetings(matrix, own, game)
        rivals, met_in = np.divmod(seated, len(games))
        told = np.bincount(telling // len(games), minlength=len(matrix.columns)).clip(1)
        shares = np.zeros(len(games))
        np.maximum.at(shares, met_in, _ENOUGH_GAMES / told[rivals])
        is_kept[own] = (chances(games) < shares)[game]
    return is_kept


def panels(giant: Giant) -> list[Panel]:
    """Share a giant's rivals out, so that each panel's games are about a piece's worth."""
    player, (games, decisions, parties) = int(giant.player[0]), giant.pieces.visits
    sampled = np.unique(giant.game, return_inverse=True)[1]
    seated, telling = _meetings(giant, np.arange(len(giant)), sampled)
    is_own = parties == player
    visit, seat = np.nonzero((parties >= 0) & ~(is_own & (is_own.cumsum(axis=1) == 1)))
    rival = parties[visit, seat]
    told = np.bincount(rival) * max(len(telling), 1) / len(seated)
    is_kept = chances(games)[visit] * told[rival] < _ENOUGH_GAMES
    visit, rival = visit[is_kept], rival[is_kept]
    costs = np.bincount(rival, decisions[visit])
    panel = ((costs.cumsum() - costs) // giant.pieces.shards.piece_size).astype(np.int64)
    return [
        Panel(np.unique(rival[rows]), games[np.unique(visit[rows])])
        for _, rows in indices_by_label(panel[rival])
    ]


def _meetings(matrix: ModelMatrix, own: Ints, game: Ints) -> tuple[Ints, Ints]:
    """List each rival × games + game: all that were shared, and those that can tell of the rival.

    A game can tell of a rival only if the player's options in it touched them.
    """
    parties = matrix.parties[own, : matrix.row_width]
    meetings = parties * (game.max() + 1) + game[:, None]
    is_rival = (parties >= 0) & (np.arange(matrix.row_width) != matrix.own[own, None])
    is_touched = matrix.spreads[own, : matrix.row_width] > 0
    return np.unique(meetings[is_rival]), np.unique(meetings[is_rival & is_touched])
