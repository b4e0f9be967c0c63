"""The 32 German cards, laid out so that the higher of two cards in a suit has the higher bit.

Each suit has a lane, as in ``deck.py``. The Unters are always trumps, and lie above the lanes. An
Ober's code is its place in its lane; where Obers are trumps, states hold them above the Unters.
"""

from .deck import SUIT_STRIDE, Pack, cards_in, plain, read_cards

SUITS, RANKS = "SHGE", "789OKTA"
SUIT_WORDS = ("bells", "hearts", "leaves", "acorns")
OBER = RANKS.index("O")
FIRST_UNTER = 55
FIRST_TRUMP_OBER = FIRST_UNTER + len(SUITS)

_CODES = {
    suit + rank: lane * SUIT_STRIDE + place
    for lane, suit in enumerate(SUITS)
    for place, rank in enumerate(RANKS)
} | {f"{suit}U": FIRST_UNTER + lane for lane, suit in enumerate(SUITS)}
NAMES = {code: name for name, code in _CODES.items()} | {
    FIRST_TRUMP_OBER + lane: f"{suit}O" for lane, suit in enumerate(SUITS)
}

LANES = tuple((1 << len(RANKS)) - 1 << lane * SUIT_STRIDE for lane in range(len(SUITS)))
ACES, TENS, KINGS, OBERS, UNTERS = (
    sum(1 << _CODES[suit + rank] for suit in SUITS) for rank in "ATKOU"
)
TRUMP_OBERS = UNTERS << len(SUITS)


def without_ranks(ranks: str) -> int:
    """The deck, less all the cards of these ranks."""
    return sum(1 << code for name, code in _CODES.items() if name[1] not in ranks)


def raise_obers(cards: int) -> int:
    """The same cards in a game in which the Obers are trumps."""
    lanes = (card // SUIT_STRIDE for card in cards_in(cards & OBERS))
    return cards & ~OBERS | sum(1 << FIRST_TRUMP_OBER + lane for lane in lanes)


def _read_card(text: str) -> int | None:
    name = plain(text)
    return _CODES.get(name, _CODES.get(name[::-1]))


def _read_hand(written: object) -> int:
    return read_cards(written, _read_card, NAMES, "EO GU HA HT EK G9 S8 S7")


def _write_hand(hand: int) -> str:
    return " ".join([NAMES[card] for card in cards_in(hand)][::-1])


GERMAN = Pack(len(_CODES), NAMES, _read_card, _read_hand, _write_hand, _write_hand)
