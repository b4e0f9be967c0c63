"""The stage that learns which mix of a game's measures the players go by."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.measures import measures_of, scored_by
from socialpref.inference.data.options import measured
from socialpref.inference.fitting.stage import Solve, Stage
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.results.assembly import amended
from socialpref.inference.results.mix import why_default, widened, with_mix
from socialpref.inference.solvers.mix import LearnedMix, learn_mix
from socialpref.inference.solvers.solver import Solution

Mix: TypeAlias = Literal["auto", "default", "learn"]

_LOG_ODDS_TO_LEAVE_THE_DEFAULT = 3.0
_SAMPLE, _FEWEST_EACH = 4_000, 200  # decisions: in all, and of one player before another is added
_FEWEST = 100  # decisions, below which no mix is worth looking for
_BATCH = 10_000  # decisions


@dataclass
class LearnMix(Stage):
    """Scores the options by the mix that explains the moves, if that is clearly not the default.

    Attributes:
        was_asked_for: Whether to learn from all the moves, and to report the mix in any case.
            Otherwise it is learned from a sample, and a fit that keeps the default does not change.
    """

    was_asked_for: bool

    uses_measures = True

    def __post_init__(self) -> None:
        self.needs_measures = self.was_asked_for

    def check(self, choices: Choices) -> None:
        if self.was_asked_for and not _is_a_game(choices):
            raise InputError("mix=learn needs a game's measures, so logs and not a choice table")

    def prepare(self, problem: Problem) -> Problem:
        choices, self._learned = problem.choices, None
        if not (self.was_asked_for or _is_worth_learning(choices)):
            return problem
        sample = choices if self.was_asked_for else measured(choices[_sample(choices)])
        self._basis, self._learned = basis, learned = _learn(sample, problem.model)
        if not (self.was_asked_for or self._leaves):
            return problem
        mix = basis.mixes @ learned.weights if learned and self._leaves else basis.mixes[:, 0]
        # The mix is reported at unit length, so a saved precision must go with that length.
        rescore = partial(_rescored, basis.names, mix / np.linalg.norm(mix))
        return Problem(rescore(choices), problem.model, rescore)

    def solve(self, problem: Problem, solve: Solve) -> Solution:
        solution = solve(problem)
        if not (self.was_asked_for or self._leaves):
            return solution
        basis, learned, fit = self._basis, self._learned, solution.fit
        if learned is None or not self._leaves:
            kept = with_mix(fit, basis, np.eye(basis.size)[0], None)
            fit = amended(kept, why_default(basis, learned and learned.covariance, fit.decisions))
            return solution._replace(fit=fit)
        covariance = learned.tangents @ learned.covariance @ learned.tangents.T
        stuck = [] if learned.converged else ["Newton's method did not converge on a mix"]
        fit = with_mix(
            widened(fit, learned.drifts, learned.covariance), basis, learned.weights, covariance
        )
        return solution._replace(fit=amended(fit, {"warnings": stuck}))

    @property
    def _leaves(self) -> bool:
        return self._learned is not None and self._learned.log_odds > _LOG_ODDS_TO_LEAVE_THE_DEFAULT


def _is_a_game(choices: Choices) -> bool:
    return choices.among_players and not choices.is_table


def _is_worth_learning(choices: Choices) -> bool:
    """Moves of a game in progress come one at a time, and each would start the learning anew."""
    is_live = (choices.move < 0).any()
    return _is_a_game(choices) and not is_live and choices.is_free.sum() >= _FEWEST


def _sample(choices: Choices) -> Ints:
    """The first decisions of the busiest players, since each player's row is fitted with the mix."""
    is_free = choices.is_free
    by_player = sorted((own[is_free[own]] for _, own in choices.by_player()), key=len, reverse=True)
    quota = max(_FEWEST_EACH, _SAMPLE // len(by_player))
    taken = np.concatenate([own[:quota] for own in by_player[:_SAMPLE]])
    return np.sort(taken[:_SAMPLE])


def _learn(choices: Choices, model: Model) -> tuple[MixBasis, LearnedMix | None]:
    names, after, _, default_mix = measures_of(choices)
    basis = MixBasis.of(names, after, default_mix, (choices.context or choices).starts)
    if basis.size == 1:
        return basis, None
    model = replace(model, slip=model.slip or "auto")

    def matrix_under(weights: Floats) -> ModelMatrix:
        return model.matrix(scored_by(choices, names, basis.mixes @ weights))

    return basis, learn_mix(matrix_under, basis.size)


def _rescored(names: tuple[str, ...], mix: Floats, choices: Choices) -> Choices:
    return scored_by(measured(choices), names, mix)
