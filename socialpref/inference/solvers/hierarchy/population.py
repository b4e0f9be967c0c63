"""``prior=population``: picks the hierarchical model that suits the data, if any does."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_POPULATION_COEFFICIENTS, MAX_POPULATION_OPTIONS
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.hierarchy.people import People
from socialpref.inference.solvers.hierarchy.relations import SocialRelations
from socialpref.inference.solvers.solver import Solver

_FEWEST_PLAYERS = 8  # With fewer, each would mostly be shrunk toward themselves.


@dataclass
class Population(Solver):
    """``alone`` fits the players where they are too few to make a population."""

    alone: Solver

    fits_curves = True

    def __post_init__(self) -> None:
        self._solver = self.alone

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterable[Estimate]:
        self._solver = self.alone
        if len(np.unique(matrix.player)) >= _FEWEST_PLAYERS:
            _check_size(matrix)
            self._solver = SocialRelations() if matrix.among_players else People()
        return self._solver.solve(matrix, prior)

    def report(self, family: Family) -> Report:
        report = self._solver.report(family)
        if self._solver is not self.alone:
            return report
        return report | Report([notices.no_population(_FEWEST_PLAYERS)])

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        return self._solver.log_proba(matrix)


def _check_size(matrix: ModelMatrix) -> None:
    coefficients = len(matrix.columns) - (len(matrix.players) - 2 if matrix.among_players else 0)
    for what, count, most in (
        ("options", len(matrix.values), MAX_POPULATION_OPTIONS),
        ("coefficients", coefficients, MAX_POPULATION_COEFFICIENTS),
    ):
        if count > most:
            raise InputError(
                f"prior=population takes up to {most:,} {what}, and this model has {count:,}; "
                "fit a part, or use pool=true"
            )
