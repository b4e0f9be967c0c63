"""``evaluate`` kernels that work for any game: a mix of its measures, and play-outs.

Their constants are the game's ``Kernels``, followed by their own.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils

from socialpref.base.arrays import Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import c_function, helper, primitive
from socialpref.rules.kernels import CHANCE, OVER, SIGNATURES, Kernels
from socialpref.rules.playouts import Playouts
from socialpref.rules.primitives import as_float

_OWN = len(Kernels._fields)
_MEASURES, _KEPT, _ON_SCORE, _WEIGHTS = range(_OWN, _OWN + 4)
_PLAYOUTS, _COUNTS_WINS, _MAX_LENGTH, _DRAWS_EACH, _DRAWS = range(_OWN, _OWN + 5)
_KERNELS = types.NamedUniTuple(types.int64, _OWN, Kernels)


class Evaluator(NamedTuple):
    """An ``evaluate`` kernel with its constants, which must outlive whatever links it."""

    address: int
    constants: Ints

    def replacing(self, kernels: Kernels) -> Kernels:
        return kernels._replace(evaluate=self.address, evaluate_rules=self.constants.ctypes.data)


def by_mix(
    game: Game, kernels: Kernels, weights: Sequence[float], on_score: float = 0, kept: int = 0
) -> Evaluator:
    """The game's own scores weigh ``on_score`` in the mix, which follows ``kept`` of them."""
    count = len(weights) if any(weights[game.cheap_measures :]) else game.cheap_measures
    return _evaluator(_mix, [*kernels, count, kept], [on_score, *weights])


def by_playouts(game: Game, playouts: Playouts) -> Evaluator:
    draws = playouts.draws(game)
    own = playouts.count, playouts.result == "wins", game.max_length, draws.shape[1]
    return _evaluator(_play_out, [*game.kernels, *own], draws)


def _evaluator(function: Callable[..., None], words: Sequence[int], floats: Any) -> Evaluator:
    as_words = np.array(floats, dtype=np.float64).ravel().view(np.int64)
    constants = np.concatenate([np.array(words, dtype=np.int64), as_words])
    return Evaluator(c_function(function, SIGNATURES["evaluate"]).address, constants)


def _mix(rules: Any, state: Any, scores: Any) -> None:
    game, count = _kernels_at(rules), rules[_MEASURES]
    kept, on_score = rules[_KEPT], as_float(rules[_ON_SCORE])
    measures, own = _zeros(0.0, count * game.players), _zeros(0.0, game.width)
    if count:
        calls.measures(game, state, count, measures)
    if kept or on_score:
        calls.evaluate(game, state, own)
    for column in range(kept):
        scores[column] = own[column]
    for seat in range(game.players):
        mixed = on_score * own[seat]
        for row in range(count):
            mixed += as_float(rules[_WEIGHTS + row]) * measures[row * game.players + seat]
        scores[kept + seat] = mixed


def _play_out(rules: Any, state: Any, scores: Any) -> None:
    game = _kernels_at(rules)
    scratch, result = _zeros(0, game.state_size), _zeros(0.0, game.width)
    found, chances = _zeros(0, game.max_branching), _zeros(0.0, game.max_branching)
    count = 1 if calls.mover(game, state) == OVER else rules[_PLAYOUTS]
    for seat in range(game.players):
        scores[seat] = 0
    for number in range(count):
        position = state
        for made in range(rules[_MAX_LENGTH]):
            if calls.mover(game, position) == OVER:
                break
            draw = as_float(rules[_DRAWS + number * rules[_DRAWS_EACH] + made % rules[_DRAWS_EACH]])
            calls.play(game, position, _drawn_move(game, position, draw, found, chances), scratch)
            position = scratch
        if rules[_COUNTS_WINS]:
            _share_win(game, position, result)
        else:
            calls.evaluate(game, position, result)
        for seat in range(game.players):
            scores[seat] += result[seat]
    for seat in range(game.players):
        scores[seat] /= count


@helper
def _drawn_move(game: Kernels, state: Any, draw: float, found: Any, chances: Any) -> Any:
    if calls.mover(game, state) != CHANCE:
        return found[int(draw * calls.moves(game, state, found))]
    last = calls.chance(game, state, found, chances) - 1
    for index in range(last):
        if draw < chances[index]:
            return found[index]
        draw -= chances[index]
    return found[last]


@helper
def _share_win(game: Kernels, state: Any, shares: Any) -> None:
    """Winners share a point, and so does everyone if nobody has won."""
    winners = 0.0
    if calls.mover(game, state) == OVER:
        calls.wins(game, state, shares)
        for seat in range(game.players):
            winners += shares[seat]
    for seat in range(game.players):
        shares[seat] = shares[seat] / winners if winners else 1 / game.players


@primitive
def _kernels_at(_: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = context.get_value_type(_KERNELS).as_pointer()
        return builder.load(builder.bitcast(arguments[0], pointer))

    return _KERNELS(words), emit


@primitive
def _zeros(_: Any, zero: Any, count: Any) -> Any:
    """Scratch on the stack, whose size is not a constant. Never call it in a loop."""
    element = types.unliteral(zero)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        size = arguments[1]
        scratch = builder.alloca(context.get_data_type(element), size=size)
        cgutils.memset(builder, scratch, builder.mul(size, size.type(element.bitwidth // 8)), 0)
        return scratch

    return types.CPointer(element)(element, types.int64), emit
