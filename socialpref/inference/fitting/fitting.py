"""A fit in progress: a model, a solver, stages, and the data so far."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.parallel import Workers, one_thread
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices, check_alike
from socialpref.inference.data.copies import with_seats_apart
from socialpref.inference.data.listing import View
from socialpref.inference.data.memory import Memory, Shelf
from socialpref.inference.data.options import measured
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.inference.findings import claims
from socialpref.inference.findings.screening import Screening
from socialpref.inference.fitting.forecasting import Forecaster
from socialpref.inference.fitting.stage import Solve, Stage
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.results import section_notes
from socialpref.inference.results.assembly import NO_FIT
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections
from socialpref.inference.results.slider import score_slider
from socialpref.inference.solvers.live import LiveModes
from socialpref.inference.solvers.solver import Forecast, Solution, Solver


@dataclass(eq=False)
class Fitting:
    """One fit. Each result is worked out when it is first asked for, and kept until data arrive.

        logged → stages prepare → problem → stages around the solver → estimate ┐
                                          └ screening ──────────────────────────┴ result

    Attributes:
        stages: What is learned around the solver, the outermost first.
        view: How further data must be valued. The first that hide something settle ``auto``.
        keys: Those of its estimator, as they were when it began.
        parts: The data, as they were added.
        workers: Who shares the work. No result depends on them.
        shelf: What outlasts the arrival of data, unless the data have a shelf of their own.
    """

    model: Model
    solver: Solver
    stages: Sequence[Stage] = ()
    spec: str = ""
    view: View = "auto"
    keys: dict[str, Any] = field(default_factory=dict)
    parts: list[Shards] = field(default_factory=list)
    workers: Workers = field(default_factory=Workers)
    shelf: Shelf | None = None

    @property
    def needs_measures(self) -> bool:
        """Whether it pays to work out every measure after each move as the logs are replayed."""
        return self.solver.needs_measures or any(stage.needs_measures for stage in self.stages)

    @property
    def uses_measures(self) -> bool:
        """Whether the result may depend on which measures a game offers."""
        return self.solver.needs_measures or any(stage.uses_measures for stage in self.stages)

    def add(self, data: Choices | Shards) -> None:
        """Take in more data, or raise ``InputError`` and stay as it was."""
        shards = data if isinstance(data, Shards) else InMemory(data)
        if self.solver.splits_seats and shards.has_copies:
            shards = InMemory(with_seats_apart(shards.whole()), shards.shard_size)
        sample = shards.sample
        for stage in self.stages:
            stage.check(sample)
        self.solver.check(sample)
        for earlier in self.parts[:1]:
            _check_joinable(earlier.sample, sample)
        if self.needs_measures:
            shards = InMemory(measured(shards.whole()), shards.shard_size)
        # The levels and the means of covariates are those of all the data, so learning starts anew.
        starts_anew = self.model.covariates is not None
        new = _joined([*self.parts, shards]) if starts_anew else shards
        self.model.matrix(new.whole() if starts_anew else new.sample)  # It checks the data.
        solver = self.solver.restarted() if starts_anew else self.solver
        solver.observe(new)
        self._forget_results()
        self.solver = solver
        self.view = sample.view if sample.hidden else self.view
        self.parts.append(shards)

    @cached_property
    def logged(self) -> Problem:
        """All the data as they were given, and the model as the estimator made it."""
        self.parts[:] = [data] = [_joined(self.parts)]
        sample = data.sample
        if sample.is_table or (sample.move < 0).any():  # Only logged games are worth remembering.
            return Problem(data, self.model)
        # Every shard must have the same columns, though only some may have copies.
        model = replace(self.model, weighs_copies=True) if data.has_copies else self.model
        controls = sample.context and (*sample.context.controls,)
        kind = sample.scoring, sample.view, sample.constant_sum, sample.width, controls
        if (shelf := self.shelf if data.shelf is None else data.shelf) is None:
            shelf = self.shelf = data.new_shelf()
        return Problem(data, model, memory=Memory.resumed(shelf, kind, data.marks))

    @cached_property
    def problem(self) -> Problem:
        """The data and the model as the stages leave them, for the solver and the findings."""
        problem = self.logged
        with self._working():
            for stage in self.stages:
                problem = stage.prepare(problem)
        return problem

    @property
    def choices(self) -> Choices:
        return self.problem.choices

    @cached_property
    def solution(self) -> Solution:
        solve: Solve = self._call_solver
        for stage in reversed(self.stages):
            solve = partial(stage.solve, solve=solve)
        with self._working():
            return solve(self.problem)

    @cached_property
    def estimate(self) -> Fit:
        """The rows and the parameters, without the findings."""
        return replace(self.solution.fit, estimator=self.spec)

    @cached_property
    def screening(self) -> Screening:
        """The tests of names. They do not need the estimate."""
        return Screening(self.problem, self.workers)

    @cached_property
    def result(self) -> Fit:
        """The estimate, with the scores of any slider, and the findings about any named players."""
        fit, choices = self.estimate, self.problem.data.sample
        if choices.is_table and (scores := score_slider(self.logged.choices)):
            fit = amended(fit, Report([section_notes.slider(scores)], Sections(slider=scores)))
        if not (len(choices) and choices.among_players and fit.players == choices.players):
            return fit
        return claims.with_findings(fit, self.screening)

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.problem, self.solution)

    def forecast(self, choices: Choices) -> Forecast:
        return self.forecaster.forecast(choices)

    def rows(self, players: Sequence[str]) -> Floats:
        """As ``Estimator.rows``."""
        rows = self._up_to_date_solver.rows(players)
        if rows is None and (live := self._live(players)):
            return live.rows()
        return (self.estimate if self.parts else NO_FIT).rows(players) if rows is None else rows

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        """As ``Estimator.sample``."""
        drawn = self._up_to_date_solver.sample(players, count, rng)
        if drawn is None and (live := self._live(players)):
            return live.sample(count, rng)
        return drawn or (self.estimate if self.parts else NO_FIT).sample(players, count, rng)

    @property
    def _up_to_date_solver(self) -> Solver:
        """Where no stage applies, an online solver can answer from what it has observed."""
        return self.solution.solver if self._is_staged or self.solver.awaits_fit else self.solver

    @property
    def _is_staged(self) -> bool:
        return any(
            stage.applies_to(part.sample) for part in self.parts[-1:] for stage in self.stages
        )

    def _live(self, players: Sequence[str]) -> LiveModes | None:
        """Ask the solver for a cheap fit, if the latest move is of a game in progress."""
        if not self.parts or self._is_staged or not any(self.parts[-1].sample.positions[-1:]):
            return None
        with self._working():
            return self.solver.live(self.logged, players)

    def _call_solver(self, problem: Problem) -> Solution:
        """What a solver has observed holds only while no stage has changed the problem."""
        solver = self.solver
        if problem is not self.logged:
            solver = solver.restarted()
            solver.observe(problem.data)
        return solver.fit(problem)

    def _forget_results(self) -> None:
        for name, member in vars(Fitting).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with one_thread(), self.workers.in_use():
            yield


def _joined(parts: Sequence[Shards]) -> Shards:
    return parts[0].followed_by(parts[1:]) if parts[1:] else parts[0]


def _check_joinable(earlier: Choices, later: Choices) -> None:
    check_alike([earlier, later])
    odd = set(earlier.columns) ^ set(later.columns)
    if odd and not (earlier.among_players and later.among_players):
        raise InputError(f"not all of these tables have the payoff {some(sorted(odd))}")
