"""Shards that are read from disk when they are wanted."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import joblib
import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.columns import blocks
from socialpref.base.parallel import shared_map, workers_in_use
from socialpref.files.places import Place, Skipped
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.copies import repeat_a_name
from socialpref.inference.data.disk.digests import Rules, digest
from socialpref.inference.data.disk.folder import Folder
from socialpref.inference.data.disk.roll import Roll
from socialpref.inference.data.disk.runs import Extract, packed
from socialpref.inference.data.disk.shelf import DiskShelf
from socialpref.inference.data.disk.store import Index, Store
from socialpref.inference.data.drawing import chances
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.meetings import pair_keys
from socialpref.inference.data.memory import Shelf
from socialpref.inference.data.ragged import rows_of, starts_of
from socialpref.inference.data.shards import (
    PIECE_SIZE,
    SAMPLE_SIZE,
    SHARD_SIZE,
    InMemory,
    Rescore,
    Shards,
    Visits,
)

MIXES = "mix-"  # The folders of rescored runs start with this.

_RESCORED_AT_ONCE = 200  # games


class Records(NamedTuple):
    """The records of some games, and where each stands in the logs.

    Attributes:
        places: Each game's index into ``files``, or -1, and its line: ``(G, 2)``.
        folder: It stays open for as long as these may be read.
    """

    contents: Index
    rules: Rules
    files: Sequence[str]
    places: Ints
    folder: Folder
    roll: Roll


class LoggedGames(Sequence[LoggedGame]):
    """Each is read when it is asked for, and is the same object for as long as anyone holds it."""

    def __init__(self, parts: Sequence[Records]) -> None:
        self.parts, self._starts = parts, starts_of([len(part.places) for part in parts])
        self._held: WeakValueDictionary[int, LoggedGame] = WeakValueDictionary()

    @property
    def files(self) -> list[str]:
        """Those that the games came from."""
        used = ((part, np.unique(part.places[:, 0])) for part in self.parts)
        return [*dict.fromkeys(part.files[at] for part, each in used for at in each if at >= 0)]

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[game] for game in range(len(self))[index])
        game = range(len(self))[operator.index(index)]
        return self._held.get(game) or self._held.setdefault(game, self._read(game))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self[:],)

    def _read(self, game: int) -> LoggedGame:
        number = int(self._starts.searchsorted(game, side="right")) - 1
        part, game = self.parts[number], game - self._starts[number]
        file, line = part.places[game].tolist()
        place = None if file < 0 else Place(part.files[file], line)
        return part.rules.logged_game(part.contents.record(game), place)


@dataclass(eq=False, repr=False)
class OnDisk(Shards):
    """Only an index of the games is in memory. A pickle holds them all, as ``InMemory``.

    Attributes:
        path: The store that it came from, in ``folder``.
        is_included: Whether each game of the index counts, if only some do.
    """

    index: Index
    sources: LoggedGames
    folder: Folder
    path: Path
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    shelf: Shelf | None = None
    shard_size: int = SHARD_SIZE
    piece_size: int = PIECE_SIZE
    is_included: Bools | None = None

    @property
    def players(self) -> tuple[str, ...]:
        return self.index.players

    @cached_property
    def decisions(self) -> Ints:
        visits, starts = self._by_player
        return np.diff(starts_of(self._moves.ravel()[visits])[starts])

    @property
    def games(self) -> int:
        return len(self._numbers)

    @cached_property
    def free(self) -> int:
        return int(self.index.games["free"][self._numbers].sum())

    @cached_property
    def marks(self) -> Ints:
        """The games' digests. A repeat of a game adds the number of times that it came before."""
        digests = np.sort(self.index.games["digest"][self._numbers])
        return np.asarray(digests + np.arange(len(digests)) - digests.searchsorted(digests))

    @cached_property
    def fingerprints(self) -> Ints:
        """The sum of a player's games' digests, each times an odd number for its place."""
        visits, starts = self._by_player
        places = np.arange(len(visits)) - starts[:-1].repeat(np.diff(starts))
        digests = self.index.games["digest"][visits // self.index.width]
        return np.diff(starts_of(digests * (2 * places + 1))[starts])

    def load(
        self,
        players: Ints,
        *,
        standings: bool = False,
        shares: Floats | None = None,
        games: Ints | None = None,
    ) -> Choices:
        game, seat = self._seats_of(players, games)
        if shares is not None:
            is_kept = chances(game) < shares[self.index.games["seats"][game, seat]]
            game, seat = game[is_kept], seat[is_kept]
        return self._with_records(self.index.extract(game, seat).load(standings=standings))

    def loader(
        self, players: Ints, *, standings: bool = False, games: Ints | None = None
    ) -> Callable[[], Choices]:
        return self._for_a_worker(self.index.extract(*self._seats_of(players, games)), standings)

    def visits(self, players: Ints) -> Visits:
        game, seat = self._seats_of(players)
        games, numbers = np.unique(game, return_inverse=True)
        decisions = np.bincount(numbers, self._moves[game, seat]).astype(np.int64)
        return Visits(games, decisions, self.index.games["seats"][games].astype(np.int64))

    def whole(self) -> Choices:
        return self._load_games(self._numbers)

    def in_runs(self) -> Iterator[Choices]:
        run = self._firsts[self._numbers] // self.piece_size
        return map(self._load_games, np.split(self._numbers, np.flatnonzero(np.diff(run)) + 1))

    def span(self, decisions: range) -> Shards:
        if len(decisions) == len(self):
            return self
        firsts = self._firsts
        is_touched = (firsts[:-1] < decisions.stop) & (firsts[1:] > decisions.start)
        games, before = self.of_games(is_touched), firsts[is_touched.argmax()]
        if len(decisions) > SAMPLE_SIZE:
            return games
        return InMemory(games.whole()[decisions.start - before : decisions.stop - before])

    def of_games(self, is_wanted: Bools) -> "OnDisk":
        """Keep only some games, with their numbers. What is fitted from them is not cached."""
        return replace(self, is_included=is_wanted & self._moves.any(axis=1), shelf=None)

    def rescored(self, rescore: Rescore) -> "OnDisk":
        """The new scores are a store of their own, which lacks at most the games that are new."""
        kinds = dict.fromkeys(layout.kind for layout in self.index.layouts)
        store = Store(self.folder, self.path / f"{MIXES}{digest(joblib.hash(rescore), *kinds)}")
        digests = self.index.games["digest"]
        distinct, firsts = np.unique(digests, return_index=True)
        due = np.sort(firsts[~np.isin(distinct, store.digests())])
        starts = range(0, len(due), _RESCORED_AT_ONCE)

        def tasks() -> Iterator[tuple[Callable[[], Choices], Sequence[LoggedGame], Ints]]:
            for start in starts:
                games = due[start : start + _RESCORED_AT_ONCE]
                sources = tuple(self.sources[game] for game in games)
                yield self._for_a_worker(self.index.of_games(games)), sources, digests[games]

        work = partial(_rescored_run, rescore, store.saver(workers_in_use().scheduler))
        for saved in shared_map(work, tasks(), len(starts)):
            store.add(saved)
        store.note_as_checked()
        return replace(self, index=store.index(digests))

    def followed_by(self, later: Sequence[Shards]) -> Shards:
        parts = [self, *(each for each in later if isinstance(each, OnDisk))]
        # Live moves and edited ``Choices`` have no place in a run.
        if len(parts) <= len(later) or any(part.is_included is not None for part in parts):
            return InMemory(self.whole(), self.shard_size, self.piece_size).followed_by(later)
        return replace(
            self,
            index=Index.concatenate([part.index for part in parts]),
            sources=LoggedGames([each for part in parts for each in part.sources.parts]),
            skipped=tuple(entry for part in parts for entry in part.skipped),
            warnings=tuple(dict.fromkeys(line for part in parts for line in part.warnings)),
        )

    def shared_games(self, first: Ints, second: Ints) -> Ints:
        count, width = len(self.players), self.index.width
        wanted, back = np.unique(pair_keys(first, second, count), return_inverse=True)
        games, (one, other) = np.zeros(len(wanted), np.int64), np.triu_indices(width, 1)
        for rows in blocks(len(self._moves)):
            seats, moved = self.index.games["seats"][rows], self._moves[rows] > 0
            met = (seats[:, other] >= 0) & (moved[:, one] | moved[:, other])
            keys = np.sort(np.where(met, pair_keys(seats[:, one], seats[:, other], count), -1))
            keys = keys[np.diff(keys, prepend=-1) > 0]  # With copies, a pair meets twice in a game.
            places = wanted.searchsorted(keys).clip(max=len(wanted) - 1)
            np.add.at(games, places[wanted[places] == keys], 1)
        return games[back]

    @cached_property
    def has_copies(self) -> bool:
        return repeat_a_name(self.index.games["seats"])

    def new_shelf(self) -> Shelf:
        folder = Folder.temporary()
        return DiskShelf(folder, folder.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self.whole(), self.shard_size, self.piece_size)

    @cached_property
    def _moves(self) -> Ints:
        """How many decisions each seat made in each game: ``(G, m)``."""
        moves = np.asarray(self.index.games["count"][:, :, 0])
        return moves if self.is_included is None else moves * self.is_included[:, None]

    @cached_property
    def _numbers(self) -> Ints:
        """Those of the games that count."""
        return np.flatnonzero(self._moves.any(axis=1))

    @cached_property
    def _firsts(self) -> Ints:
        """How many decisions come before each game, and last how many there are."""
        return starts_of(self._moves.sum(axis=1))

    def _load_games(self, games: Ints) -> Choices:
        return self._with_records(self.index.of_games(games).load())

    @cached_property
    def _by_player(self) -> tuple[Ints, Ints]:
        """The visits, as flat indices into ``_moves``, by player; and where each player's start."""
        visits = np.flatnonzero(self._moves)
        movers = self.index.games["seats"].ravel()[visits]
        starts = starts_of(np.bincount(movers, minlength=len(self.players)))
        return visits[np.argsort(movers, kind="stable")], starts

    def _seats_of(self, players: Ints, games: Ints | None = None) -> tuple[Ints, Ints]:
        """Return the game and the seat of each visit by some players, to some games or to any."""
        if games is None:
            visits, starts = self._by_player
            return np.divmod(visits[rows_of(starts, players)], self.index.width)
        is_wanted = np.isin(self.index.games["seats"][games], players) & (self._moves[games] > 0)
        game, seat = np.nonzero(is_wanted)
        return games[game], seat

    def _with_records(self, choices: Choices) -> Choices:
        return choices.replace(sources=self.sources, skipped=self.skipped, warnings=self.warnings)

    def _for_a_worker(self, extract: Extract, standings: bool = False) -> Callable[[], Choices]:
        """A cluster cannot reach a temporary folder, so it is sent the decisions themselves."""
        is_reachable = all(part.folder.is_kept for part in self.sources.parts)
        if workers_in_use().scheduler is None or is_reachable:
            return partial(extract.load, standings=standings)
        return extract.load(standings=standings).replace


def _rescored_run(
    rescore: Rescore,
    save: Callable[[bytes], Path | bytes],
    task: tuple[Callable[[], Choices], Sequence[LoggedGame], Ints],
) -> Path | bytes:
    load, sources, digests = task
    choices = load()
    choices = choices.replace(game=np.unique(choices.game, return_inverse=True)[1], sources=sources)
    return save(packed(rescore(choices), digests, [b""] * len(digests)))
