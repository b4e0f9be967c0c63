"""Ragged arrays: runs of rows, each given by where it starts."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from socialpref.base.arrays import Ints


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each of some runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def chained(starts: Iterable[Ints]) -> Ints:
    """Where the runs start once some ragged arrays are put end to end."""
    return starts_of(np.concatenate([each[1:] - each[:-1] for each in starts]))


def rows_of(starts: Ints, runs: Ints) -> Ints:
    """The rows that belong to some runs, in their order."""
    firsts = starts[:-1][runs]
    sizes = starts[1:][runs] - firsts
    packed = starts_of(sizes)
    return np.arange(packed[-1]) + np.repeat(firsts - packed[:-1], sizes)


def indices_by_label(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct label, lowest first, with the indices that have it."""
    order = np.argsort(labels, kind="stable")
    ordered = labels[order]
    firsts = np.flatnonzero(np.concatenate([[len(order) > 0], ordered[1:] != ordered[:-1]]))
    return zip(ordered[firsts].tolist(), np.split(order, firsts[1:]), strict=False)
