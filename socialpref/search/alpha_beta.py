"""Alpha-beta, for any matrix that comes to two sides: Paranoid, or two teams.

It finds the move and the whole vector of the plain search, in whatever order it tries the moves:
one that comes earlier in the game's order than the best so far need only equal it.

A *gain* is the root's utility, negated for the other side. The tree itself is left to two
functions, so that Best-Reply Search can prune its own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, OVER, Kernels
from socialpref.rules.meter import spend
from socialpref.search.method import Job
from socialpref.search.ordering import NO_HINT, Ordering, new_ordering, order_moves, update_history
from socialpref.search.reference import by_reference
from socialpref.search.region import Region, Scratch, above, ceiling, enter, new_scratch
from socialpref.search.stack import (
    BOUND_CUTS,
    CHILD,
    COUNT,
    KEY,
    MOVER,
    REACH,
    SHALLOW_CUTS,
    TABLE_HITS,
    Stack,
    assign,
    expectation,
    first_best,
    list_moves,
    moves_to_search,
    rule_out,
    utility,
)
from socialpref.search.transpositions import (
    AT_LEAST,
    AT_MOST,
    EXACT,
    MISSING,
    TranspositionTable,
    best_of,
    find,
    height_of,
    holds_at,
    key_of,
    kind_of,
    prefetch,
    store,
)

# A node's gain is exact only if it lies strictly between ALPHA and BETA.
_ALPHA, _BETA, _GAIN = _WINDOW = range(3)
# TRIED counts its children. MARK is for the tree's own use, and is part of the position.
_BEST, _TRIED, _KILLER, MARK = _NODE = range(4)


class AlphaBetaState(NamedTuple):
    """Everything that one search works with."""

    game: Kernels
    stack: Stack
    table: TranspositionTable
    meter: Ints
    region: Region
    scratch: Scratch
    ordering: Ordering
    nodes: Ints  # (plies + 1, len(_NODE))
    windows: Floats  # (plies + 1, len(_WINDOW))
    sides: Floats  # (players,): 1 or −1
    rows: Floats  # (2, width): the root's side's, and the other's
    root: int
    depth: int
    learns_order: bool
    every_move: bool


def new_state(job: Job, region: Region, sides: Floats, *, history: bool) -> AlphaBetaState:
    space, root = job.workspace, job.state.mover
    buffers = space.extra(new_scratch), space.extra(new_ordering), *space.extra(_new_nodes)
    rows = np.array([region.matrix[root], -region.matrix[root]])
    shared = space.game.kernels, space.stack, job.table, job.meter, region
    return AlphaBetaState(*shared, *buffers, sides, rows, root, job.depth, history, job.every_move)


def _new_nodes(_: Game, stack: Stack) -> tuple[Ints, Floats]:
    plies = len(stack.frames)
    return np.zeros((plies, len(_NODE)), dtype=np.int64), np.zeros((plies, len(_WINDOW)))


@kernel
def search(s: AlphaBetaState) -> None:
    """Fill in the root's values, as ``Method.fill`` describes."""
    alpha_beta(by_reference(s), expand, advance)


@helper
def expand(s: AlphaBetaState, ply: int, scored: bool) -> int:
    """List a seat's moves, and if ``scored`` the values after them too."""
    return append_moves(s, s.stack.states[ply], ply, 0, scored)


@helper
def append_moves(s: AlphaBetaState, state: Ints, ply: int, start: int, scored: bool) -> int:
    stack, moves = s.stack, s.stack.moves[ply, start:]
    if not scored:
        return moves_to_search(s.game, stack, state, moves)
    count = calls.options(s.game, state, moves, stack.values[ply, start:], stack.states[-1])
    spend(s.meter, count)
    return count


@helper
def advance(s: AlphaBetaState, ply: int, index: int) -> None:
    """Write the position that a move leads to."""
    stack = s.stack
    calls.play(s.game, stack.states[ply], stack.moves[ply, index], stack.states[ply + 1])


