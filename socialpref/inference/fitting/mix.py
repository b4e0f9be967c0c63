"""The stages that score options by the mix of a game's measures that the players go by."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.drawing import name_keys
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.measures import measures_of, scored_by
from socialpref.inference.data.memory import Memory
from socialpref.inference.data.options import is_measured, measured
from socialpref.inference.data.shards import Rescore
from socialpref.inference.fitting.lookahead import LookAhead
from socialpref.inference.fitting.stage import Solve, Stage
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.results import notices
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.mix import why_default, widened, with_mix
from socialpref.inference.results.parameters import Parameters
from socialpref.inference.results.report import Report, amended
from socialpref.inference.solvers.mix import LearnedMix, learn_mix
from socialpref.inference.solvers.mode import NewtonWithoutParticles
from socialpref.inference.solvers.solver import Solution

Mix: TypeAlias = Literal["auto", "default", "learn"]

_CLEAR_LOG_ODDS = 3.0
# Unasked, a mix must also make the average move this much likelier, in log odds. With enough moves,
# any misfit of the model clearly favours some slight turn of the mix, which changes no row.
_MATERIAL_GAIN = 0.02
_PROMISING = 0.1  # of that gain, which the first step must promise for the search to go on
_SAMPLE, _FEWEST_EACH = 4_000, 200  # decisions: in all, and of one player before another is added
_FEWEST = 100  # decisions, below which no mix is worth looking for
_FEWEST_WITH_A_RIVAL = 50  # decisions, for a weight of its own while the mix is learned
_MOST_TO_SEARCH = 1_000  # decisions


@dataclass
class LearnMix(Stage):
    """Scores the options by the mix that explains the moves, if that is clearly not the default.

    Attributes:
        was_asked_for: Whether to learn from all the moves, and to report the mix in any case.
            Otherwise it is learned from a sample, and a fit that keeps the default does not change.
        depth: How far the players look ahead; None if by one ply or two. A mix is learned as if
            they did not, so it must also beat the default once they do.
    """

    was_asked_for: bool
    depth: int | None = 1

    uses_measures = True

    def __post_init__(self) -> None:
        self.needs_measures = self.was_asked_for

    def check(self, choices: Choices) -> None:
        if self.was_asked_for and not _is_a_game(choices):
            raise InputError("mix=learn needs a game's measures, so logs and not a choice table")

    def applies_to(self, choices: Choices) -> bool:
        return self.was_asked_for or _is_logged(choices)

    def prepare(self, problem: Problem) -> Problem:
        model, self._leaves = problem.model, False
        if not (self.was_asked_for or _is_worth_learning(problem.data.sample, model)):
            return problem
        # Whatever the estimator, the mix is that of a logit with slips.
        model = Model(controls=model.controls, terms=model.terms, slip=model.slip or "auto")
        memory = Memory() if self.was_asked_for or model.terms else problem.memory
        search = partial(self._search, problem, model)
        self._basis, self._learned, self._leaves = memory.shared(repr((self, model)), search)
        if not (self.was_asked_for or self._leaves):
            return problem
        weights = self._learned.weights if self._learned and self._leaves else None
        return _rescored_problem(problem, _rescorer(self._basis, weights))

    def _search(self, problem: Problem, model: Model) -> tuple[MixBasis, LearnedMix | None, bool]:
        """Learn the mix, and say whether it is clearly better than the default."""
        sample = problem.choices if self.was_asked_for else measured(_sample(problem.data.sample))
        material = 0 if self.was_asked_for else _MATERIAL_GAIN * len(sample)
        basis, learned = _learn(sample, model, material * _PROMISING)
        if not (learned and learned.log_odds > max(_CLEAR_LOG_ODDS, material)):
            return basis, learned, False
        rescore = _rescorer(basis, learned.weights)
        return basis, learned, self._beats_looking_ahead(sample, model, rescore)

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
        stuck = [] if learned.converged else [notices.mix_not_converged()]
        fit = with_mix(
            widened(fit, learned.sensitivities, learned.covariance),
            basis,
            learned.weights,
            covariance,
        )
        return solution._replace(fit=amended(fit, Report(stuck)))

    def _beats_looking_ahead(self, sample: Choices, model: Model, rescore: Rescore) -> bool:
        if self.depth == 1 or sample.view == "player":
            return True
        sample = sample[:_MOST_TO_SEARCH]
        mixed = _loglik(Problem.of(rescore(sample), model), self.depth or 1)
        return mixed > _loglik(Problem.of(sample, model), self.depth or 2)


@dataclass
class KeepMix(Stage):
    """Scores the options by an earlier fit's mix, since that is what its rows weigh."""

    earlier: Fit

    uses_measures = True

    def applies_to(self, choices: Choices) -> bool:
        return bool(self.earlier.mix) and _is_logged(choices)

    def prepare(self, problem: Problem) -> Problem:
        if not self.applies_to(problem.data.sample):
            return problem
        mix = self.earlier.mix
        rescore = partial(_rescored, (*mix,), np.array([*mix.values()]))
        return _rescored_problem(problem, rescore)

    def solve(self, problem: Problem, solve: Solve) -> Solution:
        solution = solve(problem)
        if problem.rescore is None:
            return solution
        table = self.earlier.parameter_table
        mix = Parameters({label: table[label] for label in table if label.kind == "mix"})
        return solution._replace(fit=amended(solution.fit, Report(shared=[mix])))


