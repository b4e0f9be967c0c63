"""Estimates that are plain functions of one player's decisions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.solver import Solver, fitted_apart


@dataclass
class MeanEffect(Solver):
    """The mean of the scores after a player's last ``window`` moves, less those before."""

    window: int | None

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        return fitted_apart(problem, repr(self), partial(self.solve, prior=problem.model.prior))

    def report(self, family: Family) -> Report:
        return Report([notices.moves_used(self.window)])

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        if matrix.is_table:
            raise InputError("delta needs the scores before each move, which a table lacks")
        effects = matrix.values[matrix.taken] - matrix.before
        for player, decisions in matrix.by_player():
            recent = decisions[-(self.window or 0) :]
            seated = matrix.parties[recent] >= 0
            targets, slots, moves = np.unique(
                matrix.parties[recent][seated], return_inverse=True, return_counts=True
            )
            layout = matrix.layout(player, targets)
            means = np.bincount(slots, effects[recent][seated]) / moves
            yield Estimate(layout, moves, means * layout.units, has_scale=False)


@dataclass
class ByFunction(Solver):
    """Hands each player's decisions to ``Estimator.fit_row``."""

    function: Callable[[Choices], Any]

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        for _, decisions in matrix.by_player():
            design, own = Design.of(matrix, decisions), matrix[decisions]
            layout, slots = design.layout, design.by_decision().slots.repeat(own.sizes, axis=0)
            values = np.zeros((len(slots), design.size))
            np.add.at(values, (np.arange(len(slots))[:, None], slots), own.values)
            found = self.function(own.with_columns(layout.names, values))
            weights, covariance = found if isinstance(found, tuple) else (found, None)
            if np.shape(weights) != (design.size,):
                raise InputError(f"fit_row must give {design.size} weights, not {quote(weights)}")
            if covariance is not None:
                covariance = np.outer(layout.units, layout.units) * covariance
            theta = layout.units * weights
            yield Estimate(layout, design.evidence, theta, covariance, has_scale=False)
