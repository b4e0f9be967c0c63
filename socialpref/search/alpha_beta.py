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
from socialpref.search.ordering import NO_HINT, Ordering, arrange, new_ordering, reward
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
from socialpref.search.table import (
    AT_LEAST,
    AT_MOST,
    EXACT,
    MISSING,
    Table,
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


class Duel(NamedTuple):
    """Everything that one search works with."""

    game: Kernels
    stack: Stack
    table: Table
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


def new_duel(job: Job, region: Region, sides: Floats, *, history: bool) -> Duel:
    space, root = job.workspace, job.state.mover
    buffers = space.extra(new_scratch), space.extra(new_ordering), *space.extra(_new_nodes)
    rows = np.array([region.matrix[root], -region.matrix[root]])
    shared = space.game.kernels, space.stack, job.table, job.meter, region
    return Duel(*shared, *buffers, sides, rows, root, job.depth, history, job.every_move)


def _new_nodes(_: Game, stack: Stack) -> tuple[Ints, Floats]:
    plies = len(stack.frames)
    return np.zeros((plies, len(_NODE)), dtype=np.int64), np.zeros((plies, len(_WINDOW)))


@kernel
def search(duel: Duel) -> None:
    """Fill in the root's values, as ``Method.fill`` describes."""
    alpha_beta(by_reference(duel), expand, advance)


@helper
def expand(duel: Duel, ply: int, scored: bool) -> int:
    """List a seat's moves, and if ``scored`` the values after them too."""
    return append_moves(duel, duel.stack.states[ply], ply, 0, scored)


@helper
def append_moves(duel: Duel, state: Ints, ply: int, start: int, scored: bool) -> int:
    stack, moves = duel.stack, duel.stack.moves[ply, start:]
    if not scored:
        return moves_to_search(duel.game, stack, state, moves)
    count = calls.options(duel.game, state, moves, stack.values[ply, start:], stack.states[-1])
    spend(duel.meter, count)
    return count


@helper
def advance(duel: Duel, ply: int, index: int) -> None:
    """Write the position that a move leads to."""
    stack = duel.stack
    calls.play(duel.game, stack.states[ply], stack.moves[ply, index], stack.states[ply + 1])


@helper
def alpha_beta(duel: Duel, expand: Callable[..., int], advance: Callable[..., None]) -> None:
    frames, nodes, windows = duel.stack.frames, duel.nodes, duel.windows
    rule_out(duel.stack.values[0], 0, frames[0, COUNT])
    windows[0, _ALPHA], windows[0, _BETA] = -np.inf, np.inf
    nodes[0, MARK] = ply = 0
    _open(duel, ply, nodes[0, _BEST])  # Best in the last search, which was likely a ply shallower.
    while ply > 0 or nodes[ply, _TRIED] < frames[ply, COUNT]:
        if nodes[ply, _TRIED] < frames[ply, COUNT]:
            advance(duel, ply, _take_child(duel, ply))
            is_open = _visit(duel, ply + 1, expand, advance)
            if spend(duel.meter, 1):
                return
            if is_open:
                ply += 1
                continue
        else:
            _close(duel, ply)
            ply -= 1
        _compare(duel, ply)


@helper
def _side(duel: Duel, ply: int) -> float:
    seat = duel.stack.frames[ply, MOVER]
    return duel.sides[seat] if seat >= 0 else 1.0


@helper
def _open(duel: Duel, ply: int, hint: int) -> None:
    frame = duel.stack.frames[ply]
    hint = hint if duel.learns_order else NO_HINT
    arrange(duel.ordering, ply, frame[MOVER], duel.stack.moves[ply], frame[COUNT], hint)
    duel.nodes[ply, _BEST] = duel.nodes[ply, _TRIED] = 0
    duel.windows[ply, _GAIN] = -np.inf


@helper
def _take_child(duel: Duel, ply: int) -> int:
    """Pick the next child, and give it a window, as yet in this node's gains."""
    node, window, frame = duel.nodes[ply], duel.windows[ply], duel.stack.frames[ply]
    index: int = duel.ordering.order[ply, node[_TRIED]]
    frame[CHILD] = index
    node[_TRIED] += 1
    to_beat = -above(duel.region, -window[_GAIN]) if index < node[_BEST] else window[_GAIN]
    alpha, beta = max(window[_ALPHA], to_beat), window[_BETA]
    if _wants_every_value(duel, ply):
        alpha, beta = -np.inf, np.inf
    duel.windows[ply + 1, _ALPHA], duel.windows[ply + 1, _BETA] = alpha, beta
    duel.nodes[ply + 1, MARK] = 0
    return index


@helper
def _wants_every_value(duel: Duel, ply: int) -> bool:
    return bool(duel.stack.frames[ply, MOVER] == CHANCE or (ply == 0 and duel.every_move))


@helper
def _visit(duel: Duel, ply: int, expand: Callable[..., int], advance: Callable[..., None]) -> bool:
    """Settle the node at ``ply`` at once if there is a way, or else open it and return true."""
    game, stack, window = duel.game, duel.stack, duel.windows[ply]
    frame, state = stack.frames[ply], stack.states[ply]
    value = stack.values[ply - 1, stack.frames[ply - 1, CHILD]]
    frame[MOVER] = seat = OVER if ply == duel.depth else calls.mover(game, state)
    frame[REACH] = ply
    side = _side(duel, ply)
    row, opposite = duel.rows[int(side < 0)], duel.rows[int(side > 0)]
    if side != _side(duel, ply - 1):
        window[_ALPHA], window[_BETA] = -window[_BETA], -window[_ALPHA]
    if seat == OVER:
        calls.evaluate(game, state, value)
        window[_GAIN] = utility(row, value)
        return False

    if duel.table.generation:
        frame[KEY] = key_of(game, state) ^ duel.region.salt ^ duel.nodes[ply, MARK]
        prefetch(duel.table, frame[KEY])
    if duel.region.banked:
        enter(game, duel.region, duel.scratch, state, ply)
        low, high = duel.scratch.low[ply], duel.scratch.high[ply]
        most = ceiling(duel.region, row, low, high)
        least = -ceiling(duel.region, opposite, low, high)
        if most <= window[_ALPHA] or least >= window[_BETA]:
            stack.tallies[BOUND_CUTS] += 1
            window[_GAIN] = most if most <= window[_ALPHA] else least
            return False

    note = find(duel.table, frame[KEY], value)
    if holds_at(note, duel.depth - ply):
        kind = kind_of(note)
        window[_GAIN] = utility(row, value) if kind == EXACT else value[0]
        if kind == EXACT or kind == _kind(window):
            stack.tallies[TABLE_HITS] += 1
            frame[REACH] += height_of(note)
            return False

    if ply + 1 == duel.depth and seat != CHANCE and game.options:
        _last_ply(duel, ply, value, expand, advance)
        return False
    if seat == CHANCE:
        frame[COUNT] = list_moves(game, stack, ply, seat)
    else:
        frame[COUNT] = expand(duel, ply, False)
    _open(duel, ply, NO_HINT if note == MISSING else best_of(note))
    return True


@helper
def _last_ply(
    duel: Duel, ply: int, value: Floats, expand: Callable[..., int], advance: Callable[..., None]
) -> None:
    """Score all the moves at once, unless the one that was best last time is enough for a cut."""
    stack, node, window = duel.stack, duel.nodes[ply], duel.windows[ply]
    frame, moves, row = stack.frames[ply], stack.moves[ply], duel.rows[int(_side(duel, ply) < 0)]
    frame[REACH] = duel.depth
    may_cut = duel.learns_order and window[_BETA] < np.inf
    for index in range(expand(duel, ply, False) if may_cut else 0):
        if moves[index] == node[_KILLER]:
            advance(duel, ply, index)
            calls.evaluate(duel.game, stack.states[ply + 1], value)
            spend(duel.meter, 1)
            window[_GAIN] = value[0] = utility(row, value)
            if window[_GAIN] >= window[_BETA]:
                stack.tallies[SHALLOW_CUTS] += 1
                store(duel.table, frame[KEY], value, 1, 1, AT_LEAST, index)
                return
            break
    best = first_best(row, stack.values[ply], expand(duel, ply, True))
    assign(value, stack.values[ply, best])
    window[_GAIN], node[_KILLER] = utility(row, value), moves[best]
    if duel.learns_order:
        reward(duel.ordering, frame[MOVER], moves[best], 1)
    store(duel.table, frame[KEY], value, 1, 1, EXACT, best)


@helper
def _compare(duel: Duel, ply: int) -> None:
    """Adopt the child that was just searched, if it is the best so far."""
    frames, node, window = duel.stack.frames, duel.nodes[ply], duel.windows[ply]
    frames[ply, REACH] = max(frames[ply, REACH], frames[ply + 1, REACH])
    index = frames[ply, CHILD]
    gain = _side(duel, ply) * _side(duel, ply + 1) * duel.windows[ply + 1, _GAIN]
    if gain > window[_GAIN] or (gain == window[_GAIN] and index < node[_BEST]):
        node[_BEST], window[_GAIN] = index, gain
        if gain >= window[_BETA] and frames[ply, MOVER] != CHANCE:
            duel.stack.tallies[SHALLOW_CUTS] += node[_TRIED] < frames[ply, COUNT]
            node[_TRIED] = frames[ply, COUNT]
    elif not _wants_every_value(duel, ply):
        rule_out(duel.stack.values[ply], index, index + 1)


@helper
def _close(duel: Duel, ply: int) -> None:
    stack, frame, window = duel.stack, duel.stack.frames[ply], duel.windows[ply]
    value, best = stack.values[ply - 1, stack.frames[ply - 1, CHILD]], duel.nodes[ply, _BEST]
    kind, height = _kind(window), frame[REACH] - ply
    if frame[MOVER] == CHANCE:
        expectation(stack.chances[ply], stack.values[ply], frame[COUNT], value)
        kind, window[_GAIN] = EXACT, utility(duel.rows[0], value)
    elif kind == EXACT:
        assign(value, stack.values[ply, best])
    else:
        value[0] = window[_GAIN]  # A bound has no vector, so the table keeps it in that place.
    if duel.learns_order and kind != AT_MOST:
        reward(duel.ordering, frame[MOVER], stack.moves[ply, best], height)
    store(duel.table, frame[KEY], value, height, duel.depth - ply, kind, best)


@helper
def _kind(window: Floats) -> int:
    if window[_GAIN] <= window[_ALPHA]:
        return AT_MOST
    return AT_LEAST if window[_GAIN] >= window[_BETA] else EXACT
