"""CSV and its kin, by pandas' parser. Lines are counted only when a message needs one."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_COLUMNS, MAX_SHEET_CELLS, MAX_TABLE_ROWS
from socialpref.files.lines import check_legible
from socialpref.tables import ztree
from socialpref.tables.cells import Cells, is_text
from socialpref.tables.header import Wanted, key_of, numbered_columns, text_of
from socialpref.tables.numbers import usual_mark
from socialpref.tables.rectangle import Rectangle, find_rectangle, first_lines
from socialpref.tables.table import Table
from socialpref.tables.tidying import tidied

_NUMBER = re.compile(r"[\d\s.,eE+-]*|NA")


def read_delimited(blocks: Iterable[str], name: str, wanted: Wanted) -> Table:
    """``blocks`` are whole lines, any number at a time."""
    data, line_count = _gather(blocks, name)
    start = first_lines((line.decode() for line in io.BytesIO(data)), wanted)
    if ztree.recognises(start):
        return tidied(ztree.read_ztree(data.decode(), name, wanted))
    if not any(map(str.strip, start)):
        raise InputError(f"{name}: the file is empty")
    found = find_rectangle(start, wanted)
    if "␀" in "".join(found.rows[0]):
        raise InputError(f"{name}: not a text file, nor any kind of table that can be read")
    header, notes = _header_of(found, name, wanted)
    offset = len("".join(start[: found.titles]).encode())
    text = _Text(data, offset, found.titles, header, name, found.separator, wanted)
    if line_count * len(header) > max(MAX_SHEET_CELLS, 2 * len(data)):
        raise InputError(f"{name}: most lines have far fewer cells than the header")
    cells, faults = text.parse(found.rows[text.header_rows :])
    rows = np.arange(len(cells[0]))
    table = Table(name, header, cells, rows, text.line_of, wanted, found.separator, text.written)
    table.faults, table.warnings = faults, notes
    return tidied(table)


def _header_of(found: Rectangle, name: str, wanted: Wanted) -> tuple[list[str], list[str]]:
    """The columns' names, and a warning if the header could line up with the rows in two ways."""
    if wanted.header == 0:
        return numbered_columns(max(1, *map(len, found.rows))), []
    header, below = [*map(text_of, found.rows[0])] or [""], [*filter(any, found.rows[1:])]
    # R writes a distinct name before each row, and nothing above those names.
    longer = [row for row in below if len(row) == len(header) + 1]
    if len({row[0] for row in longer}) < max(2, len(longer), 0.9 * len(below)):
        return header, []
    # Rows that only end in a separator look the same as R's, if its last column is empty.
    has_row_names = any(row[-1] for row in longer) or (
        found.separator in "\t " and key_of(header[-1]) not in wanted.known
    )
    header = ["", *header] if has_row_names else header
    note = (
        f"{name}: the rows have one cell more than the header, so their "
        f"{'first is taken for a row name' if has_row_names else 'last is left out'} and "
        f"{quote(header[has_row_names])} starts with {quote(longer[0][has_row_names])}; "
        "if that is wrong, give every column a heading"
    )
    return header, [note]


def _gather(blocks: Iterable[str], name: str) -> tuple[bytes, int]:
    data, lines = io.BytesIO(), 0
    for block in blocks:
        check_legible(block, name, lines + 1)
        encoded = block.replace("\0", "␀").encode()  # pandas would end the cell there.
        data.write(encoded)
        lines += int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord("\n")))
        if lines > MAX_TABLE_ROWS:
            raise InputError(f"{name}: more than {MAX_TABLE_ROWS:,} rows")
    return data.getvalue(), lines


