"""Socially Oriented Search: Maxⁿ, in which player i takes the option that maximises C[i] · e.

There are several ways to search for the same move and vector. This file picks one.
"""

from dataclasses import dataclass
from typing import Literal

from socialpref.arrays import Floats
from socialpref.errors import SpecError
from socialpref.orientation import paranoid
from socialpref.rules.game import Game
from socialpref.search import alpha_beta, plain, pruned
from socialpref.search.knowledge import Bounds, rounds_alike, sides, survey
from socialpref.search.method import Job, Method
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

    def fill(self, job: Job) -> Floats:
        rule = self._shortcuts.pruning
        cannot_gain = job.depth < _DEEP_ENOUGH_TO_PRUNE or self._players.epsilon > 0
        if rule == "none" or (rule == "auto" and cannot_gain):
            plain.search(job, self._players)
        else:
            self._prune(job, rule)
        return job.workspace.root_values

    def _prune(self, job: Job, rule: Rule) -> None:
        matrix, ordering = self._players.matrix, self._shortcuts.ordering
        region = survey(job.state, matrix, job.depth, self._shortcuts.bounds)
        two_sides = sides(matrix, self.seat, constant_sum=self.game.constant_sum is not None)
        if rule == "alpha-beta" and two_sides is None:
            raise SpecError(
                "pruning=alpha-beta needs a matrix that comes to two sides, as paranoid's does; "
                "pruning=auto suits any"
            )
        are_sides_exact = region.step > 0 or rounds_alike(matrix, self.seat)
        can_cut = len(region.outcomes) > 0 or (region.banked and len(region.weights) > 0)
        if two_sides is not None and (rule == "alpha-beta" or (rule == "auto" and are_sides_exact)):
            duel = alpha_beta.new_duel(job, region, two_sides, history=ordering != "game")
            alpha_beta.search(duel)
        elif rule != "auto" or can_cut:
            chosen = "speculative" if rule == "auto" else rule
            pruned.search(job, self._players, region, chosen, history=ordering == "history")
        else:
            plain.search(job, self._players)


def paranoid_rows(row: Floats, players: int, seat: int) -> Floats:
    """The matrix in which ``seat`` has ``row``, and all the others want the opposite."""
    return paranoid(players, seat)[:, [seat]] * row
