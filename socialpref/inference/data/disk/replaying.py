"""Replaying into a folder the games that it lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from socialpref.base.hints import in_command
from socialpref.base.parallel import Workers, ordered_map
from socialpref.files.paths import display_name, suffix_of
from socialpref.files.places import Place, Skipped
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.disk import listings
from socialpref.inference.data.disk.digests import (
    Rules,
    digest,
    game_digest,
    library_digest,
    record_text,
    source_digest,
)
from socialpref.inference.data.disk.folder import Folder
from socialpref.inference.data.disk.league import LoggedGames, OnDisk, Records
from socialpref.inference.data.disk.listings import DIGEST, FILE, LINE, Listing
from socialpref.inference.data.disk.roll import Roll
from socialpref.inference.data.disk.runs import kind_of, packed
from socialpref.inference.data.disk.shelf import DiskShelf
from socialpref.inference.data.disk.store import Store
from socialpref.inference.data.disk.upkeep import GAMES_PER_RUN, STORES, tidy
from socialpref.inference.data.from_games import (
    NO_CHOICE,
    RECORDS_PER_BATCH,
    LoggedGame,
    Reading,
    Replayer,
    check_skipped,
)
from socialpref.inference.data.renumbering import numbered
from socialpref.logs import GameRecord, Logs
from socialpref.logs.overlap import Overlap
from socialpref.logs.reading import READERS

_SMALL_BATCHES = 12  # The first batches are small, so that a short log keeps every worker busy.


class _Due(NamedTuple):
    """A record to replay, with its digest and that of its rules."""

    record: GameRecord
    digest: int
    rules: str


def replayed_into(
    folder: Folder,
    reading: Reading,
    workers: Workers,
    progress: Callable[[int], object] | None,
    *,
    prunes: bool,
) -> OnDisk:
    """With ``prunes``, these are all the games that the folder need keep."""
    replayer = reading.replayer
    way = digest(replayer.by, replayer.view, replayer.measures)
    store = Store(folder, folder.path / f"{STORES}{library_digest()}-{way}")
    intake = _Intake(store, reading, Rules(replayer.game), progress or (lambda _: None))
    intake.replay(workers)
    digests, places, files, roll, skipped, notes = intake.outcome()
    if prunes and folder.is_kept:
        listed = [each.rows[each.is_sound, DIGEST] for each in intake.listings]
        tidy(store, np.concatenate(listed), intake.listed)
    store.note_as_checked()

    index, warnings = store.index(digests), dict.fromkeys(notes)
    sources = LoggedGames([Records(index, intake.rules, files, places, folder, roll)])
    shelf = DiskShelf(folder, store.path) if folder.is_kept else None
    return OnDisk(index, sources, folder, store.path, tuple(skipped), tuple(warnings), shelf)


@dataclass(eq=False)
class _Intake:
    """Lists the logs, and has each game replayed that the store has not seen."""

    store: Store
    reading: Reading
    rules: Rules
    progress: Callable[[int], object]

    def __post_init__(self) -> None:
        self.listings: list[Listing] = []
        self.listed: set[Path] = set()
        self._fresh: dict[Listing, Path | None] = {}
        self._seen = set(self.store.digests().tolist())
        self._broken: dict[int, Skipped] = {}
        self._unplayed: dict[int, str] = {}

    def replay(self, workers: Workers) -> None:
        replayer, (jobs, scheduler) = self.reading.replayer, workers
        work = partial(_replay, replace(replayer, strict=False), self.store.saver(scheduler))
        batches = _in_batches(self._unseen())
        outcomes = ordered_map(work, batches, jobs=jobs, scheduler=scheduler)
        for saved, broken, unplayed, count in outcomes:
            for run in saved:
                self.store.add(run)
            self._broken |= broken
            self._unplayed |= unplayed
            check_skipped(self._broken.values(), strict=replayer.strict)
            self.progress(count)
        self._seen.clear()
        broken_games = np.array([*self._broken], dtype=np.int64)
        for listing, path in self._fresh.items():
            digests = listing.rows[:, DIGEST]
            for entry in np.flatnonzero(np.isin(digests, broken_games)).tolist():
                found = self._broken[digests[entry]]
                listing.broken[entry] = found.reason, found.move
                if text := self._unplayed.get(digests[entry]):
                    listing.unplayed[entry] = text
            if path is not None:
                listing.save(path)

    def outcome(self) -> tuple[Any, Any, list[str], Roll, list[Skipped], list[str]]:
        """Return the games' digests and places, the files, the roll, the skipped and the notes."""
        counted, overlaps = listings.without_copies(self.listings)
        files, games, skipped = dict[str, int](), [np.empty((0, 3), np.int64)], list[Skipped]()
        for listing, is_counted in zip(self.listings, counted, strict=True):
            rows = listing.rows[is_counted & listing.is_sound, : LINE + 1]
            rows[:, FILE] = numbered(listing.texts, files)[rows[:, FILE]]
            games.append(rows)
            skipped += listing.skipped(is_counted)
        check_skipped(skipped, strict=self.reading.replayer.strict)
        if not len(rows := np.concatenate(games)):
            raise self.reading.no_game(skipped)
        notes = [*self.reading.notes, *(note for each in self.listings for note in each.notes)]
        roll = Roll.of(self.listings, counted)
        return rows[:, DIGEST], rows[:, FILE:], [*files], roll, skipped, [*notes, *overlaps]

    def _unseen(self) -> Iterator[_Due]:
        logs = self.reading.logs
        if not (self.store.folder.is_kept and isinstance(logs, Logs)):
            yield from self._list(self.reading.entries, Listing(), None)
            return
        overlap = Overlap(logs.game)
        overlap.close()  # It only has to identify games.
        for file in logs.paths:
            path = self._listing_path(logs, file)
            if path and (listing := Listing.load(path)) and self._is_current(listing):
                self.listings.append(listing)
                self.progress(len(listing.rows))
            else:
                listing = Listing()
                yield from self._list(logs.read(file, listing.notes.append), listing, overlap)
                if path == self._listing_path(logs, file):  # It was not written to meanwhile.
                    self._fresh[listing] = path
            self.listed |= {path} if path else set()

    def _list(
        self, entries: Iterable[GameRecord | Skipped], listing: Listing, overlap: Overlap | None
    ) -> Iterator[_Due]:
        self.listings.append(listing)
        self._fresh[listing] = None
        unread: list[Skipped] = []
        for entry in entries:
            if isinstance(entry, Skipped):
                listing.add_unread(entry)
                unread.append(entry)
                check_skipped(unread, strict=self.reading.replayer.strict)
                continue
            rules = self.rules.digest_of(entry)
            game = game_digest(entry, rules)
            listing.games[rules] = entry.game, dict(entry.options)
            listing.add_record(entry, game, overlap.identity(entry) if overlap else None)
            if game not in self._seen:
                self._seen.add(game)
                yield _Due(entry, game, rules)

    def _is_current(self, listing: Listing) -> bool:
        games = listing.rows[listing.is_sound, DIGEST].tolist()
        return listing.holds_under(self.rules) and self._seen.issuperset(games)

    def _listing_path(self, logs: Logs, file: str) -> Path | None:
        """Name a listing by all that it depends on, down to the wording of its messages."""
        if (content := listings.content_digest(file)) is None:
            return None
        readers = {name: source_digest(READERS.load(name).read) for name in READERS.names()}
        name, chosen = (display_name(file), suffix_of(file)), (self.rules.chosen, logs.game)
        key = digest(content, name, logs.layout, readers, *map(str, chosen), in_command())
        return self.store.path / f"{key}{listings.SUFFIX}"


