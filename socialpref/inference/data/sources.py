"""Telling game logs from choice tables, by what the files hold."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools
from socialpref.base.errors import InputError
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
from socialpref.inference.data.from_tables import read_choices, read_menus
from socialpref.inference.data.listing import View
from socialpref.inference.data.options import in_view
from socialpref.logs import move_tables, read_logs
from socialpref.logs.reading import reader_for
from socialpref.tables.header import Wanted
from socialpref.tables.opening import SUFFIXES, binary_format, is_frame, open_table, table_in_bytes
from socialpref.tables.rectangle import first_lines
from socialpref.tables.roles import KNOWN


def as_choices(data: Any, view: View = "auto", *, measures: bool = False) -> Choices:
    """Read whatever an estimator is given: ``Choices``, logs, records, paths or a frame."""
    return _read(data, view, read_choices, measures)


def as_menus(data: Any, view: View) -> tuple[Choices, Bools]:
    """Decisions to predict, and which of those that were given are sound and so among them."""
    sound: list[Bools] = []
    choices = _read(data, view, partial(read_menus, sound))
    return choices, np.concatenate(sound or [np.ones(len(choices), dtype=np.bool_)])


def _read(
    data: Any, view: View, read_tables: Callable[..., Choices], measures: bool = False
) -> Choices:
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
            return Choices.from_logs(read_logs(paths), view=view, measures=measures)
    return Choices.from_logs(data, view=view, measures=measures)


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
