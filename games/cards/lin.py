"""Reading bridge games in Bridge Base Online's LIN format, a run of ``tag|value|`` pairs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_LINE_LENGTH
from socialpref.logs import GameRecord, Place, Reader, Skipped

from .boards import MAX_ENTRIES, NO_PLAY, board_record, complete_deal, read_lettered_hand
from .contracts import SEAT_NAMES, settle_auction
from .deck import NAMES, plain, read_card

_SEATS = len(SEAT_NAMES)
_SOUTH = SEAT_NAMES.index("S")  # Names, hands and dealers all count from South.
_STARTS_WITH_TAG = re.compile(r"\s*+(pn|qx|md|mb|pc|pg|st|vg)\|", re.IGNORECASE)
_SIGN_OF_LIN = re.compile(r"(\||%7C|^|lin=)(md|vg|qx)(\||%7C)", re.MULTILINE | re.IGNORECASE)
_LINK = re.compile(r"\s*+https?://\S*?[?&]lin=")
_CALL = re.compile(r"[1-7](?:NT?|[CDHS])|PASS|R?DBL|XX|[^-!*]")


@dataclass
class _Board:
    line: int
    label: str = ""  # In a match, o1 and c1 are board 1 in the open and the closed room.
    deal: str | None = None
    names: str = ""
    number: str = ""  # Outside a match, the heading has it.
    claim: str = ""  # declarer's tricks
    calls: list[str] = field(default_factory=list)
    cards: list[str] = field(default_factory=list)


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    for board in _boards(lines):
        place = Place(file, board.line)
        try:
            yield _record(board, place)
        except InputError as error:
            yield Skipped(place, str(error))


def _boards(lines: Iterable[str]) -> Iterator[_Board]:
    board, names = None, ""
    for number, tag, value in _pairs(lines):
        if board and (tag == "qx" or (tag == "md" and (board.deal is not None or board.cards))):
            yield board
            board = None
        if tag == "pn":
            names = value
        elif tag in ("qx", "md", "mb", "pc"):
            board = board or _Board(number)
            if not board.cards:  # Names that come later are those of the next board.
                board.names = names
            _add(board, tag, value)
        elif board and tag == "ah":
            board.number = value.removeprefix("Board ")
        elif board and tag == "mc":
            board.claim = value
        elif board and tag in ("ub", "up") and value.isdecimal() and len(value) < 4:
            undone = board.calls if tag == "ub" else board.cards
            del undone[max(len(undone) - int(value), 0) :]
    if board:
        yield board


def _add(board: _Board, tag: str, value: str) -> None:
    if tag == "qx":
        board.label = value
    elif tag == "md":
        board.deal = value
    elif tag == "mb" and len(board.calls) <= MAX_ENTRIES:
        board.calls += _CALL.findall(plain(value))
    elif tag == "pc" and value and len(board.cards) <= MAX_ENTRIES:
        card = read_card(value)
        board.cards.append(value if card is None else NAMES[card])


def _pairs(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Each (line, tag, value). A line may break anywhere, and may lack its last bar."""
    tag, unfinished, number = None, "", 0
    for number, line in enumerate(lines, 1):
        text = line.rstrip("\r\n")
        if link := _LINK.match(text):
            text = unquote(text[link.end() :])
        if _STARTS_WITH_TAG.match(text):
            if tag:
                yield number - 1, tag, unfinished.strip()
            tag, unfinished = None, ""
        *fields, unfinished = (unfinished + text).split("|")
        if len(unfinished) > MAX_LINE_LENGTH // 256:
            unfinished = ""  # Only a comment can be this long, and copying it would be slow.
        for text in map(str.strip, fields):
            if tag:
                yield number, tag, text
            tag = None if tag else _tag_in(text)
    if tag:
        yield number, tag, unfinished.strip()


def _tag_in(text: str) -> str | None:
    """Passing over stray text, or what precedes a board's first tag, keeps the pairs in step."""
    letters = text[-2:].lower()
    is_tag = len(text) == 2 and text.isalpha()
    return letters if is_tag or letters in ("pn", "qx", "md") else None


def _record(board: _Board, place: Place) -> GameRecord:
    if not board.cards:
        raise InputError(NO_PLAY)
    deal = plain(board.deal or "")
    written = deal[1:].removesuffix(",").split(",")
    if deal[:1] not in ("1", "2", "3", "4") or len(written) > _SEATS:
        raise InputError(f"md must give a dealer from 1 to 4 and the hands, not {quote(deal)}")
    hands = complete_deal([read_lettered_hand(hand) for hand in _from_north(written)])
    contract, declarer = settle_auction(_SOUTH + int(deal[0]) - 1, board.calls)
    names = [name.strip() for name in board.names.split(",")]
    if board.label.lower().startswith("c") and len(names) >= 2 * _SEATS:
        names = names[_SEATS:]
    labels = {"board": board.label or board.number, "result": board.claim}
    extra = {key: text for key, text in labels.items() if text}
    return board_record(hands, contract, declarer, board.cards, _from_north(names), extra, place)


def _from_north(from_south: list[str]) -> list[str]:
    padded = (from_south + [""] * _SEATS)[:_SEATS]
    return padded[_SOUTH:] + padded[:_SOUTH]


READER = Reader(recognises=lambda start: bool(_SIGN_OF_LIN.search(start)), read=_read)
