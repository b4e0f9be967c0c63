"""The conditional logit's derivatives, compiled."""

import math

from socialpref.arrays import Floats, Ints
from socialpref.rules.jit import kernel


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
    m + 2 rows, each long enough for any decision's options and for m.
    """
    starts, values, counts, chosen = options
    cells, decisions, weights, thetas = rows
    width = values.shape[1]
    odds, mean = room[width], room[width + 1]
    loglik = 0.0
    for cell in range(len(thetas)):
        for index in range(cells[cell], cells[cell + 1]):
            decision, weight = decisions[index], weights[index]
            first = starts[decision]
            size, taken = starts[decision + 1] - first, first + chosen[decision]
            best = 0.0
            for option in range(size):
                utility = 0.0
                for column in range(width):
                    room[column, option] = values[first + option, column] - values[taken, column]
                    utility += thetas[cell, column] * room[column, option]
                odds[option] = utility
                best = max(best, utility)
            total = 0.0
            for option in range(size):
                odds[option] = counts[first + option] * math.exp(odds[option] - best)
                total += odds[option]
            loglik -= weight * (best + math.log(total))
            for column in range(width):
                moment = 0.0
                for option in range(size):
                    moment += odds[option] * room[column, option]
                mean[column] = moment / total
                gradients[cell, column] -= weight * mean[column]
                for other in range(column + 1):
                    moment = 0.0
                    for option in range(size):
                        moment += odds[option] * room[column, option] * room[other, option]
                    spread = moment / total - mean[column] * mean[other]
                    informations[cell, column, other] += weight * spread
                    informations[cell, other, column] = informations[cell, column, other]
    return loglik
