"""The kernels of bridge card play. Only ``wins`` knows who the partners are."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import copy, popcount, scratch_ints

from .bridge_playouts import add_playouts
from .hidden import redeal
from .layout import CARDS, GONE, HANDS, MAX_PLAYERS, MOVER, OWN_STATE, TABLE, TAKEN
from .measures import (
    AFTER_HAND,
    AFTER_TRICK,
    add_tricks,
    pair_measures,  # noqa: F401 (a kernel)
    write_controls,
    write_counted_measures,
    write_trump_controls,
)
from .playouts import is_open, playout_count
from .tricks import (
    held,
    legal_cards,
    list_cards,
    mover,  # noqa: F401 (a kernel)
    play_card,
    position_key,
    suit_of,
    trick_tallies,
)

SEATS = MAX_PLAYERS
DUMMY, TRICKS_NEEDED, DOUBLES, STATE_SIZE = range(OWN_STATE, OWN_STATE + 4)


def moves(rules: Any, state: Any, found: Any) -> int:
    return list_cards(legal_cards(rules, state), found)


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    _play(rules, state, move, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    _score(rules, state, scores, 0)


def options(rules: Any, state: Any, found: Any, scores: Any) -> int:
    """Two cards of a suit with no live card between them play out alike, so one is enough."""
    count = list_cards(legal_cards(rules, state), found)
    live = held(state) | state[TABLE]
    child = scratch_ints(STATE_SIZE)
    for row in range(count):
        card, previous = found[row], found[max(row - 1, 0)]
        if live & suit_of(state, card) & (1 << card) - (1 << previous) == 1 << previous:
            for cell in range(row * SEATS, (row + 1) * SEATS):
                scores[cell] = scores[cell - SEATS]
        else:
            _play(rules, state, card, child)
            _score(rules, child, scores, row * SEATS)
    return count


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    write_counted_measures(rules, state, count, out, add_tricks)
    if count > AFTER_TRICK:
        after_trick, after_hand = scratch_ints(SEATS), scratch_ints(SEATS)
        playouts = _count_tricks(rules, state, after_trick, after_hand)
        _share_out(rules, after_trick, playouts, out, AFTER_TRICK * SEATS)
        _share_out(rules, after_hand, playouts, out, AFTER_HAND * SEATS)


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    write_controls(state, move, out)
    write_trump_controls(state, move, out)


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, STATE_SIZE)
    stream = scratch_ints(1)
    stream[0] = seed
    face_up = sample[HANDS + sample[DUMMY]] if sample[GONE] else 0
    redeal(sample, sample[HANDS + seat] | face_up, stream)


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    open_tricks = popcount(held(state) | state[TABLE]) // SEATS
    for seat in range(SEATS):
        low[seat] = popcount(state[TAKEN + seat]) // SEATS
        high[seat] = low[seat] + open_tricks


def key(rules: Any, state: Any) -> int:
    return position_key(rules, state, trick_tallies(state), STATE_SIZE)


def wins(rules: Any, state: Any, won: Any) -> None:
    side = state[DUMMY] & 1
    made = popcount(state[TAKEN + side] | state[TAKEN + side + 2]) >= state[TRICKS_NEEDED] * SEATS
    for seat in range(SEATS):
        won[seat] = (seat & 1 == side) == made


@helper
def _play(rules: Any, state: Any, card: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    if play_card(rules, child, card):
        child[MOVER] = OVER


@helper
def _score(rules: Any, state: Any, scores: Any, start: int) -> None:
    """Write each seat's tricks from ``scores[start]`` on. Sums stay whole until the last step."""
    after_trick, after_hand = scratch_ints(SEATS), scratch_ints(SEATS)
    count = _count_tricks(rules, state, after_trick, after_hand)
    for seat in range(SEATS):
        after_hand[seat] += after_trick[seat]
    _share_out(rules, after_hand, 2 * count, scores, start)


@helper
def _count_tricks(rules: Any, state: Any, after_trick: Any, after_hand: Any) -> int:
    """Each seat's tricks at the two horizons, summed over the play-outs. Returns their number."""
    count = playout_count(rules, state)
    for seat in range(SEATS):
        after_trick[seat] = after_hand[seat] = count * popcount(state[TAKEN + seat]) // SEATS
    if is_open(rules, state):
        add_playouts(rules, state, after_trick, after_hand)
    return count


@helper
def _share_out(rules: Any, tricks: Any, count: int, out: Any, start: int) -> None:
    """From ``tricks`` in ``count`` hands to the mean, with an equal share of those not taken."""
    share = (count * rules[CARDS] - tricks[0] - tricks[1] - tricks[2] - tricks[3]) / SEATS
    for seat in range(SEATS):
        out[start + seat] = (tricks[seat] + share) / count
