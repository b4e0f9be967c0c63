"""Immediate, shallow, last-branch and speculative pruning, as one procedure for any matrix.

A node has a *chain*: the nearest few ancestors, each with the utility that it needs from this
line before it will change its choice. The node yields its exact value, or *fails by k*: its value,
whatever it is, falls short for one of the nearest k. The rules differ only in when a node hands
its own chain on to a child.

A child that fails by more than 1 may yet be its parent's choice. That does not matter so long as
the parent's best falls short for the chain too. If the best stops doing so, the child is repeated.
"""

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
from socialpref.search.region import Region, Scratch, above, enter, is_out_of_reach, new_scratch
from socialpref.search.stack import (
    BOUND_CUTS,
    CHILD,
    COUNT,
    DEEP_CUTS,
    IMMEDIATE_CUTS,
    KEY,
    MOVER,
    REACH,
    REPEATS,
    SHALLOW_CUTS,
    TABLE_HITS,
    Stack,
    assign,
    expectation,
    fill,
    list_moves,
    rule_out,
    utility,
)
from socialpref.search.ties import Players, choice, prefers
from socialpref.search.transpositions import (
    EXACT,
    SHORT_OF,
    TranspositionTable,
    find,
    height_of,
    holds_at,
    key_of,
    kind_of,
    prefetch,
    store,
)

RULES = ("immediate", "shallow", "last-branch", "speculative")
_IMMEDIATE, _SHALLOW, _LAST_BRANCH, _SPECULATIVE = range(len(RULES))

# A node. LINKS is the length of its chain, and LOST the nearest link that its best falls short
# for, or 0. FAILS_BY is its k, or 0. LEFT counts its children to do, of which the next
# in the order of search is at or after PLACE, and the first in the game's order is FIRST.
_LINKS, _BEST, _LOST, _FAILS_BY, _LEFT, _PLACE, _FIRST = _NODE = range(7)
_TO_DO, _PUT_OFF, _DONE = range(3)
_NONE = -1
# What a visit comes to, if it does not fail by some k > 0.
_OPENED, _VALUED = -1, 0


class _Chains(NamedTuple):
    nodes: Ints  # (plies + 1, len(_NODE))
    needs: Floats  # (plies,): what each node needs from the child that it is searching
    status: Ints  # (plies, branching)


class _Search(NamedTuple):
    game: Kernels
    stack: Stack
    table: TranspositionTable
    meter: Ints
    players: Players
    region: Region
    scratch: Scratch
    ordering: Ordering
    chains: _Chains
    depth: int
    rule: int
    learns_order: bool
    every_move: bool


def search(job: Job, players: Players, region: Region, rule: str, *, history: bool) -> None:
    """Fill in the root's values, as ``Method.fill`` describes."""
    space = job.workspace
    _search(
        _Search(
            game=space.game.kernels,
            stack=space.stack,
            table=job.table,
            meter=job.meter,
            players=players,
            region=region,
            scratch=space.extra(new_scratch),
            ordering=space.extra(new_ordering),
            chains=space.extra(_new_chains),
            depth=job.depth,
            rule=RULES.index(rule),
            learns_order=history,
            every_move=job.every_move,
        )
    )


def _new_chains(_: Game, stack: Stack) -> _Chains:
    nodes = np.zeros((len(stack.frames), len(_NODE)), dtype=np.int64)
    return _Chains(nodes, np.zeros(len(stack.moves)), np.zeros(stack.moves.shape, np.int64))


@kernel
def _search(fields: _Search) -> None:
    s: _Search = by_reference(fields)
    frames, nodes = s.stack.frames, s.chains.nodes
    rule_out(s.stack.values[0], 0, frames[0, COUNT])
    enter(s.game, s.region, s.scratch, s.stack.states[0], 0)
    nodes[0, _LINKS] = ply = 0
    _open(s, ply)
    while ply > 0 or nodes[ply, _LEFT]:
        if nodes[ply, _LEFT]:
            _take_child(s, ply)
            verdict = _visit(s, ply + 1)
            if spend(s.meter, 1):
                return
            if verdict == _OPENED:
                ply += 1
                _open(s, ply)
                continue
        else:
            verdict = _close(s, ply)
            ply -= 1
        frames[ply, REACH] = max(frames[ply, REACH], frames[ply + 1, REACH])
        if verdict != _VALUED:
            _set_aside(s, ply, verdict)
        if frames[ply, MOVER] != CHANCE and (ply > 0 or not s.every_move):
            if verdict == _VALUED:
                _compare(s, ply)
            if nodes[ply, _LEFT] and nodes[ply, _BEST] != _NONE:
                _try_to_cut(s, ply)


