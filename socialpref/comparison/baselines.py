"""Two guesses that any estimator should beat."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.roles import OTHER, SELF
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.solver import Solver


@dataclass(kw_only=True, eq=False, repr=False)
class Uniform(Estimator):
    """Every legal move is as likely as any other."""

    name = "uniform"

    def plan(self) -> Fitting:
        return Fitting(Model(), _Nothing())


@dataclass(kw_only=True, eq=False, repr=False)
class Selfish(Estimator):
    """Everyone weighs their own score alone. Only how sharply they choose is fitted."""

    name = "selfish"

    def plan(self) -> Fitting:
        return Fitting(Model(Family(_own_score), grouping="everyone"), _OwnScore())


class _Nothing(Solver):
    def fit_players(self, problem: Problem) -> list[FittedPlayer]:
        return []

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        moves = np.add.reduceat(matrix.counts, matrix.starts[:-1])
        return np.asarray(-np.log(moves).repeat(matrix.sizes))


class _OwnScore(Solver):
    def fit_players(self, problem: Problem) -> list[FittedPlayer]:
        matrix, both = problem.sharded.outline, np.arange(2)
        row = Estimate(matrix.layout(0, both), np.ones_like(both), np.eye(2)[0], has_scale=False)
        return [FittedPlayer.of(row, matrix, problem.model.family)]


def _own_score(option: Mapping[str, Floats]) -> dict[str, Floats]:
    return {SELF: option[SELF], OTHER: 0 * option[SELF]}
