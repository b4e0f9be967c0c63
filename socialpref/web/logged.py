"""The games of the logs that were named on the command line."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, warn
from socialpref.files import PathLike
from socialpref.inference.data import sources
from socialpref.inference.data.disk.league import OnDisk
from socialpref.inference.data.from_games import NO_CHOICE
from socialpref.inference.data.listing import View
from socialpref.inference.data.renumbering import NOBODY, numbered
from socialpref.logs import GameRecord, Logs, Skipped
from socialpref.logs.replay import Replay, replay, replay_again, replay_all
from socialpref.web.catalogue import Catalogue, Games
from socialpref.web.shelves import NoSuchGameError


class LoggedGames:
    """The sound games, by number from 1. A few are held in memory, and the review values them.

    Many, or any with a ``cache``, are valued into the same store on disk as a fit's, and each is
    read from there when it is shown.

    Attributes:
        records: The games, if they are in memory.
        stored: Otherwise, their decisions.
        stored_numbers: The number of each game of ``stored``, which lacks those with no choice.
        skipped: The records that are broken, if the games are in memory.
    """

    def __init__(
        self,
        logs: Logs | None,
        *,
        view: View = "auto",
        cache: PathLike | None = None,
        jobs: int | None = 1,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.game = None if logs is None else logs.game
        self.records: list[GameRecord] = []
        self.skipped: list[Skipped] = []
        self.stored: OnDisk | None = None
        self.stored_numbers = np.empty(0, np.int64)
        keys: dict[str, Any] = {"view": view, "game": self.game, "jobs": jobs, "progress": progress}
        if logs is None:
            self._games = self._hold([])
        elif cache is not None:
            self._games = self._store(logs, cache=cache, **keys)
        else:
            entries, most = logs.entries(), sources.MOST_GAMES_IN_MEMORY
            start = [*islice(entries, most + 1)]
            is_long = len(start) > most
            self._games = (
                self._store(chain(start, entries), **keys) if is_long else self._hold(start)
            )
        self.catalogue = Catalogue(self._games)
        if logs is not None:
            self._tell_of_skipped(logs)

    def numbers(self) -> Sequence[int]:
        return range(1, len(self.catalogue) + 1)

    def open(self, number: int) -> Replay:
        if number not in self.numbers():
            raise NoSuchGameError(number)
        return self._games.replay(number - 1)

    def _hold(self, entries: list[GameRecord | Skipped]) -> Games:
        def sound() -> Iterable[Replay]:
            for outcome in replay_all(entries, self.game):
                if isinstance(outcome, Skipped):
                    self.skipped.append(outcome)
                else:
                    # One copy of each move's name keeps the records small.
                    moves = tuple(sys.intern(str(move)) for move in outcome.record.moves)
                    self.records.append(replace(outcome.record, moves=moves))
                    yield outcome

        return _listed(
            sound(),
            lambda game: self.records[game].extra,
            lambda game: replay(self.records[game], self.game),
        )

    def _store(self, logs: Any, **keys: Any) -> Games:
        stored = sources.shards_of_logs(logs, **keys)
        assert isinstance(stored, OnDisk)
        self.stored = stored
        self.stored_numbers = np.flatnonzero(stored.sources.parts[0].roll.is_stored) + 1
        return _on_disk(stored)

    def _tell_of_skipped(self, logs: Logs) -> None:
        skipped = self.skipped
        if self.stored is not None:
            skipped = [entry for entry in self.stored.skipped if entry.reason != NO_CHOICE]
        left_out = (
            f"{len(skipped):,} of the records, the first being {skipped[0]}" if skipped else ""
        )
        if not len(self.catalogue):
            cause = left_out and f"; skipped {left_out}"
            raise InputError(f"{', '.join(logs.paths[:3])}: no game to show{cause}")
        if skipped:
            warn(f"skipped {left_out}")


def _listed(
    games: Iterable[Replay],
    labels: Callable[[int], Mapping[str, Any]],
    replay_of: Callable[[int], Replay],
) -> Games:
    names, files = dict[str, int](), dict[str, int]()
    tables, file, line = [], [], []
    for played in games:
        players, place = played.players, played.record.place
        tables.append([names.setdefault(name, len(names)) for name in players])
        file.append(files.setdefault(place.file, len(files)) if place else NOBODY)
        line.append(place.line if place else 0)
    seats = np.full((len(tables), max(map(len, tables), default=0)), NOBODY, np.int32)
    for row, table in zip(seats, tables, strict=True):
        row[: len(table)] = table
    places = np.array(file, np.int32), np.array(line, np.int64)
    return Games([*names], seats, [*files], *places, labels, replay_of)


def _on_disk(stored: OnDisk) -> Games:
    """Put the games with no choice back among the store's."""
    [records] = stored.sources.parts
    roll, is_stored = records.roll, records.roll.is_stored
    within = np.where(is_stored, is_stored.cumsum(), (~is_stored).cumsum()) - 1

    def replay_of(game: int) -> Replay:
        if is_stored[game]:
            source = stored.sources[within[game]]
        else:
            source = records.rules.logged_game(*roll.unplayed[within[game]])
        return replay_again(replace(source.record, extra=roll.labels(game)), source.game)

    rest = _listed(map(replay_of, np.flatnonzero(~is_stored).tolist()), roll.labels, replay_of)
    names = {name: number for number, name in enumerate(stored.players)}
    files = {name: number for number, name in enumerate(records.files)}
    width, rest_width = stored.index.width, rest.seats.shape[1]
    seats = np.full((len(is_stored), max(width, rest_width)), NOBODY, np.int32)
    seats[is_stored, :width] = stored.index.games["seats"]
    seats[~is_stored, :rest_width] = numbered(rest.names, names)[rest.seats]
    file = np.empty(len(is_stored), np.int32)
    file[is_stored], file[~is_stored] = records.places[:, 0], numbered(rest.files, files)[rest.file]
    line = np.empty(len(is_stored), np.int64)
    line[is_stored], line[~is_stored] = records.places[:, 1], rest.line
    return Games([*names], seats, [*files], file, line, roll.labels, replay_of)
