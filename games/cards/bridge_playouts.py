"""The play-outs of ``playouts.py``, card for card, but many at once: one in each lane.

That is possible because bridge has no duty but to follow suit, and scores only a count of tricks.
A hand is renumbered to fit a lane, with a bit for each of its own cards from the lowest up.
"""

from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.rules.jit import helper, inlined
from socialpref.rules.primitives import lowest_bit, popcount, scratch_ints

from ..lanes import (
    LANE_WORDS,
    LANES,
    Lanes,
    count_bits,
    high_product,
    load_lanes,
    spread,
    total,
    where,
)
from .deck import SUIT_STRIDE
from .layout import (
    DRAWS,
    HANDS,
    LEADER,
    MAX_CARDS,
    MAX_PLAYERS,
    PLAYED,
    PLAYOUTS,
    TABLE,
    TRUMPS,
)
from .playouts import draw_table

_SEATS = MAX_PLAYERS
# Sets of a seat's renumbered cards: those with each bit of the rank set, and those of each suit.
_RANK_BITS, _SUITS, _HELD, _TRUMPS, _ON_TABLE, _HAND_WORDS = 0, 4, 8, 9, 10, 11
_ALL_HAND_WORDS = _SEATS * _HAND_WORDS
_TRICK_WORDS = _SEATS * LANE_WORDS
_BLOCK_WORDS = MAX_CARDS * _TRICK_WORDS + LANE_WORDS
# A card's strength in a trick: these flags, then its rank, then two bits for its seat.
_IS_TRUMP, _FOLLOWS = 128, 64


def draws_in_lanes(playouts: int) -> Ints:
    """``draw_table`` in blocks: by trick, place and lane, and then which lanes are in use."""
    draws = draw_table(playouts).view(np.uint16).reshape(playouts, -1)
    draws = np.pad(draws, [(0, 0), (0, 1)], constant_values=2**16 - 1)
    blocks = np.pad(draws, [(0, -playouts % LANES), (0, 0)]).reshape(-1, LANES, draws.shape[1])
    return blocks.swapaxes(1, 2).ravel().view(np.int64)


