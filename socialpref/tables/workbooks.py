"""Excel workbooks. The table is on the visible sheet whose header makes most sense."""

import io
import re
import sys
import zipfile

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS, MIB
from socialpref.tables.header import Wanted, find_header, pick_part, text_of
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
    headers = {
        title: find_header(sheet.iter_rows(), wanted.known)
        for title, sheet in sheets.items()
        if sheet.start is not None
    }
    title = pick_part(headers, name, wanted, "sheet")
    grid = np.array([*sheets[title].iter_rows()], object)[headers[title].row :]
    header, first = [*map(text_of, grid[0])], headers[title].row + 2
    return tidied(
        Table(name, header, [*grid[1:].T], np.arange(len(grid) - 1), first.__add__, wanted)
    )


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
