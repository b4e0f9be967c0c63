"""The tests of a whole league. Its pairs may be millions, so their types are narrow."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.columns import GrowingColumns
from socialpref.inference.findings.name_tests import Tests

_TYPES = [np.int32] * 2 + [np.float32] * 7 + [np.int16, np.bool_, np.bool_]


class Verdicts(NamedTuple):
    """The columns of ``Tests`` that claims rest on, for the pairs that could be tested."""

    source: Ints
    target: Ints
    z: Floats
    first_z: Floats
    effect: Floats
    error: Floats
    place: Ints
    is_mirrored: Bools
    is_gentle: Bools

    @classmethod
    def out_of(cls, tests: Tests) -> Self:
        """Move the rows that were tested to the front of their columns, which spoils ``tests``."""
        is_tested = tests.information > 0
        columns, count = [getattr(tests, name) for name in cls._fields], is_tested.sum()
        for column in columns:
            column[:count] = column[is_tested]
        return cls._make(column[:count] for column in columns)

    def take(self, index: Bools) -> Self:
        return type(self)._make(column[index] for column in self)


def league_tests(by_player: Iterable[Tests]) -> Tests:
    """Join the players' tests, in single precision."""
    columns = GrowingColumns(_TYPES)
    for tests in by_player:
        columns.extend(tests)
    return Tests._make(columns.arrays())


def first_rows(source: Ints, players: int) -> Ints:
    """Find where each player's rows start in an ordered column, and last where they all end."""
    return np.searchsorted(source, np.arange(players + 1, dtype=source.dtype))
