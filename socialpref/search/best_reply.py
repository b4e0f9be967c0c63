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
    Duel,
    advance,
    alpha_beta,
    append_moves,
    expand,
    new_duel,
)
from socialpref.search.knowledge import Surveyor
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
        self._surveyor = Surveyor(game, np.outer(self._sides, row), "banked" if plus else "fixed")
        if not plus:
            self.branching *= max(game.players - 1, 1)

    def fill(self, job: Job) -> Floats:
        region = self._surveyor.survey(job.state, job.depth)
        duel = new_duel(job, region, self._sides, history=True)
        (_search_plus if self._plus else _search)(duel)
        return job.workspace.root_values


@kernel
def _search(duel: Duel) -> None:
    alpha_beta(by_reference(duel), _all_replies, _reply_and_pass)


@helper
def _all_replies(duel: Duel, ply: int, scored: bool) -> int:
    """The moves of all the opponents, as one layer. ``stack.keys`` says whose each is."""
    game, stack = duel.game, duel.stack
    if stack.frames[ply, MOVER] == duel.root:
        return expand(duel, ply, scored)
    turned, count = stack.states[ply + 1], 0
    for seat in range(game.players):
        if seat != duel.root:
            calls.give_turn(game, stack.states[ply], seat, turned)
            added = append_moves(duel, turned, ply, count, scored)
            fill(stack.keys[ply, count:], added, seat)
            count += added
    return count


@helper
def _reply_and_pass(duel: Duel, ply: int, index: int) -> None:
    game, stack = duel.game, duel.stack
    if stack.frames[ply, MOVER] == duel.root or stack.frames[ply, MOVER] == CHANCE:
        advance(duel, ply, index)
        return
    turned, child, move = stack.states[-1], stack.states[ply + 1], stack.moves[ply, index]
    calls.give_turn(game, stack.states[ply], stack.keys[ply, index], turned)
    calls.play(game, turned, move, child)
    if calls.mover(game, child) >= 0:
        calls.play(game, turned, move, turned)
        calls.give_turn(game, turned, duel.root, child)


@kernel
def _search_plus(duel: Duel) -> None:
    alpha_beta(by_reference(duel), _default_first, _note_a_choice)


@helper
def _default_first(duel: Duel, ply: int, scored: bool) -> int:
    """An opponent's default move, then the others unless an opponent has already chosen."""
    is_opponent = duel.stack.frames[ply, MOVER] != duel.root
    count = expand(duel, ply, scored or is_opponent)
    if scored or not is_opponent:
        return count
    moves, default = duel.stack.moves[ply], first_best(duel.rows[1], duel.stack.values[ply], count)
    moves[0], moves[default] = moves[default], moves[0]
    return 1 if duel.nodes[ply, MARK] == _HAS_CHOSEN else count


@helper
def _note_a_choice(duel: Duel, ply: int, index: int) -> None:
    advance(duel, ply, index)
    seat = duel.stack.frames[ply, MOVER]
    if seat != duel.root:
        chose = seat != CHANCE and index > 0
        duel.nodes[ply + 1, MARK] = _HAS_CHOSEN if chose else duel.nodes[ply, MARK]
