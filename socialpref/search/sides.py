"""Matrices that come to two sides, one of which wants the opposite of the other."""

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.orientation import paranoid


def paranoid_rows(row: Floats, players: int, seat: int) -> Floats:
    """The matrix in which ``seat`` has ``row``, and all the others want the opposite."""
    return np.outer(paranoid(players, seat)[:, seat], row)


def two_sides(matrix: Floats, seat: int, *, constant_sum: bool) -> Floats | None:
    """1 for each player on the side of ``seat`` and −1 for each of the others, or None.

    Under ``constant_sum``, adding the same to a row's weight on every player changes nothing.
    """
    rows = matrix.copy()
    if constant_sum:
        rows[:, : len(rows)] -= matrix[:, :1]
    factors = _factors(rows, seat)
    is_parallel = np.allclose(rows, np.outer(factors, rows[seat]), 1e-12, 0)
    return np.sign(factors) if is_parallel and factors.all() else None


def rounds_alike(matrix: Floats, seat: int) -> bool:
    """Whether every row is that of ``seat`` times ± a power of two, so that the same ties arise."""
    factors = _factors(matrix, seat)
    are_powers = np.all(np.abs(np.frexp(factors)[0]) == 0.5)
    return bool(are_powers and np.array_equal(matrix, np.outer(factors, matrix[seat])))


def _factors(rows: Floats, seat: int) -> Floats:
    """What multiple of the row of ``seat`` each row is, if it is one."""
    column: Floats = rows[:, np.argmax(np.abs(rows[seat]))]
    return column / column[seat] if column[seat] else np.zeros(len(rows))