def _loglik(problem: Problem, depth: int) -> float:
    stage = LookAhead(depth) if depth > 1 else Stage()
    return stage.solve(problem, NewtonWithoutParticles().fit).fit.loglik or 0.0


def _is_logged(choices: Choices) -> bool:
    """Moves of a game in progress come one at a time, and each would start a stage anew."""
    return _is_a_game(choices) and bool((choices.move >= 0).all())


def _is_a_game(choices: Choices) -> bool:
    return choices.among_players and not choices.is_table


def _is_worth_learning(choices: Choices, model: Model) -> bool:
    # A utility family compares the levels of scores, of which a mix learns nothing.
    if model.family.features is not None or not _is_logged(choices):
        return False
    if choices.is_free.sum() < _FEWEST or (context := choices.context) is None:
        return False
    # Where `chosen` was replaced, as in a simulation, the moves and their measures are unknown.
    if (context.options[context.starts[:-1] + context.chosen] != choices.chosen).any():
        return False
    games = (choices.sources[at] for at in np.unique(_sample(choices).game))
    has_measures = (isinstance(each, LoggedGame) and each.game.measure_names for each in games)
    return is_measured(choices) or all(has_measures)


def _sample(choices: Choices) -> Choices:
    """Take the first decisions of busy players, whose rows are fitted with the mix."""
    is_free, keys = choices.is_free, name_keys(choices.players)
    free = {player: own[is_free[own]] for player, own in choices.by_player()}
    quota = max(_FEWEST_EACH, _SAMPLE // len(free))
    busiest = sorted(free, key=lambda player: (-min(len(free[player]), quota), keys[player]))
    taken = np.concatenate([free[player][:quota] for player in busiest[:_SAMPLE]])
    return choices[np.sort(taken[:_SAMPLE])]


def _learn(choices: Choices, model: Model, least_gain: float) -> tuple[MixBasis, LearnedMix | None]:
    names, after, _, default_mix = measures_of(choices)
    basis = MixBasis.of(names, after, default_mix, (choices.context or choices).starts)
    if basis.size == 1:
        return basis, None
    choices = _with_strangers_alike(choices)

    def matrix_under(weights: Floats) -> ModelMatrix:
        return model.matrix(scored_by(choices, names, basis.mixes @ weights))

    return basis, learn_mix(matrix_under, basis.size, least_gain)


def _with_strangers_alike(choices: Choices) -> Choices:
    """Give each player one weight for all whom they seldom met, since many would fit any mix."""
    parties = choices.parties.copy()
    for player, decisions in choices.by_player():
        seated = parties[decisions]
        rivals, counts = np.unique(seated[(seated >= 0) & (seated != player)], return_counts=True)
        strangers = rivals[counts < min(_FEWEST_WITH_A_RIVAL, len(decisions) / 2)]
        if len(strangers):
            parties[decisions] = np.where(np.isin(seated, strangers), strangers[0], seated)
    return choices.replace(parties=parties)


def _rescorer(basis: MixBasis, weights: Floats | None) -> Rescore:
    """The mix is reported at unit length, so a saved precision must go with that length."""
    mix = basis.mixes[:, 0] if weights is None else basis.mixes @ weights
    return partial(_rescored, basis.names, mix / np.linalg.norm(mix))


def _rescored(names: tuple[str, ...], mix: Floats, choices: Choices) -> Choices:
    return scored_by(measured(choices), names, mix)


def _rescored_problem(problem: Problem, rescore: Rescore) -> Problem:
    return replace(problem, data=problem.data.rescored(rescore), rescore=rescore)