@helper
def alpha_beta(s: AlphaBetaState, expand: Callable[..., int], advance: Callable[..., None]) -> None:
    frames, nodes, windows = s.stack.frames, s.nodes, s.windows
    rule_out(s.stack.values[0], 0, frames[0, COUNT])
    windows[0, _ALPHA], windows[0, _BETA] = -np.inf, np.inf
    nodes[0, MARK] = ply = 0
    _open(s, ply, nodes[0, _BEST])  # Best in the last search, which was likely a ply shallower.
    while ply > 0 or nodes[ply, _TRIED] < frames[ply, COUNT]:
        if nodes[ply, _TRIED] < frames[ply, COUNT]:
            advance(s, ply, _take_child(s, ply))
            is_open = _visit(s, ply + 1, expand, advance)
            if spend(s.meter, 1):
                return
            if is_open:
                ply += 1
                continue
        else:
            _close(s, ply)
            ply -= 1
        _compare(s, ply)


@helper
def _side(s: AlphaBetaState, ply: int) -> float:
    seat = s.stack.frames[ply, MOVER]
    return s.sides[seat] if seat >= 0 else 1.0


@helper
def _open(s: AlphaBetaState, ply: int, hint: int) -> None:
    frame = s.stack.frames[ply]
    hint = hint if s.learns_order else NO_HINT
    order_moves(s.ordering, ply, frame[MOVER], s.stack.moves[ply], frame[COUNT], hint)
    s.nodes[ply, _BEST] = s.nodes[ply, _TRIED] = 0
    s.windows[ply, _GAIN] = -np.inf


@helper
def _take_child(s: AlphaBetaState, ply: int) -> int:
    """Pick the next child, and give it a window, as yet in this node's gains."""
    node, window, frame = s.nodes[ply], s.windows[ply], s.stack.frames[ply]
    index: int = s.ordering.order[ply, node[_TRIED]]
    frame[CHILD] = index
    node[_TRIED] += 1
    to_beat = -above(s.region, -window[_GAIN]) if index < node[_BEST] else window[_GAIN]
    alpha, beta = max(window[_ALPHA], to_beat), window[_BETA]
    if _wants_every_value(s, ply):
        alpha, beta = -np.inf, np.inf
    s.windows[ply + 1, _ALPHA], s.windows[ply + 1, _BETA] = alpha, beta
    s.nodes[ply + 1, MARK] = 0
    return index


@helper
def _wants_every_value(s: AlphaBetaState, ply: int) -> bool:
    return bool(s.stack.frames[ply, MOVER] == CHANCE or (ply == 0 and s.every_move))


@helper
def _visit(
    s: AlphaBetaState, ply: int, expand: Callable[..., int], advance: Callable[..., None]
) -> bool:
    """Settle the node at ``ply`` at once if there is a way, or else open it and return true."""
    game, stack, window = s.game, s.stack, s.windows[ply]
    frame, state = stack.frames[ply], stack.states[ply]
    value = stack.values[ply - 1, stack.frames[ply - 1, CHILD]]
    frame[MOVER] = seat = OVER if ply == s.depth else calls.mover(game, state)
    frame[REACH] = ply
    side = _side(s, ply)
    row, opposite = s.rows[int(side < 0)], s.rows[int(side > 0)]
    if side != _side(s, ply - 1):
        window[_ALPHA], window[_BETA] = -window[_BETA], -window[_ALPHA]
    if seat == OVER:
        calls.evaluate(game, state, value)
        window[_GAIN] = utility(row, value)
        return False

    if s.table.generation:
        frame[KEY] = key_of(game, state) ^ s.region.salt ^ s.nodes[ply, MARK]
        prefetch(s.table, frame[KEY])
    if s.region.banked:
        enter(game, s.region, s.scratch, state, ply)
        low, high = s.scratch.low[ply], s.scratch.high[ply]
        most = ceiling(s.region, row, low, high)
        least = -ceiling(s.region, opposite, low, high)
        if most <= window[_ALPHA] or least >= window[_BETA]:
            stack.counters[BOUND_CUTS] += 1
            window[_GAIN] = most if most <= window[_ALPHA] else least
            return False

    flags = find(s.table, frame[KEY], value)
    if holds_at(flags, s.depth - ply):
        kind = kind_of(flags)
        window[_GAIN] = utility(row, value) if kind == EXACT else value[0]
        if kind == EXACT or kind == _kind(window):
            stack.counters[TABLE_HITS] += 1
            frame[REACH] += height_of(flags)
            return False

    if ply + 1 == s.depth and seat != CHANCE and game.options:
        _last_ply(s, ply, value, expand, advance)
        return False
    if seat == CHANCE:
        frame[COUNT] = list_moves(game, stack, ply, seat)
    else:
        frame[COUNT] = expand(s, ply, False)
    _open(s, ply, NO_HINT if flags == MISSING else best_of(flags))
    return True


