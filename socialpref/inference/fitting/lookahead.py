"""The stage for players who look ahead, each knowing the others' rows."""

from dataclasses import dataclass, replace

import numpy as np

from socialpref.inference.fitting.stage import Solve, Stage
from socialpref.inference.model.lookahead import keep_trees, look_ahead
from socialpref.inference.model.problem import Problem
from socialpref.inference.solvers.solver import Solution

_MOST_ROUNDS = 8
_SETTLED = 0.005  # the change in any weight


@dataclass
class LookAhead(Stage):
    """Searches ``depth`` plies under the last fit, and fits what that finds, in turn."""

    depth: int

    def solve(self, problem: Problem, solve: Solve) -> Solution:
        choices, rounds = problem.choices, [solve(problem)]
        if not len(choices):
            return rounds[0]
        by_controls = not problem.model.is_plain
        trees, everything = keep_trees(choices, self.depth, by_controls), np.arange(len(choices))
        for _ in range(_MOST_ROUNDS):
            last = rounds[-1].fit
            ahead, _ = look_ahead(choices, everything, last.rows, self.depth, by_controls, trees)
            searched = Problem.of(ahead, problem.model, problem.rescore)
            rounds.append(solve(searched)._replace(searched_under=last))
            if not np.any(np.abs(rounds[-1].fit.pairs.weight - last.pairs.weight) > _SETTLED):
                break
        # The rounds may cycle, so the likeliest is kept.
        best = max(reversed(rounds[1:]), key=lambda each: each.fit.loglik or 0)
        depths = np.full(len(best.fit.players), float(self.depth))
        return best._replace(fit=replace(best.fit, traits={**best.fit.traits, "depth": depths}))
