"""A fit's results, kept in a cache."""

import dataclasses
import importlib
import io
import pickle
import sqlite3
import sys
import zlib
from collections.abc import Mapping
from contextlib import closing, suppress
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
    """A ``dict`` that writes through to SQLite. What cannot be read back is worked out again."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self._folder, self._path, self._lock = folder, path, Lock()
        self._known: dict[str, Any] = {}

    def get(self, key: str, /) -> Any:
        with self._lock:
            if key not in self._known:
                rows = self._run("SELECT value, crc FROM shelf WHERE key = ?", [(_bytes(key),)])
                for data, crc in rows:
                    with suppress(Exception):  # A pickle that is not ours may raise anything.
                        if zlib.crc32(_bytes(key) + data) == crc:
                            self._known[key] = _Unpickler(io.BytesIO(data)).load()
            return self._known.get(key)

    def update(self, entries: Mapping[str, Any], /) -> None:
        rows = []
        for key, value in entries.items():
            with suppress(pickle.PicklingError, TypeError, AttributeError):  # It is a user's own.
                _Pickler(file := io.BytesIO(), protocol=5).dump(value)
                data = file.getvalue()
                rows.append((_bytes(key), data, zlib.crc32(_bytes(key) + data)))
        with self._lock:
            self._known.update(entries)
            self._run("REPLACE INTO shelf VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        """Another fit that has the cache open may still want what is on disk."""
        with self._lock, self._folder.alone() as is_alone:
            self._known.clear()
            if is_alone:
                self._path.unlink(missing_ok=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled estimator does not depend on the cache."""
        return dict, (self._known,)

    def _run(self, statement: str, rows: list[tuple[Any, ...]]) -> list[Any]:
        """Run a statement for each row, and commit. No connection outlives it, or its thread."""
        try:
            with closing(sqlite3.connect(self._path, _PATIENCE)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS shelf (key PRIMARY KEY, value, crc)")
                return [found for row in rows for found in database.execute(statement, row)]
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGED:
                raise cannot_write(self._path.parent, str(error)) from None
            with writing_in(self._path.parent):
                self._path.unlink(missing_ok=True)
            return []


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
