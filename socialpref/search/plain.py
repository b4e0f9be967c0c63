"""Socially Oriented Search: Maxⁿ, in which player i takes the option that maximises C[i] · e.

Wilson, Zuckerman and Nau, "Modeling Social Preferences in Multi-player Games", AAMAS 2011.
"""

from socialpref.arrays import Floats, Ints
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.search.method import Job, Method
from socialpref.search.stack import Stack, assign, expectation
from socialpref.search.table import Table
from socialpref.search.ties import Players, choice
from socialpref.search.walk import walk


class Plain(Method):
    """Every move is searched. With no table, this is what the other searches must agree with."""

    def __init__(self, game: Game, players: Players) -> None:
        super().__init__(game, players.root, players.matrix[players.root])
        self._players = players

    def fill(self, job: Job) -> Floats:
        stack = job.workspace.stack
        _search(self.game.kernels, stack, job.table, job.meter, job.depth, self._players)
        return stack.values[0]  # type: ignore[no-any-return]


@kernel
def _search(
    game: Kernels, stack: Stack, table: Table | None, meter: Ints, depth: int, players: Players
) -> None:
    walk(game, stack, table, meter, depth, players, None, _back_up)


@helper
def _back_up(
    players: Players, seat: int, chances: Floats, values: Floats, count: int, value: Floats
) -> None:
    if seat == CHANCE:
        expectation(chances, values, count, value)
    else:
        assign(value, values[choice(players, seat, values, count)])
