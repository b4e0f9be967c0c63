"""Counting move sequences, the usual proof that a move generator is right."""

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.limits import MAX_DEPTH
from socialpref.base.specs import check_range
from socialpref.rules import calls
from socialpref.rules.jit import kernel
from socialpref.rules.kernels import OVER, Kernels
from socialpref.rules.meter import Meter, spend
from socialpref.rules.state import State


def perft(state: State, depth: int) -> int:
    """The number of sequences of exactly ``depth`` moves from ``state``."""
    check_range("depth", depth, 0, MAX_DEPTH)
    if depth == 0:
        return 1
    game = state.game
    states = game.new_states(depth)
    states[0] = state.words
    moves = np.zeros((depth, game.max_branching), dtype=np.int64)
    with Meter(game).running() as meter:
        return _count(game.kernels, states, moves, np.zeros(depth, dtype=np.int64), meter)


@kernel
def _count(game: Kernels, states: Ints, moves: Ints, untried: Ints, meter: Ints) -> int:
    total = ply = 0
    while True:
        over = calls.mover(game, states[ply]) == OVER
        untried[ply] = 0 if over else calls.moves(game, states[ply], moves[ply])
        if ply == len(untried) - 1:
            total += untried[ply]
            untried[ply] = 0
        while ply >= 0 and untried[ply] == 0:
            ply -= 1
        if ply < 0 or spend(meter, 1):
            return total
        untried[ply] -= 1
        calls.play(game, states[ply], moves[ply, untried[ply]], states[ply + 1])
        ply += 1
