"""Excel workbooks. The table is on the visible sheet that has the columns wanted."""

import io
import re
import sys
import zipfile
from typing import Any

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS, MIB
from socialpref.tables.cells import Cells
from socialpref.tables.header import Wanted, numbered_columns, pick_part, text_of
from socialpref.tables.rectangle import ROWS_TO_JUDGE, find_header
from socialpref.tables.table import Table
from socialpref.tables.tidying import tidied

_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>""")
_LONGEST_TAG = 512


def read_workbook(data: bytes, name: str, wanted: Wanted) -> Table:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    _check_size(data, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if wanted.part is not None or sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = {title: book.get_sheet_by_name(title) for title in titles}
    tops = {
        title: _header_of(sheet, wanted)
        for title, sheet in sheets.items()
        if sheet.start is not None
    }
    title = pick_part({title: top[0] for title, top in tops.items()}, name, wanted, "sheet")
    header, above = tops[title]
    grid = _grid(sheets[title])
    for (top, left), (bottom, right) in sheets[title].merged_cell_ranges:
        if above <= top < len(grid) and left < grid.shape[1]:
            grid[top : bottom + 1, left : right + 1] = grid[top, left]
    cells = [*grid[above:, sheets[title].start[1] :].T]  # type: ignore[index]
    rows = np.arange(len(cells[0]))
    return tidied(Table(name, header, cells, rows, (above + 1).__add__, wanted))


def _header_of(sheet: Any, wanted: Wanted) -> tuple[list[str], int]:
    """The columns' names, and how many rows stand above the data."""
    grid = _grid(sheet, max(wanted.header or 0, sheet.start[0] + ROWS_TO_JUDGE))
    # A heading may be merged downwards, beside one that spans several others.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top < len(grid) and left < grid.shape[1]:
            grid[top : bottom + 1, left] = grid[top, left]
    top, left = sheet.start
    row = top + find_header(grid[top:]) + 1 if wanted.header is None else wanted.header
    if not 0 < row <= len(grid):
        return numbered_columns(sheet.width), row
    return [*map(text_of, grid[row - 1, left:])], row


def _grid(sheet: Any, rows: int | None = None) -> Cells:
    """A sheet's cells from A1 on."""
    return np.array(sheet.to_python(skip_empty_area=False, nrows=rows), object)


def _check_size(data: bytes, name: str) -> None:
    """Refuse what would fill the memory: calamine lays each sheet out whole, gaps included."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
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
