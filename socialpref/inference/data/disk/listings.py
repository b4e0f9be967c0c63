"""What a log holds, in its order. A cache keeps this, so that it need not parse the log again."""

import hashlib
import json
import zlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.files.places import Place, Skipped
from socialpref.inference.data.disk.digests import Rules
from socialpref.inference.data.disk.folder import write_whole
from socialpref.logs import GameRecord
from socialpref.logs.overlap import Identity, Overlap
from socialpref.logs.record import ID_KEYS

SUFFIX = ".listing"
DIGEST, FILE, LINE, PLAY, KEY, LABEL, LABELS_END = range(7)

_WIDTH = LABELS_END + 1
_SHOWN_KEYS = ("event", "date", "board", "room", "result", "teams", *ID_KEYS)
_UNREAD = 0  # The digest of an entry that is no record.


@dataclass(eq=False)
class Listing:
    """A row for each entry of a log, broken or not.

    Attributes:
        texts: The files' names and the labels' keys, which the rows give by number.
        broken: The reason and the move, by the number of the entry.
        games: The name and the options of each game that the records ask for, by its digest.
        labels: For each record in turn, the JSON of those of its keys that a list of games shows.
        unplayed: The text of each record in which no player chose a move, by its entry.
    """

    cells: "array[int]" = field(default_factory=lambda: array("q"))
    texts: dict[str, int] = field(default_factory=dict)
    broken: dict[int, tuple[str, int | None]] = field(default_factory=dict)
    games: dict[str, tuple[str, dict[str, object]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    labels: bytearray = field(default_factory=bytearray)
    unplayed: dict[int, str] = field(default_factory=dict)

    @property
    def rows(self) -> Ints:
        return np.frombuffer(self.cells, np.int64).reshape(-1, _WIDTH)

    @property
    def is_sound(self) -> Bools:
        is_sound = np.ones(len(self.rows), np.bool_)
        is_sound[[*self.broken]] = False
        return is_sound

    def add(self, place: Place | None, digest: int, identity: Identity | None = None) -> None:
        file, line = (self._number(place.file), place.line) if place else (-1, 0)
        play, key, label = identity or (0, "", 0)
        self.cells.extend((digest, file, line, play, self._number(key), label, len(self.labels)))

    def add_record(self, record: GameRecord, digest: int, identity: Identity | None) -> None:
        shown = ((key, record.extra.get(key)) for key in _SHOWN_KEYS)
        if labels := {key: value for key, value in shown if isinstance(value, str | int | list)}:
            self.labels += json.dumps(labels).encode()
        self.add(record.place, digest, identity)

    def add_unread(self, entry: Skipped) -> None:
        self.broken[len(self.cells) // _WIDTH] = entry.reason, entry.move
        self.add(entry.place, _UNREAD)

    def place(self, entry: int) -> Place | None:
        return _place(self.rows[entry].tolist(), [*self.texts])

    def skipped(self, is_counted: Bools) -> Iterator[Skipped]:
        rows, texts = self.rows, [*self.texts]
        for entry in sorted(self.broken):
            if is_counted[entry]:
                yield Skipped(_place(rows[entry].tolist(), texts), *self.broken[entry])

    def holds_under(self, rules: Rules) -> bool:
        """Whether its records still ask for the same rules, down to their code."""
        return all(
            rules.digest_of(GameRecord(name, (), options)) == digest
            for digest, (name, options) in self.games.items()
        )

    def save(self, path: Path) -> None:
        shown = self.labels.decode(), [*self.unplayed.items()]
        header = json.dumps([[*self.texts], [*self.broken.items()], self.games, self.notes, shown])
        write_whole(path, zlib.compress(f"{header}\n".encode() + self.cells.tobytes(), level=0))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Return None if it is missing, or fails zlib's checksum."""
        with suppress(OSError, ValueError, TypeError, zlib.error):
            header, _, cells = zlib.decompress(path.read_bytes()).partition(b"\n")
            texts, broken, games, notes, (labels, unplayed) = json.loads(header)
            numbers = {text: number for number, text in enumerate(texts)}
            shown = bytearray(labels.encode()), dict(unplayed)
            return cls(array("q", cells), numbers, dict(broken), games, notes, *shown)
        return None

    def _number(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))


def without_copies(listings: Sequence[Listing]) -> tuple[list[Bools], list[str]]:
    """Say which entries count where logs overlap, as ``Logs.entries`` does; and give its notes."""
    counted = [np.ones(len(listing.rows), np.bool_) for listing in listings]
    if len(listings) < 2:
        return counted, []
    plays = np.sort(np.concatenate([np.unique(each.rows[:, PLAY]) for each in listings]))
    with closing(Overlap()) as overlap:
        for file, listing in enumerate(listings):
            rows, texts = listing.rows, [*listing.texts]
            holders = plays.searchsorted(rows[:, PLAY], "right") - plays.searchsorted(rows[:, PLAY])
            for entry in np.flatnonzero((holders > 1) & (rows[:, DIGEST] != _UNREAD)):
                row = rows[entry].tolist()
                identity = row[PLAY], texts[row[KEY]], row[LABEL]
                counted[file][entry] = not overlap.was_seen(identity, _place(row, texts), file)
        return counted, [*overlap.notes()]


def content_digest(path: str) -> str | None:
    """Return None for a pipe, which can be read only once."""
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _place(row: list[int], texts: list[str]) -> Place | None:
    return Place(texts[row[FILE]], row[LINE]) if row[FILE] >= 0 else None
