"""Opening a table by what it holds, whatever its file is called."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DOCUMENT_BYTES, MIB
from socialpref.files import decode_lines, display_name, open_bytes
from socialpref.tables.delimited import read_delimited
from socialpref.tables.frames import is_frame, read_frame, read_parquet, read_stata
from socialpref.tables.table import Batch, Table
from socialpref.tables.workbooks import read_workbook

SUFFIXES = ("csv", "tsv", "tab", "xlsx", "xlsm", "parquet", "dta")

_OLD_STATA = [bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2)]
_FORMATS = {
    "xlsx": (b"PK\x03\x04",),
    "xls": (b"\xd0\xcf\x11\xe0",),
    "Parquet": (b"PAR1",),
    "Stata": (b"<stata_dta>", *_OLD_STATA),
}


@contextmanager
def open_table(source: Any, known: Collection[str]) -> Iterator[Table]:
    """Open a path or a frame. The ``known`` column names tell the header from any title."""
    if is_frame(source):
        yield read_frame(source)
        return
    with open_bytes(source) as stream:
        yield table_in(stream, display_name(source), known)


def binary_format(stream: "io.BufferedReader[Any]") -> str | None:
    start = stream.peek(16)
    return next((kind for kind, marks in _FORMATS.items() if start.startswith(marks)), None)


def table_in(stream: "io.BufferedReader[Any]", name: str, known: Collection[str]) -> Table:
    kind = binary_format(stream)
    if kind is None:
        return read_delimited(decode_lines(stream, name), name, known)
    if kind == "xls":
        raise InputError(f"{name}: an old or encrypted Excel file; save it as plain xlsx or CSV")
    data = _whole(stream, name)
    with _reporting_damage(name, kind):
        if kind == "xlsx":
            table = read_workbook(data, name, known)
        else:
            table = (read_parquet if kind == "Parquet" else read_stata)(data, name)
    table.batches = _guarded(table.batches, name, kind)
    return table


def _whole(stream: "io.BufferedReader[Any]", name: str) -> bytes:
    data = io.BytesIO()
    while block := stream.read(MIB):
        if data.tell() + data.write(block) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name}: larger than {MAX_DOCUMENT_BYTES // MIB:,} MiB")
    return data.getvalue()


def _guarded(batches: Iterator[Batch], name: str, kind: str) -> Iterator[Batch]:
    with _reporting_damage(name, kind):
        yield from batches


@contextmanager
def _reporting_damage(name: str, kind: str) -> Iterator[None]:
    """Others' parsers raise all sorts on a damaged file, and Rust's panics are no ``Exception``."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        cause = str(error).strip().partition("\n")[0][:100] or type(error).__name__
        raise InputError(f"{name}: a damaged {kind} file ({cause})") from error