@helper
def _last_ply(
    s: AlphaBetaState,
    ply: int,
    value: Floats,
    expand: Callable[..., int],
    advance: Callable[..., None],
) -> None:
    """Score all the moves at once, unless the one that was best last time is enough for a cut."""
    stack, node, window = s.stack, s.nodes[ply], s.windows[ply]
    frame, moves, row = stack.frames[ply], stack.moves[ply], s.rows[int(_side(s, ply) < 0)]
    frame[REACH] = s.depth
    may_cut = s.learns_order and window[_BETA] < np.inf
    for index in range(expand(s, ply, False) if may_cut else 0):
        if moves[index] == node[_KILLER]:
            advance(s, ply, index)
            calls.evaluate(s.game, stack.states[ply + 1], value)
            spend(s.meter, 1)
            window[_GAIN] = value[0] = utility(row, value)
            if window[_GAIN] >= window[_BETA]:
                stack.counters[SHALLOW_CUTS] += 1
                store(s.table, frame[KEY], value, 1, 1, AT_LEAST, index)
                return
            break
    best = first_best(row, stack.values[ply], expand(s, ply, True))
    assign(value, stack.values[ply, best])
    window[_GAIN], node[_KILLER] = utility(row, value), moves[best]
    if s.learns_order:
        update_history(s.ordering, frame[MOVER], moves[best], 1)
    store(s.table, frame[KEY], value, 1, 1, EXACT, best)


@helper
def _compare(s: AlphaBetaState, ply: int) -> None:
    """Adopt the child that was just searched, if it is the best so far."""
    frames, node, window = s.stack.frames, s.nodes[ply], s.windows[ply]
    frames[ply, REACH] = max(frames[ply, REACH], frames[ply + 1, REACH])
    index = frames[ply, CHILD]
    gain = _side(s, ply) * _side(s, ply + 1) * s.windows[ply + 1, _GAIN]
    if gain > window[_GAIN] or (gain == window[_GAIN] and index < node[_BEST]):
        node[_BEST], window[_GAIN] = index, gain
        if gain >= window[_BETA] and frames[ply, MOVER] != CHANCE:
            s.stack.counters[SHALLOW_CUTS] += node[_TRIED] < frames[ply, COUNT]
            node[_TRIED] = frames[ply, COUNT]
    elif not _wants_every_value(s, ply):
        rule_out(s.stack.values[ply], index, index + 1)


@helper
def _close(s: AlphaBetaState, ply: int) -> None:
    stack, frame, window = s.stack, s.stack.frames[ply], s.windows[ply]
    value, best = stack.values[ply - 1, stack.frames[ply - 1, CHILD]], s.nodes[ply, _BEST]
    kind, height = _kind(window), frame[REACH] - ply
    if frame[MOVER] == CHANCE:
        expectation(stack.chances[ply], stack.values[ply], frame[COUNT], value)
        kind, window[_GAIN] = EXACT, utility(s.rows[0], value)
    elif kind == EXACT:
        assign(value, stack.values[ply, best])
    else:
        value[0] = window[_GAIN]  # A bound has no vector, so the table keeps it in that place.
    if s.learns_order and kind != AT_MOST:
        update_history(s.ordering, frame[MOVER], stack.moves[ply, best], height)
    store(s.table, frame[KEY], value, height, s.depth - ply, kind, best)


@helper
def _kind(window: Floats) -> int:
    if window[_GAIN] <= window[_ALPHA]:
        return AT_MOST
    return AT_LEAST if window[_GAIN] >= window[_BETA] else EXACT
