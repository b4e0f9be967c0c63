"""The stage that learns how long each player remembers favours and harms."""

from dataclasses import replace

from socialpref.inference.data.choices import Choices
from socialpref.inference.fitting.stage import Solve, Stage
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.reciprocity import check_scores
from socialpref.inference.results.report import amended
from socialpref.inference.solvers.reciprocity import profile_reciprocity
from socialpref.inference.solvers.solver import Solution


class LearnReciprocity(Stage):
    """Adds the slope for reciprocity to the model, with each player's likeliest memory."""

    def check(self, choices: Choices) -> None:
        check_scores(choices)

    def prepare(self, problem: Problem) -> Problem:
        model = problem.model
        self._profile = profile_reciprocity(model, problem.choices)
        return replace(problem, model=replace(model, terms=(*model.terms, self._profile.term)))

    def solve(self, problem: Problem, solve: Solve) -> Solution:
        solution = solve(problem)
        return solution._replace(fit=amended(solution.fit, self._profile.report))
