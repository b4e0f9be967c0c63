"""The face of a card, as SVG. Suits are shapes, since fonts lack some and make emoji of others."""

from typing import NamedTuple

WIDTH, HEIGHT = 24, 34
INK = "#20242c"
FELT, WELL, CHALK, FAINT_CHALK = "#1f4d3a", "#173b2c", "#fff", "#cfe3d8"  # of the table

_RED, _PAPER, _TRUMP_PAPER = "#c0261c", "#fff", "#ffefb8"
_HEART = "M0 6C-9 0-6-6-3-6Q-1-6 0-3Q1-6 3-6C6-6 9 0 0 6Z"
_SPADE = "M0-6C9 0 5 6 1 3L2 6H-2L-1 3C-5 6-9 0 0-6Z"
_CLUB = "M-2-1A3 3 0 1 1 2-1A3 3 0 1 1 .8 2.6L2 6H-2L-.8 2.6A3 3 0 1 1-2-1Z"
_ACORN = (
    "M-2.6 1V-2Q-2.6-6 0-7.5Q2.6-6 2.6-2V1ZM-3.6 1.8H3.6Q3.2 5 .7 5.3V8H-.7V5.3Q-3.2 5-3.6 1.8Z"
)
_BELL = "M0-6Q4-6 4.2-1Q4.4 2 7 4H-7Q-4.4 2-4.2-1Q-4-6 0-6ZM-2 4.8H2A2 2 0 0 1-2 4.8Z"


class Suit(NamedTuple):
    """A suit that not everyone knows has a ``word`` for the key under the table."""

    path: str
    colour: str
    word: str = ""


# By the letter in a card's name.
FRENCH_SUITS = {
    "S": Suit(_SPADE, INK),
    "H": Suit(_HEART, _RED),
    "D": Suit("M0-6.5L5 0L0 6.5L-5 0Z", _RED),
    "C": Suit(_CLUB, INK),
}
GERMAN_SUITS = {
    "E": Suit(_ACORN, INK, "acorns"),
    "G": Suit(_SPADE, "#17753a", "leaves"),
    "H": Suit(_HEART, _RED, "hearts"),
    "S": Suit(_BELL, "#b35c00", "bells"),
}


class Card(NamedTuple):
    """``name`` is a suit's letter and a rank's."""

    name: str
    suit: Suit
    is_trump: bool


def face(card: Card) -> str:
    """The card, with its centre at the origin."""
    rank = card.name[1].replace("T", "10")
    paper = _TRUMP_PAPER if card.is_trump else _PAPER
    return (
        outline(f'fill="{paper}"')
        + f'<g fill="{card.suit.colour}"><text y="-2" font-size="15" font-weight="bold">{rank}'
        f'</text><path transform="translate(0 8)" d="{card.suit.path}"/></g>'
    )


def outline(paint: str) -> str:
    corner = f'x="{-WIDTH // 2}" y="{-HEIGHT // 2}"'
    return f'<rect {corner} width="{WIDTH}" height="{HEIGHT}" rx="3" {paint}/>'
