"""Prob-maxⁿ: each opponent is one of several types, with some probability, and sometimes slips.

A value is the expected scores, followed by the utility that each type of each player expects.
A type takes any of its best options, all alike, but with probability ``slip`` any option at all.
"""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.search.method import Job, Method
from socialpref.search.reference import by_reference
from socialpref.search.stack import Stack, assign, expectation, fill, first_best, utility
from socialpref.search.transpositions import TranspositionTable
from socialpref.search.walk import walk

_TIE = 1e-9  # relative: expectations that are equal but for rounding


class Types(NamedTuple):
    rows: Floats  # (players, types, width)
    probabilities: Floats  # (players, types)
    slip: float
    root: int


class ProbMaxn(Method):
    def __init__(self, game: Game, types: Types) -> None:
        super().__init__(game, types.root, types.rows[types.root, 0])
        self.types = types
        self.value_size += types.probabilities.size

    def fill(self, job: Job) -> Floats:
        stack = job.workspace.stack
        _search(self.game.kernels, stack, job.table, job.meter, job.depth, self.types)
        return job.workspace.root_values

    def likelihoods(self, seat: int, values: Floats, made: int) -> Floats:
        """For each type of ``seat``, the probability that it takes option ``made``."""
        rows, slip = self.types.rows, self.types.slip
        if values.shape[1] == self.value_size:
            expected = values[:, self.game.width :].reshape(-1, *rows.shape[:2])[:, seat]
        else:  # A search of one ply gives bare scores.
            expected = values @ rows[seat].T
        is_best = expected >= _as_good_as(expected.max(axis=0))
        return np.asarray(slip / len(values) + (1 - slip) * is_best[made] / is_best.sum(axis=0))


@kernel
def _search(
    game: Kernels, stack: Stack, table: TranspositionTable, meter: Ints, depth: int, types: Types
) -> None:
    walk(game, by_reference(stack), table, meter, depth, types, _from_scores, _back_up)


@helper
def _column(types: Types, seat: int, kind: int) -> int:
    column: int = types.rows.shape[2] + seat * types.rows.shape[1] + kind
    return column


@helper
def _as_good_as(best: Floats) -> Floats:
    return best - _TIE * abs(best)


@helper
def _from_scores(types: Types, scores: Floats, value: Floats) -> None:
    assign(value[: len(scores)], scores)
    for seat in range(types.rows.shape[0]):
        for kind in range(types.rows.shape[1]):
            value[_column(types, seat, kind)] = utility(types.rows[seat, kind], scores)


@helper
def _back_up(
    types: Types, seat: int, chances: Floats, values: Floats, count: int, value: Floats
) -> None:
    """Away from chance nodes, ``chances`` is free to hold the probability of each option."""
    if seat == CHANCE:
        expectation(chances, values, count, value)
        return
    if seat == types.root:
        assign(value, values[first_best(types.rows[seat, 0], values, count)])
        return
    fill(chances, count, types.slip / count)
    for kind in range(types.rows.shape[1]):
        column = _column(types, seat, kind)
        best, total, ties = -np.inf, 0.0, 0
        for index in range(count):
            best, total = max(best, values[index, column]), total + values[index, column]
        good_enough = _as_good_as(best)  # type: ignore[arg-type]
        for index in range(count):
            ties += values[index, column] >= good_enough
        share = types.probabilities[seat, kind] * (1 - types.slip) / ties
        own = types.slip * total / count + (1 - types.slip) * best
        for index in range(count):
            if values[index, column] >= good_enough:
                chances[index] += share
            # A type expects its own choice, not the mixture. This way the mean below keeps that.
            values[index, column] = own
    expectation(chances, values, count, value)