@dataclass
class _Text:
    """A file in UTF-8 whose table starts at ``offset``, below some lines of ``titles``."""

    data: bytes
    offset: int
    titles: int
    header: list[str]
    name: str
    separator: str
    wanted: Wanted

    @property
    def header_rows(self) -> int:
        return int(self.wanted.header != 0)

    def parse(self, sample: list[list[str]]) -> tuple[list[Cells], dict[int, str]]:
        """The columns, and what is wrong with each row that has too many cells."""
        kinds: list[Any] = []
        columns = itertools.zip_longest(self.header, *sample, fillvalue="")
        for name, *cells in itertools.islice(columns, len(self.header)):
            has_text = key_of(name) in self.wanted.names or not all(map(_NUMBER.fullmatch, cells))
            repeats = has_text and all(cells) and 4 * len(set(cells)) < len(cells)
            # pandas makes numbers of categories that all look like them, so 007 would become 7.
            is_category = repeats and pd.to_numeric(pd.Series(cells), errors="coerce").isna().any()
            kinds.append(None if not has_text else "category" if is_category else object)
        try:
            # pandas does not object to a first row that is too long.
            first = itertools.islice(self._records(), self.header_rows, 2)
            overflows = any(len(cells) > len(self.header) for _, cells in first)
            parsed = self._read(kinds, cut=overflows)
        except (pd.errors.ParserError, TypeError):  # The latter, from a gap in categories.
            overflows, parsed = True, self._as_text
        # A stray word makes pandas give up on some rows of a column, and not on others.
        for at, column in enumerate(parsed):
            if column.dtype == object and kinds[at] is None:
                parsed[at] = self._as_text[at]
        return list(parsed), self._scan[1] if overflows else {}

    def written(self, at: int) -> Cells | None:
        return self._as_text[at] if at < len(self.header) else None

    def line_of(self, row: int) -> int:
        return self._scan[0][row] if self._has_quotes else self.titles + self.header_rows + 1 + row

    @cached_property
    def _has_quotes(self) -> bool:
        return self.data.find(b'"', self.offset) >= 0

    @cached_property
    def _as_text(self) -> list[Cells]:
        try:
            return self._read([object] * len(self.header), cut=True)
        except pd.errors.ParserError:
            line = self._scan[0][-1] if self._scan[0] else self.titles + 1
            cause = "a quote opens here and is never closed"
            raise InputError(f"{self.name}, line {line}: {cause}") from None

    def _read(self, kinds: list[Any], *, cut: bool) -> list[Cells]:
        """Rows that are too long are ``cut`` to the header's length, or else are an error."""
        blanks: Any = {at: [""] if kind else ["", "NA"] for at, kind in enumerate(kinds)}
        # Skipping spaces slows the parser by half, so it is asked to only if there are any.
        is_padded = b" " in self.data and re.search(rb" (?<=[,;\t|\n ] )", self.data)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: Any = pd.read_csv(
                self._from_header(),
                sep=self.separator,
                header=None,
                names=range(len(kinds)),
                skiprows=self.header_rows,
                decimal=self.wanted.decimal or usual_mark(self.separator),
                skipinitialspace=bool(is_padded) or self.data.startswith(b" "),
                skip_blank_lines=False,
                usecols=range(len(kinds)) if cut else None,
                index_col=False,
                dtype={at: kind for at, kind in enumerate(kinds) if kind},
                keep_default_na=False,
                na_values=blanks,
            )
        return [
            column.array if column.dtype == "category" else column.to_numpy(copy=is_text(column))
            for _, column in frame.items()
        ]

    @cached_property
    def _scan(self) -> tuple[list[int], dict[int, str]]:
        """Each row's line, and the faults of those with too many cells."""
        lines, faults, width = list[int](), dict[int, str](), len(self.header)
        for line, cells in itertools.islice(self._records(), self.header_rows, None):
            if any(map(text_of, cells[width:])):
                cause = f"{len(cells)} cells, but the header has {width}; is a quote missing?"
                faults[len(lines)] = cause
            lines.append(line)
        return lines, faults

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        lines = map(bytes.decode, self._from_header())
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = self.titles + 1
        try:
            for cells in reader:
                if len(cells) > MAX_COLUMNS:
                    raise csv.Error(f"more than {MAX_COLUMNS:,} cells")
                yield line, cells
                line = self.titles + reader.line_num + 1
        except csv.Error as error:
            hint = "; is a quote never closed?" if "field limit" in str(error) else ""
            raise InputError(f"{self.name}, line {line}: {error}{hint}") from None

    def _from_header(self) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        stream.seek(self.offset)
        return stream
