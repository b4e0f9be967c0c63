"""pandas frames, and the files that are read into them: Parquet and Stata."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from socialpref.base.errors import InputError, needs_extra
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_TABLE_ROWS, MIB
from socialpref.tables.cells import text_of
from socialpref.tables.table import Batch, Table

if TYPE_CHECKING:
    import pandas as pd

_CELLS_PER_BATCH = 200_000


def is_frame(source: object) -> bool:
    """Nobody can hold a frame before pandas is imported, so this need not import it."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


def read_frame(frame: "pd.DataFrame", name: str = "the frame", first_row: int = 0) -> Table:
    """A frame's columns, and the levels of its index that have names."""
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(levels) if levels else frame
    size = max(_CELLS_PER_BATCH // max(frame.shape[1], 1), 1)
    parts = (frame.iloc[start : start + size] for start in range(0, len(frame), size))
    return Table(name, [*map(text_of, frame.columns)], _batches(parts, first_row))


def read_parquet(data: bytes, name: str) -> Table:
    with needs_extra("parquet", "Reading Parquet"):
        from pyarrow import BufferReader, parquet

    file = parquet.ParquetFile(BufferReader(data))
    facts = file.metadata
    unpacked = sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups))
    if max(unpacked, 8 * facts.num_rows * facts.num_columns) > MAX_DECOMPRESSED_BYTES:
        raise InputError(f"{name}: unpacks to more than {MAX_DECOMPRESSED_BYTES // MIB:,} MiB")
    if facts.num_rows > MAX_TABLE_ROWS:
        raise InputError(f"{name}: more than {MAX_TABLE_ROWS:,} rows")
    header = file.schema_arrow.names
    parts = file.iter_batches(batch_size=max(_CELLS_PER_BATCH // max(len(header), 1), 1))
    frames = (part.to_pandas(ignore_metadata=True) for part in parts)
    return Table(name, [*map(text_of, header)], _batches(frames, 1))


def read_stata(data: bytes, name: str) -> Table:
    import pandas as pd

    return read_frame(pd.read_stata(io.BytesIO(data)), name, first_row=1)


def _batches(parts: Iterable["pd.DataFrame"], first: int) -> Iterator[Batch]:
    for part in parts:
        filled = np.flatnonzero(part.notna().any(axis=1))
        if len(filled):
            columns = [_cells(column)[filled] for _, column in part.items()]
            yield Batch(first + filled, columns, {})
        first += len(part)


def _cells(column: "pd.Series[Any]") -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    cells = np.where(column.isna(), np.array(None), column.astype(object))
    try:
        set(cells)
    except TypeError:  # Lists and the like.
        return np.array([None if cell is None else str(cell) for cell in cells], dtype=object)
    return cells
