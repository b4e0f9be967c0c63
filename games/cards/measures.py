"""The measures and controls that all trick games share. None of them knows of partners."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import highest_bit, lowest_bit, popcount, scratch_ints

from .layout import (
    DECK,
    HANDS,
    LACKS,
    LED,
    MAX_PLAYERS,
    MOVER,
    PLAYED,
    PLAYERS,
    TABLE,
    TAKEN,
    TRUMPS,
)
from .playouts import playout_count
from .tricks import held, prefer, suit_of, taker

CHEAP_MEASURES = ("banked", "table", "top_cards")
PLAYOUT_MEASURES = ("after_trick", "after_hand")
PAIR_MEASURES = ("winning_trick", "yet_to_play", "shown_out")
CONTROLS = (
    *("rank", "lowest", "takes_over", "discard_length"),
    *("lead_rank", "lead_top_card", "lead_length"),
)
TRUMP_CONTROLS = ("trump", "lead_trump")

BANKED, WITH_TABLE, TOP_CARDS, AFTER_TRICK, AFTER_HAND = range(5)
LEAD_RANK = CONTROLS.index("lead_rank")
OWN_CONTROLS = len(CONTROLS)  # A game's own follow the shared ones.


@helper
def write_measures(
    rules: Any, state: Any, count: int, out: Any, play_out: Any, add_scores: Any
) -> None:
    """Write ``CHEAP_MEASURES`` and, if ``count`` reaches them, ``PLAYOUT_MEASURES``.

    ``add_scores(rules, state, taken, out, start)`` adds to ``out``, from ``start`` on, what each
    seat would score with the cards in ``taken`` and an equal share of the rest.
    """
    players = rules[PLAYERS]
    for cell in range(count * players):
        out[cell] = 0
    taken, after_hand = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    for seat in range(MAX_PLAYERS):
        taken[seat] = state[TAKEN + seat]
    add_scores(rules, state, taken, out, BANKED * players)
    if state[TABLE]:
        taken[taker(state, state[TABLE], state[LED])] |= state[TABLE]
    add_scores(rules, state, taken, out, WITH_TABLE * players)
    tops = top_cards(state)
    for seat in range(players):
        out[TOP_CARDS * players + seat] = popcount(state[HANDS + seat] & tops)
    if count <= AFTER_TRICK:
        return
    playouts = playout_count(rules, state)
    for number in range(playouts):
        play_out(rules, state, number, taken, after_hand)
        add_scores(rules, state, taken, out, AFTER_TRICK * players)
        add_scores(rules, state, after_hand, out, AFTER_HAND * players)
    for cell in range(AFTER_TRICK * players, (AFTER_HAND + 1) * players):
        out[cell] /= playouts


def pair_measures(rules: Any, state: Any, out: Any) -> None:
    players, table, led = rules[PLAYERS], state[TABLE], state[LED]
    winning = taker(state, table, led) if table else -1
    for other in range(players):
        waiting = not state[PLAYED + other] & table
        shown_out = table != 0 and state[LACKS + other] & led == led
        for seat in range(players):
            out[seat * players + other] = other == winning
            out[(players + seat) * players + other] = waiting
            out[(2 * players + seat) * players + other] = shown_out


@helper
def write_controls(state: Any, card: int, out: Any) -> None:
    """Write ``CONTROLS``. A rank runs from 0 for the lowest of a suit to 1 for the highest."""
    bit, suit, table = 1 << card, suit_of(state, card), state[TABLE]
    own = state[HANDS + state[MOVER]] & suit
    rank = popcount(state[DECK] & suit & bit - 1) / max(popcount(state[DECK] & suit) - 1, 1)
    leads = table == 0
    out[0] = 0 if leads else rank
    out[1] = not own & bit - 1
    out[2] = takes_over(state, card)
    out[3] = 0 if leads or bit & (state[LED] | state[TRUMPS]) else popcount(own)
    out[4] = rank if leads else 0
    out[5] = leads and card == highest_bit(held(state) & suit)
    out[6] = popcount(own) if leads else 0


@helper
def write_trump_controls(state: Any, card: int, out: Any) -> None:
    """Write ``TRUMP_CONTROLS`` as the first of a game's own."""
    is_trump = state[TRUMPS] >> card & 1
    out[OWN_CONTROLS] = is_trump if state[TABLE] else 0
    out[OWN_CONTROLS + 1] = 0 if state[TABLE] else is_trump


@helper
def takes_over(state: Any, card: int) -> bool:
    """Whether a card beats all that are on the table, if there are any."""
    contenders = (state[TABLE] | 1 << card) & (state[LED] | state[TRUMPS])
    return bool(state[TABLE] and highest_bit(prefer(contenders, state[TRUMPS])) == card)


@helper
def top_cards(state: Any) -> int:
    """The highest card of each suit that is still in a hand."""
    cards, tops = held(state), 0
    while cards:
        suit = suit_of(state, lowest_bit(cards))
        tops |= 1 << highest_bit(cards & suit)
        cards &= ~suit
    return tops
