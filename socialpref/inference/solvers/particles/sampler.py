"""The solver that keeps a posterior for each player, and updates it as moves arrive."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.copies import as_seen_from
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.roles import COPY
from socialpref.inference.data.shards import Shards
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report
from socialpref.inference.results.rows import central_direction
from socialpref.inference.results.sections import Sections
from socialpref.inference.solvers.particles.drift import ChangeTracker
from socialpref.inference.solvers.particles.league import FEWEST_PLAYERS, League
from socialpref.inference.solvers.particles.learner import Learner
from socialpref.inference.solvers.particles.personas import Persona
from socialpref.inference.solvers.particles.posterior import Assumptions, Posterior, Units
from socialpref.inference.solvers.particles.sketch import Sketch
from socialpref.inference.solvers.reciprocity import profile_reciprocity
from socialpref.inference.solvers.solver import Solver
from socialpref.orientation import unit

_DRAWS_FOR_A_ROW = 256
_DRAWS_FOR_A_FORECAST = 64


class SequentialMonteCarlo(Solver):
    """A few players are learned together, as their moves arrive. A league's are learned apart.

    Args:
        depth: None to weigh one ply against two.
        earlier: The fit behind the prior.
    """

    def __init__(
        self, model: Model, depth: int | None, seed: int, earlier: Fit | None, *, drifts: bool
    ) -> None:
        self._model, self._depth, self._seed = model, depth, seed
        self._earlier, self._drifts = earlier, drifts
        self._first: ModelMatrix | None = None
        self._unlearned: list[Shards] = []
        self._movers: set[str] = set()
        self._history: list[Choices] = []

    def check(self, choices: Choices) -> None:
        if self._earlier is not None and self._earlier.scoring != choices.scoring:
            raise InputError(
                f"the prior was fitted under {quote(self._earlier.scoring)}, "
                f"so its weights do not apply to {quote(choices.scoring)}"
            )

    def observe(self, data: Shards) -> None:
        if self._first is None:
            is_sampled = self._model.is_local and not data.sample.is_table
            self._first = self._model.matrix(data.sample if is_sampled else data.whole())[:0]
        if self._model.grouping == "player" and not self._drifts:
            self._movers.update(data.players[player] for player in data.movers)
        self._unlearned.append(data)

    @property
    def awaits_fit(self) -> bool:
        """Whether to learn all the data as a league.

        A memory spares those whom more logged games do not touch. Other data are learned on top.
        """
        if len(self._movers) < FEWEST_PLAYERS or not self._unlearned:
            return False
        has_learned = self._learner.league or self._learner.posteriors
        return not has_learned or (self._model.is_local and all(map(_are_logged, self._unlearned)))

    def restarted(self) -> "SequentialMonteCarlo":
        keys = self._model, self._depth, self._seed, self._earlier
        return SequentialMonteCarlo(*keys, drifts=self._drifts)

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        self._problem = problem
        matrix, keep = problem.sharded.outline, partial(_fitted, problem.model.family)
        if self.awaits_fit:
            self._first, self._unlearned = matrix[:0], []
            assumptions = self._assumptions(np.random.default_rng(self._seed))
            self._learner = Learner(assumptions, League(problem.sharded, assumptions, keep))
        learner, numbers = self._learned, {name: at for at, name in enumerate(matrix.players)}
        held = {name: each for name in numbers if isinstance(each := self._latest(name), Posterior)}
        of_league = learner.league.results() if learner.league and not self._drifts else ()
        return heapq.merge(
            (keep([posterior], learner.units, matrix) for posterior in held.values()),
            (player for player in of_league if player.name not in held),
            key=lambda player: numbers[player.name],
        )

    def report(self, family: Family) -> Report:
        problem, outline = self._problem, self._problem.sharded.outline
        report = self._changes(problem.matrix) if self._drifts else Report()
        if outline.is_table or not outline.among_players:
            matrix = problem.matrix
            report |= Report(loglik=float(self.log_proba(matrix)[matrix.taken].sum()))
        return report

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        """The posterior predictive: a mean over draws, so that uncertainty softens the forecast."""
        rng, count = np.random.default_rng(0), _DRAWS_FOR_A_FORECAST
        forecast = np.empty(len(matrix.values))
        for player, decisions in matrix.by_player():
            own = matrix[decisions]
            met, slots = np.unique(own.parties, return_inverse=True)
            names = [matrix.columns[party] for party in met]
            belief = self._belief(matrix.players[player], names, rng)
            thetas, slips, _ = belief.draw_over(names, count, rng)
            thetas /= self._learned.units.over(names)
            total = np.zeros(len(own.values))
            for theta, slip in zip(thetas, slips, strict=True):
                total += np.exp(log_probabilities(own, theta[slots], np.full(len(own), slip)))
            forecast[rows_of(matrix.starts, decisions)] = np.log(total / count)
        return forecast

    def rows(self, players: Sequence[str]) -> Floats | None:
        """The centre of each posterior. Under a uniform prior, a stranger is taken for selfish."""
        if not self._weighs_players:
            return None
        rows, rng = np.eye(len(players)), np.random.default_rng(0)
        for seat, name in enumerate(players):
            posterior = self._latest(name)
            if posterior is not None and posterior.seen:
                thetas = posterior.draw_over(as_seen_from(seat, players), _DRAWS_FOR_A_ROW, rng)[0]
                rows[seat] = central_direction(unit(thetas))
            elif self._earlier is not None:
                rows[seat] = self._earlier.rows(players)[seat]
        return rows

    def sample(
        self, players: Sequence[str], count: int, rng: np.random.Generator
    ) -> PlayerModels | None:
        if not self._weighs_players:
            return None
        drawn = [
            self._belief(name, parties, rng).draw_over(parties, count, rng)
            for seat, name in enumerate(players)
            for parties in [as_seen_from(seat, players)]
        ]
        thetas, slips, depths = (np.stack(part, axis=1) for part in zip(*drawn, strict=True))
        scale = 1 if self._first is None else self._learned.units.of_scores
        return PlayerModels(unit(thetas), np.linalg.norm(thetas, axis=2) / scale, slips, depths)

    def _changes(self, matrix: ModelMatrix) -> Report:
        """How rows changed over time, and with what the others did."""
        report = self._drift.report(matrix) | Report(sections=Sections(reciprocity=()))
        if matrix.among_players and len(matrix):
            as_logit = replace(self._model, prior=Weak(), slip="auto")
            report |= profile_reciprocity(as_logit, self._history[0]).report
        return report

    @property
    def _weighs_players(self) -> bool:
        if self._first is not None:
            return self._first.among_players
        return self._model.grouping == "player" and self._model.family.features is None

    def _latest(self, name: str) -> Posterior | Sketch | None:
        if self._first is None:
            return None
        learner = self._learned
        return learner.belief(self._drift.latest(name) if self._drifts else Persona(name))

    def _belief(
        self, name: str, players: Sequence[str], rng: np.random.Generator
    ) -> Posterior | Sketch:
        return self._latest(name) or Posterior.of_stranger(name, players, self._assumptions(rng))

    def _assumptions(self, rng: np.random.Generator) -> Assumptions:
        can_look, first = self._weighs_players and self._model.is_plain, self._first
        if first is None:
            roles, centred = {}, False
        else:
            # A learned mix is that of players who look one ply ahead.
            can_look &= not (first.is_table or first.mix or first.stakes_vary)
            can_look &= first.view == "full" and COPY not in first.columns
            roles, centred = dict(zip(first.columns, first.roles, strict=True)), first.constant_sum
        depths = (self._depth,) if self._depth else (1, 2) if can_look else (1,)
        return Assumptions(self._model.prior, roles, depths, centred, rng)

    @property
    def _learned(self) -> Learner:
        """The learner, once it has caught up."""
        new, self._unlearned = [data.whole() for data in self._unlearned], []
        if new and self._drifts:
            self._history = [Choices.concatenate([*self._history, *new])]
            self._drift.learn(Problem.of(self._history[0], self._model))
        elif new:
            self._learner.learn(self._model.matrix(Choices.concatenate(new)))
        return self._drift.learner if self._drifts else self._learner

    @cached_property
    def _drift(self) -> ChangeTracker:
        return ChangeTracker(self._assumptions(np.random.default_rng(self._seed)))

    @cached_property
    def _learner(self) -> Learner:
        return Learner(self._assumptions(np.random.default_rng(self._seed)))


def _are_logged(data: Shards) -> bool:
    return not data.sample.is_table and bool((data.sample.move >= 0).all())


def _fitted(
    family: Family, posteriors: list[Posterior], units: Units, matrix: ModelMatrix
) -> FittedPlayer:
    estimate = posteriors[-1].estimate(units)
    layout = estimate.layout._replace(standardiser=matrix.standardiser)
    return FittedPlayer.of(replace(estimate, layout=layout), matrix, family)
