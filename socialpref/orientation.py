"""Orientation matrices. Row i says how much player i weighs each player's score."""

import numpy as np
from numpy.typing import ArrayLike

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_SCORE

__all__ = ["angle", "unit"]


def selfish(players: int) -> Floats:
    """Maxⁿ's assumption: everyone cares for their own score alone."""
    return np.eye(players)


def paranoid(players: int, seat: int) -> Floats:
    """Paranoid's assumption: all the others want only to lower the score of ``seat``."""
    matrix = np.zeros((players, players))
    matrix[:, seat] = -1
    matrix[seat, seat] = 1
    return matrix


def offensive(players: int, seat: int, target: int) -> Floats:
    """``seat`` wants only to lower the score of ``target``; the others are selfish."""
    matrix = np.eye(players)
    matrix[seat] = 0
    matrix[seat, target] = -1
    return matrix


def unit(rows: ArrayLike, *, centre: bool = False) -> Floats:
    """Scale each row to length 1, over its known weights. A row of zeros stays so.

    ``centre`` first subtracts the row's mean, which changes no choice in a constant-sum game.
    """
    scaled = np.array(rows, dtype=np.float64)
    if centre:
        known = np.maximum(np.sum(~np.isnan(scaled), axis=-1, keepdims=True), 1)
        scaled -= np.nansum(scaled, axis=-1, keepdims=True) / known
    length = np.sqrt(np.nansum(scaled**2, axis=-1, keepdims=True))
    scaled /= np.where(length > 0, length, 1)
    return scaled


def angle(first: ArrayLike, second: ArrayLike, *, centre: bool = False) -> Floats:
    """The angle between rows, in degrees. Unknown weights count as 0; an unknown row is 90° off."""
    cosine = np.nansum(unit(first, centre=centre) * unit(second, centre=centre), axis=-1)
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def as_matrix(values: ArrayLike, players: int, width: int, label: str = "the matrix") -> Floats:
    """Check a matrix for a game, and return it as ``(players, width)`` floats.

    A square matrix gives no weight to the columns that a game adds after the players' scores.
    """
    try:
        matrix = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{label} must be rows of numbers, all of one length") from None
    if matrix.shape not in ((players, players), (players, width)):
        found = "×".join(map(str, matrix.shape)) if matrix.ndim == 2 else "not a list of rows"
        raise InputError(f"{label} must be {players}×{players} for this game, but is {found}")
    unusable = ~(np.abs(matrix) <= MAX_SCORE)
    if unusable.any():
        row, column = np.argwhere(unusable)[0]
        raise InputError(
            f"{label} has {matrix[row, column]} in row {row + 1}, column {column + 1}; "
            f"weights must be finite and within ±{MAX_SCORE:g}"
        )
    padded = np.zeros((players, width))
    padded[:, : matrix.shape[1]] = matrix
    return padded
