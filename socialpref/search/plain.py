"""Socially Oriented Search of every move. The pruned searches must agree with this one."""

from socialpref.base.arrays import Floats, Ints
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.search.method import Job
from socialpref.search.reference import by_reference
from socialpref.search.stack import Stack, assign, expectation
from socialpref.search.ties import Players, choice
from socialpref.search.transpositions import TranspositionTable
from socialpref.search.walk import walk


def search(job: Job, players: Players) -> None:
    """Fill in the root's values."""
    space = job.workspace
    _search(space.game.kernels, space.stack, job.table, job.meter, job.depth, players)


@kernel
def _search(
    game: Kernels,
    stack: Stack,
    table: TranspositionTable,
    meter: Ints,
    depth: int,
    players: Players,
) -> None:
    walk(game, by_reference(stack), table, meter, depth, players, None, _back_up)


@helper
def _back_up(
    players: Players, seat: int, chances: Floats, values: Floats, count: int, value: Floats
) -> None:
    if seat == CHANCE:
        expectation(chances, values, count, value)
    else:
        assign(value, values[choice(players, seat, values, count)])
