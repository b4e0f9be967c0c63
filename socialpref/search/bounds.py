"""What a game declares about its scores, as the tests of a pruned search need it.

Floating point is the trap. A cut where the needs only just exceed what is there is made only if
all the arithmetic is exact: whole scores, and weights that are short binary fractions. Otherwise
they must exceed it by more than rounding could explain.
"""

import math
import zlib
from typing import Literal

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_SCORE
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.region import Region

Bounds = Literal["auto", "fixed", "banked", "outcomes"]

# Within these sizes, every sum that a test forms fits the 53 bits of a float.
_STEP, _LARGEST_WEIGHT, _LARGEST_SCORE = 2.0**-8, 2**6, 2**16
_COMMON_DENOMINATOR = 5040
_ROUNDING, _PROBABILITY_ERROR = 1e-8, 2e-6  # relative; above what `check_game` lets through
_MOST_OUTCOMES_WORTH_SCANNING = 4096


class BoundsFinder:
    """Works out what is known of the leaves of searches with one matrix. It may be nothing."""

    def __init__(self, game: Game, matrix: Floats, bounds: Bounds) -> None:
        self._game, self._matrix, self._bounds = game, matrix, bounds
        self._weights = _weights(game, matrix)
        self._is_short = _is_multiple(matrix, _STEP) and np.abs(matrix).max() <= _LARGEST_WEIGHT

    def region(self, state: State, depth: int) -> Region:
        game, declared = self._game, state.bounds()
        nothing = np.full(game.width, 2 * MAX_SCORE)
        low, high = declared or (-nothing, nothing)
        scale = max(1.0, -low.min(), high.max())

        ends = reaches_the_end(state, depth)
        outcomes = _outcomes(state) if ends else np.zeros((0, game.width))
        whole = game.whole_scores
        is_whole = whole == "always" or (ends and whole == "at the end")
        is_whole = is_whole or (len(outcomes) > 0 and _is_multiple(outcomes, 1))
        is_exact = bool(is_whole and self._is_short and scale <= _LARGEST_SCORE)
        is_averaged = game.has_chance and not ends
        box_error = float(depth * _PROBABILITY_ERROR * scale) if is_averaged else 0.0

        is_worth_it = self._bounds == "auto" and len(outcomes) <= _MOST_OUTCOMES_WORTH_SCANNING
        if not (is_worth_it or self._bounds == "outcomes"):
            outcomes = outcomes[:0]
        return Region(
            matrix=self._matrix,
            low=low,
            high=high,
            banked=declared is not None and self._bounds != "fixed",
            total=math.nan if game.constant_sum is None else float(game.constant_sum),
            weights=self._weights,
            outcomes=outcomes,
            step=_STEP if is_exact else 0.0,
            box_error=box_error,
            sum_error=0.0 if is_exact else float(game.players * (_ROUNDING * scale + box_error)),
            salt=int(ends),
            name=zlib.crc32(self._matrix.tobytes()) << 31 ^ zlib.crc32(outcomes.tobytes()),
        )


def reaches_the_end(state: State, depth: int) -> bool:
    """Whether a search to ``depth`` is known to meet neither a horizon nor chance."""
    left = state.game.moves_left(state)
    return left is not None and depth >= left


def _outcomes(state: State) -> Floats:
    game = state.game
    listed = game.outcomes(state)
    if listed is None:
        return np.zeros((0, game.width))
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
    is_new = bool(balancing.min() >= 0 and np.ptp(balancing) > 0)
    return np.array([np.ones(players), balancing][: 1 + is_new])


def _is_multiple(numbers: Floats, unit: float) -> bool:
    return not np.any(numbers % unit)
