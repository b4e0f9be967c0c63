"""Finding log files, and the reader for each."""

import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from socialpref.base.errors import InputError, quote, warn
from socialpref.base.specs import Registry
from socialpref.files import PathLike, decode_lines, display_name, expand, open_bytes, suffix_of
from socialpref.logs import json_lines, move_lists, move_tables
from socialpref.logs.record import GameRecord, Reader, Skipped
from socialpref.tables.delimited import first_lines
from socialpref.tables.opening import binary_format, table_in

READERS: Registry[Reader] = Registry(
    "reader", dict.fromkeys(("json", "jsonl", "ndjson"), f"{json_lines.__name__}:READER")
)
_MOVE_LIST_SUFFIX = "txt"


class Logs:
    """The games in some files, read anew, one at a time, whenever this is iterated.

    Attributes:
        paths: The files.
        game: The user's choice of game or options, which overrides the records' own.
        strict: Whether a broken record stops the work instead of being skipped.
    """

    def __init__(self, paths: Iterable[str], game: Any = None, *, strict: bool = False) -> None:
        self.paths, self.game, self.strict = list(paths), game, strict
        self._piped: dict[str, list[GameRecord | Skipped]] = {}

    def __iter__(self) -> Iterator[GameRecord]:
        """The records that could be read. Each that could not gives a warning."""
        for entry in self.entries():
            if isinstance(entry, GameRecord):
                yield entry
            else:
                warn(f"skipped {entry}")

    def entries(self) -> Iterator[GameRecord | Skipped]:
        """One entry for each record, broken or not."""
        for path in self.paths:
            for entry in self._read(path):
                if self.strict and isinstance(entry, Skipped):
                    raise InputError(str(entry))
                yield entry

    def _read(self, path: str) -> Iterable[GameRecord | Skipped]:
        if Path(path).is_file():
            return _read_file(path)
        if path not in self._piped:  # A pipe can be read only once.
            self._piped[path] = list(_read_file(path))
        return self._piped[path]

    def __repr__(self) -> str:
        return f"Logs({quote(self.paths)})"


def read_logs(
    *paths: PathLike | Iterable[PathLike], game: Any = None, strict: bool = False
) -> Logs:
    """Open game logs: files, folders, globs or ``-``, plain or gzipped, in any known format.

    Args:
        game: A game or its spec. Plain move lists need one, as does any game that a log may not
            name. Where a record names the same game, the spec's options are added to its own.
        strict: Raise ``InputError`` at a broken record, instead of skipping it.
    """
    given = [
        path for item in paths for path in ([item] if isinstance(item, str | os.PathLike) else item)
    ]
    suffixes = READERS.names() + [_MOVE_LIST_SUFFIX] * (game is not None)
    return Logs(expand(given, suffixes), game, strict=strict)


def _read_file(path: str) -> Iterator[GameRecord | Skipped]:
    name = display_name(path)
    with open_bytes(path) as stream:
        if binary_format(stream):
            yield from move_tables.read_moves(table_in(stream, name, move_tables.KNOWN))
        else:
            yield from _read_text(decode_lines(stream, name), name, suffix_of(path))


def _read_text(lines: Iterator[str], name: str, suffix: str) -> Iterator[GameRecord | Skipped]:
    breaks: list[Skipped] = []

    def until_it_breaks() -> Iterator[str]:
        try:
            yield from lines
        except InputError as error:  # What came before the break stands.
            breaks.append(Skipped(None, f"{error}; the rest of the file was not read"))

    whole_lines = until_it_breaks()
    start = first_lines(whole_lines)
    if any("\0" in line for line in start[:1]):
        raise InputError(f"{name}: not a text file, so not a game log")
    yield from reader_for(suffix, "".join(start)).read(itertools.chain(start, whole_lines), name)
    yield from breaks


def reader_for(suffix: str, start: str) -> Reader:
    if suffix in READERS:
        return READERS.load(suffix)
    known = itertools.chain(map(READERS.load, READERS.names()), [move_tables.READER])
    return next((reader for reader in known if reader.recognises(start)), move_lists.READER)
