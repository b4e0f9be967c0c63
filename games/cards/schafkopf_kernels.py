"""The kernels of Schafkopf's card play. ``german_deck.py`` tells a move's code from its card."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import copy, popcount, scratch_ints

from .deck import SUIT_STRIDE
from .german_deck import ACES, FIRST_TRUMP_OBER, KINGS, OBER, OBERS, TENS, TRUMP_OBERS, UNTERS
from .hidden import redeal
from .layout import HANDS, LED, MAX_PLAYERS, MOVER, OWN_STATE, TABLE, TAKEN, TRUMPS
from .measures import (
    CONTROLS,
    TRUMP_CONTROLS,
    pair_measures,  # noqa: F401 (a kernel)
    write_controls,
    write_measures,
    write_trump_controls,
)
from .playouts import play_out, playout_count
from .tricks import (
    held,
    legal_cards,
    list_cards,
    mover,  # noqa: F401 (a kernel)
    play_card,
    position_key,
    suit_of,
)

SEATS = MAX_PLAYERS
STATE_SIZE = OWN_STATE
CARD_POINTS = ((ACES, 11), (TENS, 10), (KINGS, 4), (OBERS | TRUMP_OBERS, 3), (UNTERS, 2))
ALL_POINTS = 120
POINT_CONTROLS = ("points", "lead_points", "follow_with_ace", "lead_under_ace")

_FIRST_POINT_CONTROL = len(CONTROLS + TRUMP_CONTROLS)


def moves(rules: Any, state: Any, found: Any) -> int:
    count = list_cards(legal_cards(rules, state), found)
    for index in range(count):
        if found[index] >= FIRST_TRUMP_OBER:
            found[index] = (found[index] - FIRST_TRUMP_OBER) * SUIT_STRIDE + OBER
    return count


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    if play_card(rules, child, card_of(child, move)):
        child[MOVER] = OVER


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    after_trick, after_hand = scratch_ints(SEATS), scratch_ints(SEATS)
    for seat in range(SEATS):
        scores[seat] = 0
    count = playout_count(rules, state)
    for number in range(count):
        play_out(rules, state, number, after_trick, after_hand)
        _add_points(rules, state, after_trick, scores, 0)
        _add_points(rules, state, after_hand, scores, 0)
    for seat in range(SEATS):
        scores[seat] /= 2 * count


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    write_measures(rules, state, count, out, play_out, _add_points)


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    card = card_of(state, move)
    write_controls(state, card, out)
    write_trump_controls(state, card, out)
    bit, leads = 1 << card, state[TABLE] == 0
    own_ace = state[HANDS + state[MOVER]] & suit_of(state, card) & ACES & ~state[TRUMPS]
    out[_FIRST_POINT_CONTROL] = 0 if leads else _points(bit)
    out[_FIRST_POINT_CONTROL + 1] = _points(bit) if leads else 0
    out[_FIRST_POINT_CONTROL + 2] = bit == own_ace & state[LED]
    out[_FIRST_POINT_CONTROL + 3] = leads and own_ace > bit


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, STATE_SIZE)
    stream = scratch_ints(1)
    stream[0] = seed
    redeal(sample, sample[HANDS + seat], stream)


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    for seat in range(SEATS):
        low[seat] = _points(state[TAKEN + seat])
        high[seat] = low[seat] + _points(held(state) | state[TABLE])


def key(rules: Any, state: Any) -> int:
    tallies = 0
    for seat in range(SEATS):
        tallies = tallies << 8 | _points(state[TAKEN + seat])
    return position_key(rules, state, tallies, STATE_SIZE)


@helper
def card_of(state: Any, move: int) -> int:
    is_trump_ober = OBERS >> move & 1 and state[TRUMPS] & TRUMP_OBERS
    return FIRST_TRUMP_OBER + move // SUIT_STRIDE if is_trump_ober else move


@helper
def _points(cards: int) -> int:
    points = 0
    for alike, worth in CARD_POINTS:
        points += worth * popcount(cards & alike)
    return points


@helper
def _add_points(rules: Any, state: Any, taken: Any, out: Any, start: int) -> None:
    """Each seat's points, with an equal share of the rest. Quarters add up without rounding."""
    left = ALL_POINTS - _points(taken[0] | taken[1] | taken[2] | taken[3])
    for seat in range(SEATS):
        out[start + seat] += _points(taken[seat]) + left / SEATS
