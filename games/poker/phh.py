"""Reading the Poker Hand History format: TOML, with a table for each hand if there are several."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.files.spelling import tidy
from socialpref.logs import GameRecord, Place, Reader, Skipped

from .histories import hands_in, other_variant
from .layout import BOARD_SIZE, wager
from .notation import MAX_CHIPS, hundredths, move_name, read_cards
from .start import first_to_act

_TABLE = re.compile(r"\s*\[[^][,]+\]\s*(#.*)?$")
_REMARK = re.compile(r"\s*(#.*)?\s*")
_SIGN = re.compile(r"^\s*variant\s*=\s*['\"]", re.MULTILINE)
_LINE_IN_ERROR = re.compile(r"(?<=at line )[0-9]+")
_VARIANTS = {
    "FT": "fixed-limit hold'em",
    "NS": "short-deck hold'em",
    "PO": "pot-limit Omaha",
    "FO/8": "Omaha high-low",
    "F7S": "seven-card stud",
    "F7S/8": "seven-card stud high-low",
    "FR": "razz",
    "N2L1D": "deuce-to-seven single draw",
    "F2L3D": "deuce-to-seven triple draw",
    "FB": "badugi",
}


def record_of(hand: Mapping[str, Any], place: Place) -> GameRecord:
    """Make a record from the fields of one hand, or raise ``InputError``."""
    if (variant := str(_field(hand, "variant", str))) != "NT":
        raise other_variant(_VARIANTS.get(variant, variant))
    stacks = _field(hand, "starting_stacks", list)
    seats = len(stacks)
    names = _by_seat(hand, "players", seats) if "players" in hand else [""] * seats
    names = [tidy(str(name)) or f"seat {seat}" for seat, name in enumerate(names)]
    antes, blinds = (_by_seat(hand, key, seats) for key in ("antes", "blinds_or_straddles"))
    if seats == 2:  # The format lists the small blind first, and there the button posts it.
        antes, blinds = antes[::-1], blinds[::-1]
    # A blind below 0 is a newcomer's post, which does not change who acts first.
    posts = [isinstance(blind, int | float) and blind < 0 for blind in blinds]
    blinds = [-blind if is_post else blind for blind, is_post in zip(blinds, posts, strict=True)]
    play = _Play([hundredths(blind, "a blind") for blind in blinds], names)
    first = first_to_act([0 if post else bet for bet, post in zip(play.bets, posts, strict=True)])
    for action in _field(hand, "actions", list):
        play.add(str(action))
    setup = {
        "stacks": [MAX_CHIPS if stack == math.inf else stack for stack in stacks],
        "blinds": blinds,
        "antes": antes,
        "min_bet": _field(hand, "min_bet", int | float),
        **play.cards,
    }
    setup |= {"first": first} if any(posts) else {}
    setup |= {"ante_trimming": True} if hand.get("ante_trimming_status") and any(antes) else {}
    return GameRecord(
        "poker",
        play.moves,
        {"players": seats},
        names,
        setup,
        extra=_labels(hand),
        place=place,
        moved_by=play.moved_by,
    )


class _Play:
    """A hand's actions so far, in the game's notation."""

    def __init__(self, blinds: list[int], names: list[str]) -> None:
        self.bets, self._names = blinds, names
        self.moves: list[str] = []
        self.moved_by: list[str] = []
        self.cards: dict[str, list[str | None]] = {}
        self._board = 0

    def add(self, action: str) -> None:
        match action.partition("#")[0].split():
            case [player, "f"]:
                self._move(self._seat(player), "fold")
            case [player, "cc"]:
                seat, top = self._seat(player), max(self.bets)
                self._move(seat, "check" if self.bets[seat] == top else "call")
                self.bets[seat] = top
            case [player, "cbr", amount]:
                seat, size = self._seat(player), _amount(amount)
                self._move(seat, move_name(wager(size, any(self.bets))))
                self.bets[seat] = size
            case ["d", "db", cards]:
                self._deal(read_cards(cards))
            case ["d", "dh", player, cards]:
                self._note("cards", self._seat(player), cards)
            case [player, "sm", cards] if cards != "-":
                self._note("shown", self._seat(player), cards)
            case [] | [_, "sm"] | [_, "sm", "-"]:
                pass
            case _:
                raise InputError(f"{quote(action)} is no action in hold'em")

    def _move(self, seat: int, move: str) -> None:
        self.moves.append(move)
        self.moved_by.append(self._names[seat])

    def _deal(self, cards: tuple[int, ...]) -> None:
        """Of a board that is run twice, the first is kept."""
        cards = cards[: BOARD_SIZE - self._board]
        self._board += len(cards)
        self.moves += map(move_name, cards)
        self.moved_by += [""] * len(cards)
        self.bets = [0] * len(self.bets)

    def _note(self, key: str, seat: int, cards: str) -> None:
        if read_cards(cards):
            known = self.cards.setdefault(key, [None] * len(self._names))
            # Hole cards may be dealt one at a time.
            known[seat] = (known[seat] or "") + cards if key == "cards" else cards

    def _seat(self, player: str) -> int:
        if not (re.fullmatch("p[0-9]{1,2}", player) and 0 < int(player[1:]) <= len(self._names)):
            raise InputError(f"{quote(player)} is none of the players p1 to p{len(self._names)}")
        return int(player[1:]) - 1


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    for place, hand in hands_in(lines, file, _TABLE.match):
        if isinstance(hand, Skipped):
            yield hand
        elif not all(map(_REMARK.fullmatch, hand)):
            try:
                yield record_of(_parsed(hand, place), place)
            except InputError as error:
                yield Skipped(place, str(error))


def _parsed(lines: list[str], place: Place) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(["", *lines[1:]] if _TABLE.match(lines[0]) else lines))
    except (ValueError, RecursionError) as error:
        cause = _LINE_IN_ERROR.sub(lambda line: str(int(line[0]) + place.line - 1), str(error))
        raise InputError(f"not valid TOML: {cause}") from None


def _field(hand: Mapping[str, Any], key: str, kind: Any) -> Any:
    if key not in hand:
        raise InputError(f"the hand has no {key}")
    if not isinstance(hand[key], kind):
        raise InputError(f"{key} cannot be {quote(hand[key])}")
    return hand[key]


def _by_seat(hand: Mapping[str, Any], key: str, seats: int) -> list[Any]:
    values: list[Any] = _field(hand, key, list)
    if len(values) != seats or seats < 2:
        raise InputError(f"the hand has {seats} starting_stacks and {len(values)} {key}")
    return values


def _amount(text: str) -> int:
    try:
        amount = float(text.replace(",", ""))
    except ValueError:
        raise InputError(f"{quote(text)} is no amount") from None
    return hundredths(amount, "a bet")


def _labels(hand: Mapping[str, Any]) -> dict[str, str]:
    day = [hand.get(key) for key in ("year", "month", "day")]
    labels = {
        "id": hand.get("hand"),
        "event": hand.get("event") or hand.get("table"),
        "date": "-".join(f"{part:02}" for part in day if isinstance(part, int)),
    }
    return {key: str(label) for key, label in labels.items() if label not in (None, "")}


READER = Reader(lambda start: bool(_SIGN.search(start)), _read)
