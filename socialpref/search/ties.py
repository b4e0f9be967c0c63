"""Which option a player takes when several are as good, or nearly."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.rules.jit import helper
from socialpref.search.stack import first_best, utility


class Players(NamedTuple):
    """How everyone is taken to choose.

    With ``against_root``, an opponent takes whatever is within ``epsilon`` of its best to be a
    tie, and settles it to the root player's harm. Other ties go to the first move.
    """

    matrix: Floats  # (players, width)
    root: int
    against_root: bool = False
    epsilon: float = 0.0


@helper
def choice(players: Players, seat: int, values: Floats, count: int) -> int:
    row = players.matrix[seat]
    best = first_best(row, values, count)
    if not players.against_root or seat == players.root:
        return best
    good_enough, lowest = utility(row, values[best]) - players.epsilon, np.inf
    for index in range(count):
        for_root = utility(players.matrix[players.root], values[index])
        if for_root < lowest and utility(row, values[index]) >= good_enough:
            best, lowest = index, for_root
    return best


@helper
def prefers(players: Players, seat: int, values: Floats, index: int, other: int) -> bool:
    """Whether ``choice`` would take ``index`` rather than ``other``, if epsilon is 0."""
    row = players.matrix[seat]
    liked, to_beat = utility(row, values[index]), utility(row, values[other])
    if liked == to_beat and players.against_root and seat != players.root:
        row = players.matrix[players.root]
        liked, to_beat = -utility(row, values[index]), -utility(row, values[other])
    return liked > to_beat or (liked == to_beat and index < other)
