"""The likelihood of one player's moves under N candidates at once.

Candidates run along the last axis in single precision, so that every inner loop is vectorised.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats
from socialpref.inference.model.arithmetic import multiply_add, rough_exp
from socialpref.inference.model.menus import MenuGaps
from socialpref.rules.jit import helper, kernel

Singles: TypeAlias = NDArray[np.float32]

_FACTORS_PER_LOG = 24  # So many probabilities can be multiplied without underflow.


def log_likelihoods(menus: MenuGaps, thetas: Singles, slips: Singles) -> Floats:
    """For θ ``(entries, N)`` and slip rates ``(N,)``, the log probability of all the moves."""
    count = len(slips)
    totals = np.zeros(count)
    _add_up(menus, thetas, slips, np.empty((3, count), dtype=np.float32), np.empty(count), totals)
    return totals


def soft_choices(menus: MenuGaps, first: int, last: int, thetas: Singles) -> Singles:
    """The probability of each of some moves, were there no slips: ``(last - first, N)``."""
    count = thetas.shape[1]
    found = np.empty((last - first, count), dtype=np.float32)
    _list(menus, first, thetas, np.empty((2, count), dtype=np.float32), found)
    return found


@kernel
def _add_up(
    menus: MenuGaps,
    thetas: Singles,
    slips: Singles,
    scratch: Singles,
    products: Floats,
    totals: Floats,
) -> None:
    soft, decisions = scratch[2], len(menus.moves)
    for first in range(0, decisions, _FACTORS_PER_LOG):
        for index in range(len(products)):
            products[index] = 1
        for decision in range(first, min(first + _FACTORS_PER_LOG, decisions)):
            _soft_choice(menus, decision, thetas, scratch, soft)
            uniform = np.float32(1 / menus.moves[decision])
            for index in range(len(products)):
                products[index] *= soft[index] + slips[index] * (uniform - soft[index])
        for index in range(len(products)):
            totals[index] += math.log(products[index])


@kernel
def _list(menus: MenuGaps, first: int, thetas: Singles, scratch: Singles, found: Singles) -> None:
    for row in range(len(found)):
        _soft_choice(menus, first + row, thetas, scratch, found[row])


@helper
def _soft_choice(
    menus: MenuGaps, decision: int, thetas: Singles, scratch: Singles, soft: Singles
) -> None:
    """The chosen move has a gap of 0, so its probability is 1 over the sum of all moves' odds."""
    utility, odds, count = scratch[0], scratch[1], len(soft)
    for index in range(count):
        soft[index] = 0
    for menu in range(menus.firsts[decision], menus.firsts[decision + 1]):
        for index in range(count):
            utility[index] = odds[index] = 0
        for option in range(menus.starts[menu], menus.starts[menu + 1]):
            for column in range(menus.gaps.shape[1]):
                gap, theta = (
                    np.float32(menus.gaps[option, column]),
                    thetas[menus.slots[decision, column]],
                )
                for index in range(count if gap else 0):
                    utility[index] += gap * theta[index]
            moves = np.float32(menus.counts[option])
            for index in range(count):
                odds[index] = multiply_add(moves, rough_exp(utility[index]), odds[index])
                utility[index] = 0
        share = np.float32(menus.shares[menu])
        for index in range(count):
            soft[index] += share / odds[index]
