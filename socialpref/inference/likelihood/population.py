"""A prior learned from all the players, which shrinks those seen rarely toward the rest.

Each coefficient is taken to be normal across the population. Its mean and spread are those that
make the data likeliest, with each player's own coefficients integrated out by Laplace's method.
"""

import sys
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import OTHER, SELF, Choices
from socialpref.inference.likelihood.covariance import errors
from socialpref.inference.likelihood.design import Design
from socialpref.inference.likelihood.newton import (
    WEAK_PRIOR,
    Optimum,
    Prior,
    maximise,
    typical_spreads,
)
from socialpref.inference.results.fit import Fit

FEWEST_PLAYERS = 8  # With fewer, each would mostly be shrunk toward themselves.

_MOST_PLAYERS = 400  # A few means and spreads need no more.
_MOST_ROUNDS = 30
_SETTLED = 0.01  # of a spread
_SPREAD_GUESS = 1.0  # in log odds for a typical difference; it counts as one player


@dataclass(frozen=True)
class Population:
    """The mean and standard deviation of each coefficient, across players.

    Attributes:
        roles: What the coefficients are for: a table's columns or, where the columns are players,
            ``self`` and ``other``.
        unit: A typical difference between options in each.
    """

    roles: tuple[str, ...]
    mean: Floats
    sd: Floats
    unit: Floats
    among_players: bool

    @classmethod
    def learn(cls, features: Choices) -> Self | None:
        """None if there are too few players to make a population."""
        everyone = list(features.by_player())
        if len(everyone) < FEWEST_PLAYERS:
            return None
        units, among_players = typical_spreads(features), features.columns == features.players
        roles = (SELF, OTHER) if among_players else features.columns
        weak = Prior.weak(np.full(2, units[0]) if among_players else units)
        population = cls(roles, weak.mean, weak.sd, weak.unit, among_players)

        some = np.random.default_rng(0).permutation(len(everyone))[:_MOST_PLAYERS]
        designs = {everyone[at][0]: Design.of(features, everyone[at][1]) for at in some}
        modes: dict[int, Optimum] = {}
        for _ in range(_MOST_ROUNDS):
            earlier, population = population, population._improved(designs, modes)
            change = abs(population.mean - earlier.mean) + abs(population.sd - earlier.sd)
            if np.all(change < _SETTLED * population.sd):
                break
        return population

    def prior(self, player: int, targets: Ints) -> Prior:
        roles = self._roles_of(player, targets)
        return Prior(self.mean[roles], self.sd[roles], self.unit[roles])

    def thetas(self, fit: Fit, features: Choices) -> Floats:
        """Each decision's θ, ``(D, m)``: the chooser's own where it is known, else the mean."""
        sources = fit.player_indices(features.players)[features.player]
        targets = np.append(fit.column_indices(features.columns), -1)[features.parties]
        own = fit.look_up(fit.pairs.weight, sources[:, None], targets)
        own *= fit.trait("precision", sources, np.nan)[:, None]
        if self.among_players:
            usual = self.mean[self._roles_of(features.player[:, None], features.parties)]
            if fit.centred:  # As the fitted rows are.
                usual = usual - usual.mean(axis=1, keepdims=True)
        else:
            usual = np.append(self.mean - fit.centred * self.mean.mean(), 0)[targets]
        return np.where(np.isnan(own), usual, own)

    def to_json(self) -> dict[str, Any]:
        figures = zip(self.roles, self.mean.tolist(), self.sd.tolist(), strict=True)
        return {role: {"mean": mean, "sd": sd} for role, mean, sd in figures}

    def __str__(self) -> str:
        figures = zip(self.roles, self.mean, self.sd, strict=True)
        listed = ", ".join(f"{role} {mean:.3g} ± {sd:.2g}" for role, mean, sd in figures)
        return f"Players are shrunk toward the population's coefficients: {listed}."

    def _roles_of(self, player: int | Ints, targets: Ints) -> Ints:
        return np.not_equal(targets, player).astype(np.int64) if self.among_players else targets

    def _improved(self, designs: dict[int, Design], modes: dict[int, Optimum]) -> Self:
        """Newton's step for the means, and MacKay's for the spreads. Updates ``modes``."""
        count = len(self.roles)
        weak_precision = (self.unit / WEAK_PRIOR) ** 2
        slope, curvature = -weak_precision * self.mean, np.diag(weak_precision)
        squares, determined = (_SPREAD_GUESS / self.unit) ** 2, np.ones(count)
        for player, design in designs.items():
            prior = self.prior(player, design.targets)
            mode = modes[player] = maximise(design, prior, modes.get(player))
            covariance = errors(design, prior, mode, enough=sys.maxsize).covariance
            belongs = np.eye(count)[self._roles_of(player, design.targets)]
            pulls = belongs / prior.sd[:, None] ** 2
            offset = mode.theta - prior.mean
            slope += offset @ pulls
            curvature += pulls.T @ (belongs - np.transpose([covariance @ pull for pull in pulls.T]))
            squares += offset**2 @ belongs
            determined += (1 - covariance.diagonal() / prior.sd**2).clip(0) @ belongs
        step = np.linalg.solve(curvature, slope)
        step /= max(1.0, float(np.abs(step / self.sd).max()))
        return replace(self, mean=self.mean + step, sd=np.sqrt(squares / determined))
