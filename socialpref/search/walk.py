"""The walk over a whole tree, for searches that differ only in how they back values up."""

from collections.abc import Callable
from typing import Any

from socialpref.base.arrays import Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE, OVER, Kernels
from socialpref.rules.meter import spend
from socialpref.search.stack import (
    CHILD,
    COUNT,
    MOVER,
    REACH,
    TABLE_HITS,
    Stack,
    list_moves,
)
from socialpref.search.transpositions import (
    EXACT,
    TranspositionTable,
    find,
    gives_value,
    height_of,
    key_of,
    prefetch,
    store,
)


@helper
def walk(
    game: Kernels,
    stack: Stack,
    table: TranspositionTable,
    meter: Ints,
    depth: int,
    model: Any,
    from_scores: Callable[..., None] | None,
    back_up: Callable[..., None],
) -> None:
    """Fill in the value of each of the root's moves, unless the meter runs out first.

    ``from_scores(model, scores, value)`` makes a leaf's value; without it, the scores are the
    value. ``back_up(model, seat, chances, values, count, value)`` makes a node's value from its
    options.
    """
    states, frames, moves, values = stack.states, stack.frames, stack.moves, stack.values
    ply = 0
    if table.generation:
        _hash_children(game, stack, table, ply)
    while True:
        index = frames[ply, CHILD]
        if index == frames[ply, COUNT]:
            if ply == 0:
                return
            seat, reach = frames[ply, MOVER], frames[ply, REACH]
            above = frames[ply - 1, CHILD]
            value = values[ply - 1, above]
            back_up(model, seat, stack.chances[ply], values[ply], index, value)
            store(table, stack.keys[ply - 1, above], value, reach - ply, depth - ply, EXACT, 0)
            ply -= 1
            _next_child(frames, ply, reach)
            continue

        if spend(meter, 1):
            return
        below, value = ply + 1, values[ply, index]
        if below < depth:
            flags = find(table, stack.keys[ply, index], value)
            if gives_value(flags, depth - below):
                stack.counters[TABLE_HITS] += 1
                _next_child(frames, ply, below + height_of(flags))
                continue

        calls.play(game, states[ply], moves[ply, index], states[below])
        seat = OVER if below == depth else calls.mover(game, states[below])
        if seat == OVER:
            calls.evaluate(game, states[below], value if from_scores is None else stack.scores[0])
            if from_scores is not None:
                from_scores(model, stack.scores[0], value)
            _next_child(frames, ply, below)
            continue

        ply = below
        frames[ply, MOVER] = seat
        if ply + 1 < depth or seat == CHANCE:
            frames[ply, COUNT] = list_moves(game, stack, ply, seat)
            frames[ply, CHILD], frames[ply, REACH] = 0, ply
            if table.generation and ply + 1 < depth:
                _hash_children(game, stack, table, ply)
            continue

        scores = values[ply] if from_scores is None else stack.scores
        count = calls.options(game, states[ply], moves[ply], scores, states[-1])
        if from_scores is not None:
            for index in range(count):
                from_scores(model, scores[index], values[ply, index])
        frames[ply, COUNT], frames[ply, CHILD], frames[ply, REACH] = count, count, depth
        if spend(meter, count):
            return


@helper
def _next_child(frames: Ints, ply: int, reach: int) -> None:
    frames[ply, CHILD] += 1
    frames[ply, REACH] = max(frames[ply, REACH], reach)


@helper
def _hash_children(game: Kernels, stack: Stack, table: TranspositionTable, ply: int) -> None:
    """All at once, so that their entries are on the way from memory before they are needed."""
    child = stack.states[ply + 1]
    for index in range(stack.frames[ply, COUNT]):
        calls.play(game, stack.states[ply], stack.moves[ply, index], child)
        stack.keys[ply, index] = key = key_of(game, child)
        prefetch(table, key)