@helper
def add_playouts(rules: Any, state: Any, in_trick: Any, in_hand: Any) -> None:
    """Add up, over the play-outs, who takes the trick on the table, and all tricks still open."""
    hands = scratch_ints(_ALL_HAND_WORDS)
    for seat in range(_SEATS):
        _renumber(state, seat, hands, seat * _HAND_WORDS)
    tricks = popcount(hands[_HELD])
    for block in range((rules[PLAYOUTS] + LANES - 1) // LANES):
        start = DRAWS + block * _BLOCK_WORDS
        in_use = load_lanes(rules, start + _BLOCK_WORDS - LANE_WORDS)
        leader, taken = spread(state[LEADER]), spread(0)  # Four bits count each seat's tricks.
        held = _of_each(hands, _HELD)
        for trick in range(tricks - 1, -1, -1):
            is_begun = trick == tricks - 1 and state[TABLE] != 0
            leader, held = _play_trick(rules, start, trick, hands, leader, held, is_begun)
            taken = taken + _one_of(leader, (1, 1 << 4, 1 << 8, 1 << 12))
            if is_begun:
                _add_counts(taken & in_use, in_trick)
        _add_counts(taken & in_use, in_hand)


@helper
def _renumber(state: Any, seat: int, hands: Any, at: int) -> None:
    """A card on the table counts as held, and as the one that must be played."""
    on_table = state[PLAYED + seat] & state[TABLE]
    cards = state[HANDS + seat] | on_table
    planes, left, bit = 0, cards, 1
    while left:  # The four sets grow side by side in one word.
        rank = lowest_bit(left) % SUIT_STRIDE
        planes |= (rank * 0x2000_4000_8001 & 0x1_0001_0001_0001) * bit
        left, bit = left & left - 1, 2 * bit
    for each in range(4):
        hands[at + _RANK_BITS + each] = planes >> 16 * each
        hands[at + _SUITS + each] = _run_of(cards, (1 << SUIT_STRIDE) - 1 << SUIT_STRIDE * each)
    hands[at + _HELD] = bit - 1
    hands[at + _TRUMPS] = _run_of(cards, state[TRUMPS])
    hands[at + _ON_TABLE] = _run_of(cards, on_table) if on_table else -1


@helper
def _run_of(cards: int, wanted: int) -> int:
    """Renumber those of ``cards`` that are in ``wanted``, which has no gaps."""
    run: int = (1 << popcount(cards & wanted)) - 1 << popcount(cards & (wanted & -wanted) - 1)
    return run


@inlined
def _play_trick(
    rules: Any, block: int, later: int, hands: Any, leader: Lanes, held: Any, is_begun: bool
) -> tuple[Lanes, Any]:
    """Who takes it, and what each seat then holds for the ``later`` tricks."""
    draws, may = block + later * _TRICK_WORDS, held
    if is_begun:
        only = _of_each(hands, _ON_TABLE)
        may = held[0] & only[0], held[1] & only[1], held[2] & only[2], held[3] & only[3]
    lead = _pick(_one_of(leader, may), load_lanes(rules, draws), later)
    led = spread(0)
    for suit in range(1, 4):
        led = where(lead & _one_of(leader, _of_each(hands, _SUITS + suit)), suit, led)
    trick = rules, draws, later, hands, leader, lead, led
    north, best = _follow(trick, 0, may[0], spread(0))
    east, best = _follow(trick, 1, may[1], best)
    south, best = _follow(trick, 2, may[2], best)
    west, best = _follow(trick, 3, may[3], best)
    return best & 3, (held[0] ^ north, held[1] ^ east, held[2] ^ south, held[3] ^ west)


@inlined
def _follow(trick: Any, seat: int, cards: Lanes, best: Lanes) -> tuple[Lanes, Lanes]:
    """A seat's card, and the strongest so far."""
    rules, draws, later, hands, leader, lead, led = trick
    at, place = seat * _HAND_WORDS, (spread(seat) - leader) & 3
    suits = at + _SUITS
    in_suit = cards & _one_of(
        led, (hands[suits], hands[suits + 1], hands[suits + 2], hands[suits + 3])
    )
    second, last = load_lanes(rules, draws + LANE_WORDS), load_lanes(rules, draws + 3 * LANE_WORDS)
    draw = _one_of(place, (second, second, load_lanes(rules, draws + 2 * LANE_WORDS), last))
    card = where(place, _pick(where(in_suit, in_suit, cards), draw, later), lead)
    strength = where(in_suit, _FOLLOWS + seat, seat)
    strength = where(card & hands[at + _TRUMPS], strength + _IS_TRUMP, strength)
    for bit in range(4):
        strength = where(card & hands[at + _RANK_BITS + bit], strength + (4 << bit), strength)
    return card, where(best >= strength, best, strength)


@inlined
def _pick(cards: Lanes, draw: Lanes, spare: int) -> Lanes:
    """As ``playouts.pick``, where no lane has more than ``spare + 1`` cards."""
    skip, skipped = high_product(draw, count_bits(cards)), spread(0)
    for _ in range(spare):
        skipped = skipped + 1
        cards = cards & cards + (skip >= skipped)  # Adding all ones takes 1 away.
    return cards & spread(0) - cards


@inlined
def _one_of(index: Lanes, four: Any) -> Lanes:
    odd = index & 1
    return where(index & 2, where(odd, four[3], four[2]), where(odd, four[1], four[0]))


@inlined
def _of_each(hands: Any, slot: int) -> Any:
    first, second = spread(hands[slot]), spread(hands[_HAND_WORDS + slot])
    return (
        first,
        second,
        spread(hands[2 * _HAND_WORDS + slot]),
        spread(hands[3 * _HAND_WORDS + slot]),
    )


@inlined
def _add_counts(taken: Lanes, sums: Any) -> None:
    for seat in range(_SEATS):
        sums[seat] += total(taken >> 4 * seat & 15)
