"""Standard units: how far options typically differ in a column, where they do."""

from collections import defaultdict

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices

_BLOCK = 2**16  # decisions
_SHARED = -1


class TypicalSpreads:
    """Each column's median spread over any number of matrices, from counts of distinct values."""

    def __init__(self) -> None:
        self._counted: dict[int, list[tuple[Floats, Ints]]] = defaultdict(list)
        self._columns = self._shared = 0

    def add(self, matrix: Choices, shared: int) -> None:
        """Count a matrix's spreads. Its first ``shared`` columns have one unit among them."""
        self._columns, self._shared = len(matrix.columns), shared
        for first in range(0, len(matrix), _BLOCK):
            block = matrix if len(matrix) <= _BLOCK else matrix[first : first + _BLOCK]
            differs = block.spreads > 0
            parties, spreads = block.parties[differs], block.spreads[differs]
            for column in _SHARED, *range(shared, self._columns):
                if len(some := spreads[parties < shared if column < 0 else parties == column]):
                    self._counted[column].append(np.unique(some, return_counts=True))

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
