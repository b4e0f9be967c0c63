"""Reading bridge games in Portable Bridge Notation."""

import re
from collections.abc import Iterable, Iterator

from socialpref.base.errors import InputError, quote
from socialpref.logs import GameRecord, Place, Reader, Skipped

from .boards import NO_PLAY, board_record, complete_deal, is_end_position, read_lettered_hand
from .contracts import SEAT_NAMES, Contract, read_seat, settle_auction
from .deck import NAMES, SUIT_STRIDE, SUITS, plain, read_card, read_hand
from .pbn_syntax import LABEL_TAGS, LEAD_OUT_OF_TURN, NAME_TAGS, SKIPPED_CALL, Block, blocks

_SEATS = len(SEAT_NAMES)
_SIGN_OF_PBN = re.compile(
    r'^(%\s*PBN|[ \t]*\[\s*+((Event|Board|Deal)\s*+"|Deal\s++[NESW]:))',
    re.MULTILINE | re.IGNORECASE,
)
_END, _NOT_PLAYED = "*", ("-", "--", "+")


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    latest: dict[str, str] = {}
    lasting: dict[str, str] = {}
    previous: dict[str, str] = {}
    for block in blocks(lines):
        _inherit(block.tags, latest, lasting)
        if _is_second_room(block, previous):
            shared = ("deal", "board", "event", "date")
            block.tags = {tag: previous[tag] for tag in shared if tag in previous} | block.tags
        place = Place(file, block.line)
        if block.fault:
            yield Skipped(place, block.fault)
        elif "deal" in block.tags or "board" in block.tags:
            try:
                yield _record(block, place)
            except InputError as error:
                yield Skipped(place, str(error))
        else:
            if block.section("play"):
                yield Skipped(place, 'play that belongs to no board; [Deal "#"] repeats a deal')
            continue
        previous = block.tags


def _is_second_room(block: Block, previous: dict[str, str]) -> bool:
    """Reports of a match give the deal once, and then only what the other table did with it."""
    tags = block.tags
    if "deal" in tags or "deal" not in previous or not block.section("play"):
        return False
    is_same_board = tags.get("board") in (None, previous.get("board"))
    return is_same_board and ("contract" in tags or "auction" in tags)


def _inherit(tags: dict[str, str], latest: dict[str, str], lasting: dict[str, str]) -> None:
    """``#`` repeats a tag's last value, and ``##`` makes a value hold for the games that follow."""
    for tag, value in tags.items():
        lasting.pop(tag, None)
        if value in ("#", "##"):
            tags[tag] = latest.get(tag, "")
        elif value == "?":
            tags[tag] = ""
        if value.startswith("##"):
            tags[tag] = lasting[tag] = tags[tag].removeprefix("##")
    tags.update(lasting)
    latest.update(tags)


def _record(block: Block, place: Place) -> GameRecord:
    tags, entries = block.tags, block.section("play")
    if not entries or entries[0] == _END or set(entries) <= {_END, *_NOT_PLAYED}:
        raise InputError(NO_PLAY)
    hands = _read_deal(tags.get("deal", ""))
    first_column = read_seat(tags["play"], "the Play tag")
    contract, declarer = _contract(block, first_column)
    # In a whole deal the Play tag may only name the first column, since the rules fix the leader.
    leader = first_column if is_end_position(hands) else (declarer + 1) % _SEATS
    # A complete play needs no end mark, so whatever follows it is other text.
    entries = _until_out_of_turn(entries)[: _SEATS * max(hand.bit_count() for hand in hands)]
    cards = _in_order(entries, first_column, leader, contract.trumps)
    if not cards:
        raise InputError("the opening lead is not recorded")
    names = [tags.get(tag, "") for tag in NAME_TAGS]
    extra = {tag: tags[tag] for tag in LABEL_TAGS if tags.get(tag)}
    return board_record(hands, contract, declarer, cards, names, extra, place, leader)


def _until_out_of_turn(entries: list[str]) -> list[str]:
    """The tricks before a lead out of turn, which the game's rules cannot replay."""
    if LEAD_OUT_OF_TURN not in entries:
        return entries
    tricks = entries.index(LEAD_OUT_OF_TURN) // _SEATS
    if not tricks:
        raise InputError("the opening lead is out of turn")
    return entries[: tricks * _SEATS]


def _read_deal(text: str) -> list[int]:
    first, _, rest = text.partition(":")
    written = rest.split()
    if len(written) != _SEATS:
        raise InputError(f"the Deal tag must give a seat and four hands, not {quote(text)}")
    start = read_seat(first, "the first seat of the deal")
    hands = [_read_hand(hand) for hand in written]
    return complete_deal(hands[-start:] + hands[:-start])


def _read_hand(text: str) -> int:
    if text == "-":
        return 0
    if "." in text and plain(text[0]) in tuple(SUITS):  # Some programs name each suit.
        return read_lettered_hand(plain(text).replace(".", ""))
    return read_hand(text)


def _contract(block: Block, first_column: int) -> tuple[Contract, int]:
    tags = block.tags
    if not tags.get("contract"):
        calls = [call for call in block.section("auction") if call not in (_END, "+")]
        calls = ["Pass" if call == SKIPPED_CALL else call for call in calls]
        padding = next((at for at, call in enumerate(calls) if call != "-"), 0)
        dealer = read_seat(tags["auction"], "the Auction tag") + padding if calls else 0
        return settle_auction(dealer, calls[padding:])
    contract = Contract.read(tags["contract"])
    if not tags.get("declarer"):
        return contract, (first_column - 1) % _SEATS
    return contract, read_seat(tags["declarer"].removeprefix("^"), "the declarer")


def _in_order(entries: list[str], first_column: int, leader: int, trumps: int) -> list[str]:
    """Each row is a trick with a column for each seat. Reorder it, as far as the first gap."""
    if _END in entries:
        entries = entries[: entries.index(_END)]
    played: list[str] = []
    column = leader - first_column
    for start in range(0, len(entries), _SEATS):
        row = [*entries[start : start + _SEATS], "-", "-", "-"]
        winner = column
        for turn in range(column, column + _SEATS):
            entry = row[turn % _SEATS]
            card = read_card(entry)
            if card is None:
                if entry in _NOT_PLAYED:
                    return played
                raise InputError(
                    f"trick {start // _SEATS + 1} has {quote(entry)}, which is no card"
                )
            if turn == column:
                best = card
            elif card > best if card // SUIT_STRIDE == best // SUIT_STRIDE else trumps >> card & 1:
                winner, best = turn, card
            played.append(NAMES[card])
        column = winner
    return played


READER = Reader(recognises=lambda start: bool(_SIGN_OF_PBN.search(start)), read=_read)
