"""Socially Oriented Search: Maxⁿ, in which player i takes the option that maximises C[i] · e.

There are several ways to search for the same move and vector. This file picks one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError
from socialpref.rules.game import Game
from socialpref.search import alpha_beta, plain, pruned
from socialpref.search.bounds import Bounds, BoundsFinder, reaches_the_end
from socialpref.search.method import Job, Method
from socialpref.search.sides import rounds_alike, two_sides
from socialpref.search.ties import Players

Rule = Literal["auto", "none", "immediate", "shallow", "last-branch", "speculative", "alpha-beta"]
Order = Literal["auto", "game", "history"]

_DEEP_ENOUGH_TO_PRUNE = 3  # The last ply is scored at once, so a shallower search has no cuts.


@dataclass(frozen=True)
class Shortcuts:
    pruning: Rule = "auto"
    bounds: Bounds = "auto"
    ordering: Order = "auto"


class Sos(Method):
    def __init__(self, game: Game, players: Players, shortcuts: Shortcuts) -> None:
        super().__init__(game, players.root, players.matrix[players.root])
        self._players, self._shortcuts = players, shortcuts
        if shortcuts.pruning == "alpha-beta" and self._sides is None:
            raise SpecError(
                "pruning=alpha-beta needs a matrix that comes to two sides, as paranoid's does; "
                "pruning=auto suits any"
            )

    def fill(self, job: Job) -> Floats:
        rule, ordering = self._shortcuts.pruning, self._shortcuts.ordering
        if rule == "auto":
            rule = self._fastest(job)
        if rule == "none":
            plain.search(job, self._players)
            return job.workspace.root_values
        region = self._finder.region(job.state, job.depth)
        if rule == "alpha-beta":
            assert self._sides is not None
            s = alpha_beta.new_state(job, region, self._sides, history=ordering != "game")
            alpha_beta.search(s)
        else:
            pruned.search(job, self._players, region, rule, history=ordering == "history")
        return job.workspace.root_values

    def _fastest(self, job: Job) -> Rule:
        """Scores come near their bounds only as a game ends. Before that, tests cost more than
        they save. Speculation loses to the table, since it leaves fewer exact values to reuse.
        """
        if job.depth < _DEEP_ENOUGH_TO_PRUNE or self._players.epsilon > 0:
            return "none"
        if self._sides is not None and (
            rounds_alike(self._players.matrix, self.seat)
            or self._finder.region(job.state, job.depth).step
        ):
            return "alpha-beta"
        has_bounds = bool(self.game.kernels.bounds)
        return "last-branch" if has_bounds and reaches_the_end(job.state, job.depth) else "none"

    @cached_property
    def _sides(self) -> Floats | None:
        has_sum = self.game.constant_sum is not None
        return two_sides(self._players.matrix, self.seat, constant_sum=has_sum)

    @cached_property
    def _finder(self) -> BoundsFinder:
        return BoundsFinder(self.game, self._players.matrix, self._shortcuts.bounds)
