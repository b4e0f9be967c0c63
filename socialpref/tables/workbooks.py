"""Excel workbooks. The table is on the sheet whose header makes most sense."""

import io
import re
import sys
import zipfile
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, quote, warn
from socialpref.base.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS, MIB
from socialpref.base.parallel import batched
from socialpref.tables.cells import text_of
from socialpref.tables.table import CELLS_PER_BATCH, Batch, Table, batch_of, find_header

_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>""")
_LONGEST_TAG = 512


def read_workbook(data: bytes, name: str, known: Collection[str]) -> Table:
    from python_calamine import CalamineWorkbook

    _check_size(data, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    sheets = {title: sheet for title, sheet in sheets.items() if sheet.start is not None}
    if not sheets:
        raise InputError(f"{name}: the workbook is empty")
    headers = {title: find_header(sheet.iter_rows(), known) for title, sheet in sheets.items()}
    title = max(headers, key=lambda title: headers[title].known)
    rivals = [other for other in headers if headers[other].known == headers[title].known > 0]
    if len(rivals) > 1:
        warn(f"{name}: {len(rivals)} sheets hold tables; only the first, {quote(title)}, is read")

    rows = sheets[title].iter_rows()
    header = [next(rows) for _ in range(headers[title].row + 1)][-1]
    return Table(name, [*map(text_of, header)], _batches(rows, header, headers[title].row + 2))


def _batches(rows: Iterator[list[Any]], header: list[Any], first: int) -> Iterator[Batch]:
    for some in batched(rows, max(CELLS_PER_BATCH // len(header), 1)):
        yield from batch_of(some, first + np.arange(len(some)), header)
        first += len(some)


def _check_size(data: bytes, name: str) -> None:
    """Refuse what would fill the memory: calamine lays each sheet out whole, gaps included."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name}: an archive, but no xlsx workbook; save it as xlsx or CSV")
        too_large = InputError(f"{name}: unpacks to more than {MAX_DOCUMENT_BYTES // MIB:,} MiB")
        if sum(member.file_size for member in archive.infolist()) > MAX_DOCUMENT_BYTES:
            raise too_large
        unpacked = cells = 0
        for member in archive.infolist():
            member.file_size = sys.maxsize  # The stated size may be false.
            height, width, tail = 0, 0, b""
            with archive.open(member) as stream:
                while block := stream.read(MIB):
                    unpacked += len(block)
                    if unpacked > MAX_DOCUMENT_BYTES:
                        raise too_large
                    if found := _FILLED_CELL.findall(tail + block):
                        letters, digits = map(set, zip(*found, strict=True))
                        height = max(height, *map(int, digits))
                        width = max(width, *map(_column_number, letters))
                    tail = block[-_LONGEST_TAG:]
            cells += height * width
            if cells > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name}: its sheets span more than {MAX_SHEET_CELLS:,} cells; "
                    f"is there a stray value near row {height:,} or column {width:,}?"
                )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = 26 * number + letter - ord("A") + 1
    return number
