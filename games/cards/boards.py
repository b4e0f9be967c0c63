"""What the readers of bridge files share: from a board's parts to a record."""

import re
from collections.abc import Mapping, Sequence

from socialpref.base.errors import InputError, quote
from socialpref.logs import GameRecord, Place

from .contracts import SEAT_NAMES, Contract
from .deck import FULL_DECK, RANKS, SUITS, read_hand, write_hand

NO_PLAY = "no card play is recorded"
MAX_ENTRIES = 1_000  # calls or cards in one board, notes and marks included

_HAND = re.compile(r"(?:[SHDC][^SHDC]*+)*+")
_HOLDING = re.compile(r"([SHDC])([^SHDC]*+)")


def read_lettered_hand(text: str) -> int:
    if not _HAND.fullmatch(text):
        raise InputError(f"{quote(text)} is no hand like S25H79TD35AC357JA")
    holdings = dict(_HOLDING.findall(text))
    return read_hand(".".join(holdings.get(suit, "") for suit in SUITS[::-1]))


def is_end_position(hands: Sequence[int]) -> bool:
    sizes = {hand.bit_count() for hand in hands}
    return len(sizes) == 1 and max(sizes) < len(RANKS)


def complete_deal(hands: Sequence[int]) -> list[int]:
    """Files may leave out one hand, which is then the rest of the deck."""
    missing = [SEAT_NAMES[seat] for seat, hand in enumerate(hands) if not hand]
    if len(missing) > 1:
        raise InputError(f"the deal does not give the hands of {', '.join(missing)}")
    north, east, south, west = hands
    return [hand or FULL_DECK & ~(north | east | south | west) for hand in hands]


def board_record(
    hands: Sequence[int],
    contract: Contract,
    declarer: int,
    cards: Sequence[str],
    names: Sequence[str],
    extra: Mapping[str, str],
    place: Place,
    leader: int | None = None,
) -> GameRecord:
    """``hands`` and ``names`` are in the order N, E, S, W."""
    setup = {
        "deal": [write_hand(hand) for hand in hands],
        "contract": str(contract),
        "declarer": SEAT_NAMES[declarer],
    }
    if leader is not None and leader != (declarer + 1) % len(SEAT_NAMES):
        setup["leader"] = SEAT_NAMES[leader]
    return GameRecord(
        game="bridge",
        moves=cards,
        options={"cards": hands[0].bit_count()} if is_end_position(hands) else {},
        players=names if any(names) else None,
        setup=setup,
        extra=extra,
        place=place,
    )
