"""Calling a game's kernels from compiled code, with the defaults for those that it lacks.

Buffers are contiguous arrays: states ``(state_size,)``, moves and probabilities
``(max_branching,)``, scores ``(width,)``, and option scores ``(max_branching, width)``.
"""

from typing import Any

from llvmlite import ir
from numba import types

from socialpref.base.arrays import Floats, Ints
from socialpref.rules.jit import helper, primitive
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import mix, random_float


def _call(result: Any, arguments: Any) -> Any:
    """Emit a call to an address. Arrays go as pointers to their data, integers as words."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, packed = values
        words = [
            context.make_array(kind)(context, builder, builder.extract_value(packed, index)).data
            if isinstance(kind, types.Array)
            else builder.extract_value(packed, index)
            for index, kind in enumerate(arguments)
        ]
        returns = ir.VoidType() if result == types.void else context.get_value_type(result)
        prototype = ir.FunctionType(returns, [word.type for word in words])
        returned = builder.call(builder.inttoptr(address, prototype.as_pointer()), words)
        return context.get_dummy_value() if result == types.void else returned

    return result(types.int64, arguments), emit


@primitive
def call_for_word(_: Any, address: Any, arguments: Any) -> Any:
    return _call(types.int64, arguments)


@primitive
def call(_: Any, address: Any, arguments: Any) -> Any:
    return _call(types.void, arguments)


@helper
def mover(game: Kernels, state: Ints) -> int:
    seat: int = call_for_word(game.mover, (game.rules, state))
    return seat


@helper
def moves(game: Kernels, state: Ints, found: Ints) -> int:
    count: int = call_for_word(game.moves, (game.rules, state, found))
    return count


@helper
def nearest_move(game: Kernels, state: Ints, move: int) -> int:
    if game.nearest_move:
        move = call_for_word(game.nearest_move, (game.rules, state, move))
    return move


@helper
def play(game: Kernels, state: Ints, move: int, child: Ints) -> None:
    """Write the next state. A copy of a state is good only until its original is overwritten."""
    call(game.play, (game.rules, state, move, child))


@helper
def evaluate(game: Kernels, state: Ints, scores: Floats) -> None:
    call(game.evaluate, (game.evaluate_rules or game.rules, state, scores))


@helper
def options(game: Kernels, state: Ints, found: Ints, scores: Floats, spare_state: Ints) -> int:
    """Every legal move, with everyone's score after it."""
    if game.options:
        count: int = call_for_word(game.options, (game.rules, state, found, scores))
        return count
    count = moves(game, state, found)
    for index in range(count):
        play(game, state, found[index], spare_state)
        evaluate(game, spare_state, scores[index])
    return count


@helper
def chance(game: Kernels, state: Ints, found: Ints, probabilities: Floats) -> int:
    """Chance's moves with their probabilities, which are equal unless the game says otherwise."""
    if game.chance:
        count: int = call_for_word(game.chance, (game.rules, state, found, probabilities))
        return count
    count = moves(game, state, found)
    for index in range(count):
        probabilities[index] = 1 / count
    return count


@helper
def draw_chance(
    game: Kernels, state: Ints, found: Ints, probabilities: Floats, stream: Ints
) -> int:
    """One of chance's moves, drawn by its probability."""
    count = chance(game, state, found, probabilities)
    remaining = random_float(stream)
    index = 0
    while index < count - 1 and remaining >= probabilities[index]:
        remaining -= probabilities[index]
        index += 1
    move: int = found[index]
    return move


@helper
def sample_hidden(game: Kernels, state: Ints, seat: int, seed: int, sample: Ints) -> None:
    """Write a state that ``seat`` cannot tell from ``state``: itself, if nothing is hidden."""
    if game.sample_hidden:
        call(game.sample_hidden, (game.rules, state, seat, seed, sample))
    else:
        for index in range(game.state_size):
            sample[index] = state[index]


@helper
def bounds(game: Kernels, state: Ints, low: Floats, high: Floats) -> None:
    """Only for a game that has the kernel."""
    call(game.bounds, (game.rules, state, low, high))


@helper
def give_turn(game: Kernels, state: Ints, seat: int, child: Ints) -> None:
    """Only for a game that has the kernel."""
    call(game.give_turn, (game.rules, state, seat, child))


@helper
def measures(game: Kernels, state: Ints, count: int, out: Floats) -> None:
    """Write ``(count, players)``, where ``count`` is the cheap measures or all, and may be 0."""
    if count:
        call(game.measures, (game.rules, state, count, out))


@helper
def pair_measures(game: Kernels, state: Ints, out: Floats) -> None:
    """Write ``(pair_measure_count, players, players)``, which may be nothing."""
    if game.pair_measures:
        call(game.pair_measures, (game.rules, state, out))


@helper
def controls(game: Kernels, state: Ints, move: int, out: Floats) -> None:
    """Write ``(control_count,)``, which may be nothing."""
    if game.controls:
        call(game.controls, (game.rules, state, move, out))


@helper
def key(game: Kernels, state: Ints) -> int:
    if game.key:
        own: int = call_for_word(game.key, (game.rules, state))
        return own
    hashed = 0
    for index in range(game.state_size):
        hashed = mix(hashed, state[index])
    return hashed


@helper
def wins(game: Kernels, state: Ints, won: Floats) -> None:
    """Write 1 for each winner of a finished game and 0 for the others, into ``(width,)``."""
    if game.wins:
        call(game.wins, (game.rules, state, won))
        return
    evaluate(game, state, won)
    best = worst = won[0]
    for seat in range(1, game.players):
        best, worst = max(best, won[seat]), min(worst, won[seat])
    for seat in range(game.players):
        won[seat] = won[seat] == best and best > worst
