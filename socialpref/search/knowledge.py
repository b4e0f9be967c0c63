"""What a game declares about its scores, as the tests of a pruned search need it.

Floating point is the trap. A cut where the needs only just exceed what is there is made only if
all the arithmetic is exact: whole scores, and weights that are short binary fractions. Otherwise
they must exceed it by more than rounding could explain.
"""

import math
import zlib
from typing import Literal

import numpy as np

from socialpref.arrays import Floats
from socialpref.errors import InputError
from socialpref.limits import MAX_SCORE
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.region import Region

Bounds = Literal["auto", "fixed", "banked", "outcomes"]

# Within these sizes, every sum that a test forms fits the 53 bits of a float.
_STEP, _LARGEST_WEIGHT, _LARGEST_SCORE = 2.0**-8, 2**6, 2**16
_COMMON_DENOMINATOR = 5040
_ROUNDING, _PROBABILITY_ERROR = 1e-8, 2e-6  # relative; above what `check_game` lets through
_MOST_OUTCOMES_WORTH_SCANNING = 4096


def survey(state: State, matrix: Floats, depth: int, bounds: Bounds) -> Region:
    """What is known of the leaves of a search to ``depth``. It may be nothing."""
    game = state.game
    nothing = np.full(game.width, 2 * MAX_SCORE)
    declared = state.bounds()
    low, high = declared or (-nothing, nothing)
    outcomes = _outcomes(state, depth)
    averaged = game.has_chance and outcomes is None
    scale = max(1.0, np.abs(low).max(), np.abs(high).max())
    is_whole = getattr(game, "whole_scores", False) or (
        outcomes is not None and _is_multiple(outcomes, 1)
    )
    is_exact = (
        is_whole
        and not averaged
        and scale <= _LARGEST_SCORE
        and _is_multiple(matrix, _STEP)
        and np.abs(matrix).max() <= _LARGEST_WEIGHT
    )
    box_error = depth * _PROBABILITY_ERROR * scale if averaged else 0.0
    is_worth_scanning = outcomes is not None and len(outcomes) <= _MOST_OUTCOMES_WORTH_SCANNING
    if outcomes is None or not (bounds == "outcomes" or (bounds == "auto" and is_worth_scanning)):
        outcomes = np.zeros((0, game.width))
    return Region(
        matrix=matrix,
        low=low,
        high=high,
        banked=declared is not None and bounds != "fixed",
        total=math.nan if game.constant_sum is None else float(game.constant_sum),
        weights=_weights(game, matrix),
        outcomes=outcomes,
        step=_STEP if is_exact else 0.0,
        box_error=float(box_error),
        sum_error=0.0 if is_exact else float(game.players * (_ROUNDING * scale + box_error)),
        name=zlib.crc32(matrix.tobytes()) << 31 ^ zlib.crc32(outcomes.tobytes()),
    )


def sides(matrix: Floats, seat: int, *, constant_sum: bool) -> Floats | None:
    """1 for each player who wants what ``seat`` wants and −1 for each who wants the opposite.

    None if the matrix does not come to two sides. Under ``constant_sum``, adding the same to a
    row's weight on every player changes nothing.
    """
    rows = matrix.copy()
    if constant_sum:
        rows[:, : len(rows)] -= matrix[:, :1]
    pivot = np.argmax(np.abs(rows[seat]))
    factors = rows[:, pivot]
    is_parallel = np.allclose(rows * factors[seat], np.outer(factors, rows[seat]), 1e-12, 0)
    return np.sign(factors) * np.sign(factors[seat]) if is_parallel and factors.all() else None


def rounds_alike(matrix: Floats, seat: int) -> bool:
    """Whether every row is that of ``seat`` times a power of two, so that the same ties arise."""
    pivot = np.argmax(np.abs(matrix[seat]))
    if matrix[seat, pivot] == 0:
        return False
    factors = matrix[:, pivot] / matrix[seat, pivot]
    are_powers = np.all(np.abs(np.frexp(factors)[0]) == 0.5)
    return bool(are_powers and np.array_equal(matrix, np.outer(factors, matrix[seat])))


def _outcomes(state: State, depth: int) -> Floats | None:
    """A game may have ``outcomes(state, depth)``: all the scores that such a search can end on."""
    game = state.game
    listed = game.outcomes(state, depth) if hasattr(game, "outcomes") else None
    if listed is None:
        return None
    outcomes = np.array(listed, dtype=np.float64, order="C")
    if outcomes.ndim != 2 or outcomes.shape[1] != game.width:
        raise InputError(f"{game}: outcomes() must return rows of {game.width} scores, or None")
    return outcomes


def _weights(game: Game, matrix: Floats) -> Floats:
    """Ways to add utilities so that a constant sum of scores limits them. Any is sound.

    Besides equal weights, there may be some under which the utilities have a constant sum too.
    """
    players = game.players
    if game.constant_sum is None:
        return np.zeros((0, players))
    centred = matrix[:, :players] - matrix[:, :players].mean(axis=1, keepdims=True)
    balancing = np.linalg.svd(centred)[0][:, -1]
    balancing = np.round(_COMMON_DENOMINATOR * balancing / balancing[np.argmax(np.abs(balancing))])
    is_new = balancing.min() >= 0 and np.ptp(balancing) > 0
    return np.array([np.ones(players), balancing][: 1 + is_new])


def _is_multiple(numbers: Floats, unit: float) -> bool:
    return not np.any(numbers % unit)
