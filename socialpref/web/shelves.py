"""The games that were played here, by number."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path

from socialpref.base.errors import InputError
from socialpref.logs import GameRecord, read_logs, write_logs
from socialpref.logs.replay import Replay, replay

MAX_SAVED_GAMES = 1_000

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
