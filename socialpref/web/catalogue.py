"""What a list says of each game, and who played in which."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.display.order import in_natural_order
from socialpref.display.wording import some
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.data.renumbering import in_order_of_appearance
from socialpref.logs.record import ID_KEYS
from socialpref.logs.replay import Replay

_LETTERS_IN_A_KEY = 24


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
    id: str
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
        parts = board, self.room, self.event, date, self.id and f"id {self.id}"
        return ", ".join(filter(None, parts)) or self.place


def listing_of(played: Replay) -> Listing:
    record, game, end = played.record, played.game, played.state(len(played.codes))
    players, by_seat = played.players, one_name_a_seat(played.players, game.seat_names)
    winners = some([by_seat[seat] for seat in end.winners()])
    result = f"won by {winners}" if winners else "no winner" if end.is_over else "unfinished"
    sheet = {"contract": "", "result": result, "remark": ""}
    setup = record.setup if isinstance(record.setup, dict) else {}
    sheet |= game._score_sheet(end, {**record.extra, **setup})
    labels = labels_of(record.extra)
    file, line = record.place or ("", 0)
    name, moves = Path(file).name, len(played.codes)
    return Listing(str(game), game.seat_names, players, moves, name, line, **labels, **sheet)


class Games(NamedTuple):
    """N games, from 0. Only these columns are in memory, so N may be millions.

    Attributes:
        seats: Who played, as indices into ``names``, or -1: ``(N, m)``.
        file: Indices into ``files``, or -1: ``(N,)``.
        line: Where each starts in its file: ``(N,)``.
        labels: Gives the further keys of a game's record, without replaying it.
    """

    names: Sequence[str]
    seats: NDArray[np.int32]
    files: Sequence[str]
    file: NDArray[np.int32]
    line: Ints
    labels: Callable[[int], Mapping[str, Any]]
    replay: Callable[[int], Replay]


class Catalogue:
    """Games by number, from 1.

    Attributes:
        players: Every name, in order.
        file_names: Those of ``games.files``, and last an empty one for a game with no file.
    """

    def __init__(self, games: Games) -> None:
        self.games = games
        self.players = in_natural_order(games.names)
        self.number_of = {name: number for number, name in enumerate(self.players)}
        self._seats = np.array([*map(self.number_of.get, games.names), -1], np.int32)[games.seats]
        self.file_names = [*(Path(file).name for file in games.files), ""]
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
        return listing_of(self.games.replay(number - 1))

    def player_at(self, key: str) -> str | None:
        return self._by_key.get(key)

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
        codes = self.games.file[numbers - 1].astype(np.int64)
        return [*dict.fromkeys(self.file_names[code] for code in in_order_of_appearance(codes))]

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key_of(name): name for name in self.players}


def key_of(name: str) -> str:
    """Give the part of an address that stands for a player, whoever else is in the logs."""
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=6).hexdigest()
    return "-".join([*re.findall("[a-z0-9]+", name.lower()[:_LETTERS_IN_A_KEY]), digest])


def pair_address(one: str, other: str) -> str:
    return f"/desk/pairs/{'/'.join(map(key_of, in_natural_order([one, other])))}"


def labels_of(extra: Mapping[str, Any]) -> dict[str, str]:
    labels = {key: _label(extra.get(key)) for key in ("event", "date", "board", "room")}
    labels["id"] = next(filter(None, (_label(extra.get(key)) for key in ID_KEYS)), "")
    labels["date"] = re.sub(r"(\.(00|\?\?))+$", "", labels["date"])  # PBN's unknown month and day
    return labels


def _label(value: Any) -> str:
    """PBN writes question marks for what is not known."""
    text = str(value).strip() if isinstance(value, str | int) else ""
    return text if text.strip("?.") else ""
