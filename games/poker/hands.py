"""How good a poker hand is. Cards are bits, as in ``cards/deck.py``."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import highest_bit, mix, popcount, random_word, scratch_ints

from ..cards.deck import CLUBS, FULL_DECK, SUIT_STRIDE
from .layout import BOARD_SIZE

DEALS = 128  # over which an equity is counted, at two points for a win and one for a tie

_RANKS = 13
_HIGH_CARD, _PAIR, _TWO_PAIR, _TRIPS, _STRAIGHT, _FLUSH, _FULL_HOUSE, _QUADS, _STRAIGHT_FLUSH = (
    category << 2 * _RANKS for category in range(9)
)


@helper
def rank_of(cards: int) -> int:
    """The worth of the best five of up to seven cards. The higher number wins."""
    clubs, diamonds = _suit(cards, 0), _suit(cards, 1)
    hearts, spades = _suit(cards, 2), _suit(cards, 3)
    for suited in clubs, diamonds, hearts, spades:
        if popcount(suited) >= 5:  # Seven cards then hold no full house and no quads.
            run = _straight(suited)
            return _STRAIGHT_FLUSH | run if run else _FLUSH | _highest(suited, 5)
    ranks, twice, quads = ranks_in(cards), paired_ranks(cards), clubs & diamonds & hearts & spades
    if quads:
        return _QUADS | quads << _RANKS | _highest(ranks ^ quads, 1)
    thrice = clubs & diamonds & (hearts | spades) | hearts & spades & (clubs | diamonds)
    trips = _highest(thrice, 1)
    if trips and twice != trips:
        return _FULL_HOUSE | trips << _RANKS | _highest(twice ^ trips, 1)
    if _straight(ranks):
        return _STRAIGHT | _straight(ranks)
    if trips:
        return _TRIPS | trips << _RANKS | _highest(ranks ^ trips, 2)
    pairs = _highest(twice, 2)
    kickers = _highest(ranks ^ pairs, 5 - 2 * popcount(pairs))
    category = _TWO_PAIR if popcount(pairs) == 2 else _PAIR if pairs else _HIGH_CARD
    return category | pairs << _RANKS | kickers


@helper
def equity(hole: int, board: int) -> int:
    """How a hand fares against a random one, out of ``2 * DEALS``. It is the same every time."""
    stream, points = scratch_ints(1), 0
    stream[0] = mix(hole, board)
    for _ in range(DEALS):
        rival = drawn(2, hole | board, stream)
        final = board | drawn(BOARD_SIZE - popcount(board), hole | board | rival, stream)
        mine, theirs = rank_of(hole | final), rank_of(rival | final)
        points += (mine > theirs) + (mine >= theirs)
    return points


@helper
def has_draw(hole: int, board: int) -> bool:
    """Whether one more card could make a straight or a flush that needs the hole cards."""
    cards = hole | board
    for suit in range(4):
        if popcount(_suit(cards, suit)) == 4 and _suit(hole, suit):
            return True
    for rank in range(_RANKS):
        if _straight(ranks_in(cards) | 1 << rank) > _straight(ranks_in(board) | 1 << rank):
            return not _straight(ranks_in(cards))
    return False


@helper
def drawn(count: int, taken: int, stream: Any) -> int:
    """So many random cards, none of them among those ``taken``."""
    cards = 0
    while popcount(cards) < count:
        cards |= 1 << (random_word(stream) & 63) & FULL_DECK & ~taken
    return cards


@helper
def ranks_in(cards: int) -> int:
    return _suit(cards, 0) | _suit(cards, 1) | _suit(cards, 2) | _suit(cards, 3)


@helper
def paired_ranks(cards: int) -> int:
    seen = twice = 0
    for suit in range(4):
        twice |= seen & _suit(cards, suit)
        seen |= _suit(cards, suit)
    return twice


@helper
def _suit(cards: int, suit: int) -> int:
    return cards >> suit * SUIT_STRIDE & CLUBS


@helper
def _straight(ranks: int) -> int:
    """From 1 for a five-high straight to 10 for an ace-high one, or 0 for none."""
    ranks = ranks << 1 | ranks >> _RANKS - 1  # The ace is also low.
    top: int = highest_bit(ranks & ranks >> 1 & ranks >> 2 & ranks >> 3 & ranks >> 4) + 1
    return top


@helper
def _highest(ranks: int, count: int) -> int:
    while popcount(ranks) > count:
        ranks &= ranks - 1
    return ranks