@helper
def _open(s: _Search, ply: int) -> None:
    frame, node = s.stack.frames[ply], s.chains.nodes[ply]
    node[_BEST], node[_LEFT] = _NONE, frame[COUNT]
    node[_LOST] = node[_FAILS_BY] = node[_PLACE] = node[_FIRST] = 0
    fill(s.chains.status[ply], frame[COUNT], _TO_DO)
    order_moves(s.ordering, ply, frame[MOVER], s.stack.moves[ply], frame[COUNT], NO_HINT)


@helper
def _take_child(s: _Search, ply: int) -> None:
    """Pick the next child, and give it its chain."""
    node, status, order = s.chains.nodes[ply], s.chains.status[ply], s.ordering.order[ply]
    while status[order[node[_PLACE]]] != _TO_DO:
        node[_PLACE] += 1
    s.stack.frames[ply, CHILD] = index = order[node[_PLACE]]
    status[index] = _DONE
    node[_LEFT] -= 1
    s.chains.needs[ply] = _need(s, ply, index)

    may_be_chosen = node[_BEST] != _NONE and node[_LOST] == 0
    hands_on = s.rule == _SPECULATIVE or (s.rule == _LAST_BRANCH and node[_LEFT] == 0)
    links = 1 + node[_LINKS] if hands_on and not may_be_chosen else 1
    is_chained = s.rule != _IMMEDIATE and s.stack.frames[ply, MOVER] != CHANCE
    s.chains.nodes[ply + 1, _LINKS] = links if is_chained else 0


@helper
def _need(s: _Search, ply: int, index: int) -> float:
    """The least utility with which the child ``index`` could displace the best so far."""
    best, seat = s.chains.nodes[ply, _BEST], s.stack.frames[ply, MOVER]
    if best == _NONE:
        return -np.inf
    to_beat = utility(s.players.matrix[seat], s.stack.values[ply, best])
    may_win_a_tie = index < best or (s.players.against_root and seat != s.players.root)
    return to_beat if may_win_a_tie else above(s.region, to_beat)


@helper
def _visit(s: _Search, ply: int) -> int:
    """Make the move into ``ply``, and settle that node at once if there is a way."""
    game, stack = s.game, s.stack
    frame, state, index = stack.frames[ply], stack.states[ply], stack.frames[ply - 1, CHILD]
    value = stack.values[ply - 1, index]
    calls.play(game, stack.states[ply - 1], stack.moves[ply - 1, index], state)
    frame[MOVER] = seat = OVER if ply == s.depth else calls.mover(game, state)
    frame[REACH] = ply
    if seat == OVER:
        calls.evaluate(game, state, value)
        return _VALUED

    if s.table.generation:
        frame[KEY] = key_of(game, state) ^ s.region.salt
        prefetch(s.table, frame[KEY])
    enter(game, s.region, s.scratch, state, ply)
    if s.region.banked:
        fill(s.scratch.needs, game.players, -np.inf)
        links = _links_out_of_reach(s, ply)
        if links:
            stack.counters[BOUND_CUTS] += 1
            return links
    flags = find(s.table, frame[KEY], value)
    if holds_at(flags, s.depth - ply):
        links = _links_needing(s, ply, value) if kind_of(flags) == SHORT_OF else 0
        if links or kind_of(flags) == EXACT:
            stack.counters[TABLE_HITS] += 1
            frame[REACH] += height_of(flags)
            return links

    if ply + 1 < s.depth or seat == CHANCE or not game.options:
        frame[COUNT] = list_moves(game, stack, ply, seat)
        return _OPENED
    count = calls.options(game, state, stack.moves[ply], stack.values[ply], stack.states[-1])
    spend(s.meter, count)
    assign(value, stack.values[ply, choice(s.players, seat, stack.values[ply], count)])
    frame[REACH] = s.depth
    store(s.table, frame[KEY], value, 1, 1, EXACT, 0)
    return _VALUED


@helper
def _set_aside(s: _Search, ply: int, failed_by: int) -> None:
    node, index = s.chains.nodes[ply], s.stack.frames[ply, CHILD]
    rule_out(s.stack.values[ply], index, index + 1)
    if failed_by > 1:
        s.chains.status[ply, index] = _PUT_OFF
        node[_FAILS_BY] = max(node[_FAILS_BY], failed_by - 1)


