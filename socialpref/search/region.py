"""Where the scores can still lie, and whether any point there gives some players what they need.

This is the one question behind every pruning rule. It is asked of the utilities C·e, not of the
scores, which is what makes the rules valid for any matrix.
"""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import as_word, mix
from socialpref.search.stack import Stack, assign, fill, utility

_CACHE_SLOTS = 2**14
_SPREAD = 0x9E3779B97F4A7


class Region(NamedTuple):
    """What is known of every leaf of one search. ``bounds.py`` works it out."""

    matrix: Floats  # (players, width)
    low: Floats  # (width,), at the root
    high: Floats
    banked: bool  # whether to ask the game for tighter bounds at each node
    total: float  # the sum of the players' scores; NaN if it varies
    weights: Floats  # (tries, players): ways to add the players' needs into one
    outcomes: Floats  # (outcomes, width): the leaf-value table, if there is one
    step: float  # the least by which two utilities can differ, or 0
    box_error: float  # how far rounding can carry a score past its bounds,
    sum_error: float  # and away from the total
    salt: int  # keeps values that rest on reaching the end apart in the transposition table
    name: int  # a hash of the matrix and the outcomes, for the cache


class Scratch(NamedTuple):
    """One thread's room for the tests."""

    low: Floats  # (plies + 1, width)
    high: Floats
    needs: Floats  # (players,): the least utility that each must get, or −∞
    combined: Floats  # (width,)
    cache: Ints  # a question's hash, with the answer as its lowest bit


def new_scratch(game: Game, stack: Stack) -> Scratch:
    low, high = np.zeros((2, len(stack.frames), game.width))
    cache = np.zeros(_CACHE_SLOTS, dtype=np.int64)
    return Scratch(low, high, np.zeros(game.players), np.zeros(game.width), cache)


@helper
def enter(game: Kernels, region: Region, scratch: Scratch, state: Ints, ply: int) -> None:
    """Note the bounds of the node at ``ply``."""
    if region.banked:
        calls.bounds(game, state, scratch.low[ply], scratch.high[ply])
    else:
        assign(scratch.low[ply], region.low)
        assign(scratch.high[ply], region.high)


@helper
def above(region: Region, value: float) -> float:
    """The least utility that beats ``value``."""
    return value + region.step if region.step else float(np.nextafter(value, np.inf))


@helper
def is_out_of_reach(region: Region, scratch: Scratch, ply: int) -> bool:
    """Whether no leaf under the node at ``ply`` can meet all of ``scratch.needs``."""
    needs, low, high = scratch.needs, scratch.low[ply], scratch.high[ply]
    if len(region.outcomes):
        return _cached_scan(region, scratch, low, high)
    for seat in range(len(needs)):
        if needs[seat] > -np.inf and needs[seat] > _box_ceiling(
            region, region.matrix[seat], low, high
        ):
            return True
    for attempt in range(len(region.weights)):
        needed = size = 0.0
        fill(scratch.combined, len(low), 0.0)
        for seat in range(len(needs)):
            if needs[seat] > -np.inf:
                needed += region.weights[attempt, seat] * needs[seat]
                for column in range(len(low)):
                    weight = region.weights[attempt, seat] * region.matrix[seat, column]
                    scratch.combined[column] += weight
                    size += abs(weight)
        if needed > _sum_ceiling(region, scratch.combined, low, high) + size * region.sum_error:
            return True
    return False


@helper
def ceiling(region: Region, row: Floats, low: Floats, high: Floats) -> float:
    """No leaf within these bounds gives ``row`` more."""
    highest = _box_ceiling(region, row, low, high)
    if len(region.weights) and region.sum_error == 0:
        return min(highest, _sum_ceiling(region, row, low, high))
    return highest


@helper
def _box_ceiling(region: Region, row: Floats, low: Floats, high: Floats) -> float:
    """Added in the order of ``utility``, so rounding cannot lift a leaf above it."""
    total = 0.0
    for column in range(len(row)):
        weight, error = row[column], region.box_error
        total += weight * (high[column] + error if weight > 0 else low[column] - error)
    return total


@helper
def _sum_ceiling(region: Region, row: Floats, low: Floats, high: Floats) -> float:
    """The most of ``row · e`` when the scores also add up to the total, by Lagrange duality."""
    players = len(region.matrix)
    lowest = np.inf
    for seat in range(players):
        price = row[seat]
        bound = price * region.total
        for column in range(len(row)):
            weight = row[column] - price if column < players else row[column]
            bound += weight * (high[column] if weight > 0 else low[column])
        lowest = min(lowest, bound)
    return lowest


@helper
def _cached_scan(region: Region, scratch: Scratch, low: Floats, high: Floats) -> bool:
    question = mix(mix(mix(region.name, _hash(scratch.needs)), _hash(low)), _hash(high))
    slot = question >> 1 & _CACHE_SLOTS - 1
    if scratch.cache[slot] >> 1 != question >> 1:
        scratch.cache[slot] = question & ~1 | _no_outcome_fits(region, scratch.needs, low, high)
    return bool(scratch.cache[slot] & 1)


@helper
def _hash(numbers: Floats) -> int:
    """Terms that do not wait for each other are several times quicker than a chain."""
    hashed = 0
    for index in range(len(numbers)):
        hashed ^= mix(index * _SPREAD, as_word(numbers[index]))
    return hashed


@helper
def _no_outcome_fits(region: Region, needs: Floats, low: Floats, high: Floats) -> bool:
    for index in range(len(region.outcomes)):
        outcome, fits = region.outcomes[index], True
        for column in range(len(outcome)):
            fits &= low[column] <= outcome[column] <= high[column]
        for seat in range(len(needs)):
            fits = fits and utility(region.matrix[seat], outcome) >= needs[seat]
        if fits:
            return False
    return True
