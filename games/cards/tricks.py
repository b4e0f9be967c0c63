"""The rules that all trick games share, for their kernels. ``layout.py`` names the slots."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.primitives import highest_bit, lowest_bit, mix, popcount

from .deck import CLUBS, SUIT_STRIDE
from .layout import (
    BARRED_AT_FIRST,
    BREAKERS,
    CARDS,
    DECK,
    GONE,
    GUARDED,
    HANDS,
    HANDS_DONE,
    HANDS_LEFT,
    LACKS,
    LEADER,
    LED,
    MAX_PLAYERS,
    MOVER,
    OPENING,
    PLAYED,
    PLAYERS,
    TABLE,
    TAKEN,
    TRUMPS,
)


def mover(rules: Any, state: Any) -> Any:
    return state[MOVER]


@helper
def next_seat(rules: Any, seat: int) -> int:
    return seat + 1 if seat + 1 < rules[PLAYERS] else 0


@helper
def lane_of(card: int) -> int:
    return CLUBS << (card & -SUIT_STRIDE)


@helper
def suit_of(state: Any, card: int) -> int:
    """All the cards of this card's suit. Trumps are a suit of their own, whatever they show."""
    trumps: int = state[TRUMPS]
    if_trump = -(trumps >> card & 1)  # A mask: in a play-out no branch on this could be predicted.
    return trumps & if_trump | lane_of(card) & ~(trumps | if_trump)


@helper
def prefer(cards: int, wanted: int) -> int:
    """Every duty in a trick game has this form: play one of ``wanted`` if you can."""
    return cards & wanted if cards & wanted else cards


@helper
def to_lead(rules: Any, gone: int) -> Any:
    """What a leader must play if they can."""
    if not gone and rules[OPENING]:
        return rules[OPENING]
    return -1 if gone & rules[BREAKERS] else ~rules[GUARDED]


@helper
def to_throw(rules: Any, earlier_tricks: int) -> Any:
    """What a player who cannot follow suit must play if they can."""
    return -1 if earlier_tricks else ~rules[BARRED_AT_FIRST]


@helper
def legal_cards(rules: Any, state: Any) -> int:
    """The mover's cards that may be played or, for chance, the cards that may be dealt."""
    if state[MOVER] == CHANCE:
        undealt: int = state[DECK] & ~held(state)
        return undealt
    hand = state[HANDS + state[MOVER]]
    if not state[TABLE]:
        return prefer(hand, to_lead(rules, state[GONE]))
    return prefer(prefer(hand, state[LED]), to_throw(rules, state[GONE] ^ state[TABLE]))


@helper
def list_cards(cards: int, found: Any) -> int:
    count = 0
    while cards:
        found[count] = lowest_bit(cards)
        cards &= cards - 1
        count += 1
    return count


@helper
def held(state: Any) -> int:
    cards: int = state[HANDS] | state[HANDS + 1] | state[HANDS + 2] | state[HANDS + 3]
    return cards


@helper
def tricks_in(rules: Any, cards: int) -> int:
    # Two divisions by constants cost much less than one by a variable.
    count: int = popcount(cards)
    return count // 4 if rules[PLAYERS] == 4 else count // 3


@helper
def best_card(state: Any, table: int, led: int) -> int:
    card: int = highest_bit(prefer(table & (led | state[TRUMPS]), state[TRUMPS]))
    return card


@helper
def taker(state: Any, table: int, led: int) -> int:
    """The seat that was dealt the best card on the table."""
    best = best_card(state, table, led)
    seat = 0
    for other in range(1, MAX_PLAYERS):
        seat += other * ((state[HANDS + other] | state[PLAYED + other]) >> best & 1)
    return seat


@helper
def play_card(rules: Any, state: Any, card: int) -> bool:
    """Play the mover's card, in place. Returns whether it was the last of the hand."""
    seat, bit = state[MOVER], 1 << card
    if state[TABLE]:
        _note_duty(state, bit, state[LED])
        _note_duty(state, bit, to_throw(rules, state[GONE] ^ state[TABLE]))
    else:
        _note_duty(state, bit, to_lead(rules, state[GONE]))
        state[LED] = suit_of(state, card)
    state[HANDS + seat] ^= bit
    state[PLAYED + seat] |= bit
    state[TABLE] |= bit
    state[GONE] |= bit
    state[MOVER] = next_seat(rules, seat)
    if state[MOVER] == state[LEADER]:
        state[MOVER] = state[LEADER] = taker(state, state[TABLE], state[LED])
        state[TAKEN + state[LEADER]] |= state[TABLE]
        state[TABLE] = state[LED] = 0
    return not state[HANDS + state[MOVER]]


@helper
def deal_card(rules: Any, state: Any, card: int) -> bool:
    """Give a card to the first seat that is short. Returns whether the deal is complete."""
    seat = popcount(held(state)) // rules[CARDS]
    state[HANDS + seat] |= 1 << card
    complete: bool = popcount(held(state)) == rules[PLAYERS] * rules[CARDS]
    return complete


@helper
def end_hand(state: Any, decided: bool) -> None:
    """Gather the cards once a hand has been scored. Chance deals the next, if there is one."""
    for slot in range(DECK):
        state[slot] = 0
    state[HANDS_DONE] += 1
    state[HANDS_LEFT] = 0 if decided else state[HANDS_LEFT] - 1
    state[MOVER] = CHANCE if state[HANDS_LEFT] else OVER


@helper
def position_key(rules: Any, state: Any, tallies: int, state_size: int) -> int:
    """Hash what bears on the future. ``tallies`` stands for the cards in finished tricks."""
    broken = (state[GONE] & rules[BREAKERS]) != 0
    hashed = mix(mix(mix(2 * state[MOVER] + broken, 0), state[TABLE]), tallies)
    # Terms that do not wait for each other are several times quicker than a chain.
    for seat in range(MAX_PLAYERS):
        hashed ^= mix(mix(seat, 0), state[HANDS + seat] | state[PLAYED + seat] & state[TABLE])
    for slot in range(TRUMPS, state_size):
        hashed ^= mix(mix(slot, 0), state[slot])
    return hashed


@helper
def trick_tallies(state: Any) -> int:
    """How many cards each seat has taken, a byte each."""
    tallies = 0
    for seat in range(MAX_PLAYERS):
        tallies = tallies << 8 | popcount(state[TAKEN + seat])
    return tallies


@helper
def _note_duty(state: Any, bit: int, wanted: int) -> None:
    """A player who does not play one of ``wanted`` has shown that they hold none."""
    if not bit & wanted:
        state[LACKS + state[MOVER]] |= wanted
