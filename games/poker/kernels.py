"""Poker's kernels. Chance deals the board, a card at a time."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE
from socialpref.rules.primitives import copy, lowest_bit, scratch_ints

from ..cards.deck import FULL_DECK
from . import betting, spots
from .hands import drawn
from .layout import (
    BOARD,
    CHECK,
    EQUITY,
    FIRST_WAGER,
    FOLD,
    HOLE,
    IS_VEILED,
    KNOWS_THE_DEAL,
    MOVER,
    PLAYERS,
    UNKNOWN,
    VEILS,
    amount_of,
    at,
    wager,
)
from .scores import write_scores

controls, pair_measures = spots.controls, spots.pair_measures

_MOST_MOVES = betting.MOST_MOVES


def mover(rules: Any, state: Any) -> Any:
    return state[MOVER]


def moves(rules: Any, state: Any, found: Any) -> int:
    if state[MOVER] != CHANCE:
        return betting.list_moves(state, found)
    deck, count = FULL_DECK & ~state[BOARD], 0
    for seat in range(state[PLAYERS]):
        deck &= ~state[at(seat, HOLE)]
    while deck:
        found[count] = lowest_bit(deck)
        deck &= deck - 1
        count += 1
    return count


def nearest_move(rules: Any, state: Any, move: int) -> int:
    """A wager of any legal size counts as the listed one nearest in ratio.

    A fold when nothing is owed counts as a check, since it too declines to bet.
    """
    if state[MOVER] < 0:
        return move
    if move == FOLD and not betting.owed(state, state[MOVER]):
        return CHECK
    if not _is_legal_wager(state, move):
        return move
    found, top = scratch_ints(_MOST_MOVES), betting.top_bet(state)
    nearest, least = move, 0.0
    for index in range(betting.list_moves(state, found)):
        if found[index] >= FIRST_WAGER:
            ratio = (amount_of(found[index]) - top) / (amount_of(move) - top)
            if not least or max(ratio, 1 / ratio) < least:
                nearest, least = found[index], max(ratio, 1 / ratio)
    return nearest


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, at(state[PLAYERS], 0))
    if child[MOVER] == CHANCE:
        betting.deal(child, move)
    else:
        betting.act(child, move)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    write_scores(state, scores)


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    write_scores(state, out)


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, at(state[PLAYERS], 0))
    if rules[VEILS]:
        sample[IS_VEILED] = 1
        for other in range(state[PLAYERS]):
            if other != seat:
                sample[at(other, HOLE)], sample[at(other, EQUITY)] = 0, UNKNOWN
        return
    stream, taken = scratch_ints(1), state[BOARD] | state[at(seat, HOLE)]
    stream[0] = seed
    for other in range(state[PLAYERS]):
        if other != seat or not sample[at(seat, HOLE)]:
            sample[at(other, HOLE)] = drawn(2, taken, stream)
            taken |= sample[at(other, HOLE)]
    sample[KNOWS_THE_DEAL] = 1
    betting.weigh_hands(sample)


@helper
def _is_legal_wager(state: Any, move: int) -> bool:
    amount = amount_of(move)
    if move != wager(amount, betting.top_bet(state) > 0) or not betting.may_raise(state):
        return False
    return betting.least_wager(state) <= amount <= betting.most_wager(state)
