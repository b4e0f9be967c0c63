"""Reading bridge games in Portable Bridge Notation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from socialpref.base.errors import InputError, quote, warn
from socialpref.logs.record import GameRecord, Place, Reader, Skipped

from .boards import MAX_ENTRIES, NO_PLAY, board_record, complete_deal
from .contracts import SEAT_NAMES, Contract, read_seat, settle_auction
from .deck import NAMES, SUIT_STRIDE, read_card, read_hand

_SEATS = len(SEAT_NAMES)
_NAME_TAGS = ("north", "east", "south", "west")
_EXTRA_TAGS = ("event", "date", "board", "room")
_SECTIONS = ("auction", "play")
_TAGS = {*_NAME_TAGS, *_EXTRA_TAGS, *_SECTIONS, "deal", "contract", "declarer"}

_TAG = r'\[\s*+(?P<tag>\w++)\s*+["“](?P<value>.*?)["”]\s*+\]'
_PLAIN_LINE = re.compile(r'\[(\w++) "([^"]*+)"\]\s*+|([\w*-][\w\s*-]*+)')
_PIECE = re.compile(
    _TAG
    + r"""|(?P<damaged>\[.*)
    |\{[^}]*+\}|(?P<unclosed>\{.*)|;.*
    |(?P<data>(?:[^[{;"]++|"[^"]*+"?)++)""",
    re.VERBOSE | re.DOTALL,
)
_SIGN_OF_PBN = re.compile(r'^(%\s*PBN|[ \t]*\[(Event|Board|Deal) +")', re.MULTILINE | re.IGNORECASE)
_ESCAPE = re.compile(r'\\(["\\])')
# Notes, annotations, marks of an irregular call or lead, and the end-of-file mark of DOS.
_ANNOTATION = re.compile(r"=\d++=|\$\d++|[!?\x1a]++|\^[A-Za-z]")
_END, _NOT_PLAYED = "*", ("-", "--", "+")


@dataclass
class _Block:
    """The tags between two empty lines, and the entries that follow ``Auction`` and ``Play``."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    entries: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _SECTIONS})
    fault: str | None = None


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    latest: dict[str, str] = {}
    lasting: dict[str, str] = {}
    for block in _blocks(lines):
        _inherit(block.tags, latest, lasting)
        place = Place(file, block.line)
        if block.fault:
            yield Skipped(place, block.fault)
        elif "deal" in block.tags or "board" in block.tags:
            try:
                yield _record(block, place)
            except InputError as error:
                yield Skipped(place, str(error))
        elif block.entries["play"]:
            warn(f'{place}: play that belongs to no board is left out; [Deal "#"] repeats a deal')


def _blocks(lines: Iterable[str]) -> Iterator[_Block]:
    block, section = None, None
    for number, kind, text in _pieces(lines):
        # Files that were joined may have no empty line between two games.
        if block and (kind == "empty" or kind in block.tags):
            yield block
            block, section = None, None
        if kind == "data":
            if section is not None and len(section) <= MAX_ENTRIES:
                section += text.split()
        elif kind != "empty":
            block = block or _Block(number)
            section = block.entries.get(kind)
            if kind in _TAGS:
                block.tags[kind] = (
                    _ESCAPE.sub(r"\1", text.strip()) if "\\" in text else text.strip()
                )
            elif kind == "fault":
                block.fault = block.fault or text
    if block:
        yield block


def _pieces(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """The file without its comments, as (line, kind, text).

    A kind is one of ``_TAGS``, or ``other`` for any other tag, ``data``, ``empty`` or ``fault``.
    """
    comment_start = 0
    for number, line in enumerate(lines, 1):
        if comment_start:
            _, closed, line = line.partition("}")
            comment_start = 0 if closed else comment_start
        elif plain := _PLAIN_LINE.fullmatch(line):  # One tag, or only data: nearly every line.
            tag, value, data = plain.groups()
            yield (number, "data", data) if data else (number, _kind(tag), value)
            continue
        elif not line.strip():
            yield number, "empty", ""
        elif line.startswith("%"):
            continue
        for piece in _PIECE.finditer(line):
            if piece["tag"]:
                yield number, _kind(piece["tag"]), piece["value"]
            elif piece["data"]:
                yield number, "data", _ANNOTATION.sub(" ", piece["data"])
            elif piece["unclosed"]:
                comment_start = number
            elif piece["damaged"]:
                yield number, *_damaged(piece["damaged"].strip(), number)
    if comment_start:
        yield comment_start, "fault", f"the comment on line {comment_start} is never closed"


@lru_cache(maxsize=256)
def _kind(tag: str) -> str:
    return tag.lower() if tag.lower() in _TAGS else "other"


def _damaged(text: str, line: int) -> tuple[str, str]:
    """Only a damaged tag that would have been used spoils its game."""
    if _kind(re.split(r"\W", text[1:].lstrip(), maxsplit=1)[0]) == "other":
        return "other", ""
    return "fault", f'{quote(text)} on line {line} should read [Tag "value"]'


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


def _record(block: _Block, place: Place) -> GameRecord:
    tags, entries = block.tags, block.entries["play"]
    if not entries or entries[0] == _END or set(entries) <= {_END, *_NOT_PLAYED}:
        raise InputError(NO_PLAY)
    hands = _read_deal(tags.get("deal", ""))
    first_column = read_seat(tags["play"], "the Play tag")
    contract, declarer = _contract(block, first_column)
    # A complete play needs no end mark, so whatever follows it is other text.
    entries = entries[: _SEATS * max(hand.bit_count() for hand in hands)]
    cards = _in_order(entries, first_column, (declarer + 1) % _SEATS, contract.trumps)
    if not cards:
        raise InputError("the opening lead is not recorded")
    names = [tags.get(tag, "") for tag in _NAME_TAGS]
    extra = {tag: tags[tag] for tag in _EXTRA_TAGS if tags.get(tag)}
    return board_record(hands, contract, declarer, cards, names, extra, place)


def _read_deal(text: str) -> list[int]:
    first, _, rest = text.partition(":")
    written = rest.split()
    if len(written) != _SEATS:
        raise InputError(f"the Deal tag must give a seat and four hands, not {quote(text)}")
    start = read_seat(first, "the first seat of the deal")
    hands = [0 if hand == "-" else read_hand(hand) for hand in written]
    return complete_deal(hands[-start:] + hands[:-start])


def _contract(block: _Block, first_column: int) -> tuple[Contract, int]:
    tags = block.tags
    if not tags.get("contract"):
        calls = [call for call in block.entries["auction"] if call not in (_END, "+")]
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
