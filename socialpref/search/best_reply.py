"""Best-Reply Search: between two moves of the root player, only one opponent gets to choose.

In BRS the others pass, which breaks the turn order. In BRS+ they make a default move instead:
the one that looks worst for the root player a ply ahead.
"""

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.orientation import paranoid
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE
from socialpref.search.alpha_beta import (
    MARK,
    AlphaBetaState,
    advance,
    alpha_beta,
    append_moves,
    expand,
    new_state,
)
from socialpref.search.bounds import BoundsFinder
from socialpref.search.method import Job, Method
from socialpref.search.reference import by_reference
from socialpref.search.stack import MOVER, fill, first_best

_HAS_CHOSEN = -1  # All ones, so that it moves a key to another part of the table.


class BestReply(Method):
    def __init__(self, game: Game, seat: int, row: Floats, *, plus: bool) -> None:
        super().__init__(game, seat, row)
        self._plus = plus
        self._sides = paranoid(game.players, seat)[:, seat].copy()
        # The game's bounds need not hold in positions that its rules cannot reach.
        self._finder = BoundsFinder(game, np.outer(self._sides, row), "banked" if plus else "fixed")
        if not plus:
            self.branching *= max(game.players - 1, 1)

    def fill(self, job: Job) -> Floats:
        region = self._finder.region(job.state, job.depth)
        s = new_state(job, region, self._sides, history=True)
        (_search_plus if self._plus else _search)(s)
        return job.workspace.root_values


@kernel
def _search(s: AlphaBetaState) -> None:
    alpha_beta(by_reference(s), _all_replies, _reply_and_pass)


@helper
def _all_replies(s: AlphaBetaState, ply: int, scored: bool) -> int:
    """The moves of all the opponents, as one layer. ``stack.keys`` says whose each is."""
    game, stack = s.game, s.stack
    if stack.frames[ply, MOVER] == s.root:
        return expand(s, ply, scored)
    turned, count = stack.states[ply + 1], 0
    for seat in range(game.players):
        if seat != s.root:
            calls.give_turn(game, stack.states[ply], seat, turned)
            added = append_moves(s, turned, ply, count, scored)
            fill(stack.keys[ply, count:], added, seat)
            count += added
    return count


@helper
def _reply_and_pass(s: AlphaBetaState, ply: int, index: int) -> None:
    game, stack = s.game, s.stack
    if stack.frames[ply, MOVER] == s.root or stack.frames[ply, MOVER] == CHANCE:
        advance(s, ply, index)
        return
    turned, child, move = stack.states[-1], stack.states[ply + 1], stack.moves[ply, index]
    calls.give_turn(game, stack.states[ply], stack.keys[ply, index], turned)
    calls.play(game, turned, move, child)
    if calls.mover(game, child) >= 0:
        calls.play(game, turned, move, turned)
        calls.give_turn(game, turned, s.root, child)


@kernel
def _search_plus(s: AlphaBetaState) -> None:
    alpha_beta(by_reference(s), _default_first, _note_a_choice)


@helper
def _default_first(s: AlphaBetaState, ply: int, scored: bool) -> int:
    """An opponent's default move, then the others unless an opponent has already chosen."""
    is_opponent = s.stack.frames[ply, MOVER] != s.root
    count = expand(s, ply, scored or is_opponent)
    if scored or not is_opponent:
        return count
    moves, default = s.stack.moves[ply], first_best(s.rows[1], s.stack.values[ply], count)
    moves[0], moves[default] = moves[default], moves[0]
    return 1 if s.nodes[ply, MARK] == _HAS_CHOSEN else count


@helper
def _note_a_choice(s: AlphaBetaState, ply: int, index: int) -> None:
    advance(s, ply, index)
    seat = s.stack.frames[ply, MOVER]
    if seat != s.root:
        chose = seat != CHANCE and index > 0
        s.nodes[ply + 1, MARK] = _HAS_CHOSEN if chose else s.nodes[ply, MARK]
