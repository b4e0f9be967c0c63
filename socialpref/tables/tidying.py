"""Rows that hold no data: empty ones, remarks, further headers, a survey's wording."""

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_COLUMNS
from socialpref.tables.cells import is_text
from socialpref.tables.header import key_of, text_of
from socialpref.tables.table import Table

_REMARKS = ("# ", "```", "\x1a")


def tidied(table: Table) -> Table:
    if len(table.header) > MAX_COLUMNS:
        raise InputError(f"{table.name}: more than {MAX_COLUMNS:,} columns")
    # A column of numbers without a gap shows that every row is data.
    if not any(not is_text(cells) and not np.isnan(cells).any() for cells in table.cells):
        table.keep(_rows_of_data(table))
    if not len(table):
        raise InputError(f"{table.name}: no rows below the header")
    return table


def _rows_of_data(table: Table) -> Bools:
    filled, remarks, headings = np.zeros((3, len(table)), np.int64)
    known = set(table.keys) - {""}
    for cells in table.cells:
        if not is_text(cells):
            filled += ~np.isnan(cells)
            continue
        codes, distinct = pd.factorize(cells)
        texts = [*map(text_of, distinct), ""]
        filled += np.array([*map(bool, texts)])[codes]
        remarks += np.array([text.startswith(_REMARKS) for text in texts])[codes]
        headings += np.array([not t[:1].isdigit() and key_of(t) in known for t in texts])[codes]
    is_header = (2 * headings > filled) & (headings >= min(len(known), 2))
    is_header[is_header] = [_is_header(table, row) for row in np.flatnonzero(is_header).tolist()]
    _follow_headers(table, np.flatnonzero(is_header).tolist())
    is_data: Bools = (filled > remarks.clip(max=1)) & ~is_header
    is_data[: _rows_of_questions(table)] = False
    return is_data


def _is_header(table: Table, row: int) -> bool:
    """Data can repeat headings too, as where columns are named for players, but beside numbers."""
    return not any(
        text[:1].isdigit() and text not in table.header
        for text in (text_of(cells[row]) for cells in table.cells)
    )


def _follow_headers(table: Table, headers: list[int]) -> None:
    """Joined files may each have their own order of columns."""
    named = [at for at, key in enumerate(table.keys) if key]
    for start, end in zip(headers, [*headers[1:], len(table)], strict=False):
        keys = [key_of(cells[start]) for cells in table.cells]
        if keys == table.keys and start not in table.faults:
            continue
        if sorted(keys) != sorted(table.keys) or start in table.faults:
            odd = sorted(set(keys).symmetric_difference(table.keys) - {""})
            such = f", such as {quote(odd[0])}" if odd else ""
            raise InputError(f"{table.place(start)}: a second header, with other columns{such}")
        table.cells = [np.asarray(cells) for cells in table.cells]
        moved = [table.cells[keys.index(table.keys[at])][start:end].copy() for at in named]
        for at, cells in zip(named, moved, strict=True):
            table.cells[at][start:end] = cells


def _rows_of_questions(table: Table) -> int:
    """Qualtrics puts each question's wording below the header, and below that its id."""
    count = 0
    for row in range(min(len(table), 2)):
        texts = [text_of(cells[row]) for cells in table.cells]
        if any(text.startswith('{"ImportId"') or text == "Response ID" for text in texts):
            count = row + 1
    return count
