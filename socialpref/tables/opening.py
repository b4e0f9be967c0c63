"""Opening a table by what it holds, whatever its file is called. Only that loads pandas."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from socialpref.base.errors import InputError
from socialpref.files import display_name, open_bytes
from socialpref.files.lines import decode_blocks
from socialpref.files.streams import ZIP_MAGIC, Stream, read_whole, reporting_damage
from socialpref.tables.header import Wanted

if TYPE_CHECKING:
    from socialpref.tables.table import Table

SUFFIXES = (
    *("csv", "tsv", "tab", "xls", "xlsx", "xlsm", "parquet"),
    *("dta", "sav", "zsav", "rda", "rdata", "rds"),
)

_OLD_STATA = [bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2)]
_FORMATS = {
    "xlsx": (ZIP_MAGIC,),
    "xls": (b"\xd0\xcf\x11\xe0",),
    "Parquet": (b"PAR1",),
    "Stata": (b"<stata_dta>", *_OLD_STATA),
    "SPSS": (b"$FL2", b"$FL3"),
    "R": (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0"),
}


def is_frame(source: object) -> bool:
    """Nobody can hold a frame before pandas is imported, so this need not import it."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


def binary_format(stream: Stream) -> str | None:
    start = stream.peek(16)
    return next((kind for kind, marks in _FORMATS.items() if start.startswith(marks)), None)


def open_table(source: Any, wanted: Wanted) -> "Table":
    """Read a path or a frame."""
    from socialpref.tables import frames

    if is_frame(source):
        return frames.read_frame(source, wanted)
    name = display_name(source)
    with open_bytes(source) as stream:
        kind = binary_format(stream)
        if kind is not None:
            return table_in_bytes(stream, kind, name, wanted)
        notes: list[str] = []
        blocks = decode_blocks(stream, name, wanted.encoding, notes.append)
        table = table_in_text(blocks, name, wanted)
        table.warnings += notes
        return table


def table_in_text(lines: Iterable[str], name: str, wanted: Wanted) -> "Table":
    from socialpref.tables.delimited import read_delimited

    return read_delimited(lines, name, wanted)


def table_in_bytes(stream: Stream, kind: str, name: str, wanted: Wanted) -> "Table":
    from socialpref.tables import frames, workbooks

    if kind == "xls":
        raise InputError(f"{name}: an old or encrypted Excel file; save it as plain xlsx or CSV")
    read = {
        "xlsx": workbooks.read_workbook,
        "Parquet": frames.read_parquet,
        "Stata": frames.read_stata,
        "SPSS": frames.read_spss,
        "R": frames.read_r,
    }[kind]
    data = read_whole(stream, name)
    with reporting_damage(name, f"{kind} file"):
        return read(data, name, wanted)
