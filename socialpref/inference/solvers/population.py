"""A prior learned from all the players, which shrinks those seen rarely toward the rest.

Each coefficient is taken to be normal across the population. Its mean and spread are those that
make the data likeliest, with each player's own coefficients integrated out by Laplace's method.
"""

import sys
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.roles import OTHER, SELF
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import Layout, ModelMatrix
from socialpref.inference.model.priors import WEAK_SD, Normal, Prior, Weak
from socialpref.inference.solvers.covariance import errors
from socialpref.inference.solvers.newton import Optimum, maximise

_FEWEST_PLAYERS = 8  # With fewer, each would mostly be shrunk toward themselves.
_MOST_PLAYERS = 400  # A few means and spreads need no more.
_MOST_ROUNDS = 30
_SETTLED = 0.01  # of a spread
_SPREAD_GUESS = 1.0  # in standard units; it counts as one player


class EmpiricalBayes(Weak):
    """Learns a ``Population``, and stays weak where the players are too few to make one."""

    def learned_from(self, matrix: ModelMatrix) -> Prior:
        everyone = [decisions for _, decisions in matrix.by_player()]
        if len(everyone) < _FEWEST_PLAYERS:
            return self
        names, units = matrix.columns, matrix.units
        if matrix.among_players:
            rest = slice(len(matrix.row_columns), None)
            names, units = (SELF, OTHER, *names[rest]), np.append(units[[0, 0]], units[rest])
        population = Population(names, *Normal.weak(len(names)), units, matrix.among_players)

        some = np.random.default_rng(0).permutation(len(everyone))[:_MOST_PLAYERS]
        designs = [Design.of(matrix, everyone[at]) for at in some]
        modes: dict[Design, Optimum] = {}
        for _ in range(_MOST_ROUNDS):
            earlier, population = population, population.improved(designs, modes)
            change = abs(population.mean - earlier.mean) + abs(population.sd - earlier.sd)
            if np.all(change < _SETTLED * population.sd):
                break
        return population

    def report(self) -> dict[str, Any]:
        few = f"under {_FEWEST_PLAYERS} players make no population, so none is shrunk"
        return {"warnings": [few]}


@dataclass(frozen=True)
class Population(Prior):
    """The mean and standard deviation of each kind of coefficient, across players.

    Attributes:
        names: The kinds: the columns, except that players' scores are ``self`` and ``other``.
    """

    names: tuple[str, ...]
    mean: Floats
    sd: Floats
    units: Floats
    among_players: bool

    def over(self, layout: Layout) -> Normal:
        kinds = self._kinds(layout)
        return Normal(self.mean[kinds], self.sd[kinds])

    def expected(self, matrix: ModelMatrix) -> Floats:
        by_name = dict(zip(self.names, self.mean / self.units, strict=True))
        usual = np.array([*(by_name.get(name, 0) for name in matrix.columns), 0])[matrix.parties]
        in_row = matrix.parties < len(matrix.row_columns)
        if self.among_players:
            is_own = matrix.parties == matrix.player[:, None]
            usual = np.where(in_row, np.where(is_own, by_name[SELF], by_name[OTHER]), usual)
        if matrix.constant_sum:  # As the fitted rows are.
            usual -= in_row * usual.mean(axis=1, keepdims=True, where=in_row)
        expected: Floats = usual
        return expected

    def report(self) -> dict[str, Any]:
        means, spreads = (self.mean / self.units).tolist(), (self.sd / self.units).tolist()
        figures = list(zip(self.names, means, spreads, strict=True))
        listed = ", ".join(f"{name} {mean:.3g} ± {sd:.2g}" for name, mean, sd in figures)
        return {
            "details": {"population": {name: {"mean": m, "sd": sd} for name, m, sd in figures}},
            "notes": [f"Players are shrunk toward the population's coefficients: {listed}."],
        }

    def improved(self, designs: list[Design], modes: dict[Design, Optimum]) -> Self:
        """Newton's step for the means, and MacKay's for the spreads. Updates ``modes``."""
        count = len(self.names)
        slope, curvature = -self.mean / WEAK_SD**2, np.eye(count) / WEAK_SD**2
        squares, determined = np.full(count, _SPREAD_GUESS**2), np.ones(count)
        for design in designs:
            prior = design.normal(self)
            mode = modes[design] = maximise(design, prior, modes.get(design))
            covariance = errors(design, prior, mode, enough=sys.maxsize).covariance
            belongs = np.zeros((design.size, count))
            belongs[np.arange(len(design.targets)), self._kinds(design.layout)] = 1
            pulls = belongs / prior.sd[:, None] ** 2
            offset = mode.theta - prior.mean
            slope += offset @ pulls
            curvature += pulls.T @ (belongs - np.transpose([covariance @ pull for pull in pulls.T]))
            squares += offset**2 @ belongs
            determined += (1 - covariance.diagonal() / prior.sd**2).clip(0) @ belongs
        step = np.linalg.solve(curvature, slope)
        step /= max(1.0, float(np.abs(step / self.sd).max()))
        return replace(self, mean=self.mean + step, sd=np.sqrt(squares / determined))

    def _kinds(self, layout: Layout) -> Ints:
        kinds = (~layout.is_own).astype(np.int64)
        for at in np.flatnonzero(~(layout.in_row & self.among_players)).tolist():
            kinds[at] = self.names.index(layout.names[at])
        return kinds
