"""Reading the logs of the Annual Computer Poker Competition, a ``STATE:`` line for each hand."""

import re
from collections.abc import Iterable, Iterator

from socialpref.base.errors import InputError, quote
from socialpref.files.spelling import tidy
from socialpref.logs import GameRecord, Place, Reader, Skipped

from .notation import move_name, read_cards

_HAND = re.compile(r"STATE:([0-9]+):([^:]*):([^:]*):[^:]*:(.+)")
_SIGN = re.compile(r"^\s*STATE:[0-9]+:", re.MULTILINE)
_ACTION = re.compile(r"r[0-9]{1,13}|.")
_NO_HAND = re.compile(r"#|SCORE:|$")


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    for number, line in enumerate(lines, 1):
        if not _NO_HAND.match(text := line.strip().strip("\ufeff\x1a")):
            try:
                yield _record(text, Place(file, number))
            except InputError as error:
                yield Skipped(Place(file, number), str(error))


def _record(text: str, place: Place) -> GameRecord:
    if not (found := _HAND.fullmatch(text)):
        raise InputError(f"expected STATE:hand:actions:cards:results:names, not {quote(text)}")
    names, (holes, *boards) = found[4].split("|"), found[3].split("/")
    return GameRecord(
        "poker",
        [*_moves(found[2].split("/"), boards, len(names))],
        {"players": len(names)},
        [*map(tidy, names)],
        {"cards": [hole or None for hole in holes.split("|")]},
        extra={"hand": found[1]},
        place=place,
    )


def _moves(streets: list[str], boards: list[str], players: int) -> Iterator[str]:
    """The log gives a wager as the total for the hand, and the game as that for the street."""
    if len(streets) > len(boards) + 1:
        raise InputError("the hand has more rounds of betting than its board allows")
    total = 0  # While nobody has raised, it is really the big blind, which the log does not state.
    for street, board in enumerate(["", *boards]):
        yield from map(move_name, read_cards(board))
        earlier = total
        for turn, action in enumerate(_ACTION.findall("".join(streets[street : street + 1]))):
            is_open = total == earlier
            if action == "f":
                yield "fold"
            elif action == "c":
                yield "check" if is_open and (street or turn == players - 1) else "call"
            elif action == "r":
                raise InputError("this is limit hold'em; only no-limit hold'em is read")
            elif action[0] == "r":
                total, verb = int(action[1:]), "bet" if street and is_open else "raise to"
                yield f"{verb} {total - earlier}{'-bb' if street and not earlier else ''}"
            else:
                raise InputError(f"{quote(action)} is no action; ACPC logs have f, c and r")


READER = Reader(lambda start: bool(_SIGN.search(start)), _read, also_in=("log", "txt"))
