"""The conditional logit's derivatives, compiled."""

import math

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.likelihood.arithmetic import exp_of_negative, multiply_add
from socialpref.rules.jit import helper, kernel


@kernel
def add_up_cells(
    options: tuple[Ints, Floats, Floats, Ints],
    rows: tuple[Ints, Ints, Floats, Floats],
    room: Floats,
    gradients: Floats,
    informations: Floats,
) -> float:
    """Add each cell's gradient and information into zeroed arrays. Returns the log likelihood.

    ``options`` is the ``starts``, ``values``, ``counts`` and ``chosen`` of a ``Choices``; ``rows``
    is the ``cells``, ``decisions`` and ``weights`` of a ``Design``, and each cell's θ. ``room`` has
    m + 3 rows, each long enough for any decision's options and for m.
    """
    starts, values, counts, chosen = options
    cells, decisions, weights, thetas = rows
    width = values.shape[1]
    odds, weighted, mean = room[width], room[width + 1], room[width + 2]
    loglik = 0.0
    for cell in range(len(thetas)):
        for index in range(cells[cell], cells[cell + 1]):
            decision, weight = decisions[index], weights[index]
            first, last = starts[decision], starts[decision + 1]
            size, moves = last - first, counts[first:last]
            best = _lay_out(values[first:last], chosen[decision], thetas[cell], room, odds)
            for option in range(size):
                odds[option] = exp_of_negative(odds[option] - best)
            total = _dot(odds, moves, size)
            loglik -= weight * (best + math.log(total))
            for option in range(size):
                odds[option] *= moves[option] * (1 / total)
            for column in range(width):
                gaps = room[column]
                mean[column] = _dot(odds, gaps, size)
                gradients[cell, column] -= weight * mean[column]
                for option in range(size):
                    weighted[option] = odds[option] * gaps[option]
                for other in range(column + 1):
                    spread = _dot(weighted, room[other], size) - mean[column] * mean[other]
                    informations[cell, column, other] += weight * spread
                    informations[cell, other, column] = informations[cell, column, other]
    return loglik


@helper
def _lay_out(options: Floats, chosen: int, theta: Floats, gaps: Floats, utility: Floats) -> float:
    """Write each option less the chosen one, transposed, and its utility. Returns the most."""
    size, width = options.shape
    for option in range(size):
        utility[option] = 0
    for column in range(width):
        row, taken, weight = gaps[column], options[chosen, column], theta[column]
        for option in range(size):
            row[option] = options[option, column] - taken
        for option in range(size):
            utility[option] += weight * row[option]
    best = 0.0
    for option in range(size):
        best = utility[option] if utility[option] > best else best
    return best


@helper
def _dot(first: Floats, second: Floats, size: int) -> float:
    total = 0.0
    for index in range(size):
        total = multiply_add(first[index], second[index], total)
    return total
