"""All that ``bayes`` believes of one player: a posterior for each depth, and odds between them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.roles import Role
from socialpref.inference.model.matrix import Layout, ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.priors import Prior
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.particle_set import (
    MOST_FOR_PARTICLES,
    PARTICLES,
    ParticleSet,
    basis,
)
from socialpref.inference.solvers.particles.laplace import Laplace

_DECISIVE = 12.0  # log odds at which the other depth is no longer followed
LONGEST_TRIAL = 512  # decisions, after which the least depth that is still possible is kept
_STILL_POSSIBLE = 0.01
_MOSTLY_SLIPS = 0.6


class Assumptions(NamedTuple):
    """What the posteriors of all players share. A column without a role is a player's."""

    prior: Prior
    roles: Mapping[str, Role]
    depths: tuple[int, ...]
    centred: bool
    rng: np.random.Generator


class Units(NamedTuple):
    """The typical difference between options: in any player's score, and in other columns."""

    of_scores: float
    by_column: Mapping[str, float]

    @classmethod
    def of(cls, matrix: ModelMatrix) -> "Units":
        columns = zip(matrix.columns, matrix.roles, matrix.units.tolist(), strict=True)
        others = {name: unit for name, role, unit in columns if role is not Role.PARTY}
        return cls(float(matrix.units[0]), others)

    def over(self, parties: Iterable[str]) -> Floats:
        return np.array([self.by_column.get(name, self.of_scores) for name in parties])


class Posterior:
    """The posterior of θ, which has an entry in standard units for each party that the player met.

    Attributes:
        parties: The entry of each, by name.
        by_depth: A posterior for each depth that is still in question.
        shares: The probability of each of those depths.
        seen: How many decisions it has learned from.
    """

    def __init__(self, name: str, assumptions: Assumptions) -> None:
        self.name, self._assumptions = name, assumptions
        self.parties: dict[str, int] = {}
        self.by_depth: dict[int, ParticleSet | Laplace] = {}
        self.shares = dict.fromkeys(assumptions.depths, 1 / len(assumptions.depths))
        self.seen = 0

    @classmethod
    def of_stranger(
        cls, name: str, parties: Sequence[str], assumptions: Assumptions
    ) -> "Posterior":
        """Return the prior, for a player who has not moved yet."""
        posterior = cls(name, assumptions)
        posterior.meet(parties)
        return posterior

    def meet(self, parties: Sequence[str]) -> Ints:
        """Return each party's entry of θ. A newcomer changes the prior, so learning starts over."""
        before = len(self.parties)
        slots = np.array([self.parties.setdefault(name, len(self.parties)) for name in parties])
        if len(self.parties) > before:
            names, (prior, roles, _, centred, _) = list(self.parties), self._assumptions
            by_entry = [roles.get(name, Role.PARTY) for name in names]
            self._layout = Layout(self.name, names, by_entry, np.ones(len(names)), centred)
            self._prior = prior.over(self._layout)
            for depth in self.shares:
                fresh = Laplace(self._prior) if self.is_crowded else self.new_particles()
                if self.seen:
                    fresh.extend(self.by_depth[depth].menus)
                self.by_depth[depth] = fresh
        return slots

    def introduce(self, matrix: ModelMatrix, decisions: Ints) -> tuple[Ints, Ints]:
        """Meet the parties of some decisions. Returns the free decisions, and their slots."""
        parties = matrix.parties[decisions]
        met = np.unique(parties[parties >= 0])
        entries = self.meet([matrix.columns[at] for at in met])
        free = matrix.is_free[decisions]
        return decisions[free], entries[np.searchsorted(met, parties[free])]

    @property
    def is_crowded(self) -> bool:
        return len(self.parties) > MOST_FOR_PARTICLES

    @property
    def menus(self) -> MenuGaps:
        """The decisions seen, valued at the likeliest depth."""
        return self.by_depth[self.likeliest_depth].menus

    @property
    def basis(self) -> Floats:
        return basis(tuple(self._layout.in_row & self._layout.centred))

    def new_particles(self) -> ParticleSet:
        """The prior over the parties met so far."""
        return ParticleSet(self._prior, self.basis, self._assumptions.rng)

    def weigh_depths(self) -> None:
        """Update the depths' probabilities. Each must have learned from the same moves."""
        if len(self.shares) > 1:
            logs = np.array([self.by_depth[depth].log_evidence for depth in self.shares])
            odds = np.exp(logs - logs.max())
            self.shares = dict(zip(self.shares, (odds / odds.sum()).tolist(), strict=True))

    def settle_depth(self) -> None:
        """Stop paying for a depth that has lost."""
        if min(self.shares.values()) < np.exp(-_DECISIVE) or self.seen >= LONGEST_TRIAL:
            depth = min(depth for depth, share in self.shares.items() if share > _STILL_POSSIBLE)
            self.shares, self.by_depth = {depth: 1.0}, {depth: self.by_depth[depth]}

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats, Ints]:
        """Draw θ ``(count, parties)``, the slip rate and the depth."""
        bounds = (np.cumsum([0, *self.shares.values()]) * count + rng.random()).astype(np.int64)
        bounds[-1] = count
        counts = np.diff(np.minimum(bounds, count))
        drawn = [
            self.by_depth[depth].draw(some, rng)
            for depth, some in zip(self.shares, counts, strict=True)
            if some or not self.is_crowded  # A mode that is not drawn from needs no covariance.
        ]
        order = rng.permutation(count)
        thetas, slips = (np.concatenate(part)[order] for part in zip(*drawn, strict=True))
        return thetas, slips, np.repeat(list(self.shares), counts)[order]

    def draw_over(
        self, parties: Sequence[str], count: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Ints]:
        """As :meth:`draw`, over any parties."""
        thetas, slips, depths = self.draw(count, rng)
        return weights_on(parties, thetas, self.parties, rng), slips, depths

    def estimate(self, units: Units) -> Estimate:
        """Summarise the posterior."""
        size = len(self.parties)
        likeliest, draws = self.by_depth[self.likeliest_depth], None
        evidence = self.menus.evidence(size) if self.seen else np.zeros(size, np.int64)
        if isinstance(likeliest, Laplace):
            mean, slip, covariance = likeliest.mode.theta, likeliest.mode.slip, likeliest.covariance
        else:
            draws, slips, _ = self.draw(2 * PARTICLES, np.random.default_rng(0))
            thetas = self.draw(PARTICLES, np.random.default_rng(0))[0]
            mean, covariance = thetas.mean(axis=0), np.atleast_2d(np.cov(thetas.T))
            slip = float(np.median(slips))
        depth = sum(depth * share for depth, share in self.shares.items())
        return Estimate(
            self._layout._replace(units=units.over(self.parties)),
            evidence,
            mean,
            covariance,
            draws=draws,
            traits={"slip": slip, "depth": depth},
            warnings=[notices.mostly_slips()] if slip > _MOSTLY_SLIPS else [],
        )

    @property
    def likeliest_depth(self) -> int:
        return max(self.shares, key=self.shares.__getitem__)


def weights_on(
    parties: Sequence[str], thetas: Floats, entries: Mapping[str, int], rng: np.random.Generator
) -> Floats:
    """Pick some parties' weights out of draws of θ. A stranger's is drawn as large as the rest."""
    slots = np.array([entries.get(name, -1) for name in parties])
    picked = thetas[:, slots]
    if strangers := int(np.sum(slots < 0)):
        typical = np.sqrt(np.mean(thetas**2, axis=1, keepdims=True))
        picked[:, slots < 0] = typical * rng.standard_normal((len(thetas), strangers))
    return picked
