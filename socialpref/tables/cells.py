"""Columns of names, identifiers and yes-or-no marks, gathered a batch of cells at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from socialpref.files.spelling import tidy

Cells: TypeAlias = Sequence[Any] | NDArray[Any]

_PADDED_WHOLE = re.compile(r"(-?\d{1,15})[.,]0+")
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE]\+\d\d?|-?\d\.\d+[eE]\d\d?")
_YES = "1 yes y true t x chosen selected ja j oui si sí wahr vrai verdadero ✓ ✔".split()  # noqa: SIM905
_NO = "0 no n false f - – — not_chosen unchosen nein non falsch faux falso".split()  # noqa: SIM905
_MARKS = {**dict.fromkeys(_YES, 1), **dict.fromkeys(_NO, 0), "": 0}
_UNREADABLE = -1


def text_of(cell: Any) -> str:
    """A cell as it would be typed: no padding, and no point after a stored whole number."""
    if isinstance(cell, str):
        return cell.strip().strip("\ufeff\u200b")
    if cell is None or cell != cell:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def label_of(cell: Any) -> str:
    """A name or an identifier: ``7``, ``7.0`` and ``7.0e+00`` are the same one."""
    text = tidy(text_of(cell))
    if text.isalnum():
        return text
    if whole := _PADDED_WHOLE.fullmatch(text):
        return whole[1]
    return text_of(float(text)) if _EXPONENT.fullmatch(text) else text


class Column(ABC):
    """The values of one column. A cell that cannot be read gets a stand-in, and is reported."""

    expected: ClassVar[str] = "text"

    def __init__(self) -> None:
        self._parts: list[NDArray[Any]] = []

    def add(self, cells: Cells) -> list[int]:
        """Take in more cells, and return the indices of those that could not be read."""
        values, unreadable = self._convert(cells)
        self._parts.append(values)
        return np.flatnonzero(unreadable).tolist()

    def take(self) -> NDArray[Any]:
        """Hand over all the values, keeping none."""
        parts, self._parts = self._parts, []
        return np.concatenate(parts)

    @abstractmethod
    def _convert(self, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]: ...


class Labels(Column):
    """Text that repeats, as indices into ``names``. An empty cell is -1."""

    def __init__(self, *, required: bool = True) -> None:
        super().__init__()
        self._required = required
        self._codes: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        return list(self._codes)

    def _convert(self, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        codes = map_cells(self._code, cells, np.int32)
        return codes, (codes == _UNREADABLE) & self._required

    def _code(self, cell: Any) -> int:
        label = label_of(cell)
        return self._codes.setdefault(label, len(self._codes)) if label else _UNREADABLE


class Identifiers(Column):
    """Text that only has to be told apart, as 64-bit hashes: millions of them cost little."""

    def _convert(self, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        if _are_plain_words(cells):
            hashes = np.fromiter(map(hash, cells), np.int64, len(cells))
        else:
            hashes = map_cells(lambda cell: hash(label_of(cell)), cells, np.int64)
        return hashes, hashes == hash("")


class Flags(Column):
    """Whether each row is marked: ``1``, ``yes``, ``TRUE`` or ``x``, against their opposites."""

    expected = "1 or 0, yes or no, true or false, or x"

    def _convert(self, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        marks = map_cells(self._mark, cells, np.int8)
        return marks == 1, marks == _UNREADABLE

    @staticmethod
    def _mark(cell: Any) -> int:
        return _MARKS.get(label_of(cell).casefold().replace(" ", "_"), _UNREADABLE)


def all_filled(cells: Cells) -> bool:
    return all(cells if _are_plain_words(cells) else map(text_of, set(cells)))


def _are_plain_words(cells: Cells) -> bool:
    """Whether each cell is its own label, which spares a call for each."""
    try:
        text = "".join(cells)
    except TypeError:
        return False
    return text.isascii() and text.isalnum()


def map_cells(convert: Callable[[Any], Any], cells: Cells, dtype: DTypeLike) -> NDArray[Any]:
    """Apply ``convert`` once to each distinct cell, in the order that they first appear."""
    plain = cells.tolist() if isinstance(cells, np.ndarray) else cells
    converted = {cell: convert(cell) for cell in dict.fromkeys(plain)}
    return np.fromiter(map(converted.__getitem__, plain), dtype, len(plain))
