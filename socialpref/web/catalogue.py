"""What a list says of each game, and finding games by it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from socialpref.display.wording import some
from socialpref.files.spelling import tidy
from socialpref.inference.data.names import one_name_a_seat
from socialpref.logs.replay import Replay
from socialpref.report.roster import in_natural_order


class Listing(NamedTuple):
    """One game in a list. What its log does not say is empty."""

    game: str
    seats: Sequence[str]
    players: Sequence[str]
    moves: int
    file: str
    line: int
    event: str
    date: str
    board: str
    room: str
    contract: str
    result: str
    remark: str

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.file else ""

    @property
    def title(self) -> str:
        """What people would call it."""
        board = self.board and f"Board {self.board}"
        date = "" if self.date in self.event.split() else self.date
        return ", ".join(filter(None, [board, self.room, self.event, date])) or self.place


def listing_of(played: Replay) -> Listing:
    record, game, end = played.record, played.game, played.state(len(played.codes))
    players = one_name_a_seat(played.players, game.seat_names)[0]
    winners = some([players[seat] for seat in end.winners()])
    result = f"won by {winners}" if winners else "no winner" if end.is_over else "unfinished"
    sheet = {"contract": "", "result": result, "remark": ""}
    setup = record.setup if isinstance(record.setup, dict) else {}
    sheet |= game._score_sheet(end, {**record.extra, **setup})
    labels = {key: _label(record.extra.get(key)) for key in ("event", "date", "board", "room")}
    labels["date"] = re.sub(r"(\.(00|\?\?))+$", "", labels["date"])  # PBN's unknown month and day
    file, line = record.place or ("", 0)
    name, moves = Path(file).name, len(played.codes)
    return Listing(str(game), game.seat_names, players, moves, name, line, **labels, **sheet)


@dataclass(frozen=True)
class Search:
    """What games must match, whatever the case. An empty field matches any.

    Attributes:
        player: A whole name or, if no one has that, part of one. So too ``other``.
        board: The whole of it, so that 7 does not find 17.
        event: Part of the event, or of the file's name.
        date: Its start, such as ``2004-06``, with any separators.
    """

    player: str = ""
    other: str = ""
    board: str = ""
    event: str = ""
    date: str = ""


class Catalogue:
    """Games by number, from 1.

    Attributes:
        players: Every name, in order. A player's number in an address is their place here.
    """

    def __init__(self, listings: Sequence[Listing]) -> None:
        self._listings = listings
        games = defaultdict(list)
        for number, listing in enumerate(listings, 1):
            for name in listing.players:
                games[name].append(number)
        self.games_of: Mapping[str, Sequence[int]] = dict(games)
        self.players = in_natural_order(games)
        self.number_of = {name: number for number, name in enumerate(self.players)}
        self.files = list(dict.fromkeys(listing.file for listing in listings))

    def __len__(self) -> int:
        return len(self._listings)

    def __getitem__(self, number: int) -> Listing:
        return self._listings[number - 1]

    def named(self, text: str) -> list[str]:
        """The players with this in their names."""
        wanted = tidy(text).casefold()
        return [name for name in self.players if wanted in name.casefold()]

    def shared(self, one: str, other: str) -> list[int]:
        return sorted(set(self.games_of[one]).intersection(self.games_of[other]))

    def find(self, search: Search) -> list[int]:
        numbers = set(range(1, len(self) + 1))
        for text in filter(None, (search.player.strip(), search.other.strip())):
            alike = self.named(text)
            names = [name for name in alike if name.casefold() == tidy(text).casefold()] or alike
            numbers &= {number for name in names for number in self.games_of[name]}
        board, event = _board(search.board), search.event.strip().casefold()
        date = _date(search.date)

        def matches(it: Listing) -> bool:
            return (
                (not board or board in (_board(it.board), _board(it.board).lstrip("oc")))
                and (not event or event in it.event.casefold() or event in it.file.casefold())
                and (not date or _date(it.date)[: len(date)] == date)
            )

        return [number for number in sorted(numbers) if matches(self[number])]


def _label(value: Any) -> str:
    """PBN writes question marks for what is not known."""
    text = str(value).strip() if isinstance(value, str | int) else ""
    return text if text.strip("?.") else ""


def _board(text: str) -> str:
    """LIN puts the room, ``o`` or ``c``, before a match's boards."""
    return text.strip().casefold().lstrip("0") or text.strip()


def _date(text: str) -> list[str]:
    return [part.lstrip("0") for part in re.findall(r"[0-9]+|[^\W0-9]+", text.casefold())]
