"""Building and walking long columns without a second copy of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

BLOCK_SIZE = 2**13  # rows, so that a block's temporaries stay in the processor's cache


def blocks(rows: int) -> Iterator[slice]:
    """Cut so many rows into consecutive blocks."""
    return (slice(start, start + BLOCK_SIZE) for start in range(0, rows, BLOCK_SIZE))


def sums_by(groups: NDArray[np.integer], values: NDArray[Any], count: int) -> NDArray[np.float64]:
    """As ``np.bincount``, which would first widen both columns whole."""
    sums = np.zeros(count)
    for rows in blocks(len(groups)):
        np.add.at(sums, groups[rows], values[rows].astype(np.float64))
    return sums


class GrowingColumns:
    """Columns of the given types, which grow in place. Joining parts would hold each row twice."""

    def __init__(self, kinds: Sequence[DTypeLike]) -> None:
        self._columns = [(bytearray(), kind) for kind in kinds]

    def extend(self, part: Iterable[ArrayLike]) -> None:
        """Add some rows, which are given as columns."""
        for (column, kind), values in zip(self._columns, part, strict=True):
            column.extend(np.asarray(values, kind).tobytes())

    def arrays(self) -> list[NDArray[Any]]:
        """Return the columns, which can then grow no more."""
        return [np.frombuffer(column, kind) for column, kind in self._columns]
