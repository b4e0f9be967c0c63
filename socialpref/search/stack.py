"""The explicit stack that every depth-first search walks, and the steps that they share.

Each node on the path has a table of *options*: its moves, and the value after each. A search
fills the table in, and backs one value up into the table of the node above.
"""

from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.rules.primitives import random_below, scratch_ints

# A frame. CHILD is the option being searched, and REACH the deepest ply seen under the node.
MOVER, COUNT, CHILD, REACH, KEY = FRAME = range(5)

STATISTICS = ("table hits", "immediate cuts", "shallow cuts", "deep cuts", "bound cuts", "repeats")
TABLE_HITS, IMMEDIATE_CUTS, SHALLOW_CUTS, DEEP_CUTS, BOUND_CUTS, REPEATS = range(len(STATISTICS))

_USUAL_WIDTH = 4


class Stack(NamedTuple):
    """Buffers by ply, the root's first. A value is the scores, unless a search needs more."""

    states: Ints  # (plies + 2, state_size); the last is a spare
    frames: Ints  # (plies + 1, len(FRAME))
    moves: Ints  # (plies, branching)
    keys: Ints  # (plies, branching)
    chances: Floats  # (plies, branching)
    values: Floats  # (plies, branching, value_size)
    scores: Floats  # (branching, width): room for one call of `options`
    counters: Ints  # (len(STATISTICS),)
    merges: bool  # Whether moves that give the same scores count as one


def new_stack(game: Game, plies: int, branching: int, value_size: int, *, merges: bool) -> Stack:
    return Stack(
        states=game.new_states(plies + 2),
        frames=np.zeros((plies + 1, len(FRAME)), dtype=np.int64),
        moves=np.zeros((plies, branching), dtype=np.int64),
        keys=np.zeros((plies, branching), dtype=np.int64),
        chances=np.zeros((plies, branching)),
        values=np.zeros((plies, branching, value_size)),
        scores=np.zeros((branching, game.width)),
        counters=np.zeros(len(STATISTICS), dtype=np.int64),
        merges=merges,
    )


@kernel
def root_options(
    game: Kernels, states: Ints, moves: Ints, scores: Floats, seed: int, merges: bool
) -> int:
    """List the options of ``states[0]``, shuffled unless ``seed`` is negative."""
    count = calls.options(game, states[0], moves, scores, states[1])
    stream = scratch_ints(1)
    stream[0] = seed
    for index in range(1, count if seed >= 0 else 0):
        other = random_below(stream, index + 1)
        moves[index], moves[other] = moves[other], moves[index]
        for at in range(game.width):
            scores[index, at], scores[other, at] = scores[other, at], scores[index, at]
    return _merge(moves, scores, count) if merges else count


@kernel
def best_root(row: Floats, values: Floats, count: int) -> int:
    return first_best(row, values, count)


@helper
def utility(row: Floats, scores: Floats) -> float:
    """``row · scores``. Every search adds in this order, so that all of them round alike."""
    total = 0.0
    if len(row) == _USUAL_WIDTH:  # A constant count is unrolled, which is much quicker.
        for column in range(_USUAL_WIDTH):
            total += row[column] * scores[column]
        return total
    for column in range(len(row)):
        total += row[column] * scores[column]
    return total


@helper
def first_best(row: Floats, values: Floats, count: int) -> int:
    """The first of ``count`` values that ``row`` likes best. A NaN is never chosen."""
    best, highest = 0, -np.inf
    for index in range(count):
        liked = utility(row, values[index])
        if liked > highest:
            best, highest = index, liked
    return best


@helper
def assign(target: Any, source: Any) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@helper
def fill(target: Any, count: int, value: float) -> None:
    """Far quicker to compile than assigning to a slice."""
    for index in range(count):
        target[index] = value


@helper
def list_moves(game: Kernels, stack: Stack, ply: int, seat: int) -> int:
    """Fill in a node's moves, with their probabilities if they are chance's."""
    if seat == CHANCE:
        return calls.chance(game, stack.states[ply], stack.moves[ply], stack.chances[ply])
    return moves_to_search(game, stack, stack.states[ply], stack.moves[ply])


@helper
def moves_to_search(game: Kernels, stack: Stack, state: Ints, moves: Ints) -> int:
    if not stack.merges:
        return calls.moves(game, state, moves)
    count = calls.options(game, state, moves, stack.scores, stack.states[-1])
    return _merge(moves, stack.scores, count)


@helper
def _merge(moves: Ints, scores: Floats, count: int) -> int:
    """Keep the first of each set of options with the same scores. Returns how many are left."""
    kept = 0
    for index in range(count):
        other = 0
        while other < kept and not _are_equal(scores[other], scores[index]):
            other += 1
        if other == kept:
            moves[kept] = moves[index]
            assign(scores[kept], scores[index])
            kept += 1
    return kept


@helper
def _are_equal(first: Floats, second: Floats) -> bool:
    for column in range(len(first)):  # noqa: SIM110 (numba compiles no generator)
        if first[column] != second[column]:
            return False
    return True


@helper
def rule_out(values: Floats, start: int, stop: int) -> None:
    """Mark options as not the choice. One NaN among the scores makes every utility NaN."""
    for index in range(start, stop):
        values[index, 0] = np.nan


@helper
def expectation(chances: Floats, values: Floats, count: int, value: Floats) -> None:
    for column in range(len(value)):
        total = 0.0
        for index in range(count):
            total += chances[index] * values[index, column]
        value[column] = total
