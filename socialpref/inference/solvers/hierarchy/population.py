"""Picks the hierarchical model that suits the data, if any does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_POPULATION_COEFFICIENTS, MAX_POPULATION_OPTIONS
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.hierarchy.people import People
from socialpref.inference.solvers.hierarchy.relations import ShrunkRows, SocialRelations
from socialpref.inference.solvers.live import LiveModes
from socialpref.inference.solvers.mode import Newton
from socialpref.inference.solvers.solver import Solver

_FEWEST_PLAYERS = 8  # With fewer, each would mostly be shrunk toward themselves.
_FEWEST_IN_A_LEAGUE = 10  # Fewer make short rows, whose noise does little harm.


@dataclass
class Population(Solver):
    """Shrinks players toward each other.

    Attributes:
        alone: Fits the players where they make no population.
        was_asked_for: Whether to report the population's figures, and to shrink any kind of data.
            Otherwise only the rows of a league are shrunk.
    """

    alone: Newton
    was_asked_for: bool

    fits_curves = True

    def __post_init__(self) -> None:
        self._solver: Solver = self.alone

    def fit_players(self, problem: Problem) -> Iterable[FittedPlayer]:
        self._solver = self._solver_for(problem)
        return self._solver.fit_players(problem)

    def report(self, family: Family) -> Report:
        report = self._solver.report(family)
        if self._solver is not self.alone or not self.was_asked_for:
            return report
        return report | Report([notices.no_population(_FEWEST_PLAYERS)])

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        return self._solver.log_proba(matrix)

    def live(self, problem: Problem, players: Sequence[str]) -> LiveModes | None:
        """An agent asks after every few moves, too often to learn a league's prior unasked."""
        return None if self.was_asked_for else self.alone.live(problem, players)

    def _solver_for(self, problem: Problem) -> Solver:
        matrix, movers = problem.sharded.outline, len(problem.sharded.movers)
        if not self.was_asked_for:
            is_league = matrix.among_players and movers >= _FEWEST_IN_A_LEAGUE
            return ShrunkRows(self.alone.cluster) if is_league else self.alone
        if movers < _FEWEST_PLAYERS:
            return self.alone
        if matrix.among_players:
            coefficients = 2 + len(matrix.outside_columns)
            _check_count("coefficients", coefficients, MAX_POPULATION_COEFFICIENTS)
            return SocialRelations(cluster=None)
        _check_count("options", len(problem.matrix.values), MAX_POPULATION_OPTIONS)
        _check_count("coefficients", len(matrix.columns), MAX_POPULATION_COEFFICIENTS)
        return People()


def _check_count(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"prior=population takes up to {most:,} {what}, and this model has {count:,}; "
            "fit a part, or use pool=true"
        )
