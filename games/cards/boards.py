"""What the readers of bridge files share: from a board's parts to a record."""

from collections.abc import Mapping, Sequence

from socialpref.base.errors import InputError
from socialpref.logs.record import GameRecord, Place

from .contracts import SEAT_NAMES, Contract
from .deck import FULL_DECK, RANKS, write_hand

NO_PLAY = "no card play is recorded"
MAX_ENTRIES = 1_000  # calls or cards in one board, notes and marks included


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
) -> GameRecord:
    """``hands`` and ``names`` are in the order N, E, S, W."""
    sizes = {hand.bit_count() for hand in hands}
    is_end_position = len(sizes) == 1 and max(sizes) < len(RANKS)
    return GameRecord(
        game="bridge",
        moves=cards,
        options={"cards": max(sizes)} if is_end_position else {},
        players=names if any(names) else None,
        setup={
            "deal": [write_hand(hand) for hand in hands],
            "contract": str(contract),
            "declarer": SEAT_NAMES[declarer],
        },
        extra=extra,
        place=place,
    )
