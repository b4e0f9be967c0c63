"""Playing a hand out at random, to see what a position is worth.

Every position is played out with the same table of random numbers. So a position always has the
same value, and the values of two cards differ because of the cards more than by luck. A number
belongs to a place in a trick, never to a seat, so the table favours nobody.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from socialpref.base.arrays import Ints
from socialpref.rules.jit import helper, primitive
from socialpref.rules.primitives import lowest_bit, popcount

from .layout import (
    DRAW_BITS,
    DRAWS,
    GONE,
    HANDS,
    LEADER,
    LED,
    MAX_CARDS,
    MAX_PLAYERS,
    MOVER,
    PLAYERS,
    PLAYOUTS,
    TABLE,
    TAKEN,
    TRUMPS,
)
from .tricks import held, lane_of, next_seat, prefer, suit_of, taker, to_lead, to_throw

_DRAW_RANGE = 1 << DRAW_BITS


@lru_cache(maxsize=8)
def draw_table(playouts: int) -> Ints:
    """A Latin hypercube: over the play-outs, each card's draws cover their range evenly."""
    rng = np.random.RandomState(0)  # The one generator whose stream numpy will never change.
    strata = rng.random_sample((playouts, MAX_CARDS, MAX_PLAYERS)).argsort(axis=0)
    draws = (strata + rng.random_sample(strata.shape)) * _DRAW_RANGE / playouts
    return draws.astype(np.uint16).view(np.int64).ravel()


@helper
def playout_count(rules: Any, state: Any) -> int:
    """How many calls of :func:`play_out` to average."""
    count: int = rules[PLAYOUTS] if is_open(rules, state) else 1
    return count


@helper
def play_out(rules: Any, state: Any, number: int, after_trick: Any, after_hand: Any) -> None:
    """Write the cards that each seat has taken at the end of this trick, and of this hand.

    Without play-outs, both are the cards taken so far.
    """
    for seat in range(MAX_PLAYERS):
        after_trick[seat] = after_hand[seat] = state[TAKEN + seat]
    if not is_open(rules, state):
        return
    leader, gone, trumps = state[LEADER], state[GONE], state[TRUMPS]
    # Most games have no such trumps, and their play-outs are quicker for knowing it.
    crosses_suits = trumps != 0 and trumps != lane_of(lowest_bit(trumps))
    # Counting back from the last trick keeps a trick's draws the same in every position.
    slot = DRAWS + number * MAX_CARDS + popcount(state[HANDS + leader])
    if state[TABLE]:
        table, led = state[TABLE], state[LED]
        table = _follow(rules, state, state[MOVER], gone ^ table, table, led, rules[slot])
        leader = taker(state, table, led)
        after_trick[leader] = after_hand[leader] = after_hand[leader] | table
        gone |= table
    for trick in range(slot - 1, DRAWS + number * MAX_CARDS - 1, -1):
        draws = rules[trick]
        table = pick(prefer(state[HANDS + leader] & ~gone, to_lead(rules, gone)), draws)
        led = suit_of(state, lowest_bit(table)) if crosses_suits else lane_of(lowest_bit(table))
        table = _follow(rules, state, next_seat(rules, leader), gone, table, led, draws)
        leader = taker(state, table, led)
        after_hand[leader] |= table
        gone |= table


@helper
def pick(cards: int, draw: int) -> int:
    """One of ``cards``, chosen by the low ``DRAW_BITS`` of ``draw``."""
    card: int = _nth_card(cards, (draw & _DRAW_RANGE - 1) * popcount(cards) >> DRAW_BITS)
    return card


@helper
def is_open(rules: Any, state: Any) -> bool:
    return bool(rules[PLAYOUTS] and state[MOVER] >= 0 and held(state))


@helper
def _follow(
    rules: Any, state: Any, seat: int, earlier: int, table: int, led: int, draws: int
) -> int:
    """Complete a trick from ``seat`` on. ``earlier`` holds the cards of the tricks before it."""
    throwable = to_throw(rules, earlier)
    for place in range(popcount(table), rules[PLAYERS]):
        cards = prefer(prefer(state[HANDS + seat] & ~earlier, led), throwable)
        table |= pick(cards, draws >> place * DRAW_BITS)
        seat = next_seat(rules, seat)
    return table


@primitive
def _nth_card(_: Any, cards: Any, index: Any) -> Any:
    """One instruction on processors that can deposit bits, and a loop on the others."""

    def by_counting(cards: int, index: int) -> int:
        for _ in range(index):
            cards &= cards - 1
        return cards & -cards

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, _, features = context.codegen().magic_tuple()
        if "+bmi2" not in features.split(","):
            return context.compile_internal(builder, by_counting, signature, arguments)
        cards, index = arguments
        kind = ir.FunctionType(cards.type, [cards.type] * 2)
        deposit = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=kind)
        return builder.call(deposit, [builder.shl(cards.type(1), index), cards])

    return types.int64(types.int64, types.int64), emit
