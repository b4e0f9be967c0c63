"""Does a player's weight on another follow what that other did to them?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import extended
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.terms import Term
from socialpref.inference.results.rows import known_part
from socialpref.inference.solvers.mode import Newton
from socialpref.rules.jit import kernel

_RATE = 0.5  # the share of the way to 1 or -1 that a deed takes a standing
_ROUNDING = 1e-9


class Reciprocity(NamedTuple):
    """How much a player's weight on another rises when that other's standing rises by 1.

    It is in units of the row's length, with a 95% interval; NaN if it was never tested.
    """

    player: str
    estimate: float
    low: float
    high: float


class Repayment(Term):
    """A slope: the weight on each player is θⱼ + ρ × their standing with the chooser.

    A move is a favour to a player if it leaves them better off than the mover's average legal move
    would, and a harm if worse. A standing starts each game at 0, and each such deed takes it
    halfway to 1 or -1.
    """

    role = "slope"

    def columns(self, choices: Choices) -> dict[str, Floats]:
        are_scores = choices.parties < len(choices.players)
        standings = (_standings(choices) * are_scores).repeat(choices.sizes, axis=0)
        return {"(reciprocity)": np.einsum("vm,vm->v", choices.values, standings)}


def reciprocity(matrix: ModelMatrix) -> list[Reciprocity]:
    """Fit each player's logit with the slope ``Repayment``."""
    if not matrix.among_players:
        raise InputError("reciprocity needs a score for each player")
    return list(_fit(extended(matrix, Repayment(), matrix)))


def _fit(matrix: ModelMatrix) -> Iterator[Reciprocity]:
    matrix.units[-1] = matrix.units[0]  # The slope is a weight on the same scores.
    for estimate in Newton().solve(matrix, Weak()):
        assert estimate.covariance is not None
        known = (estimate.evidence > 0) & estimate.in_row
        row, _ = known_part(estimate.mean, estimate.covariance, known, known & matrix.constant_sum)
        rho = estimate.mean[-1]
        margin = estimate.critical * np.sqrt(estimate.covariance.diagonal()[-1])
        # A row may have no length, as that of a player who only ever pays back.
        length = np.hypot(np.linalg.norm(row), margin) if estimate.evidence[-1] else np.nan
        figures = np.array([rho, rho - margin, rho + margin]) / length
        yield Reciprocity(estimate.layout.player, *figures.tolist())


def _standings(choices: Choices) -> Floats:
    """At each decision, where each column's party stands with the chooser: ``(D, m)``."""
    firsts, counts = choices.starts[:-1], choices.counts[:, None]
    usual = np.add.reduceat(choices.values * counts, firsts) / np.add.reduceat(counts, firsts)
    gains = choices.values[choices.taken] - usual
    deeds = np.sign(gains) * (np.abs(gains) > _ROUNDING * choices.spreads) * (choices.spreads > 0)
    standings, width = np.zeros(deeds.shape), deeds.shape[1]
    _remember(choices.game, choices.own, deeds, np.zeros((width, width)), standings)
    return standings


@kernel
def _remember(games: Ints, seats: Ints, deeds: Floats, memory: Floats, standings: Floats) -> None:
    """``memory[i, j]`` is where seat j stands with seat i."""
    for decision in range(len(games)):
        seat, is_new = seats[decision], decision == 0 or games[decision] != games[decision - 1]
        for other in range(len(memory) if is_new else 0):
            for column in range(len(memory)):
                memory[other, column] = 0
        for other in range(len(memory)):
            standings[decision, other] = memory[seat, other]
            if other != seat and deeds[decision, other]:
                memory[other, seat] += _RATE * (deeds[decision, other] - memory[other, seat])
