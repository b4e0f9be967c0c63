"""Does a player's weight on another follow what that other did to them?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.likelihood.covariance import errors
from socialpref.inference.likelihood.design import Design
from socialpref.inference.likelihood.newton import Prior, maximise, typical_spreads
from socialpref.inference.results.rows import known_part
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


def reciprocity(choices: Choices) -> list[Reciprocity]:
    """Fit each player's logit with weights of θⱼ + ρ × standingⱼ, and report ρ.

    A move is a favour to a player if it leaves them better off than the mover's average legal move
    would, and a harm if worse. A standing starts each game at 0, and each such deed takes it
    halfway to 1 or -1.
    """
    if choices.players != choices.columns:
        raise InputError("reciprocity needs a score for each player")
    return list(_fit(choices))


def _fit(choices: Choices) -> Iterator[Reciprocity]:
    standings = _standings(choices)
    repaid = np.einsum("vm,vm->v", choices.values, standings.repeat(choices.sizes, axis=0))
    extended = replace(
        choices,
        values=np.column_stack([choices.values, repaid]),
        before=np.pad(choices.before, ((0, 0), (0, 1))),
        parties=np.column_stack([choices.parties, np.full(len(choices), len(choices.columns))]),
    )
    spread = typical_spreads(choices)[0]
    for player, decisions in choices.by_player():
        design = Design.of(extended, decisions, clusters=choices.game)
        prior = Prior.weak(np.full(design.size, spread))
        mode = maximise(design, prior)
        covariance, critical, _ = errors(design, prior, mode)
        weights = (design.evidence > 0) & (np.arange(design.size) < design.size - 1)
        row, _ = known_part(mode.theta, covariance, weights, centre=choices.constant_sum)
        rho, margin = mode.theta[-1], critical * np.sqrt(covariance.diagonal()[-1])
        # A row may have no length, as that of a player who only ever pays back.
        length = np.hypot(np.linalg.norm(row), margin) if design.evidence[-1] else np.nan
        figures = np.array([rho, rho - margin, rho + margin]) / length
        yield Reciprocity(choices.players[player], *figures.tolist())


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
