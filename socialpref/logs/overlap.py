"""Recognising the games that more than one export holds."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

from socialpref.base.errors import InputError
from socialpref.display.wording import counted
from socialpref.files import whole_if_it_is
from socialpref.files.places import Place
from socialpref.files.spelling import tidy
from socialpref.logs.record import GameRecord
from socialpref.logs.rulebook import Rulebook

Identity: TypeAlias = tuple[int, str, int]  # A digest of the play, and the key and label of it.

# The keys that tell two playings of the same moves apart, the most telling first. Each is written
# in lower case and without punctuation.
_LABEL_KEYS = (
    *("gameid", "id", "uuid", "matchid", "arena", "hand"),
    *("timestamp", "startedat", "starttime", "playedat", "createdat", "datetime", "date", "time"),
)
_PUNCTUATION = re.compile(r"[\W_]+")

_CLAIM = """
    UPDATE games SET file = :file WHERE rowid = (
        SELECT rowid FROM games WHERE play = :play AND key = :key AND {} file < :file LIMIT 1
    )
"""
_CLAIM_BY_LABEL, _CLAIM_ANY = _CLAIM.format("label = :label AND"), _CLAIM.format("")


class Overlap:
    """Remembers the games of some files, which are read in order, to find their copies.

    Each game of an earlier file accounts for one copy in each later file. So a game counts as
    often as the one file that has it most often, and repeats within a file all stay. The digests
    go to a temporary database on disk, so that memory does not grow with the number of games.
    """

    def __init__(self, game: Any = None) -> None:
        self._game = game
        self._keys: set[str] = set()
        self._copies = 0
        self._first_copy: Place | None = None
        # A pool of workers takes its next records on a thread of its own.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE games (play, key, label, file)")
        self._seen.execute("CREATE INDEX by_play ON games (play, key, label, file)")

    def is_copy(self, record: GameRecord, file: int) -> bool:
        """Take note of a record from the file with this number, and say if it is to be dropped."""
        return self.was_seen(self.identity(record), record.place, file)

    def identity(self, record: GameRecord) -> Identity:
        return _digest(self._play(record)), *_label(record)

    def was_seen(self, identity: Identity, place: Place | None, file: int) -> bool:
        """As :meth:`is_copy`, for a record that is no longer at hand."""
        play, key, label = identity
        row = {"play": play, "key": key, "label": label, "file": file}
        # Labels can be compared only if they are under the same key.
        claims = [(_CLAIM_BY_LABEL, key), *((_CLAIM_ANY, other) for other in self._keys - {key})]
        if any(self._seen.execute(claim, row | {"key": at}).rowcount for claim, at in claims):
            self._copies += 1
            self._first_copy = self._first_copy or place
            return True
        self._keys.add(key)
        self._seen.execute("INSERT INTO games VALUES (:play, :key, :label, :file)", row)
        return False

    def notes(self) -> Iterator[str]:
        if self._copies:
            yield (
                f"the logs overlap, so each game is counted once: left out "
                f"{counted(self._copies, 'game')} that an earlier file holds, "
                f"the first at {self._first_copy}; "
                'if these are other games with the same moves, give each an "id"'
            )

    def close(self) -> None:
        self._seen.close()

    @cached_property
    def _rulebook(self) -> Rulebook:
        return Rulebook(self._game)

    def _play(self, record: GameRecord) -> list[Any]:
        """What every export of a game agrees on, whatever its format."""
        rules: Any = record.game, record.options
        play: object = record.setup, " ".join(map(str, record.moves)).casefold()
        with suppress(InputError):  # The replay will report it.
            rules = str(game := self._rulebook.game_of(record))
            play = game._identity(record.setup, record.moves) or play
        names = [name for name in map(tidy, record.players or record.moved_by or ()) if name]
        if record.setup is not None:  # A table of moves then names the players, but not by seat.
            names = sorted(set(names))
        return [rules, names, play]


def _label(record: GameRecord) -> tuple[str, int]:
    """The key that best identifies a playing, and a digest of its value."""
    extra = {_PUNCTUATION.sub("", key).lower(): value for key, value in record.extra.items()}
    for key in _LABEL_KEYS:
        if (value := extra.get(key)) not in (None, ""):
            return key, _digest(value if isinstance(value, dict) else _plain(value))
    return "", 0


def _plain(value: object) -> str:
    """Spell ``7``, ``7.0`` and ``"7"`` alike, and so too ``2004.06.20`` and ``2004-06-20``."""
    return _PUNCTUATION.sub(" ", str(whole_if_it_is(value))).strip().casefold()


def _digest(value: object) -> int:
    text = json.dumps(value, sort_keys=True, default=str)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
