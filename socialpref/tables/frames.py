"""pandas frames, and the files that libraries read into them: Parquet, Stata, SPSS and R."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.io.stata import StataReader

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, needs_extra
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_DECOMPRESSED_BYTES, MAX_TABLE_ROWS, MIB
from socialpref.files.lines import codec_of, encoding_of
from socialpref.tables.cells import Cells
from socialpref.tables.header import Wanted, pick_part, text_of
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
    # pandas saves an index that has no name as a column with a name like this.
    columns = file.read()
    index = [title for title in columns.column_names if re.fullmatch(r"__index_level_\d+__", title)]
    return read_frame(columns.drop_columns(index).to_pandas(ignore_metadata=True), wanted, name, 1)


def read_stata(data: bytes, name: str, wanted: Wanted) -> Table:
    """Stata has written UTF-8 since version 14. Older files do not say what they hold."""
    notes: list[str] = []
    encoding = wanted.encoding
    frame, labels = _stata_in(data, name, codec_of(encoding).name if encoding else "latin-1")
    if encoding is None:  # Latin-1 has kept every byte.
        texts = [[*frame], *(each.values() for each in labels.values())]
        texts += [column.unique() for _, column in frame.items() if column.dtype.kind == "O"]
        text = "\n".join(str(text) for each in texts for text in each)
        if not text.isascii():
            encoding = encoding_of(text.encode("latin-1"), name, notes.append)
            frame, labels = _stata_in(data, name, encoding)
    table = read_frame(frame, wanted, name, 1, labels)
    table.warnings += notes
    return table


def _stata_in(
    data: bytes, name: str, encoding: str
) -> tuple[pd.DataFrame, dict[str, dict[Any, str]]]:
    """pandas has no public way to set the encoding, or to tell which labels a column uses."""

    class Reader(StataReader):
        def _set_encoding(self) -> None:
            self._encoding = encoding

    opened: Any = Reader(io.BytesIO(data), convert_categoricals=False)
    with opened as reader, warnings.catch_warnings(action="error", category=UnicodeWarning):
        try:
            frame, sets = reader.read(), reader.value_labels()
        except (UnicodeError, UnicodeWarning):
            raise SpecError(f"{name}: not {encoding}; is {argument('encoding')} right?") from None
        used = zip(frame.columns, reader._lbllist, strict=True)  # noqa: SLF001
    return frame, {title: sets.get(key, {}) for title, key in used}


def read_spss(data: bytes, name: str, wanted: Wanted) -> Table:
    with needs_extra("spss", "Reading SPSS files"):
        import pyreadstat

    encoding = wanted.encoding and codec_of(wanted.encoding).name
    encoding = {"mac-roman": "macintosh"}.get(encoding or "", encoding)  # This is iconv's name.
    frame, facts = pyreadstat.read_sav(io.BytesIO(data), encoding=encoding)
    return read_frame(frame, wanted, name, 1, facts.variable_value_labels)


def read_r(data: bytes, name: str, wanted: Wanted) -> Table:
    with needs_extra("r", "Reading R files"):
        import rdata

    with warnings.catch_warnings(action="ignore"):  # It warns of each class that it does not know.
        parsed = rdata.parser.parse_data(data, extension=".rda" if data[:2] == b"RD" else ".rds")
        found = rdata.conversion.convert(parsed, default_encoding=wanted.encoding or "utf-8")
    objects = found if isinstance(found, dict) else {"data": found}
    frames = {str(key): each for key, each in objects.items() if isinstance(each, pd.DataFrame)}
    return read_frame(frames[pick_part(frames, name, wanted, "data frame")], wanted, name, 1)


def _cells(column: "pd.Series[Any]") -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = _cells(column.cat.categories.to_series()).astype(object)
        return cast(Cells, column.cat.rename_categories(pd.Index(labels, dtype=object)).array)
    if column.dtype.kind == "f":
        return _as_typed(column.to_numpy(np.float64, na_value=np.nan))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu":
        return column.to_numpy()
    cells = np.where(column.isna(), np.array(None), column.astype(object))
    try:
        pd.unique(cells)
    except TypeError:  # Lists and the like.
        return np.array([None if cell is None else str(cell) for cell in cells], dtype=object)
    return cells


def _as_typed(values: Floats) -> Floats:
    """Single precision holds 0.4 as 0.4000000059604645, even once a program has widened it."""
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    if not np.array_equal(singles, values, equal_nan=True):
        return values
    distinct, codes = np.unique(singles, return_inverse=True)
    # Whole numbers and those that are short as they stand, such as 1234567.125, were typed so.
    typed = [
        exact if exact.is_integer() or float(f"{exact:.12g}") == exact else float(str(single))
        for single, exact in zip(distinct, distinct.tolist(), strict=True)
    ]
    return np.array(typed, np.float64)[codes]
