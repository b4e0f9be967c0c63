"""Who met whom, and how often."""

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.choices import Choices


def shared_games(choices: Choices, first: Ints, second: Ints) -> Ints:
    """Count the games that each of some pairs shared. They must all have met."""
    keys, games = np.unique(_pairs_by_game(choices)[1], return_counts=True)
    return np.asarray(games[np.searchsorted(keys, pair_keys(first, second, len(choices.players)))])


def pair_keys(first: Ints, second: Ints, players: int) -> Ints:
    """Number each pair, whichever of the two comes first."""
    lower = np.minimum(first, second, dtype=np.int64)
    return np.asarray(lower * players + np.maximum(first, second))


def _first_moves(choices: Choices) -> Ints:
    """Find each player's first decision in each game, and a few more, without a slow sort."""
    is_first = np.ones(len(choices), dtype=np.bool_)
    for lag in range(1, choices.parties.shape[1] + 1):
        is_alike = choices.player[lag:] == choices.player[:-lag]
        is_first[lag:] &= ~(is_alike & (choices.game[lag:] == choices.game[:-lag]))
    return np.flatnonzero(is_first | (choices.game < 0))


def _pairs_by_game(choices: Choices) -> tuple[Ints, Ints]:
    groups, count = choices.groups, len(choices.players)
    # In a table, a player's partner may change within a game.
    at = np.arange(len(choices)) if choices.is_table else _first_moves(choices)
    mover, parties = choices.player[at, None], choices.parties[at]
    keys = pair_keys(mover, parties, count)
    is_rival = (parties >= 0) & (np.arange(parties.shape[1]) != choices.own[at, None])
    games, keys = np.broadcast_to(groups[at, None], keys.shape)[is_rival], keys[is_rival]
    order = np.lexsort((keys, games))
    games, keys = games[order], keys[order]
    is_first = (np.diff(games, prepend=-1) != 0) | (np.diff(keys, prepend=-1) != 0)
    return games[is_first], keys[is_first]
