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
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_COLUMNS, MAX_SHEET_CELLS, MAX_TABLE_ROWS
from socialpref.files.lines import check_legible
from socialpref.tables import ztree
from socialpref.tables.cells import Cells, is_text
from socialpref.tables.header import Wanted, key_of, text_of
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
    # Bytes that were wrongly taken for UTF-16 have no line end.
    if "␀" in "".join(found.header) or not (line_count or data.isascii()):
        raise InputError(
            f"{name}: not a text file, nor any kind of table that can be read; "
            f"if it is text, name its encoding with {argument('encoding')}"
        )
    header, notes = _lined_up(found, name, wanted)
    # pandas takes the table's width from its first line, so that is made to have every column.
    full_line = found.separator.join("…" * len(header)) + "\n"
    above = len("".join(start[: found.lines_above]).encode())
    data = full_line.encode() + memoryview(data)[above:]
    text = _Text(data, found.lines_above, header, name, found.separator, wanted)
    if line_count * len(header) > max(MAX_SHEET_CELLS, 2 * len(data)):
        raise InputError(f"{name}: most lines have far fewer cells than the header")
    cells, faults = text.parse(found.rows)
    rows = np.arange(len(cells[0]))
    table = Table(name, header, cells, rows, text.line_of, wanted, found.separator, text.written)
    table.faults, table.warnings = faults, notes
    return tidied(table)


def _lined_up(found: Rectangle, name: str, wanted: Wanted) -> tuple[list[str], list[str]]:
    """The columns' names, and a warning if the header could line up with the rows in two ways."""
    header, below = found.header or [""], [*filter(any, found.rows)]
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


def _categorical(column: "pd.Series[Any]") -> Any:
    codes, texts = column.factorize()
    return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object), validate=False)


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
    """A table's rows in UTF-8, under one line that stands for the file's ``lines_above``."""

    data: bytes
    lines_above: int
    header: list[str]
    name: str
    separator: str
    wanted: Wanted

    def parse(self, sample: list[list[str]]) -> tuple[list[Cells], dict[int, str]]:
        """The columns, and what is wrong with each row that has too many cells."""
        kinds: list[Any] = []
        columns = itertools.zip_longest(self.header, *sample, fillvalue="")
        for name, *cells in itertools.islice(columns, len(self.header)):
            has_text = key_of(name) in self.wanted.names or not all(map(_NUMBER.fullmatch, cells))
            repeats = all(cells) and 4 * len(set(cells)) < len(cells)
            kinds.append(None if not has_text else "category" if repeats else object)
        try:
            # pandas does not object to a first row that is too long.
            first = itertools.islice(self._records(), 1)
            overflows = any(len(cells) > len(self.header) for _, cells in first)
            parsed = self._read(kinds, cut=overflows)
        except pd.errors.ParserError:
            overflows, parsed = True, self._as_text
        # A stray word makes pandas give up on some rows of a column, and not on others.
        for at, column in enumerate(parsed):
            if column.dtype == object and kinds[at] is None:
                parsed[at] = self._as_text[at]
        return list(parsed), self._scan[1] if overflows else {}

    def written(self, at: int) -> Cells | None:
        return self._as_text[at] if at < len(self.header) else None

    def line_of(self, row: int) -> int:
        return self._scan[0][row] if self._has_quotes else self.lines_above + 1 + row

    @cached_property
    def _has_quotes(self) -> bool:
        return b'"' in self.data

    @cached_property
    def _as_text(self) -> list[Cells]:
        try:
            return self._read([object] * len(self.header), cut=True)
        except pd.errors.ParserError:
            line = self._scan[0][-1] if self._scan[0] else self.lines_above + 1
            cause = "a quote opens here and is never closed"
            raise InputError(f"{self.name}, line {line}: {cause}") from None

    def _read(self, kinds: list[Any], *, cut: bool) -> list[Cells]:
        """Rows that are too long are ``cut`` to the header's length, or else are an error."""
        blanks: Any = {at: [""] if kind else ["", "NA"] for at, kind in enumerate(kinds)}
        # Skipping spaces slows the parser by half, so it is asked to only if there are any.
        is_padded = b" " in self.data and re.search(
            rb" (?<=[%b\n ] )" % re.escape(self.separator.encode()), self.data
        )
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: Any = pd.read_csv(
                io.BytesIO(self.data),
                sep=self.separator,
                decimal=self.wanted.decimal or usual_mark(self.separator),
                skipinitialspace=bool(is_padded),
                skip_blank_lines=False,
                usecols=range(len(kinds)) if cut else None,
                index_col=False,
                dtype={at: object for at, kind in enumerate(kinds) if kind},
                keep_default_na=False,
                na_values=blanks,
            )
        # The parser's own categories would make the number 7 of the name 007.
        return [
            _categorical(column) if kind == "category" else column.to_numpy(copy=is_text(column))
            for kind, (_, column) in zip(kinds, frame.items(), strict=True)
        ]

    @cached_property
    def _scan(self) -> tuple[list[int], dict[int, str]]:
        """Each row's line, and the faults of those with too many cells."""
        lines, faults, width = list[int](), dict[int, str](), len(self.header)
        for line, cells in self._records():
            if any(map(text_of, cells[width:])):
                cause = f"{len(cells)} cells, but the header has {width}; is a quote missing?"
                faults[len(lines)] = cause
            lines.append(line)
        return lines, faults

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        lines = map(bytes.decode, itertools.islice(io.BytesIO(self.data), 1, None))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = self.lines_above + 1
        try:
            for cells in reader:
                if len(cells) > MAX_COLUMNS:
                    raise csv.Error(f"more than {MAX_COLUMNS:,} cells")
                yield line, cells
                line = self.lines_above + reader.line_num + 1
        except csv.Error as error:
            hint = "; is a quote never closed?" if "field limit" in str(error) else ""
            raise InputError(f"{self.name}, line {line}: {error}{hint}") from None
