"""Soft-maxⁿ: a node's value is the set of outcomes that its mover cannot be relied on to avoid.

An opponent may be any of several types. The *generic* model keeps only what they agree on: one
option is dropped for another if every type prefers all of the other's outcomes to all of its own.
Ties are thus kept, not broken.

That test needs only each type's least and greatest utility in a set, so a value holds those, and
stays the same size however many outcomes there are. It begins with the set's mean scores, by which
the root player chooses: an opponent's remaining options count alike.
"""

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


class SoftMaxn(Method):
    """``rows`` are ``(players, types, width)``."""

    def __init__(self, game: Game, seat: int, rows: Floats) -> None:
        super().__init__(game, seat, rows[seat, 0])
        self._rows = np.ascontiguousarray(rows)
        self.value_size += 2 * rows.shape[0] * rows.shape[1]

    def fill(self, job: Job) -> Floats:
        stack, model = job.workspace.stack, (self._rows, self.seat)
        _search(self.game.kernels, stack, job.table, job.meter, job.depth, model)
        return job.workspace.root_values


_Model = tuple[Floats, int]


@kernel
def _search(
    game: Kernels, stack: Stack, table: TranspositionTable, meter: Ints, depth: int, model: _Model
) -> None:
    walk(game, by_reference(stack), table, meter, depth, model, _from_scores, _back_up)


@helper
def _least(rows: Floats, seat: int, kind: int) -> int:
    """The column of a type's least utility. Its greatest is in the next."""
    column: int = rows.shape[2] + 2 * (seat * rows.shape[1] + kind)
    return column


@helper
def _from_scores(model: _Model, scores: Floats, value: Floats) -> None:
    rows, _ = model
    assign(value[: len(scores)], scores)
    for seat in range(rows.shape[0]):
        for kind in range(rows.shape[1]):
            column = _least(rows, seat, kind)
            value[column] = value[column + 1] = utility(rows[seat, kind], scores)


@helper
def _back_up(
    model: _Model, seat: int, chances: Floats, values: Floats, count: int, value: Floats
) -> None:
    if seat == CHANCE:
        expectation(chances, values, count, value)
        return
    rows, root = model
    width, kept = rows.shape[2], 0
    fill(value, width, 0.0)
    for column in range(width, len(value), 2):
        value[column], value[column + 1] = np.inf, -np.inf
    rival = 0
    for index in range(count):
        if _dominates(rows, seat, values[rival], values[index]):
            continue  # The last option to dominate one is the likeliest to dominate the next.
        for other in range(count):
            if _dominates(rows, seat, values[other], values[index]):
                rival = other
                break
        else:
            kept += 1
            for column in range(width):
                value[column] += values[index, column]
            for column in range(width, len(value), 2):
                value[column] = min(value[column], values[index, column])
                value[column + 1] = max(value[column + 1], values[index, column + 1])
    own_choice = values[first_best(rows[root, 0], values, count)]
    for column in range(width):
        value[column] = own_choice[column] if seat == root else value[column] / kept


@helper
def _dominates(rows: Floats, seat: int, better: Floats, worse: Floats) -> bool:
    for kind in range(rows.shape[1]):
        column = _least(rows, seat, kind)
        if not better[column] > worse[column + 1]:
            return False
    return True
