"""The players of a game in progress. An agent asks every few moves, and needs no whole fit."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from socialpref.base.arrays import Floats
from socialpref.inference.data.copies import as_seen_from
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import solve
from socialpref.inference.model.priors import Normal, Weak
from socialpref.inference.results.figures import PlayerModels, usable_rows
from socialpref.inference.solvers.newton import NEGLIGIBLE_GAIN, Optimum, maximise_each
from socialpref.inference.solvers.sharp_play import best_guess
from socialpref.orientation import unit


class LiveModes:
    """The modes of some players who slip, under the weak prior: the same as a whole fit finds.

    Each search starts from the prior. Slips give the posterior several modes, and a search from the
    last one found would often stay there, explaining new moves away as slips.
    """

    def __init__(self, matrix: ModelMatrix, players: Sequence[str]) -> None:
        self._players = [*players]
        designs = [
            Design.of(matrix, decisions)
            for player, decisions in matrix.by_player()
            if matrix.players[player] in players
        ]
        priors = [design.normal(Weak()) for design in designs]
        modes = maximise_each(designs, priors, last_gain=NEGLIGIBLE_GAIN)
        self._fitted = {
            seat: (design, prior, mode)
            for design, prior, mode in zip(designs, priors, modes, strict=True)
            for seat, name in enumerate(players)
            if name == design.layout.player
        }

    def rows(self) -> Floats:
        """Return the players' unit rows over one another. The unknown is taken to be selfish."""
        rows = np.full((len(self._players),) * 2, np.nan)
        for seat, (design, prior, mode) in self._fitted.items():
            rows[seat] = self._by_seat(
                seat, design, unit(_weights(design, best_guess(design, prior, mode)))
            )
        return usable_rows(rows)

    def sample(self, count: int, rng: np.random.Generator) -> PlayerModels:
        """Draw rows from the normal approximation, and keep each mode's precision and slips."""
        shape = count, len(self._players)
        rows = np.full((*shape, len(self._players)), np.nan)
        precision, slip = np.full(shape, np.inf), np.zeros(shape)
        for seat, (design, prior, mode) in self._fitted.items():
            centre = best_guess(design, prior, mode)
            noise = _noise(design, prior, mode, count, rng)
            rows[:, seat] = self._by_seat(
                seat, design, unit(_weights(design, centre + noise[:, :-1]))
            )
            if design.evidence[design.layout.in_row].any():
                weights = self._by_seat(seat, design, _weights(design, centre))
                precision[:, seat] = np.sqrt(np.nansum(weights**2))
            slip[:, seat] = expit(mode.theta[-1])
        return PlayerModels(usable_rows(rows), precision, slip, np.ones(shape, np.int64))

    def _by_seat(self, seat: int, design: Design, weights: Floats) -> Floats:
        """Rearrange weights by the players' seats, with NaN for those whom the player never met."""
        names, wanted = design.layout.names, as_seen_from(seat, self._players)
        places = [names.index(name) if name in names else -1 for name in wanted]
        return np.where(np.less(places, 0), np.nan, weights[..., places])


def _noise(
    design: Design, prior: Normal, mode: Optimum, count: int, rng: np.random.Generator
) -> Floats:
    """Draw deviations from a mode, whose covariance is the inverse of the curvature there."""
    root = np.linalg.cholesky(design.curvature(mode.at.informations, prior))
    return solve(root.T, rng.standard_normal((design.size, count))).T


def _weights(design: Design, theta: Floats) -> Floats:
    """Return the weights on scores in the game's own units, with NaN for those never tested."""
    is_known = design.layout.in_row & (design.evidence > 0)
    weights = np.where(is_known, theta / design.units, np.nan)
    if design.layout.centred and is_known.any():
        weights -= weights[..., is_known].mean(axis=-1, keepdims=True)
    return weights
