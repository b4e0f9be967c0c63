"""The search for the types of a finite mixture: each player is of one, and each has its own θ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from socialpref.base.arrays import Floats
from socialpref.base.parallel import shared_map
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import WEAK_SD, Normal
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.inference.solvers.latent.classes import (
    Expectation,
    LatentClasses,
    log_shares,
    share_slopes,
)
from socialpref.inference.solvers.newton import Optimum, maximise, maximise_each

_STARTS, _FINALISTS = 12, 3
_TRIAL_STEPS = 6
_ENOUGH_PLAYERS, _ENOUGH_OPTIONS = 300, 1_000_000
_OPTIONS_WORTH_WORKERS = 800_000
_NEARLY_SETTLED, _SETTLED = 1e-4, 1e-7  # a rise in the log posterior, for each player
_FOUNDER_PULL = 0.5  # the width of the prior on a start's θ, as a share of the weak prior's


class Types(NamedTuple):
    """K types, the commonest first, and how P players fit them.

    Attributes:
        thetas: Each type's coefficients: ``(K, m)``.
        odds: Each type's log odds against the first, as coefficients on the traits: ``(K, q)``.
        shares: Each type's share of the population: ``(K,)``.
        memberships: The probability that each player is of each type: ``(P, K)``.
        covariance: That of ``thetas``, then ``shares``, and then the later types' ``odds``.
    """

    thetas: Floats
    odds: Floats
    shares: Floats
    memberships: Floats
    covariance: Floats
    loglik: float
    converged: bool


@dataclass(frozen=True, eq=False)
class TypeSearch:
    """Players as the units of latent classes. The likelihood has many modes, so starts compete.

    Attributes:
        design: It has one cell for each player, and the same columns in each.
        traits: For each player, 1 and any covariates of their type, standardised: ``(P, q)``.
        type_prior: The prior on each type's coefficients.
        count: How many types there are.
    """

    design: Design
    traits: Floats
    type_prior: Normal
    count: int

    def find(self, rng: np.random.Generator) -> Types:
        """Finish the best of several starts."""
        mode = self._settle(_SETTLED, self._thinned(rng)._best_start(rng))
        classes, thetas = self._classes, mode.theta[self._classes.slots]
        odds = classes.odds(mode.theta)
        shares = np.exp(log_shares(self.traits, odds))
        order = np.argsort(-shares.mean(axis=0), kind="stable")
        thetas, odds, shares = thetas[order], odds[order] - odds[order[0]], shares[:, order]
        found = classes.expect(np.append(thetas, odds[1:]))
        return Types(
            thetas,
            odds,
            shares.mean(axis=0),
            found.memberships,
            self._covariance(found, shares),
            float(found.logliks.sum()),
            mode.converged,
        )

    def derivatives(self, coefficients: Floats) -> Derivatives:
        """Return each player's derivatives, were they of each type."""
        return Derivatives.side_by_side(map(self.design.derivatives, coefficients))

    @cached_property
    def _classes(self) -> LatentClasses:
        slots = np.arange(self.count * self.design.size).reshape(self.count, -1)
        return LatentClasses([self], slots, kinds=np.arange(self.count))

    @cached_property
    def _prior(self) -> Normal:
        """The prior on all of θ. It leaves the shares free, and is weak on their covariates."""
        of_odds = np.append(np.inf, np.full(self.traits.shape[1] - 1, WEAK_SD))
        of_odds = np.tile(of_odds, self.count - 1)
        mean, sd = np.tile(self.type_prior, self.count)
        return Normal(np.pad(mean, (0, len(of_odds))), np.append(sd, of_odds))

    def _thinned(self, rng: np.random.Generator) -> Self:
        """From a great crowd, draw enough players to tell a good start from a bad one."""
        design, players = self.design, len(self.traits)
        enough = max(_ENOUGH_PLAYERS, players * _ENOUGH_OPTIONS // design.options)
        if players <= enough:
            return self
        drawn = np.sort(rng.choice(players, enough, replace=False))
        matrix = design.matrix.part(rows_of(design.cells, drawn))
        return replace(
            self, design=Design.of(matrix, clusters=matrix.player), traits=self.traits[drawn]
        )

    def _best_start(self, rng: np.random.Generator) -> Floats:
        weak = Normal.weak(self.design.size)
        near = Normal(maximise(self.design, weak).theta, _FOUNDER_PULL * weak.sd)
        starts = [self._start(near, rng) for _ in range(_STARTS if self.count > 1 else 1)]
        trials = self._ranked(self._try_out, starts)
        return self._ranked(partial(self._settle, _NEARLY_SETTLED), trials[-_FINALISTS:])[-1]

    def _start(self, near: Normal, rng: np.random.Generator) -> Floats:
        """Found each type on a player drawn at random, and make all equally common."""
        founders = rng.choice(len(self.traits), self.count, replace=False)
        cells = self.design.cells
        designs = [Design.of(self.design.matrix, np.arange(*cells[at : at + 2])) for at in founders]
        thetas = [mode.theta for mode in maximise_each(designs, [near] * self.count)]
        return np.append(thetas, np.zeros((self.count - 1) * self.traits.shape[1]))

    def _try_out(self, start: Floats) -> Optimum:
        return self._classes.em_steps(self._prior, start, _TRIAL_STEPS)

    def _settle(self, gain: float, start: Floats) -> Optimum:
        return self._classes.mode(self._prior, start, last_gain=gain * len(self.traits))

    def _ranked(self, improve: Callable[[Floats], Optimum], starts: list[Floats]) -> list[Floats]:
        """Improve each start, and sort the results by their posterior, the best last."""
        are_brief = self.design.options < _OPTIONS_WORTH_WORKERS
        ends = shared_map(improve, starts, len(starts), are_brief=are_brief)
        ranked = sorted(ends, key=lambda end: end.at.loglik + self._prior.log_density(end.theta))
        return [end.theta for end in ranked]

    def _covariance(self, found: Expectation, shares: Floats) -> Floats:
        """Return ``Types.covariance``. It is clustered by player if there are enough of them."""
        (players, traits), width = self.traits.shape, self.design.size
        covariance = _inverse(self._prior.posterior_precision(found.complete - found.missing))
        if players >= ENOUGH_CLUSTERS:
            meat = found.scores.T @ found.scores * players / (players - 1)
            robust = covariance @ self._prior.posterior_precision(meat) @ covariance
            # A type of a few players fits them so well that their scores understate its errors.
            is_small = shares.sum(axis=0) < width + 1
            is_small = np.append(is_small.repeat(width), is_small[1:].repeat(traits))
            covariance = robust + covariance * np.outer(is_small, is_small)
        slopes = np.einsum("pkl,pq->klq", share_slopes(shares)[:, :, 1:], self.traits) / players
        slopes = slopes.reshape(self.count, -1)
        of_odds = np.vstack([slopes, np.eye(slopes.shape[1])])
        jacobian = block_diag(np.eye(self.count * width), of_odds)
        return np.asarray(jacobian @ covariance @ jacobian.T)


def _inverse(information: Floats) -> Floats:
    """Where types coincide or one is empty, a direction is flat, and gets a vast variance."""
    scale = np.sqrt(np.abs(information.diagonal()).clip(1e-300))
    sizes, directions = np.linalg.eigh(information / np.outer(scale, scale))
    inverse: Floats = directions / sizes.clip(1e-12) @ directions.T / np.outer(scale, scale)
    return inverse
