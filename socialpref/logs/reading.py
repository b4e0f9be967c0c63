"""Finding log files, and the reader for each."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from socialpref.base.errors import InputError, SpecError, quote, warn
from socialpref.base.specs import Registry
from socialpref.files import (
    PathLike,
    decode_lines,
    display_name,
    distinct,
    expand,
    open_bytes,
    suffix_of,
)
from socialpref.files.lines import Note, legible
from socialpref.files.places import Skipped
from socialpref.logs import json_lines, move_lists, move_tables
from socialpref.logs.overlap import Overlap
from socialpref.logs.record import GameRecord, Reader
from socialpref.tables.header import Wanted
from socialpref.tables.opening import binary_format, table_in_bytes, table_in_text
from socialpref.tables.rectangle import first_lines

READERS: Registry[Reader] = Registry(
    "reader", dict.fromkeys(("json", "jsonl", "ndjson"), f"{json_lines.__name__}:READER")
)
_MOVE_LIST_SUFFIX = "txt"


class Logs:
    """The games in some files, read anew, one at a time, whenever this is iterated.

    Where files overlap, a game that an earlier one holds is left out of the later ones.

    Attributes:
        paths: The files.
        game: The user's choice of game or options, which overrides the records' own.
        strict: Whether a broken record stops the work instead of being skipped.
        encoding: That of the text, where it is none of the usual ones.
        layout: All that was said about how to read the files.
    """

    def __init__(
        self,
        paths: Iterable[str],
        game: Any = None,
        *,
        strict: bool = False,
        encoding: str | None = None,
        **layout: Any,
    ) -> None:
        self.paths, self.game, self.strict, self.encoding = list(paths), game, strict, encoding
        self.layout = {"encoding": encoding, **layout}
        self._wanted = move_tables.WANTED.told(encoding=encoding, **layout)
        self._piped: dict[str, list[GameRecord | Skipped]] = {}

    def __iter__(self) -> Iterator[GameRecord]:
        """The records that could be read. Each that could not gives a warning."""
        for entry in self.entries():
            if isinstance(entry, GameRecord):
                yield entry
            else:
                warn(f"skipped {entry}")

    def entries(self, note: Note = warn) -> Iterator[GameRecord | Skipped]:
        """One entry for each record, broken or not. ``note`` is given any warnings."""
        with closing(Overlap(self.game)) as overlap:
            for number, path in enumerate(self.paths):
                for entry in self.read(path, note):
                    if isinstance(entry, Skipped):
                        if self.strict:
                            raise InputError(str(entry))
                    elif len(self.paths) > 1 and overlap.is_copy(entry, number):
                        continue
                    yield entry
            for message in overlap.notes():
                note(message)

    def read(self, path: str, note: Note) -> Iterable[GameRecord | Skipped]:
        """The entries of one of the files, whatever the others hold."""
        if Path(path).is_file():
            return _read_file(path, self._wanted, note)
        if path not in self._piped:  # A pipe can be read only once.
            self._piped[path] = list(_read_file(path, self._wanted, note))
        return self._piped[path]

    def __repr__(self) -> str:
        return f"Logs({quote(self.paths)})"


def read_logs(
    *paths: PathLike | Iterable[PathLike],
    game: Any = None,
    strict: bool = False,
    encoding: str | None = None,
    table: str | None = None,
    separator: str | None = None,
    header: int | None = None,
) -> Logs:
    """Open game logs: files, folders, globs or ``-``, compressed or not, in any known format.

    Args:
        game: A game or its spec. Plain move lists need one, as does any game that a log may not
            name. Where a record names the same game, the spec's options are added to its own.
        strict: Raise ``InputError`` at a broken record, instead of skipping it.
        encoding: For text that is not UTF-8, UTF-16, UTF-32 or Windows-1252.
        table: The sheet that holds a table of moves.
        separator: What parts the cells of a table of moves, where its shape does not show it.
        header: The line or row of such a table's header, counted from 1.
    """
    given = [
        path for item in paths for path in ([item] if isinstance(item, str | os.PathLike) else item)
    ]
    suffixes = READERS.names() + [_MOVE_LIST_SUFFIX] * (game is not None)
    layout = {"table": table, "separator": separator, "header": header}
    found = distinct(expand(given, suffixes, _is_recognised))
    return Logs(found, game, strict=strict, encoding=encoding, **layout)


def _is_recognised(path: str) -> bool:
    """Whether a file with a common extension is in a format that is often saved so."""
    known = map(READERS.load, READERS.names())
    if readers := [reader for reader in known if suffix_of(path) in reader.also_in]:
        with suppress(InputError), open_bytes(path) as stream:
            lines = decode_lines(stream, path, None, lambda _: None)
            start = "".join(first_lines(lines, move_tables.WANTED))
            return any(reader.recognises(start) for reader in readers)
    return False


def _read_file(path: str, wanted: Wanted, note: Note) -> Iterator[GameRecord | Skipped]:
    name = display_name(path)
    with open_bytes(path) as stream:
        if kind := binary_format(stream):
            table = table_in_bytes(stream, kind, name, wanted)
            yield from move_tables.read_moves(table, note)
        else:
            lines = decode_lines(stream, name, wanted.encoding, note)
            yield from _read_text(lines, path, wanted, note)


def _read_text(
    lines: Iterator[str], path: str, wanted: Wanted, note: Note
) -> Iterator[GameRecord | Skipped]:
    name = display_name(path)
    breaks: list[Skipped] = []

    def until_it_breaks() -> Iterator[str]:
        try:
            yield from lines
        except SpecError:
            raise
        except InputError as error:  # What came before the break stands.
            breaks.append(Skipped(None, f"{error}; the rest of the file was not read"))

    whole_lines = until_it_breaks()
    start = first_lines(whole_lines, wanted)
    if any("\0" in line for line in start[:1]):
        raise InputError(f"{name}: not a text file, so not a game log")
    reader, text = reader_for(suffix_of(path), start), itertools.chain(start, whole_lines)
    if reader is not None and (wanted.part or wanted.separator or wanted.header is not None):
        raise SpecError(f"{name} is no table, so it has no sheet, separator or header to name")
    if reader is json_lines.READER:  # There, bytes that are not text cost only their own record.
        yield from reader.read(text, name)
    elif reader is None and move_tables.header_in(start, wanted) is not None:
        yield from move_tables.read_moves(table_in_text(text, name, wanted), note)
    else:
        yield from (reader or move_lists.READER).read(legible(text, name), name)
    yield from breaks


def reader_for(suffix: str, start: list[str]) -> Reader | None:
    """The reader of a registered format, by a file's extension or else by its first lines."""
    if suffix in READERS:
        return READERS.load(suffix)
    known, text = map(READERS.load, READERS.names()), "".join(start)
    return next((reader for reader in known if reader.recognises(text)), None)