def _in_batches(due: Iterable[_Due]) -> Iterator[list[_Due]]:
    batch, made = [], 0
    for each in due:
        batch.append(each)
        if len(batch) == (RECORDS_PER_BATCH if made < _SMALL_BATCHES else GAMES_PER_RUN):
            yield batch
            batch, made = [], made + 1
    if batch:
        yield batch


def _replay(
    replayer: Replayer, save: Callable[[bytes], Path | bytes], batch: list[_Due]
) -> tuple[list[Path | bytes], dict[int, Skipped], dict[int, str], int]:
    """Return a run for each kind of game; the skipped games by digest, and the text of those that
    only lack a choice; and the batch's size.
    """

    def due_at(place: Place | None) -> _Due:
        return batch[cast(Place, place).line]

    fields, skipped = replayer(
        [replace(due.record, place=Place("", number)) for number, due in enumerate(batch)]
    )
    kinds, saved = defaultdict(list), []
    for part in (Choices(**each) for each in fields):
        kinds[kind_of(part)].append(part)
    for parts in kinds.values():
        choices = Choices.concatenate(parts)
        sources = cast(list[LoggedGame], choices.sources)
        games = [(source, due_at(source.record.place)) for source in sources]
        records = [record_text(source.record, due.rules) for source, due in games]
        digests = np.array([due.digest for _, due in games])
        saved.append(save(packed(choices, digests, records)))
    broken = [(due_at(entry.place), entry) for entry in skipped]
    placed = {due.digest: replace(entry, place=due.record.place) for due, entry in broken}
    unplayed = {
        due.digest: record_text(due.record, due.rules).decode()
        for due, entry in broken
        if entry.reason == NO_CHOICE
    }
    return saved, placed, unplayed, len(batch)
