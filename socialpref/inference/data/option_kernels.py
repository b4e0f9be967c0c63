"""Kernels that list a position's options, storing each distinct value once."""

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import Kernels

_ROUNDING = 1e-12


@kernel
def list_options(
    game: Kernels,
    states: Ints,
    codes: Ints,
    room: tuple[Ints, Floats, Ints],
    out: tuple[Floats, Floats, Ints, Ints, Floats],
) -> int:
    """List the options of each state, in which move ``codes[d]`` was made. Returns how many.

    ``room`` holds one state's moves, their scores and a spare state. ``out`` is ``values``,
    ``counts``, ``sizes``, ``chosen`` and ``before``, as ``Choices`` describes them.
    """
    found, scores, spare = room
    values, counts, sizes, chosen, before = out
    end = 0
    for decision in range(len(states)):
        calls.evaluate(game, states[decision], before[decision])
        start, latest = end, end
        for option in range(calls.options(game, states[decision], found, scores, spare)):
            latest = tally(scores[option], game.players, values, counts, start, end, latest)
            end = max(end, latest + 1)
            if found[option] == codes[decision]:
                chosen[decision] = latest - start
        sizes[decision] = end - start
    return end


@helper
def tally(
    value: Floats, width: int, values: Floats, counts: Floats, start: int, end: int, guess: int
) -> int:
    """Count ``value`` among ``values[start:end]``, or store it at ``end``. Returns its row."""
    if guess < end and equal(value, values[guess], width):
        counts[guess] += 1
        return guess
    for row in range(start, end):
        if equal(value, values[row], width):
            counts[row] += 1
            return row
    for column in range(width):
        values[end, column] = value[column]
    counts[end] = 1
    return end


@helper
def equal(first: Floats, second: Floats, width: int) -> bool:
    same = True
    for column in range(width):
        same &= first[column] == second[column]
    return same


@kernel
def measure_spreads(starts: Ints, values: Floats, spreads: Floats) -> None:
    """Write each decision's highest value of each column minus its lowest."""
    for decision in range(len(spreads)):
        options = values[starts[decision] : starts[decision + 1]]
        for column in range(values.shape[1]):
            low = high = options[0, column]
            for option in range(len(options)):
                value = options[option, column]
                low, high = value if value < low else low, value if value > high else high
            spreads[decision, column] = (high - low) * (high - low > _ROUNDING * abs(high))
