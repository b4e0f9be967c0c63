"""Bridge's seats and contracts, and how an auction leads to one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from socialpref.base.errors import InputError, quote

from .deck import SUIT_CARDS, SUITS, plain

SEAT_NAMES = ("N", "E", "S", "W")

_SEAT_WORDS = ("NORTH", "EAST", "SOUTH", "WEST")
_SEATS = {name: seat for names in (SEAT_NAMES, _SEAT_WORDS) for seat, name in enumerate(names)}
_CONTRACT = re.compile(r"([1-7]?)(NT?|[CDHS])(X{0,2})")
_DOUBLES = {"D": "X", "X": "X", "DBL": "X", "R": "XX", "XX": "XX", "RDBL": "XX"}
_PASSES = ("P", "PASS", "AP")


class Contract(NamedTuple):
    """An end position has a strain but no level."""

    level: int | None
    strain: str
    doubled: str = ""

    @classmethod
    def read(cls, text: object) -> "Contract":
        found = _CONTRACT.fullmatch(plain(text)) if isinstance(text, str) else None
        if not found:
            raise InputError(f"{quote(text)} is no contract like 3NT or 4HX")
        level, strain, doubled = found.groups()
        return cls(int(level) if level else None, "NT" if strain == "N" else strain, doubled)

    @property
    def trumps(self) -> int:
        return 0 if self.strain == "NT" else SUIT_CARDS[SUITS.index(self.strain)]

    def __str__(self) -> str:
        return f"{self.level or ''}{self.strain}{self.doubled}"


def read_seat(text: object, role: str) -> int:
    seat = _SEATS.get(text.strip().upper()) if isinstance(text, str) else None
    if seat is None:
        raise InputError(f"{role} must be N, E, S or W, not {quote(text)}")
    return seat


def settle_auction(dealer: int, calls: Iterable[str]) -> tuple[Contract, int]:
    """The last bid, and its declarer: the first of that side to name the strain."""
    contract, declarer = None, dealer
    first_to_name: dict[tuple[int, str], int] = {}
    for turn, call in enumerate(map(plain, calls), dealer):
        if call in _DOUBLES:
            contract = contract and contract._replace(doubled=_DOUBLES[call])
        elif call not in _PASSES:
            if not (call[:1].isdigit() and _CONTRACT.fullmatch(call)):
                raise InputError(f"the auction has {quote(call)}, which is no call")
            contract = Contract.read(call)
            declarer = first_to_name.setdefault((turn % 2, contract.strain), turn % len(SEAT_NAMES))
    if contract is None:
        raise InputError("cards are played, but no contract is given or bid")
    return contract, declarer
