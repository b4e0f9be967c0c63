"""Taking the quickest sure win.

Scores do not say when a win comes, so a search that sees several may put it off for ever. An AND/OR
search, deepened a ply at a time, finds the first move that wins whatever anyone else does.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import OVER, Kernels
from socialpref.rules.meter import Meter, spend
from socialpref.rules.state import State
from socialpref.search.result import SearchResult
from socialpref.search.stack import (
    CHILD,
    COUNT,
    MOVER,
    Stack,
    assign,
    list_moves,
    new_stack,
    utility,
)

_NONE = -1
_ROUNDING = 1e-9
_SHARE_OF_THE_SEARCH = 0.25
_FEWEST_NODES = 20_000  # Where an option costs what Quoridor's does


class _Goal(NamedTuple):
    """An end at which ``seat`` is a winner, and which ``row`` values at ``least`` or more."""

    seat: int
    row: Floats
    least: float


def quickest_win(
    state: State,
    found: SearchResult,
    row: Floats,
    plies: int,
    seconds: float | None,
    *,
    for_scores: bool = False,
) -> SearchResult:
    """``found``, unless another move is sure to win sooner, within ``plies``.

    The win must be worth as much to ``row`` as what was found. Only where the game itself says who
    wins, and the player is selfish and does not play ``for_scores``, will any win do.
    """
    game, seat = state.game, state.mover
    if plies < 1 or game.hidden or game.simultaneous or _is_counting_down(state, found.move):
        return found
    is_selfish = row[seat] > 0 and np.count_nonzero(row) == 1
    expected = float(row @ found.value)
    any_will_do = is_selfish and game.kernels.wins and not for_scores
    goal = _Goal(seat, row, -math.inf if any_will_do else expected - _ROUNDING * abs(expected))

    # A search that does not expect to lead has seen no win, though it may have missed one at hand.
    plies = plies if found.value[seat] >= found.value[: game.players].max() else 1
    stack = new_stack(game, plies, game.max_branching, game.width, merges=False)
    stack.states[0] = state.words
    nodes = max(_SHARE_OF_THE_SEARCH * found.nodes, _FEWEST_NODES / game.node_cost)
    meter = Meter(game, int(nodes), None if seconds is None else _SHARE_OF_THE_SEARCH * seconds)
    with meter.running() as words:
        best = _deepen(game.kernels, stack, goal, state.code(found.move), plies, words)
    if best in (_NONE, 0):
        return found
    move = game.move_name(int(stack.moves[0, best]))
    return replace(found, move=move, value=stack.values[0, best].copy())


def _is_counting_down(state: State, move: str) -> bool:
    """In a hand of cards, no line ends sooner than another."""
    game = state.game
    now, after = (game.moves_left(game.horizon(each)) for each in (state, state.play(move)))
    return now is not None and after is not None and after < now


@kernel
def _deepen(game: Kernels, stack: Stack, goal: _Goal, first: int, plies: int, meter: Ints) -> int:
    """The index of the root's move that wins soonest. The move ``first`` is put at index 0."""
    moves = stack.moves[0]
    count = calls.moves(game, stack.states[0], moves)
    for index in range(count):
        if moves[index] == first:
            moves[0], moves[index] = first, moves[0]
    for depth in range(1, plies + 1):
        root = stack.frames[0]
        root[MOVER], root[COUNT], root[CHILD] = goal.seat, count, 0
        if _proves(game, stack, goal, depth, meter):
            best: int = root[CHILD]
            return best
        if spend(meter, 0):
            break
    return _NONE


@helper
def _proves(game: Kernels, stack: Stack, goal: _Goal, depth: int, meter: Ints) -> bool:
    """Whether the goal is sure within ``depth``. A won move's value is one end that it leads to."""
    frames, states, ply = stack.frames, stack.states, 0
    while not spend(meter, 1):
        index = frames[ply, CHILD]
        calls.play(game, states[ply], stack.moves[ply, index], states[ply + 1])
        seat = calls.mover(game, states[ply + 1])
        if seat != OVER and ply + 1 < depth:
            ply += 1
            frames[ply, MOVER], frames[ply, CHILD] = seat, 0
            frames[ply, COUNT] = list_moves(game, stack, ply, seat)
            spend(meter, frames[ply, COUNT])
            continue
        is_won = seat == OVER and _meets(game, goal, states[ply + 1], stack.values[ply, index])
        # One win settles the player's own node, one failure anyone else's, and a last move either.
        while (
            is_won == (frames[ply, MOVER] == goal.seat)
            or frames[ply, CHILD] + 1 == frames[ply, COUNT]
        ):
            if ply == 0:
                return is_won
            value = stack.values[ply, frames[ply, CHILD]]
            ply -= 1
            assign(stack.values[ply, frames[ply, CHILD]], value)
        frames[ply, CHILD] += 1
    return False


@helper
def _meets(game: Kernels, goal: _Goal, state: Ints, value: Floats) -> bool:
    calls.wins(game, state, value)
    is_winner = value[goal.seat] > 0
    for other in range(0 if game.wins else game.players):  # A tie for the best score is no win.
        is_winner &= other == goal.seat or value[other] == 0
    calls.evaluate(game, state, value)
    return bool(is_winner and utility(goal.row, value) >= goal.least)
