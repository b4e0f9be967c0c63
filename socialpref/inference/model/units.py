"""Standard units: how far options typically differ in a column, where they do."""

from collections import defaultdict
from typing import Protocol

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.option_kernels import measure_spreads

_BLOCK = 2**16  # decisions
_SHARED = -1


class _Matrix(Protocol):
    @property
    def starts(self) -> Ints: ...
    @property
    def values(self) -> Floats: ...
    @property
    def parties(self) -> Ints: ...
    @property
    def columns(self) -> tuple[str, ...]: ...
    @property
    def columns_sharing_a_unit(self) -> int: ...


class TypicalSpreads:
    """Each column's median spread over any number of matrices, from counts of distinct values."""

    def __init__(self) -> None:
        self._counted: dict[int, list[tuple[Floats, Ints]]] = defaultdict(list)
        self._columns = 0

    def add(self, matrix: _Matrix) -> None:
        self._columns, shared = len(matrix.columns), matrix.columns_sharing_a_unit
        for first in range(0, len(matrix.parties), _BLOCK):
            parties = matrix.parties[first : first + _BLOCK]
            spreads = np.empty(parties.shape)
            measure_spreads(matrix.starts[first:], matrix.values, spreads)
            parties, spreads = parties[spreads > 0], spreads[spreads > 0]
            for column in _SHARED, *range(shared, self._columns):
                if len(some := spreads[parties < shared if column < 0 else parties == column]):
                    self._counted[column].append(np.unique(some, return_counts=True))
        self._shared = shared

    @property
    def varying(self) -> list[int]:
        """The columns with a unit of their own in which some options differ."""
        return [column for column in self._counted if column != _SHARED]

    def units(self) -> Floats:
        units = np.ones(self._columns)
        for column, counted in self._counted.items():
            values, counts = map(np.concatenate, zip(*counted, strict=True))
            order = np.argsort(values)
            ranks = counts[order].cumsum()
            middle = ranks.searchsorted([(ranks[-1] - 1) // 2, ranks[-1] // 2], "right")
            units[slice(self._shared) if column < 0 else column] = values[order[middle]].mean()
        return units
