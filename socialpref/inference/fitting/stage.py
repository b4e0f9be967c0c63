"""A stage: something that is learned around a solver, whichever solver it is."""

from collections.abc import Callable
from typing import TypeAlias

from socialpref.inference.data.choices import Choices
from socialpref.inference.model.problem import Problem
from socialpref.inference.solvers.solver import Solution

Solve: TypeAlias = Callable[[Problem], Solution]


class Stage:
    """A fit calls every stage's :meth:`prepare` in order, and then nests their :meth:`solve`.

    One is made for each fit, so it may keep what it learns in the first for use in the second.

    Attributes:
        uses_measures: Whether it looks at a game's measures after some of the moves.
        needs_measures: Whether it does so after all of them.
    """

    uses_measures = needs_measures = False

    def check(self, choices: Choices) -> None:
        """Raise ``InputError`` if the stage cannot work on such data."""

    def applies_to(self, choices: Choices) -> bool:
        """Whether the stage may change a fit that includes such data."""
        return True

    def prepare(self, problem: Problem) -> Problem:
        """Learn what the solver and the findings both need. Return the problem as they see it."""
        return problem

    def solve(self, problem: Problem, solve: Solve) -> Solution:
        """Call ``solve``, perhaps more than once, and add what the stage found to its result."""
        return solve(problem)
