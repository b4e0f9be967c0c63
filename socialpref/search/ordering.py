"""The history heuristic: try first the moves that were best elsewhere in the tree.

The order changes only the work. A move keeps its place in the game's order for breaking ties.
"""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.rules.game import Game
from socialpref.rules.jit import helper
from socialpref.rules.primitives import mix
from socialpref.search.stack import Stack

NO_HINT = -1
_HISTORY_SLOTS = 2**14
_FIRST = 2**62


class Ordering(NamedTuple):
    order: Ints  # (plies, branching): the indices of each node's moves, as they are to be tried
    priorities: Ints  # (branching,)
    history: Ints  # by a hash of the seat and the move


def new_ordering(_: Game, stack: Stack) -> Ordering:
    history = np.zeros(_HISTORY_SLOTS, dtype=np.int64)
    order = np.zeros(stack.moves.shape, dtype=np.int64)
    return Ordering(order, order[0].copy(), history)


@helper
def order_moves(
    ordering: Ordering, ply: int, seat: int, moves: Ints, count: int, hint: int
) -> None:
    """Sort a node's moves: the index ``hint`` first, then by history, then as the game has them."""
    order, priorities = ordering.order[ply], ordering.priorities
    for index in range(count):
        priority = _FIRST if index == hint else ordering.history[_slot(seat, moves[index])]
        place = index
        while place > 0 and priorities[place - 1] < priority:
            order[place], priorities[place] = order[place - 1], priorities[place - 1]
            place -= 1
        order[place], priorities[place] = index, priority


@helper
def update_history(ordering: Ordering, seat: int, move: int, height: int) -> None:
    """Credit the best move of a node, the more for a deeper search."""
    ordering.history[_slot(seat, move)] += height * height


@helper
def _slot(seat: int, move: int) -> int:
    return mix(seat << 56, move) & _HISTORY_SLOTS - 1
