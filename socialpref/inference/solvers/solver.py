"""What every solver does."""

import copy
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.shards import Shards
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import FittedPlayer, assemble
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections
from socialpref.inference.solvers.identification import remedy
from socialpref.inference.solvers.live import LiveModes

_MOST_TO_CHECK = 50_000  # options


class Forecast(NamedTuple):
    """Log probabilities: of one move of each option, and of each move that was made."""

    by_option: Floats
    by_decision: Floats


class Solution(NamedTuple):
    """A fit, and what else it takes to forecast with it.

    Attributes:
        solver: The one that found it.
        outside_rows: Each player's coefficients that are not in the row, by column.
        searched_under: The fit whose rows the players were taken to expect of each other.
    """

    fit: Fit
    solver: "Solver"
    outside_rows: Mapping[str, Mapping[str, float]]
    searched_under: Fit | None = None


class Solver:
    """Finds a model's coefficients. One is made for each fit, so it may keep what it works out.

    Most define only :meth:`solve`. One whose result is not a row for each player replaces
    :meth:`fit` and :meth:`forecast` instead.

    Attributes:
        needs_measures: Whether the decisions must carry every measure after each move.
        splits_seats: Whether it puts seats on sides, and so takes each copy for a player.
    """

    fits_curves: ClassVar[bool] = False
    splits_seats: ClassVar[bool] = False
    needs_measures = False

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterable[Estimate]:
        """Estimate the coefficients of each player who moved."""
        raise NotImplementedError

    def fit_players(self, problem: Problem) -> Iterable[FittedPlayer]:
        """Solve the whole matrix at once. A solver that can fit players apart replaces this."""
        solve = partial(self.solve, prior=problem.model.prior)
        return _fitted(solve, problem.model.family, problem.matrix)

    def report(self, family: Family) -> Report:
        """After :meth:`fit_players`, return what the ``Fit`` should hold besides them."""
        return Report()

    def fit(self, problem: Problem) -> Solution:
        """Solve a problem, and assemble the players' estimates."""
        matrix, shards, family = problem.sharded.outline, problem.data, problem.model.family
        outside_rows: dict[str, Mapping[str, float]] = {}

        def players() -> Iterator[FittedPlayer]:
            for player in self.fit_players(problem):
                outside_rows[player.name] = player.outside_row
                yield player

        advice = cache(
            lambda: remedy(family, problem.choices if matrix.is_table else shards.sample)
        )
        fit = assemble(matrix, family, players(), advice)
        fit = replace(fit, games=shards.games, decisions=shards.free)
        if matrix.is_table:
            fit = amended(fit, Report(sections=Sections(checksums=_checksums(problem.choices))))
        return Solution(amended(fit, self.report(family)), self, outside_rows)

    def check(self, choices: Choices) -> None:
        """Raise ``InputError`` if the solver cannot work on such data."""

    def observe(self, data: Shards) -> None:
        """Note a new batch of data. Only an online solver has a use for this."""

    @property
    def awaits_fit(self) -> bool:
        """Whether an online solver has observed data that it can only learn through :meth:`fit`."""
        return False

    def restarted(self) -> Self:
        """Return a solver with the same settings that has observed nothing."""
        return copy.copy(self)

    def forecast(self, choices: Choices) -> Forecast | None:
        """Forecast some decisions, if the solver's model is more than a ``ModelMatrix`` holds."""
        return None

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """Forecast each option, if the solver can do so better than the fitted rows."""
        return None

    def rows(self, players: Sequence[str]) -> Floats | None:
        """As ``Estimator.rows``, if the solver can give them without a whole fit."""
        return None

    def live(self, problem: Problem, players: Sequence[str]) -> LiveModes | None:
        """Fit some players of a game in progress, if that can be done more cheaply than in full."""
        return None

    def sample(
        self, players: Sequence[str], count: int, rng: np.random.Generator
    ) -> PlayerModels | None:
        """As ``Estimator.sample``, if the solver has a posterior to draw from."""
        return None


def fitted_apart(
    problem: Problem,
    method: Hashable,
    solve: Callable[..., Iterable[Estimate]],
    given: Callable[[int], Any] | None = None,
    *,
    takes_giants: bool = False,
) -> Iterator[FittedPlayer]:
    """Fit a shard of players at a time. The arguments are as in ``ShardedMatrix.each_player``."""
    work = partial(_fitted, solve, problem.model.family)
    found = problem.sharded.each_player(method, work, given=given, takes_giants=takes_giants)
    return (fitted for _, fitted in found)


def by_parent(logs: Floats, finer: Choices, parents: Any, choices: Choices) -> Floats:
    """Turn log probabilities of finer options into those of the options that they split."""
    summed = np.full(len(choices.values), -np.inf)
    np.logaddexp.at(summed, parents, logs + np.log(finer.counts))
    return np.asarray(summed - np.log(choices.counts))


def merge_variants(logs: Floats, variants: Choices, listed: Choices) -> Floats:
    """Turn log probabilities of the ``variants`` of some options into those of the options."""
    if listed.context is None:
        return logs
    return by_parent(logs, variants, listed.context.parents(listed.starts), listed)


def _fitted(
    solve: Callable[..., Iterable[Estimate]], family: Family, matrix: ModelMatrix, *given: Any
) -> Iterator[FittedPlayer]:
    return (FittedPlayer.of(estimate, matrix, family) for estimate in solve(matrix, *given))


def _checksums(choices: Choices) -> dict[str, int]:
    """Checksums of the options taken and of each payoff, which tell one table from another.

    Of a very large table, they cover the payoffs that were taken and an even sample of the rest.
    """
    sample = choices.values[:: 1 + len(choices.values) // _MOST_TO_CHECK]
    payoffs = zip(
        choices.columns, np.vstack([choices.values[choices.taken], sample]).T, strict=False
    )
    arrays = {"chosen": choices.taken} | {f"payoff {name}": column for name, column in payoffs}
    return {name: zlib.crc32(each.astype("<f8").tobytes()) for name, each in arrays.items()}
