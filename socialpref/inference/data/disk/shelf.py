"""A fit's results, kept on disk, since a large league's would fill the memory."""

import dataclasses
import importlib
import io
import pickle
import sqlite3
import sys
import weakref
import zlib
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from socialpref.base.locks import Lock
from socialpref.inference.data.disk.folder import Folder, cannot_write, writing_in

_PATIENCE = 600  # seconds to wait for another fit's commit
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_PLAIN = {
    *(("builtins", name) for name in ("complex", "frozenset", "range", "set", "slice")),
    (__name__, "_array"),
    (__name__, "_scalar"),
}


class DiskShelf:
    """A ``dict`` in SQLite. What a later fit cannot read back, it works out again."""

    def __init__(self, folder: Folder, parent: Path) -> None:
        self._folder, self._path, self._lock = folder, parent / "results.sqlite", Lock()
        self._unstored: dict[str, Any] = {}
        self._database: sqlite3.Connection | None = None

    def get(self, key: str, /) -> Any:
        with self._lock:
            if key in self._unstored:
                return self._unstored[key]
            rows = self._run("SELECT value, crc FROM shelf WHERE key = ?", [(_bytes(key),)])
        for data, crc in rows:
            with suppress(Exception):  # A pickle that is not ours may raise anything.
                if zlib.crc32(_bytes(key) + data) == crc:
                    return _Unpickler(io.BytesIO(data)).load()
        return None

    def update(self, entries: Mapping[str, Any], /) -> None:
        rows = []
        with self._lock:
            for key, value in entries.items():
                if (data := _pickled(value)) is None:
                    self._unstored[key] = value
                else:
                    self._unstored.pop(key, None)
                    rows.append((_bytes(key), data, zlib.crc32(_bytes(key) + data)))
            self._run("REPLACE INTO shelf VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        """Another fit that has the cache open may still want what is on disk."""
        with self._lock, self._folder.alone() as is_alone:
            self._unstored.clear()
            if is_alone:
                self._remove()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled estimator does not depend on the folder."""
        return dict, ()

    def _run(self, statement: str, rows: list[tuple[Any, ...]]) -> list[Any]:
        """Run a statement for each row, and commit. A damaged file is begun again."""
        for is_last_try in False, True:
            try:
                with self._connect() as database:
                    return [found for row in rows for found in database.execute(statement, row)]
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
                if is_last_try or code not in _DAMAGED:
                    raise cannot_write(self._path.parent, str(error)) from None
                self._remove()
        return []

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = sqlite3.connect(self._path, _PATIENCE, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("PRAGMA synchronous = OFF")  # Each value has a checksum.
            self._database.execute("CREATE TABLE IF NOT EXISTS shelf (key PRIMARY KEY, value, crc)")
        return self._database

    def _remove(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
        with writing_in(self._path.parent):
            self._path.unlink(missing_ok=True)


def _pickled(value: Any) -> bytes | None:
    """Return None for what could not be read back, such as an object of the user's own."""
    with suppress(pickle.PickleError, TypeError, AttributeError):
        _Pickler(file := io.BytesIO(), protocol=5).dump(value)
        _Unpickler(io.BytesIO(data := file.getvalue())).load()
        return data
    return None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Numpy's own way would let a forged file pass any bytes off as objects."""
        if type(value) is np.ndarray and value.dtype.kind not in "OV":
            return _array, (value.dtype.str, value.shape, value.tobytes())
        if isinstance(value, np.number | np.bool_):
            return _scalar, (value.dtype.str, value.tobytes())
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Allow only containers, arrays, and the records that a fit is made of."""
        if (module, name) in _PLAIN:
            return getattr(sys.modules[module], name)
        if module.startswith("socialpref.inference."):
            found = vars(importlib.import_module(module)).get(name)
            if isinstance(found, type) and found.__module__ == module and _is_record(found):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a cache")


def _is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or issubclass(kind, tuple | Enum)


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Any:
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _scalar(dtype: str, data: bytes) -> Any:
    return np.frombuffer(data, dtype)[0]


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
