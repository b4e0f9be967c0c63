"""CSV and its kin, by pandas' parser. Lines are counted only when a message needs one."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_COLUMNS, MAX_SHEET_CELLS, MAX_TABLE_ROWS
from socialpref.files.lines import check_legible
from socialpref.tables import ztree
from socialpref.tables.cells import Cells
from socialpref.tables.header import Wanted, key_of, text_of
from socialpref.tables.numbers import usual_mark
from socialpref.tables.rectangle import Rectangle, find_rectangle, first_lines
from socialpref.tables.table import Table
from socialpref.tables.tidying import tidied

_NUMBER = re.compile(r"[\d\s.,eE+-]*|NA")
_PARSED = re.compile(rf"{_NUMBER.pattern}|true|false", re.IGNORECASE)

# pandas is quickest left to itself, but would make the number 7 of the code 007.
_Kind: TypeAlias = Literal["numbers", "words", "codes"]


def read_delimited(blocks: Iterable[str], name: str, wanted: Wanted) -> Table:
    """``blocks`` are whole lines, any number at a time."""
    blocks, ahead = itertools.tee(blocks)
    start = first_lines((line for block in ahead for line in io.StringIO(block)), wanted)
    del ahead  # It would hold on to every block.
    check_legible("".join(start), name)
    if ztree.recognises(start):
        return tidied(ztree.read_ztree(_gather(blocks, name)[0].decode(), name, wanted))
    if not any(map(str.strip, start)):
        raise InputError(f"{name}: the file is empty")
    found = find_rectangle(start, wanted)
    # Bytes that were wrongly taken for UTF-16 have no line end.
    if "\0" in "".join(found.header) or not (start[0].endswith("\n") or start[0].isascii()):
        raise InputError(
            f"{name}: not a text file, nor any kind of table that can be read; "
            f"if it is text, name its encoding with {argument('encoding')}"
        )
    if len(found.header) > MAX_COLUMNS:
        raise InputError(f"{name}: the header has more than {MAX_COLUMNS:,} cells")
    header, notes = _lined_up(found, name, wanted)
    # pandas takes the table's width from its first line, so that is made to have every column.
    full_line = found.separator.join("…" * len(header)) + "\n"
    data, line_count = _gather(blocks, name, "".join(start[: found.lines_above]), full_line)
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


def _kind_of(cells: list[str], *, is_name: bool) -> _Kind:
    """What a column holds, by its first cells."""
    if not all(map(_PARSED.fullmatch, cells)):
        return "words"
    return "numbers" if not is_name and all(map(_NUMBER.fullmatch, cells)) else "codes"


def _is_all_text(column: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(column) == "string"


def _gather(
    blocks: Iterable[str], name: str, top: str = "", new_top: str = ""
) -> tuple[bytes, int]:
    """The text in UTF-8, with its ``top`` replaced, and how many lines it had."""
    data, lines, to_skip = io.BytesIO(), top.count("\n"), len(top)
    data.write(new_top.encode())
    for whole in blocks:
        block, to_skip = whole[to_skip:], max(to_skip - len(whole), 0)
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
        columns = itertools.zip_longest(self.header, *sample, fillvalue="")
        kinds = [
            _kind_of(cells, is_name=key_of(name) in self.wanted.names)
            for name, *cells in itertools.islice(columns, len(self.header))
        ]
        try:
            # pandas does not object to a first row that is too long.
            first = itertools.islice(self._records(), 1)
            overflows = any(len(cells) > len(self.header) for _, cells in first)
            frame = self._read(kinds, cut=overflows)
        except pd.errors.ParserError:
            return list(self._as_text), self._scan[1]
        parsed: list[Any] = []
        for at, (_, column) in enumerate(frame.items()):
            if kinds[at] == "numbers" and column.dtype.kind != "O":
                parsed.append(column.to_numpy())
            elif kinds[at] == "codes" or (kinds[at] == "words" and _is_all_text(column)):
                codes, texts = column.factorize()
                categories = pd.Index(texts, dtype=object)
                parsed.append(pd.Categorical.from_codes(codes, categories, validate=False))
            else:  # A stray word makes pandas give up on some rows of a column, and not on others.
                parsed.append(self._as_text[at])
        return parsed, self._scan[1] if overflows else {}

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
            frame = self._read(["codes"] * len(self.header), cut=True)
        except pd.errors.ParserError:
            line = self._scan[0][-1] if self._scan[0] else self.lines_above + 1
            cause = "a quote opens here and is never closed"
            raise InputError(f"{self.name}, line {line}: {cause}") from None
        return [column.to_numpy(object, copy=True) for _, column in frame.items()]

    def _read(self, kinds: list[_Kind], *, cut: bool) -> pd.DataFrame:
        """Rows that are too long are ``cut`` to the header's length, or else are an error."""
        blanks: Any = {
            at: ["", "NA"] if kind == "numbers" else [""] for at, kind in enumerate(kinds)
        }
        # Skipping spaces slows the parser by half, so it is asked to only if there are any.
        is_padded = b" " in self.data and re.search(
            rb" (?<=[%b\n ] )" % re.escape(self.separator.encode()), self.data
        )
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(self.data),
                sep=self.separator,
                decimal=self.wanted.decimal or usual_mark(self.separator),
                skipinitialspace=bool(is_padded),
                skip_blank_lines=False,
                usecols=range(len(kinds)) if cut else None,
                index_col=False,
                dtype={at: str for at, kind in enumerate(kinds) if kind == "codes"},
                keep_default_na=False,
                na_values=blanks,
            )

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
