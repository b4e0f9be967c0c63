"""A folder of runs, in which games are found by their digests."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_PLAYERS
from socialpref.inference.data.disk import runs
from socialpref.inference.data.disk.folder import Folder, write_whole, writing_in
from socialpref.inference.data.disk.runs import Contents, Extract, Layout, Run, Table
from socialpref.inference.data.ragged import indices_by_label, starts_of
from socialpref.inference.data.renumbering import (
    NOBODY,
    in_order_of_appearance,
    numbered,
)

_STAMPS = "checked"


@dataclass(frozen=True, eq=False)
class Index:
    """Where the G games of a league are, in their order, and who played them.

    Attributes:
        games: As ``Contents.games``, with ``seats`` as indices into ``players``.
        run: Each game's index into ``runs``.
    """

    games: Table
    run: NDArray[np.integer]
    runs: Sequence[Run]
    players: tuple[str, ...]

    @classmethod
    def gathered(cls, count: int, parts: Iterable["_Part"], width: int) -> Self:
        games, run = np.zeros(count, runs.index_dtype(width)), np.zeros(count, np.int32)
        seats, names, all_runs = games["seats"], dict[str, int](), list[Run]()
        seats[:] = NOBODY
        for part in parts:
            rows, its_seats = part.games, slice(part.games["seats"].shape[1])
            for name in "digest", "record", "free":
                games[name][part.places] = rows[name]
            for name in "first", "count":
                games[name][part.places, its_seats] = rows[name]
            seats[part.places, its_seats] = numbered(part.names, names)[rows["seats"]]
            run[part.places] = len(all_runs) + part.run
            all_runs += part.runs
        appearing = in_order_of_appearance(seats[seats >= 0])
        if len(appearing) > MAX_PLAYERS:
            raise InputError(f"more than {MAX_PLAYERS:,} players")
        numbers = np.full(len(names) + 1, NOBODY, np.int32)
        numbers[appearing] = np.arange(len(appearing))
        seats[:] = numbers[seats]
        return cls(games, run, all_runs, tuple(map([*names].__getitem__, appearing.tolist())))

    @classmethod
    def concatenate(cls, indices: Sequence["Index"]) -> Self:
        starts = starts_of([len(each.games) for each in indices])
        parts = (
            _Part(start + np.arange(len(each.games)), each.games, each.players, each.runs, each.run)
            for start, each in zip(starts, indices, strict=False)
        )
        return cls.gathered(starts[-1], parts, max(each.width for each in indices))

    @property
    def width(self) -> int:
        return int(self.games["seats"].shape[1])

    @cached_property
    def layouts(self) -> list[Layout]:
        runs_used = self.run.astype(np.int64)
        return [*dict.fromkeys(self.runs[at].layout for at in in_order_of_appearance(runs_used))]

    def extract(self, game: Ints, seat: Ints) -> Extract:
        run, games = self.run[game].astype(np.int64), self.games
        return Extract(
            self.layouts,
            {at: self.runs[at] for at in np.unique(run).tolist()},
            run,
            games["first"][game, seat],
            games["count"][game, seat],
            game,
            seat,
            games["seats"][game],
            self.players,
            len(games),
        )

    def of_games(self, games: Ints) -> Extract:
        game, seat = np.nonzero(self.games["count"][games, :, 0])
        return self.extract(games[game], seat)

    def record(self, game: int) -> bytes:
        return runs.read_record(self.runs[self.run[game]], self.games["record"][game].tolist())


class _Part(NamedTuple):
    """Some games for an index, and their ``places`` in it."""

    places: Ints
    games: Table
    names: Sequence[str]
    runs: Sequence[Run]
    run: NDArray[np.integer] | int


class Store:
    """The sound runs in a folder. Any other fit may add to them, but only one alone removes any."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self.folder, self.path = folder, path
        self.contents: dict[Path, Contents] = {}
        self._stamps: dict[str, list[int]] = {}
        with writing_in(path):
            path.mkdir(exist_ok=True)
        checked: Any = {}
        with suppress(OSError, ValueError, TypeError):
            checked = dict(json.loads((path / _STAMPS).read_bytes()))
        for file in sorted(path.glob(f"*{runs.SUFFIX}")):
            with suppress(OSError, ValueError, EOFError):  # Its games will be replayed.
                if checked.get(file.name) == _stamp(file) or runs.is_intact(file):
                    self.add(file)

    def saver(self, scheduler: str | None) -> Callable[[bytes], Path | bytes]:
        """For a worker to call. A cluster cannot reach a temporary folder, so runs come back."""
        if scheduler is not None and not self.folder.is_kept:
            return bytes
        return partial(_save, self.path, self.folder.lease)

    def add(self, saved: Path | bytes) -> None:
        path = saved if isinstance(saved, Path) else runs.save_run(self.path, saved)
        self._stamps[path.name], self.contents[path] = _stamp(path), runs.read_contents(path)

    def note_as_checked(self) -> None:
        """Spare the next fit reading every run, unless one has been touched."""
        write_whole(self.path / _STAMPS, json.dumps(self._stamps).encode())

    def digests(self) -> Ints:
        return _digests(self.contents.values())

    def locate(self, digests: Ints) -> list[tuple[Contents, Ints, Ints]]:
        """Return each run that is needed, with the places of the games in ``digests`` and in it.

        Where two runs hold a game, the larger serves, so that the smaller falls out of use.
        """
        every = sorted(self.contents.values(), key=lambda each: (-len(each.games), each.run.path))
        starts = starts_of([len(each.games) for each in every])
        known, firsts = np.unique(_digests(every), return_index=True)
        rows = firsts[known.searchsorted(digests)]
        return [
            (every[run], places, rows[places] - starts[run])
            for run, places in indices_by_label(starts.searchsorted(rows, side="right") - 1)
        ]

    def index(self, digests: Ints) -> Index:
        """List these games, all of which must be here."""
        located = self.locate(digests)
        width = max(contents.games["seats"].shape[1] for contents, _, _ in located)
        parts = (
            _Part(places, contents.games[rows], contents.names, [contents.run], 0)
            for contents, places, rows in located
        )
        return Index.gathered(len(digests), parts, width)


def _digests(contents: Iterable[Contents]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *(each.games["digest"] for each in contents)])


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _save(path: Path, lease: Path, data: bytes) -> Path:
    if not lease.exists():  # Another machine may have a folder of its own at this path.
        raise runs.out_of_reach(lease.parent)
    return runs.save_run(path, data)
