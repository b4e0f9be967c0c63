"""Cards and hands: as bits, and as people write them.

A card is ``suit * SUIT_STRIDE + rank``, and a hand is a word with a bit for each card.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from socialpref.base.errors import InputError, quote

SUITS, RANKS = "CDHS", "23456789TJQKA"
SUIT_WORDS = ("club", "diamond", "heart", "spade")
SUIT_STRIDE = 16
DECK_SIZE = len(SUITS) * len(RANKS)

CLUBS = (1 << len(RANKS)) - 1
SUIT_CARDS = tuple(CLUBS << suit * SUIT_STRIDE for suit in range(len(SUITS)))
HEARTS, SPADES = SUIT_CARDS[2:]
FULL_DECK = sum(SUIT_CARDS)

NAMES = {
    suit * SUIT_STRIDE + rank: SUITS[suit] + RANKS[rank]
    for suit in range(len(SUITS))
    for rank in range(len(RANKS))
}
_CARDS = {spelling: card for card, name in NAMES.items() for spelling in (name, name[::-1])}
# The last two choose between a symbol's emoji and text forms.
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, " \ufe0f\ufe0e")


@lru_cache(maxsize=1024)
def read_card(text: str) -> int | None:
    """The card written as ``SQ``, ``QS``, ``Q♠``, ``10H`` or ``TH``, in any case."""
    return _CARDS.get(plain(text))


def plain(text: str) -> str:
    """Capitals, with letters for the suits and T for ten."""
    return text.upper().translate(_SYMBOLS).replace("10", "T")


def cards_in(hand: int) -> Iterator[int]:
    return (card for card in range(hand.bit_length()) if hand >> card & 1)


def only(name: str) -> int:
    """The hand that holds just this card."""
    return 1 << _CARDS[name]


def read_hand(written: object) -> int:
    """Read ``"AT64.A64.J7.KJ96"`` (spades to clubs), ``"SA ST S6"`` or a list of cards."""
    if isinstance(written, str) and written.count(".") == len(SUITS) - 1:
        hand = 0
        for ranks in written.split("."):
            hand = hand << SUIT_STRIDE | _read_ranks(ranks)
        return hand
    return read_cards(written, read_card, NAMES, "AT64.A64.J7.KJ96")


def read_cards(
    written: object, read: Callable[[str], int | None], name_of: Mapping[int, str], example: str
) -> int:
    """Read a hand that is given card by card, in a list or with spaces or commas between."""
    names = written.replace(",", " ").split() if isinstance(written, str) else written
    if not isinstance(names, list | tuple):
        raise InputError(f"{quote(written)} is no hand; write one as {example}")
    hand = 0
    for name in names:
        card = read(name) if isinstance(name, str) else None
        if card is None:
            raise InputError(f"{quote(name)} is neither a card nor a hand like {example}")
        if hand >> card & 1:
            raise InputError(f"{name_of[card]} is dealt twice")
        hand |= 1 << card
    return hand


def write_hand(hand: int) -> str:
    return ".".join(ranks_by_suit(hand))


def show_hand(hand: int) -> str:
    suits = zip("♠♥♦♣", ranks_by_suit(hand), strict=True)
    return " ".join(f"{symbol}{ranks or '-'}" for symbol, ranks in suits)


def ranks_by_suit(hand: int) -> list[str]:
    """Spades first, and aces first."""
    return [_write_ranks(hand >> suit * SUIT_STRIDE & CLUBS) for suit in (3, 2, 1, 0)]


@cache
def _write_ranks(holding: int) -> str:
    return "".join(RANKS[rank] for rank in cards_in(holding))[::-1]


@lru_cache(maxsize=1 << len(RANKS))
def _read_ranks(written: str) -> int:
    ranks = plain(written).strip("-")
    if not set(ranks) <= set(RANKS) or len(set(ranks)) < len(ranks):
        raise InputError(f"{quote(written)} is no holding in a suit: ranks are {RANKS}, once each")
    return sum(1 << RANKS.index(rank) for rank in ranks)


class Pack(NamedTuple):
    """A kind of cards, and how people write them."""

    size: int
    names: Mapping[int, str]
    read_card: Callable[[str], int | None]
    read_hand: Callable[[object], int]
    write_hand: Callable[[int], str]
    show_hand: Callable[[int], str]


FRENCH = Pack(DECK_SIZE, NAMES, read_card, read_hand, write_hand, show_hand)