@helper
def _compare(s: _Search, ply: int) -> None:
    """Adopt the child that was just valued, if it is the best so far."""
    frames, node, values = s.stack.frames, s.chains.nodes[ply], s.stack.values[ply]
    index, seat = frames[ply, CHILD], frames[ply, MOVER]
    if node[_BEST] != _NONE and not prefers(s.players, seat, values, index, node[_BEST]):
        return
    node[_BEST], node[_LOST] = index, 0
    for link in range(1, node[_LINKS] + 1):
        row = s.players.matrix[frames[ply - link, MOVER]]
        if utility(row, values[index]) < s.chains.needs[ply - link]:
            node[_LOST] = link
            return
    if node[_FAILS_BY]:
        node[_FAILS_BY] = node[_PLACE] = node[_FIRST] = 0
        for child in range(frames[ply, COUNT]):
            if s.chains.status[ply, child] == _PUT_OFF:
                s.chains.status[ply, child] = _TO_DO
                node[_LEFT] += 1
                s.stack.counters[REPEATS] += 1


@helper
def _try_to_cut(s: _Search, ply: int) -> None:
    """Drop the children to do, if none could both displace the best and satisfy the chain."""
    node = s.chains.nodes[ply]
    while s.chains.status[ply, node[_FIRST]] != _TO_DO:
        node[_FIRST] += 1
    fill(s.scratch.needs, s.game.players, -np.inf)
    s.scratch.needs[s.stack.frames[ply, MOVER]] = _need(s, ply, node[_FIRST])
    if is_out_of_reach(s.region, s.scratch, ply):
        s.stack.counters[IMMEDIATE_CUTS] += 1
        node[_LEFT] = 0
        return
    links = _links_out_of_reach(s, ply) if node[_LOST] else 0
    if links:
        s.stack.counters[SHALLOW_CUTS if links == 1 else DEEP_CUTS] += 1
        node[_LEFT], node[_FAILS_BY] = 0, max(node[_FAILS_BY], links)


@helper
def _links_out_of_reach(s: _Search, ply: int) -> int:
    """Add the chain's needs to the scratch ones, nearest first, until no leaf can meet them."""
    for link in range(1, s.chains.nodes[ply, _LINKS] + 1):
        seat, need = s.stack.frames[ply - link, MOVER], s.chains.needs[ply - link]
        if need > s.scratch.needs[seat]:
            s.scratch.needs[seat] = need
            if is_out_of_reach(s.region, s.scratch, ply):
                return link
    return 0


@helper
def _links_needing(s: _Search, ply: int, needs: Floats) -> int:
    """How many links it takes for the chain to need at least ``needs``; 0 if it never does."""
    furthest = 0
    for seat in range(s.game.players):
        if needs[seat] > -np.inf:
            for link in range(1, s.chains.nodes[ply, _LINKS] + 1):
                is_theirs = s.stack.frames[ply - link, MOVER] == seat
                if is_theirs and s.chains.needs[ply - link] >= needs[seat]:
                    furthest = max(furthest, link)
                    break
            else:
                return 0
    return furthest


@helper
def _close(s: _Search, ply: int) -> int:
    stack, frame, node = s.stack, s.stack.frames[ply], s.chains.nodes[ply]
    value, height = stack.values[ply - 1, stack.frames[ply - 1, CHILD]], frame[REACH] - ply
    verdict: int = max(node[_FAILS_BY], node[_LOST]) if node[_FAILS_BY] else _VALUED
    if verdict != _VALUED:
        # The table keeps a failure as the needs that were not met, in the place of a value.
        fill(value, len(value), -np.inf)
        for link in range(1, verdict + 1):
            seat = stack.frames[ply - link, MOVER]
            value[seat] = max(value[seat], s.chains.needs[ply - link])
    elif frame[MOVER] == CHANCE:
        expectation(stack.chances[ply], stack.values[ply], frame[COUNT], value)
    else:
        assign(value, stack.values[ply, node[_BEST]])
        if s.learns_order:
            update_history(s.ordering, frame[MOVER], stack.moves[ply, node[_BEST]], height)
    kind = EXACT if verdict == _VALUED else SHORT_OF
    store(s.table, frame[KEY], value, height, s.depth - ply, kind, 0)
    return verdict
