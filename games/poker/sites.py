"""Reading the text that poker sites export. pokerkit parses it, one hand at a time."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import Any

from socialpref.base.errors import InputError, needs_extra, quote
from socialpref.logs import GameRecord, Place, Reader, Skipped

from .histories import hands_in, other_variant
from .phh import record_of

# The first line of a hand, by the name of pokerkit's parser. The group is the hand's number.
_HEADINGS = {
    "PokerStarsParser": r"PokerStars [A-Za-z ]{0,30}#([0-9]+)",
    "AbsolutePokerParser": r"Stage #([0-9]+)",
    "FullTiltPokerParser": r"Full Tilt Poker Game #([0-9]+)",
    "PartyPokerParser": r"Game #([0-9]+) starts",
    "OngameNetworkParser": r"\*{5} History for hand (\S+)",
}
_HEADING = re.compile("|".join(_HEADINGS.values()))
_SIGN = re.compile(rf"^\s*+(?:{_HEADING.pattern})", re.MULTILINE)
_VARIANT = re.compile(
    r"(?:(?:6\+|[57] Card) )?(?:Hold'?em|Omaha|Stud|Razz|Courchevel|Badugi|\w+ Draw)[^($]*"
)
_LABELS = "year", "month", "day", "table"
_CHAT = ' said, "'
_LONGEST_LINE = 300  # pokerkit's patterns take time in the square of it.

# Lines that pokerkit's own patterns pass over or misread.
_PATTERNS = {
    "PokerStarsParser": {
        "ANTE_POSTING": r"^(?P<player>.+): posts the ante \D?(?P<ante>[0-9.]+)",
        "BOARD_DEALING": r"^\*{3} (FIRST )?(FLOP|TURN|RIVER) \*{3} .*\[(?P<cards>[^][]+)\]$",
    },
    "AbsolutePokerParser": {
        "BLIND_OR_STRADDLE_POSTING": (
            r"^(?P<player>.+) - Posts ((small|big) blind |dead )?\D?(?P<blind_or_straddle>[0-9.,]+)"
        ),
    },
}


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    with needs_extra("poker", f"{file}: reading a poker site's hands"):
        import pokerkit  # noqa: F401
    first_lines: dict[int, int] = {}
    for place, hand in hands_in(lines, file, _HEADING.match):
        if isinstance(hand, Skipped):
            yield hand
        elif heading := hand and _HEADING.match(hand[0]):
            try:
                record = _record(hand, heading, place)
            except InputError as error:
                yield Skipped(place, str(error))
                continue
            # Two players' exports may have been joined into one file.
            first = first_lines.setdefault(hash((heading[0], *record.moves)), place.line)
            yield (
                record if first == place.line else Skipped(place, f"the same hand as line {first}")
            )
        elif any(line.startswith("Seat ") for line in hand):
            yield Skipped(place, "a hand lacks its first line, which names the site and the game")


def _record(lines: list[str], heading: re.Match[str], place: Place) -> GameRecord:
    site = heading.lastindex or 1
    parser = _parser_class([*_HEADINGS][site - 1])()
    text = "\n".join(line[:_LONGEST_LINE] for line in lines if _CHAT not in line)
    text = text.replace("Hold’em", "Hold'em")
    named = _VARIANT.search(text)
    if named and (named[0].startswith("6+") or not parser.VARIANT.search(text)):
        raise other_variant(named[0].partition(" - ")[0].strip())
    try:
        history = parser._parse(text, _number)  # noqa: SLF001 (its public way prints tracebacks)
    except KeyError as error:
        raise InputError(f"{quote(error.args[0])} plays, but has no seat or stack") from None
    except (ValueError, ArithmeticError, IndexError, AssertionError) as error:
        raise InputError(f"pokerkit cannot read this hand: {error}") from None
    fields = {key: _plain(value) for key, value in vars(history).items() if value is not None}
    return record_of(fields | {"actions": parser.actions, "hand": heading[site]}, place)


@cache
def _parser_class(name: str) -> Any:
    """Adapt one of pokerkit's parsers, so that it parses a hand and leaves the replay to us."""
    from pokerkit import notation

    base = getattr(notation, name)

    class Parser(base):  # type: ignore[misc, valid-type]
        # Of a hand's further fields, only these are used.
        VARIABLES = {key: value for key, value in base.VARIABLES.items() if key in _LABELS}  # noqa: RUF012
        PLAYER_VARIABLES: dict[str, Any] = {}  # noqa: RUF012

        def _parse_actions(self, *arguments: Any) -> list[str]:
            self.actions = super()._parse_actions(*arguments)
            return []

        def _parse_players(self, text: str) -> Any:
            """Whoever sits out after the antes gets theirs back."""
            return super()._parse_players(text) - {*re.findall("(?m)^(.+) - Ante returned", text)}

    for attribute, pattern in _PATTERNS.get(name, {}).items():
        setattr(Parser, attribute, re.compile(pattern))
    return Parser


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return float(value) if isinstance(value, Decimal) else value


READER = Reader(lambda start: bool(_SIGN.search(start)), _read, also_in=("log", "txt"))
