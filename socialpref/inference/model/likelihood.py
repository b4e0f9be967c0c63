"""The one likelihood: a conditional logit, P(move) ∝ exp(θ · columns), with optional slips.

With the slip rate ε, a move is the logit's with probability 1 − ε, and otherwise any legal move.

Menus are often too short for a loop to gain from vector instructions. So the kernels lay a *block*
of decisions end to end in their workspace, and do all that they can in loops over the whole block.
"""

import math
from typing import TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.arithmetic import exp_of_negative, multiply_add
from socialpref.rules.jit import helper, inlined, kernel

Options: TypeAlias = tuple[Ints, Floats, Floats, Ints]

_FURTHEST_LOGIT = 30.0
_BLOCK = 200  # options, unless one menu has more
# The workspace has a row for each column and one for the slip rate. These are its last rows.
_UTILITY, _CHANCES, _AT_RANDOM, _TOTALS = -1, -2, -3, -4


def log_probabilities(choices: Choices, thetas: Floats, slips: Floats | None = None) -> Floats:
    """Return the log probability of one move of each option, given each decision's θ."""
    logs, width = np.empty(len(choices.values)), choices.values.shape[1]
    scratch = scratch_for(choices.sizes, width)
    each = np.arange(len(choices)), np.ascontiguousarray(thetas), np.ones(width)
    _list_logs(options_of(choices), each, scratch, logs)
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
    """Make the kernels' workspace, for menus of these sizes."""
    return np.empty((width + 5, sizes.max(initial=_BLOCK)))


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
    width, wanted = values.shape[1], gradients.shape[1]
    slips = thetas.shape[1] > width
    for cell in range(len(thetas)):
        left = decisions[firsts[cell] : firsts[cell + 1]]
        while len(left):
            count, size = _fill_block(options, left, thetas[cell], scales[cell], scratch)
            block, left = left[:count], left[count:]
            _softmax(options, block, size, scratch)
            if wanted:
                _centre(starts, block, width, scratch)
            if slips:
                _allow_slips(thetas[cell, width], size, width, scratch)
            at = 0
            for decision in block:
                taken = at + chosen[decision]
                if slips:
                    moves = counts[starts[decision] + chosen[decision]]
                    logliks[cell] += math.log(scratch[_CHANCES, taken] / moves)
                else:
                    logliks[cell] += scratch[_UTILITY, taken] - math.log(scratch[_TOTALS, at])
                for column in range(wanted):
                    gradients[cell, column] += scratch[column, taken]
                at += starts[decision + 1] - starts[decision]
            _add_squares(size, scratch, informations[cell])


@kernel
def _list_logs(
    options: Options, each: tuple[Ints, Floats, Floats], scratch: Floats, logs: Floats
) -> None:
    starts, (decisions, thetas, scales) = options[0], each
    for decision in decisions:
        block = decisions[decision : decision + 1]
        _, size = _fill_block(options, block, thetas[decision], scales, scratch)
        _softmax(options, block, size, scratch)
        log_total = math.log(scratch[_TOTALS, 0])
        for option in range(size):
            logs[starts[decision] + option] = scratch[_UTILITY, option] - log_total


@inlined
def _fill_block(
    options: Options, decisions: Ints, theta: Floats, scales: Floats, scratch: Floats
) -> tuple[int, int]:
    """Write each option's columns less the chosen one's, and its utility less the best one's.

    Returns how many of the decisions had room, and how many options those have.
    """
    starts, values, _, chosen = options
    utility, count, at = scratch[_UTILITY], 0, 0
    for decision in decisions:
        menu = values[starts[decision] : starts[decision + 1]]
        if at + len(menu) > len(utility):
            break
        taken, best = menu[chosen[decision]], 0.0
        gaps, utilities = scratch[:, at:], utility[at:]
        for option in range(len(menu)):
            total = 0.0
            for column in range(len(taken)):
                gap = (menu[option, column] - taken[column]) * scales[column]
                gaps[column, option] = gap
                total += theta[column] * gap
            utilities[option] = total
            best = total if total > best else best
        for option in range(len(menu)):
            utilities[option] -= best
        count, at = count + 1, at + len(menu)
    return count, at


@inlined
def _softmax(options: Options, block: Ints, size: int, scratch: Floats) -> None:
    """Write each option's probability, by the logit and at random, and each menu's total odds."""
    starts, _, counts, _ = options
    utility, chances, at = scratch[_UTILITY], scratch[_CHANCES], 0
    for option in range(size):
        chances[option] = exp_of_negative(utility[option])
    for decision in block:
        moves, total, every = counts[starts[decision] : starts[decision + 1]], 0.0, 0.0
        odds, at_random = chances[at:], scratch[_AT_RANDOM][at:]
        for option in range(len(moves)):
            total += odds[option] * moves[option]
            every += moves[option]
        for option in range(len(moves)):
            odds[option] *= moves[option] * (1 / total)
            at_random[option] = moves[option] * (1 / every)
        scratch[_TOTALS, at] = total
        at += len(moves)


@inlined
def _centre(starts: Ints, block: Ints, width: int, scratch: Floats) -> None:
    """Turn the columns into scores. A score is the gradient of a move's log probability."""
    at = 0
    for decision in block:
        size = starts[decision + 1] - starts[decision]
        for column in range(width):
            gaps = scratch[column][at:]
            mean = _dot(scratch[_CHANCES][at:], gaps, size)
            for option in range(size):
                gaps[option] -= mean
        at += size


@inlined
def _allow_slips(logit: float, size: int, width: int, scratch: Floats) -> None:
    """Turn the logit's scores and probabilities into those with slips."""
    slip = 1 / (1 + math.exp(-max(min(logit, _FURTHEST_LOGIT), -_FURTHEST_LOGIT)))
    chances, at_random = scratch[_CHANCES], scratch[_AT_RANDOM]
    meant = scratch[width]  # The chance that each option, if it was taken, was no slip.
    for option in range(size):
        deliberate = (1 - slip) * chances[option]
        chances[option] = deliberate + slip * at_random[option]
        meant[option] = deliberate / chances[option]
    for column in range(width):
        scores = scratch[column]
        for option in range(size):
            scores[option] *= meant[option]
    for option in range(size):
        meant[option] = 1 - slip - meant[option]


@inlined
def _add_squares(size: int, scratch: Floats, information: Floats) -> None:
    """Add the scores' covariance. This overwrites the utilities."""
    chances, weighted = scratch[_CHANCES], scratch[_UTILITY]
    for column in range(len(information)):
        scores = scratch[column]
        for option in range(size):
            weighted[option] = chances[option] * scores[option]
        for other in range(column + 1):
            information[column, other] += _dot(weighted, scratch[other], size)
            information[other, column] = information[column, other]


@helper
def _dot(first: Floats, second: Floats, size: int) -> float:
    total = 0.0
    for index in range(size):
        total = multiply_add(first[index], second[index], total)
    return total
