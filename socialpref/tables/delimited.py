"""CSV and its kin. The separator is the one under which the header makes most sense."""

import contextlib
import csv
import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_COLUMNS, MIB
from socialpref.tables.cells import text_of
from socialpref.tables.table import (
    CELLS_PER_BATCH,
    ROWS_TO_FIND_A_HEADER,
    Batch,
    Header,
    Table,
    batch_of,
    find_header,
)

_SEPARATORS = ",;\t|"
_NARROWEST = 5  # Rows may be far wider than their header, so a batch must not have too many.


def read_delimited(lines: Iterable[str], name: str, known: Collection[str]) -> Table:
    lines = iter(lines)
    start = first_lines(lines)
    header, separator = sniff(start, known)
    if not header.filled:
        raise InputError(f"{name}: the file is empty")
    if "\0" in start[header.row]:
        raise InputError(f"{name}: not a text file, nor any kind of table that can be read")
    reader = _reader(itertools.chain(start[header.row :], lines), separator)
    with _naming_the_line(name, header.row + 1):
        names = next(reader)
    batches = _batches(reader, names, name, skipped=header.row)
    return Table(name, [*map(text_of, names)], batches, separator)


def first_lines(lines: Iterator[str]) -> list[str]:
    """Enough to find a header in, but few if they are very long."""
    start, length = [], 0
    for line in itertools.islice(lines, ROWS_TO_FIND_A_HEADER):
        start.append(line)
        if (length := length + len(line)) > MIB:
            break
    return start


def sniff(start: list[str], known: Collection[str]) -> tuple[Header, str]:
    """The header among a file's first lines, and the separator."""
    found = [(find_header(_split(start, mark), known), mark) for mark in _SEPARATORS]
    best = max(found, key=lambda candidate: candidate[0])
    # Any sentence splits at its spaces, so they are the last resort.
    uncommented = ["" if line.lstrip().startswith("#") else line for line in start]
    spaced = find_header(_split(uncommented, " "), known)
    return (spaced, " ") if best[0].known < 2 <= spaced.known else best


def _split(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Each line alone, so that a stray quote in a title does not swallow the header."""
    for line in lines:
        try:
            yield next(_reader([line[:MIB]], separator), [])
        except csv.Error:
            yield []


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _batches(reader: Any, header: list[str], name: str, skipped: int) -> Iterator[Batch]:
    size = max(CELLS_PER_BATCH // max(len(header), _NARROWEST), 1)
    while True:
        first = skipped + reader.line_num + 1
        rows: list[list[str]] = []
        with _naming_the_line(name, first, rows):
            for row in itertools.islice(reader, size):
                if len(row) > MAX_COLUMNS:
                    raise csv.Error(f"more than {MAX_COLUMNS:,} cells")
                rows.append(row)
        if not rows:
            return
        lines = first + np.arange(len(rows))
        if skipped + reader.line_num != lines[-1]:
            spans = np.array([*map(_lines_in, rows)])
            lines = first + np.cumsum(spans) - spans
            _refuse_open_quote(rows, lines, len(header), name)
        yield from batch_of(rows, lines, header)


def _lines_in(row: list[str]) -> int:
    return 1 + sum(cell.count("\n") for cell in row)


def _refuse_open_quote(rows: list[list[str]], lines: Ints, width: int, name: str) -> None:
    """A quote that never closes turns the rest of the file into one cell, and loses it unseen."""
    last = rows[-1]
    if last and last[-1].endswith("\n") and (len(last) < width or last[-1].count("\n") > 2):
        raise InputError(f"{name}, line {lines[-1]}: a quote opens here and is never closed")


@contextlib.contextmanager
def _naming_the_line(name: str, first: int, rows: Iterable[list[str]] = ()) -> Iterator[None]:
    try:
        yield
    except csv.Error as error:
        line = first + sum(map(_lines_in, rows))
        hint = "; is a quote never closed?" * ("field limit" in str(error))
        raise InputError(f"{name}, line {line}: {error}{hint}") from None
