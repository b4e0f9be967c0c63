"""What a list says of each game, and finding games by it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Bools, Ints
from socialpref.display.wording import some
from socialpref.files.spelling import tidy
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.data.renumbering import in_order_of_appearance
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
    players, by_seat = played.players, one_name_a_seat(played.players, game.seat_names)
    winners = some([by_seat[seat] for seat in end.winners()])
    result = f"won by {winners}" if winners else "no winner" if end.is_over else "unfinished"
    sheet = {"contract": "", "result": result, "remark": ""}
    setup = record.setup if isinstance(record.setup, dict) else {}
    sheet |= game._score_sheet(end, {**record.extra, **setup})
    labels = _labels(record.extra)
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


class Games(NamedTuple):
    """N games, from 0. Only these columns are in memory, so N may be millions.

    Attributes:
        seats: Who played, as indices into ``names``, or -1: ``(N, m)``.
        file: Indices into ``files``, or -1: ``(N,)``.
        labels: Gives the further keys of a game's record, without replaying it.
    """

    names: Sequence[str]
    seats: NDArray[np.int32]
    files: Sequence[str]
    file: NDArray[np.int32]
    labels: Callable[[int], Mapping[str, Any]]
    replay: Callable[[int], Replay]


class _Column(NamedTuple):
    """A text for each game, as an index into the distinct ones."""

    texts: Collection[str]
    codes: NDArray[np.int32]

    def where(self, matches: Callable[[str], bool]) -> Bools:
        return np.fromiter(map(matches, self.texts), np.bool_, len(self.texts))[self.codes]


class Catalogue:
    """Games by number, from 1.

    Attributes:
        players: Every name, in order. A player's number in an address is their place here.
    """

    def __init__(self, games: Games) -> None:
        self._games = games
        self.players = in_natural_order(games.names)
        self.number_of = {name: number for number, name in enumerate(self.players)}
        self._seats = np.array([*map(self.number_of.get, games.names), -1], np.int32)[games.seats]
        self._files = _Column([*(Path(file).name for file in games.files), ""], games.file)
        self.files = self.files_of(np.arange(len(self)) + 1)
        self._seats.sort(axis=1)
        self._is_first = np.diff(self._seats, prepend=-1) > 0  # Not a later seat of the same name.
        game, seat = np.nonzero(self._is_first)
        player = self._seats[game, seat]
        self._starts = starts_of(np.bincount(player))
        self._by_player = (game[np.argsort(player, kind="stable")] + 1).astype(np.int32)

    def __len__(self) -> int:
        return len(self._seats)

    def __getitem__(self, number: int) -> Listing:
        return listing_of(self._games.replay(number - 1))

    def named(self, text: str) -> list[str]:
        """The players with this in their names."""
        wanted = tidy(text).casefold()
        return [name for name in self.players if wanted in name.casefold()]

    def games_of(self, name: str) -> Ints:
        player = self.number_of[name]
        return self._by_player[self._starts[player] : self._starts[player + 1]].astype(np.int64)

    def shared(self, one: str, other: str) -> Ints:
        fewer, more = sorted((one, other), key=lambda name: len(self.games_of(name)))
        games = self.games_of(fewer)
        seats = (self._seats[games - 1] == self.number_of[more]).sum(axis=1)
        return games[np.flatnonzero(seats > (one == other))]

    def met(self, name: str) -> dict[str, int]:
        """How many games a player shared with each of the others, and with their copies."""
        rows = self.games_of(name) - 1
        players, games = np.unique(self._seats[rows][self._is_first[rows]], return_counts=True)
        met = {
            self.players[player]: int(count) for player, count in zip(players, games, strict=True)
        }
        met[name] = len(self.shared(name, name))
        return {other: count for other, count in met.items() if count}

    def files_of(self, numbers: Ints) -> list[str]:
        names, codes = [*self._files.texts], self._files.codes[numbers - 1].astype(np.int64)
        return [*dict.fromkeys(names[code] for code in in_order_of_appearance(codes))]

    def find(self, search: Search) -> Ints:
        is_found = np.ones(len(self), np.bool_)
        for text in filter(None, (search.player.strip(), search.other.strip())):
            alike = self.named(text)
            names = [name for name in alike if name.casefold() == tidy(text).casefold()] or alike
            is_theirs = np.zeros(len(self), np.bool_)
            for name in names:
                is_theirs[self.games_of(name) - 1] = True
            is_found &= is_theirs
        if board := _board(search.board):
            is_found &= self._labels["board"].where(lambda it: board in (it, it.lstrip("oc")))
        if event := search.event.strip().casefold():
            in_file = self._files.where(lambda name: event in name.casefold())
            is_found &= in_file | self._labels["event"].where(lambda it: event in it)
        if date := _date(search.date):
            is_found &= self._labels["date"].where(lambda it: it.startswith(date))
        return np.flatnonzero(is_found) + 1

    @cached_property
    def _labels(self) -> dict[str, _Column]:
        """Each in the form in which it is compared. They are read for the first search by one."""
        forms = {"board": _board, "event": str.casefold, "date": _date}
        texts = {key: {"": 0} for key in forms}
        codes = {key: np.zeros(len(self), np.int32) for key in forms}
        for game in range(len(self)):
            if extra := self._games.labels(game):
                labels = _labels(extra)
                for key, form in forms.items():
                    codes[key][game] = texts[key].setdefault(form(labels[key]), len(texts[key]))
        return {key: _Column(texts[key], codes[key]) for key in forms}


def _labels(extra: Mapping[str, Any]) -> dict[str, str]:
    labels = {key: _label(extra.get(key)) for key in ("event", "date", "board", "room")}
    labels["date"] = re.sub(r"(\.(00|\?\?))+$", "", labels["date"])  # PBN's unknown month and day
    return labels


def _label(value: Any) -> str:
    """PBN writes question marks for what is not known."""
    text = str(value).strip() if isinstance(value, str | int) else ""
    return text if text.strip("?.") else ""


def _board(text: str) -> str:
    """LIN puts the room, ``o`` or ``c``, before a match's boards."""
    return text.strip().casefold().lstrip("0") or text.strip()


def _date(text: str) -> str:
    """Each part ends in a space, so that one date starts another only by whole parts."""
    parts = re.findall(r"[0-9]+|[^\W0-9]+", text.casefold())
    return "".join(f"{part.lstrip('0')} " for part in parts)
