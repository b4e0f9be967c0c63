"""The games that the server shows, by number: those played here, and those of the user's logs."""

import itertools
import re
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from socialpref.base.errors import InputError, warn
from socialpref.logs import GameRecord, Logs, Skipped, read_logs, write_logs
from socialpref.logs.replay import Replay, replay, replay_all
from socialpref.web.catalogue import Catalogue, Listing, listing_of

MAX_SAVED_GAMES = 1_000
MAX_LOGGED_GAMES = 250_000

_SAVED = re.compile(r"game-([0-9]{4})\.jsonl")


class NoSuchGameError(InputError):
    def __init__(self, number: int) -> None:
        super().__init__(f"there is no game {number}")


class SavedGames:
    """A folder with one ordinary log a game. It is all the state that the server has."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Windows can neither replace a file that is open, nor open one that is being replaced.
        self._in_use = threading.Lock()
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is not a folder")

    def numbers(self) -> Sequence[int]:
        """The newest first."""
        names = (_SAVED.fullmatch(path.name) for path in self.folder.glob("*.jsonl"))
        return sorted((int(name[1]) for name in names if name), reverse=True)

    def open(self, number: int) -> Replay:
        path = self._path(number)
        if not path.is_file():
            raise NoSuchGameError(number)
        with self._in_use:
            records = list(read_logs(path, strict=True))
        if not records:
            raise InputError(f"{path} is empty")
        return replay(records[0])

    def add(self, record: GameRecord) -> int:
        taken = self.numbers()
        if len(taken) >= MAX_SAVED_GAMES:
            raise InputError(f"{self.folder} holds {len(taken):,} games; move some out to go on")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {self.folder}: {error.strerror}") from None
        number = max(taken, default=0) + 1
        if not _SAVED.fullmatch(self._path(number).name):
            number = min(set(range(1, number)).difference(taken))
        write_logs([record], self._path(number))
        return number

    def replace(self, number: int, record: GameRecord) -> None:
        with self._in_use:
            write_logs([record], self._path(number), overwrite=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"game-{number:04}.jsonl"


class LoggedGames:
    """The sound games of the logs that were named on the command line."""

    def __init__(self, logs: Logs | None) -> None:
        self.game = None if logs is None else logs.game
        self.records, listings, self.skipped = ([], [], []) if logs is None else _read(logs)
        self.catalogue = Catalogue(listings)

    def numbers(self) -> Sequence[int]:
        return range(1, len(self.records) + 1)

    def open(self, number: int) -> Replay:
        if number not in self.numbers():
            raise NoSuchGameError(number)
        return replay(self.records[number - 1], self.game)


def _read(logs: Logs) -> tuple[list[GameRecord], list[Listing], list[Skipped]]:
    records, listings, skipped = [], [], []
    outcomes = replay_all(logs)
    for outcome in itertools.islice(outcomes, MAX_LOGGED_GAMES):
        if isinstance(outcome, Skipped):
            skipped.append(outcome)
        else:
            # One copy of each move's name keeps a long log small.
            moves = tuple(sys.intern(str(move)) for move in outcome.record.moves)
            records.append(replace(outcome.record, moves=moves))
            listings.append(listing_of(outcome))
    left_out = f"{len(skipped):,} of the records, the first being {skipped[0]}" if skipped else ""
    if not records:
        cause = left_out and f"; skipped {left_out}"
        raise InputError(f"{', '.join(logs.paths[:3])}: no game to show{cause}")
    if skipped:
        warn(f"skipped {left_out}")
    if next(outcomes, None) is not None:
        warn(f"only the first {MAX_LOGGED_GAMES:,} records are shown")
    return records, listings, skipped
