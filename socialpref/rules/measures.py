"""A position's measures and a move's controls, for Python. Kernels get them from ``calls``."""

import math

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.rules.state import State

_MARGIN = 1024  # Spare cells after a buffer, to show a kernel that writes too much.


def measures_of(state: State, *, cheap: bool = False) -> Floats:
    """``(measures, players)``: all of them, or only the cheap ones."""
    game = state.game
    count = game.cheap_measures if cheap else len(game.measure_names)
    return _written(state, "measures", (count, game.players), count)


def pair_measures_of(state: State) -> Floats:
    """``(pair measures, players, players)``, while a seat is to move."""
    game = state.game
    shape = len(game.pair_measure_names), game.players, game.players
    return _written(state, "pair_measures", shape)


def controls_of(state: State, move: str) -> Floats:
    """``(controls,)``, for a seat's move."""
    return _written(state, "controls", (len(state.game.control_names),), state.code(move))


def _written(state: State, kernel: str, shape: tuple[int, ...], *arguments: int) -> Floats:
    size = math.prod(shape)
    out = np.full(size + _MARGIN, np.nan)
    if size:
        state._call(kernel, *arguments, out.ctypes.data)
    if not (np.isfinite(out[:size]).all() and np.isnan(out[size:]).all()):
        raise InputError(f"{kernel}() must write {size} finite numbers, and no more")
    return out[:size].reshape(shape).copy()
