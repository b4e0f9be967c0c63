"""pandas frames, and the files that libraries read into them: Parquet, Stata, SPSS and R."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from socialpref.base.errors import InputError, needs_extra
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_TABLE_ROWS, MIB
from socialpref.tables.cells import Cells
from socialpref.tables.header import Wanted, find_header, pick_part, text_of
from socialpref.tables.table import Table
from socialpref.tables.tidying import tidied


def read_frame(
    frame: pd.DataFrame,
    wanted: Wanted,
    name: str = "the frame",
    first_row: int = 0,
    labels: Mapping[str, Mapping[Any, str]] | None = None,
) -> Table:
    """A frame's columns, and the levels of its index that have names."""
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(levels) if levels else frame
    cells = [_cells(column) for _, column in frame.items()]
    by_position = {}
    for at, title in enumerate(frame.columns):
        if named := (labels or {}).get(title):
            # Numbers that were once text, and were encoded, have their values in their labels.
            decoded = pd.to_numeric(pd.Series(cells[at]).map(named), errors="coerce").to_numpy()
            if np.array_equal(pd.isna(decoded), pd.isna(cells[at])):
                cells[at] = decoded
            else:
                by_position[at] = named
    header, rows = [*map(text_of, frame.columns)], np.arange(len(frame))
    table = Table(name, header, cells, rows, first_row.__add__, wanted, value_labels=by_position)
    return tidied(table)


def read_parquet(data: bytes, name: str, wanted: Wanted) -> Table:
    with needs_extra("parquet", "Reading Parquet"):
        from pyarrow import BufferReader, parquet

    file = parquet.ParquetFile(BufferReader(data))
    facts = file.metadata
    unpacked = sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups))
    if max(unpacked, 8 * facts.num_rows * facts.num_columns) > MAX_DECOMPRESSED_BYTES:
        raise InputError(f"{name}: unpacks to more than {MAX_DECOMPRESSED_BYTES // MIB:,} MiB")
    if facts.num_rows > MAX_TABLE_ROWS:
        raise InputError(f"{name}: more than {MAX_TABLE_ROWS:,} rows")
    return read_frame(file.read().to_pandas(ignore_metadata=True), wanted, name, 1)


def read_stata(data: bytes, name: str, wanted: Wanted) -> Table:
    opened: Any = pd.read_stata(io.BytesIO(data), convert_categoricals=False, iterator=True)
    with opened as reader:
        frame, sets = reader.read(), reader.value_labels()
        # pandas has no public way to tell which set of labels a column uses.
        used = zip(frame.columns, reader._lbllist, strict=True)
    return read_frame(frame, wanted, name, 1, {title: sets.get(key, {}) for title, key in used})


def read_spss(data: bytes, name: str, wanted: Wanted) -> Table:
    with needs_extra("spss", "Reading SPSS files"):
        import pyreadstat

    frame, facts = pyreadstat.read_sav(io.BytesIO(data), encoding=wanted.encoding)
    return read_frame(frame, wanted, name, 1, facts.variable_value_labels)


def read_r(data: bytes, name: str, wanted: Wanted) -> Table:
    with needs_extra("r", "Reading R files"):
        import rdata

    with warnings.catch_warnings(action="ignore"):  # It warns of each class that it does not know.
        parsed = rdata.parser.parse_data(data, extension=".rda" if data[:2] == b"RD" else ".rds")
        found = rdata.conversion.convert(parsed, default_encoding=wanted.encoding or "utf-8")
    objects = found if isinstance(found, dict) else {"data": found}
    frames = {str(key): each for key, each in objects.items() if isinstance(each, pd.DataFrame)}
    headers = {key: find_header([[*frame]], wanted.known) for key, frame in frames.items()}
    return read_frame(frames[pick_part(headers, name, wanted, "data frame")], wanted, name, 1)


def _cells(column: "pd.Series[Any]") -> Cells:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    cells = np.where(column.isna(), np.array(None), column.astype(object))
    try:
        pd.unique(cells)
    except TypeError:  # Lists and the like.
        return np.array([None if cell is None else str(cell) for cell in cells], dtype=object)
    return cells
