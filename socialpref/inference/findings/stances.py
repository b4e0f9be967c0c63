"""How each player treats everyone."""

from collections.abc import Iterator

from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.results.findings import Stance
from socialpref.inference.solvers.mode import Newton


def stances(problem: Problem) -> dict[str, Stance]:
    """Estimate each player's weight on rivals in general.

    Returns nothing for constant-sum games, where it is not identified.
    """
    sample = problem.data.sample
    if sample.constant_sum:
        return {}
    controls = problem.model.controls if sample.is_table else Model().controls
    anonymous = Model(controls=controls, grouping="anonymous", slip="auto")
    sharded = ShardedMatrix(problem.data, anonymous, problem.memory)
    found = sharded.each_player("stance", _stances, takes_giants=True)
    return {sample.players[player]: each[0] for player, each in found if each}


def _stances(matrix: ModelMatrix) -> Iterator[list[Stance]]:
    for each in Newton().solve(matrix, Weak()):
        yield [Stance(*(float(part[1]) for part in each.row()[:3]))] if each.evidence[1] else []
