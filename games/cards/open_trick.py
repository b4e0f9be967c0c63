"""Who may yet take the trick that is on the table."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import popcount

from .layout import HANDS, LACKS, LEADER, LED, MAX_PLAYERS, MOVER, TABLE, TRUMPS
from .tricks import best_card, held, next_seat, prefer, suit_of, taker

_WILLING = 0.8  # How often a player who can beat the table does so, as a rule of thumb.


@helper
def strongest(rules: Any, state: Any) -> int:
    """The seat that takes the trick if everyone who has yet to play tries to."""
    cards, seat = state[TABLE], state[MOVER]
    while seat != state[LEADER]:
        cards |= prefer(state[HANDS + seat], state[LED])
        seat = next_seat(rules, seat)
    return taker(state, cards, state[LED])


@helper
def write_odds(rules: Any, state: Any, odds: Any) -> None:
    """Each seat's rough chance of taking the trick, to someone who sees no hand."""
    best, led, trumps = best_card(state, state[TABLE], state[LED]), state[LED], state[TRUMPS]
    higher = suit_of(state, best) & -2 << best
    for seat in range(MAX_PLAYERS):
        odds[seat] = 0
    unbeaten, seat = 1.0, state[MOVER]
    while seat != state[LEADER]:
        can_beat = 1 - _lacks(state, seat, higher)
        if not trumps >> best & 1:
            can_beat += _lacks(state, seat, led) * (1 - _lacks(state, seat, trumps))
        elif led != trumps:
            can_beat *= _lacks(state, seat, led)
        odds[seat] = unbeaten * _WILLING * min(can_beat, 1)
        unbeaten -= odds[seat]
        seat = next_seat(rules, seat)
    odds[taker(state, state[TABLE], led)] = unbeaten


@helper
def _lacks(state: Any, seat: int, cards: int) -> float:
    """The chance that a seat holds none of ``cards``, were each dealt on its own."""
    possible = held(state) & ~state[LACKS + seat]
    elsewhere = 1 - popcount(state[HANDS + seat]) / popcount(possible)
    chance: float = elsewhere ** popcount(cards & possible)
    return chance
