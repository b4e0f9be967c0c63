"""Keeping a cache small and quick."""

import shutil
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.disk import listings, runs
from socialpref.inference.data.disk.league import MIXES
from socialpref.inference.data.disk.store import Store

STORES = "games-"  # Then come the digests of the library and of the way of replaying.
GAMES_PER_RUN = 1_000

_SMALL_RUN = 100  # games
_MOST_SMALL_RUNS = 16
_MIXES_KEPT = 2
_IDLE_SECONDS = 14 * 24 * 3600


def tidy(store: Store, digests: Ints, listed: Collection[Path]) -> None:
    """Remove all that these games and listings do not need, unless another fit has it open."""
    with store.folder.alone() as is_alone:
        if not is_alone:
            return
        digests = np.unique(digests)
        _merge_scraps(store, digests)
        needed = {Path(contents.run.path) for contents, _, _ in store.locate(digests)}
        store.contents = {path: store.contents[path] for path in needed}
        for path in store.path.iterdir():
            is_ours = path.suffix in (runs.SUFFIX, listings.SUFFIX, ".draft")
            if is_ours and path not in needed and path not in listed:
                path.unlink()
        unused = sorted(store.path.glob(f"{MIXES}*"), key=_last_used)[:-_MIXES_KEPT]
        version = store.path.name.rpartition("-")[0]
        for other in store.folder.path.glob(f"{STORES}*"):
            is_idle = other != store.path and time.time() - _last_used(other) > _IDLE_SECONDS
            if is_idle or not other.name.startswith(version):
                unused.append(other)
        for folder in unused:
            shutil.rmtree(folder, ignore_errors=True)


def _merge_scraps(store: Store, digests: Ints) -> None:
    """Write the games of small or half-used runs as full ones, without replaying them."""
    located = store.locate(digests)
    has_too_many = sum(len(rows) < _SMALL_RUN for _, _, rows in located) > _MOST_SMALL_RUNS
    scraps = defaultdict(list)
    for contents, places, _ in located:
        if 2 * len(places) < len(contents.games) or (has_too_many and len(places) < _SMALL_RUN):
            scraps[contents.run.layout.kind].append((Path(contents.run.path), digests[places]))
    merged = []
    for alike in scraps.values():
        games = np.concatenate([each for _, each in alike])
        for some in np.array_split(games, -(-len(games) // GAMES_PER_RUN)):
            index, numbers = store.index(some), np.arange(len(some))
            records = [*map(index.record, numbers.tolist())]
            data = runs.packed(index.of_games(numbers).load(), some, records)
            merged.append(runs.save_run(store.path, data))
    for alike in scraps.values():
        for path, _ in alike:
            del store.contents[path]
    for path in merged:
        store.add(path)


def _last_used(folder: Path) -> float:
    """Each use of a store writes in its folder."""
    with suppress(OSError):
        return folder.stat().st_mtime
    return 0
