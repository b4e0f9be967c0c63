"""Reading what an estimator is given. What files hold tells game logs from choice tables."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from socialpref.base.arrays import Bools
from socialpref.base.errors import InputError
from socialpref.base.parallel import Workers
from socialpref.files import (
    PathLike,
    decode_lines,
    display_name,
    distinct,
    expand,
    open_bytes,
    rereadable,
    suffix_of,
)
from socialpref.inference.data.choices import Choices, check_sound
from socialpref.inference.data.disk.folder import Folder
from socialpref.inference.data.disk.league import OnDisk
from socialpref.inference.data.disk.replaying import replayed_into
from socialpref.inference.data.from_games import By, Reading
from socialpref.inference.data.from_tables import read_choices, read_menus
from socialpref.inference.data.listing import View
from socialpref.inference.data.options import in_view
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.logs import move_tables, read_logs
from socialpref.logs.reading import reader_for
from socialpref.tables.header import Wanted
from socialpref.tables.opening import SUFFIXES, binary_format, is_frame, open_table, table_in_bytes
from socialpref.tables.rectangle import first_lines
from socialpref.tables.roles import KNOWN

Replayed = TypeVar("Replayed")

MOST_GAMES_IN_MEMORY = 3_000


def as_choices(data: Any, view: View = "auto", *, measures: bool = False) -> Choices:
    """Read whatever an estimator is given: ``Choices``, logs, records, paths or a frame."""
    replay = partial(Choices.from_logs, view=view, measures=measures)
    return _read(data, view, read_choices, replay)


def as_shards(data: Any, view: View = "auto", **keys: Any) -> Shards:
    """As :func:`as_choices`, but logs go through :func:`shards_of_logs`, with these keys."""
    if isinstance(data, Shards):
        none = data.sample[:0]
        return data if in_view(none, view) is none else data.rescored(partial(in_view, view=view))
    found = _read(data, view, read_choices, partial(shards_of_logs, view=view, **keys))
    return found if isinstance(found, Shards) else InMemory(found)


def shards_of_logs(
    logs: Any,
    *,
    by: By = "name",
    view: View = "auto",
    game: Any = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
    measures: bool = False,
    cache: PathLike | None = None,
    after: Sequence[Shards] | None = None,
) -> Shards:
    """As ``Choices.from_logs``, but a long log goes to a temporary folder.

    Args:
        cache: A folder in which to keep the games, however few. Only new ones are replayed.
        after: If the logs are only a part of the data, the parts before them. They then go to disk
            if those did, and the cache keeps the games that they lack.
    """
    reading, workers = Reading.of(logs, by, view, game, measures), Workers(jobs, scheduler)
    earlier = after[0] if after else None
    if isinstance(earlier, OnDisk) and (cache is None or earlier.folder.is_at(cache)):
        return replayed_into(earlier.folder, reading, workers, progress, prunes=False)
    if cache is None:
        start = [*islice(reading.entries, MOST_GAMES_IN_MEMORY + 1)]
        reading = reading._replace(entries=chain(start, reading.entries))
        if len(start) <= MOST_GAMES_IN_MEMORY:
            runs = reading.fields(jobs, scheduler, progress)
            return InMemory(Choices.concatenate([Choices(**run) for run in runs]))
    folder = Folder.temporary() if cache is None else Folder.cache(cache)
    try:
        return replayed_into(folder, reading, workers, progress, prunes=after is None)
    except BaseException:
        folder.close()
        raise


def as_menus(data: Any, view: View) -> tuple[Choices, Bools]:
    """Decisions to predict, and which of those that were given are sound and so among them."""
    sound: list[Bools] = []
    choices = _read(data, view, partial(read_menus, sound), partial(Choices.from_logs, view=view))
    return choices, np.concatenate(sound or [np.ones(len(choices), dtype=np.bool_)])


def _read(
    data: Any, view: View, read_tables: Callable[..., Choices], replay: Callable[[Any], Replayed]
) -> Choices | Replayed:
    if isinstance(data, Choices):
        check_sound(data)
        return in_view(data, view)
    if is_frame(data):
        if not move_tables.holds_moves([*data.columns, *data.index.names]):
            return read_tables(data)
        data = move_tables.read_moves(open_table(data, move_tables.WANTED))
    given = data if isinstance(data, list | tuple) else [data]
    if given and all(isinstance(path, str | os.PathLike) for path in given):
        with rereadable(find_files(given)) as paths:
            if are_choice_tables(paths):
                return read_tables(*paths)
            return replay(read_logs(paths))
    return replay(data)


def find_files(paths: Iterable[PathLike], game: Any = None) -> list[str]:
    """Resolve folders and globs. A folder gives its logs or, if it has none, its tables."""
    files: list[str] = []
    for path in paths:
        try:
            files += read_logs(path, game=game).paths
        except InputError as no_logs:
            try:
                files += expand([path], SUFFIXES)
            except InputError:
                raise no_logs from None
    return distinct(files)


def are_choice_tables(paths: Iterable[str], *, likely: bool | None = None, **layout: Any) -> bool:
    """Whether the files are choice tables, or else logs. ``likely`` settles the doubtful ones."""
    wanted = move_tables.WANTED._replace(known=KNOWN | move_tables.KNOWN).told(**layout)
    kinds = {_is_choice_table(path, likely, wanted): display_name(path) for path in paths}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} is a choice table and {kinds[False]} a game log; fit each kind alone"
        )
    return True in kinds


def _is_choice_table(path: str, likely: bool | None, wanted: Wanted) -> bool:
    name, suffix = display_name(path), suffix_of(path)
    with open_bytes(path) as stream:
        if kind := binary_format(stream):
            return likely or not move_tables.holds_moves(
                table_in_bytes(stream, kind, name, wanted).header
            )
        # Whoever reads the file in earnest says what its encoding was taken for.
        start = first_lines(decode_lines(stream, name, wanted.encoding, lambda _: None), wanted)
    if reader_for(suffix, start) is not None:
        return False
    if (header := move_tables.header_in(start, wanted)) is not None:
        return likely or not move_tables.holds_moves(header)
    return suffix in SUFFIXES if likely is None else likely
