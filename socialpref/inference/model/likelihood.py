"""The one likelihood: a conditional logit, P(move) ∝ exp(θ · columns), with optional slips.

With the slip rate ε, a move is the logit's with probability 1 − ε, and otherwise any legal move.
"""

import math
from typing import TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.arithmetic import exp_of_negative, multiply_add
from socialpref.rules.jit import helper, kernel

Options: TypeAlias = tuple[Ints, Floats, Floats, Ints]

_FURTHEST_LOGIT = 30.0


def log_probabilities(choices: Choices, thetas: Floats, slips: Floats | None = None) -> Floats:
    """Return the log probability of one move of each option, given each decision's θ."""
    logs, width = np.empty(len(choices.values)), choices.values.shape[1]
    scratch = scratch_for(choices.sizes, width)
    _list_logs(options_of(choices), np.ascontiguousarray(thetas), np.ones(width), scratch, logs)
    if slips is None or not slips.any():
        return logs
    with np.errstate(divide="ignore"):
        at_random = np.log(slips / np.add.reduceat(choices.counts, choices.starts[:-1]))
    deliberate = logs + np.log1p(-slips.clip(max=1 - 1e-12)).repeat(choices.sizes)
    mixed: Floats = np.logaddexp(deliberate, at_random.repeat(choices.sizes))
    return mixed


def options_of(choices: Choices) -> Options:
    return choices.starts, choices.values, choices.counts, choices.chosen


def scratch_for(sizes: Ints, width: int) -> Floats:
    """Make the kernels' workspace: a row for each column and for the slip rate, and three more."""
    return np.empty((width + 4, sizes.max(initial=1) + width + 1))


@kernel
def add_up_cells(
    options: Options,
    cells: tuple[Ints, Ints, Floats, Floats],
    scratch: Floats,
    out: tuple[Floats, Floats, Floats],
) -> None:
    """Add each cell's log likelihood, gradient and Fisher information into zeroed arrays.

    ``cells`` is the ``cells`` and ``decisions`` of a ``Design``; then each cell's θ, with the slip
    rate's logit last if there is one; then the inverse of each column's unit.
    """
    starts, values, counts, chosen = options
    firsts, decisions, thetas, scales = cells
    logliks, gradients, informations = out
    width = thetas.shape[1]
    odds, weighted, mean = scratch[width], scratch[width + 1], scratch[width + 2]
    for cell in range(len(thetas)):
        for index in range(firsts[cell], firsts[cell + 1]):
            decision = decisions[index]
            first, last, taken = starts[decision], starts[decision + 1], chosen[decision]
            size, moves = last - first, counts[first:last]
            menu = values[first:last], moves, taken
            loglik = -_softmax(menu, thetas[cell], scales[cell], scratch, weighted, odds)
            if width > values.shape[1]:
                loglik = _allow_slips(menu, thetas[cell, width - 1], scratch, odds)
            logliks[cell] += loglik
            if size == 1:
                continue
            for column in range(gradients.shape[1]):
                gaps = scratch[column]
                mean[column] = _dot(odds, gaps, size)
                gradients[cell, column] += gaps[taken] - mean[column]
                for option in range(size):
                    weighted[option] = odds[option] * gaps[option]
                for other in range(column + 1):
                    spread = _dot(weighted, scratch[other], size) - mean[column] * mean[other]
                    informations[cell, column, other] += spread
        for column in range(gradients.shape[1]):
            for other in range(column):
                informations[cell, other, column] = informations[cell, column, other]


@kernel
def _list_logs(
    options: Options, thetas: Floats, scales: Floats, scratch: Floats, logs: Floats
) -> None:
    starts, values, counts, chosen = options
    for decision in range(len(chosen)):
        first, last = starts[decision], starts[decision + 1]
        menu, utility = (values[first:last], counts[first:last], chosen[decision]), logs[first:last]
        log_total = _softmax(menu, thetas[decision], scales, scratch, utility, scratch[-1])
        for option in range(last - first):
            utility[option] -= log_total


@helper
def _softmax(
    menu: tuple[Floats, Floats, int],
    theta: Floats,
    scales: Floats,
    gaps: Floats,
    utility: Floats,
    chances: Floats,
) -> float:
    """Write each option less the chosen one (transposed), its utility and its probability.

    Returns the log of the sum of all moves' odds, against the chosen move's odds of 1.
    """
    values, counts, chosen = menu
    size, width = values.shape
    for option in range(size):
        utility[option] = 0
    for column in range(width):
        row, taken = gaps[column], values[chosen, column]
        scale, weight = scales[column], theta[column]
        for option in range(size):
            row[option] = (values[option, column] - taken) * scale
        for option in range(size):
            utility[option] += weight * row[option]
    best = 0.0
    for option in range(size):
        best = utility[option] if utility[option] > best else best
    for option in range(size):
        chances[option] = exp_of_negative(utility[option] - best)
    total = _dot(chances, counts, size)
    for option in range(size):
        chances[option] *= counts[option] * (1 / total)
    return best + math.log(total)


@helper
def _allow_slips(
    menu: tuple[Floats, Floats, int], logit: float, scores: Floats, chances: Floats
) -> float:
    """Turn the logit's gaps and probabilities into the scores and probabilities with slips.

    A score is the gradient of a move's log probability. Returns that of the chosen move.
    """
    values, counts, chosen = menu
    size, width = values.shape
    slip, moves = 1 / (1 + math.exp(-max(min(logit, _FURTHEST_LOGIT), -_FURTHEST_LOGIT))), 0.0
    for option in range(size):
        moves += counts[option]
    meant = scores[width]  # The chance that each option, if it was taken, was no slip.
    for option in range(size):
        deliberate = (1 - slip) * chances[option]
        meant[option] = deliberate / (deliberate + slip * counts[option] / moves)
    for column in range(width):
        row, mean = scores[column], _dot(chances, scores[column], size)
        for option in range(size):
            row[option] = meant[option] * (row[option] - mean)
    for option in range(size):
        chances[option] = (1 - slip) * chances[option] + slip * counts[option] / moves
        meant[option] = 1 - slip - meant[option]
    return math.log(chances[chosen] / counts[chosen])


@helper
def _dot(first: Floats, second: Floats, size: int) -> float:
    total = 0.0
    for index in range(size):
        total = multiply_add(first[index], second[index], total)
    return total
