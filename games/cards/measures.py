"""The measures and controls that all trick games share. None of them knows of partners."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import (
    highest_bit,
    lowest_bit,
    popcount,
    scratch_floats,
    scratch_ints,
)

from .layout import (
    CARDS,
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
from .open_trick import strongest, write_odds
from .playouts import playout_count
from .tricks import best_card, held, suit_of, taker

CHEAP_MEASURES = ("banked", "table", "top_cards")
FORECASTS = ("table_by_odds", "table_to_strongest")
PLAYOUT_MEASURES = ("after_trick", "after_hand")
PAIR_MEASURES = ("winning_trick", "yet_to_play", "shown_out")
CONTROLS = (
    *("rank", "lowest", "takes_over", "discard_length"),
    *("lead_rank", "lead_top_card", "lead_length"),
)
TRUMP_CONTROLS = ("trump", "losing_trump_rank", "lead_trump", "lead_trump_length")

BANKED, WITH_TABLE, TOP_CARDS, BY_ODDS, TO_STRONGEST, AFTER_TRICK, AFTER_HAND = range(7)
LEAD_RANK = CONTROLS.index("lead_rank")
OWN_CONTROLS = len(CONTROLS)  # A game's own follow the shared ones.


@helper
def write_measures(
    rules: Any, state: Any, count: int, out: Any, play_out: Any, add_scores: Any
) -> None:
    """Write ``CHEAP_MEASURES``, ``FORECASTS`` and ``PLAYOUT_MEASURES``, as far as ``count``.

    ``add_scores(rules, state, taken, out, start)`` adds to ``out``, from ``start`` on, what each
    seat would score with the cards in ``taken`` and an equal share of the rest.
    """
    players = rules[PLAYERS]
    write_counted_measures(rules, state, count, out, add_scores)
    if count <= AFTER_TRICK:
        return

    after_trick, after_hand = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    playouts = playout_count(rules, state)
    for number in range(playouts):
        play_out(rules, state, number, after_trick, after_hand)
        add_scores(rules, state, after_trick, out, AFTER_TRICK * players)
        add_scores(rules, state, after_hand, out, AFTER_HAND * players)
    for cell in range(AFTER_TRICK * players, (AFTER_HAND + 1) * players):
        out[cell] /= playouts


@helper
def write_counted_measures(rules: Any, state: Any, count: int, out: Any, add_scores: Any) -> None:
    """As ``write_measures``, with zeros for those that take play-outs."""
    players = rules[PLAYERS]
    for cell in range(count * players):
        out[cell] = 0
    table = state[TABLE]
    winning = taker(state, table, state[LED]) if table else 0
    _add_taking(rules, state, winning, 0, 1.0, out, BANKED, add_scores)
    _add_taking(rules, state, winning, table, 1.0, out, WITH_TABLE, add_scores)
    tops = _top_cards(state)
    for seat in range(players):
        out[TOP_CARDS * players + seat] = popcount(state[HANDS + seat] & tops)
    if count <= BY_ODDS:
        return

    odds = scratch_floats(MAX_PLAYERS)
    if table:
        write_odds(rules, state, odds)
        winning = strongest(rules, state)
    for seat in range(players if table else 1):
        _add_taking(
            rules, state, seat, table, odds[seat] if table else 1.0, out, BY_ODDS, add_scores
        )
    _add_taking(rules, state, winning, table, 1.0, out, TO_STRONGEST, add_scores)


@helper
def _add_taking(
    rules: Any,
    state: Any,
    seat: int,
    cards: int,
    weight: float,
    out: Any,
    row: int,
    add_scores: Any,
) -> None:
    """Add to a measure, with this weight, the scores if ``seat`` took ``cards`` too."""
    taken, scores = scratch_ints(MAX_PLAYERS), scratch_floats(MAX_PLAYERS)
    for other in range(MAX_PLAYERS):
        taken[other], scores[other] = state[TAKEN + other], 0
    taken[seat] |= cards
    add_scores(rules, state, taken, scores, 0)
    for other in range(rules[PLAYERS]):
        out[row * rules[PLAYERS] + other] += weight * scores[other]


@helper
def add_tricks(rules: Any, state: Any, taken: Any, out: Any, start: int) -> None:
    """``add_scores`` for a hand in which tricks count. Part of a trick stands for all of it."""
    players, left = rules[PLAYERS], rules[CARDS]
    for seat in range(players):
        tricks = (popcount(taken[seat]) + players - 1) // players
        out[start + seat] += tricks
        left -= tricks
    for seat in range(players):
        out[start + seat] += left / players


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
    """Write ``CONTROLS``."""
    bit, suit, table = 1 << card, suit_of(state, card), state[TABLE]
    own = state[HANDS + state[MOVER]] & suit
    rank, leads = _rank(state, card), table == 0
    out[0] = 0 if leads else rank
    out[1] = not own & bit - 1
    out[2] = _takes_over(state, card)
    out[3] = 0 if leads or bit & (state[LED] | state[TRUMPS]) else popcount(own)
    out[4] = rank if leads else 0
    out[5] = leads and card == highest_bit(held(state) & suit)
    out[6] = popcount(own) if leads else 0


@helper
def write_trump_controls(state: Any, card: int, out: Any) -> None:
    """Write ``TRUMP_CONTROLS`` as the first of a game's own."""
    is_trump = state[TRUMPS] >> card & 1 == 1
    follows, leads = is_trump and state[TABLE] != 0, is_trump and state[TABLE] == 0
    out[OWN_CONTROLS] = follows
    out[OWN_CONTROLS + 1] = _rank(state, card) if follows and not _takes_over(state, card) else 0
    out[OWN_CONTROLS + 2] = leads
    out[OWN_CONTROLS + 3] = popcount(state[HANDS + state[MOVER]] & state[TRUMPS]) if leads else 0


@helper
def _rank(state: Any, card: int) -> float:
    """From 0 for the lowest card of its suit to 1 for the highest."""
    suit = state[DECK] & suit_of(state, card)
    rank: float = popcount(suit & (1 << card) - 1) / max(popcount(suit) - 1, 1)
    return rank


@helper
def _takes_over(state: Any, card: int) -> bool:
    """Whether a card beats all that are on the table, if there are any."""
    return bool(state[TABLE] and best_card(state, state[TABLE] | 1 << card, state[LED]) == card)


@helper
def _top_cards(state: Any) -> int:
    """The highest card of each suit that is still in a hand."""
    cards, tops = held(state), 0
    while cards:
        suit = suit_of(state, lowest_bit(cards))
        tops |= 1 << highest_bit(cards & suit)
        cards &= ~suit
    return tops
