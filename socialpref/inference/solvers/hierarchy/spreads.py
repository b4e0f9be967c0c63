"""How widely a network's effects spread: the mode of that posterior, and its covariance.

Each list here has an entry for people's effects, one for dyads' and one for the cells' forms.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import approx_fprime

from socialpref.base.arrays import Floats
from socialpref.inference.model.spread import Spread
from socialpref.inference.solvers.hierarchy.heavy_tails import USUAL_SHARE, Exceptions
from socialpref.inference.solvers.hierarchy.numerics import inverses, positive_inverse
from socialpref.inference.solvers.hierarchy.propagation import Propagation, State

# Nothing can be called an exception until the first steps have found the spreads' rough size.
_FIRST_STEPS, _STEPS_WITH_TAILS = 6, 10
_MOST_CURVATURES, _MOST_STEPS = 3, 8
_SWEEPS = 5  # enough for the sites to follow a change
_REACH = 0.6  # of one step, in log deviations
_DAMPING = 2.0  # Near a deviation of 0 the information vanishes, and a step would overshoot.
_NUDGE = 0.02
_SETTLED, _FAR = 0.03, 1.0  # in standard errors
_LEAST_CURVATURE = 0.5


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posterior of a network's effects under some spreads.

    Attributes:
        free: The spreads' free numbers, as ``Spread`` describes them.
        extra: The variance added to each effect for the chance that it is an exception.
        share: The share of pairs' effects that are exceptions. People are too few to show theirs.
    """

    engine: Propagation
    state: State
    free: Floats
    extra: list[Floats]
    share: float = USUAL_SHARE

    @classmethod
    def start(cls, engine: Propagation, means: Floats) -> Self:
        state, size = engine.start(means), sum(each.size for each in engine.network.spreads)
        extra = [np.zeros_like(each) for each in engine.network.split(state.effects)[1:]]
        return cls(engine, state, np.zeros(size), extra)

    def under(self, free: Floats, sweeps: int = _SWEEPS) -> Self:
        """Return the posterior under other spreads."""
        moved = replace(self, free=free)
        return replace(moved, state=self.engine.settle(self.state, moved.priors, sweeps))

    def with_exceptions(self) -> Self:
        """Judge each effect anew. Two may explain the same choices, so each goes only half way."""
        if not self.engine.network.shows_pairs:  # One yes or no cannot show an exception.
            return replace(self, share=0)
        shares = USUAL_SHARE, self.share, USUAL_SHARE
        found = [
            Exceptions.of(scores, np.einsum("uii->ui", informations), extra, share)
            for (scores, informations), extra, share in zip(
                self._score_tests, self.extra, shares, strict=True
            )
        ]
        extra = [(old + new.extra()) / 2 for old, new in zip(self.extra, found, strict=True)]
        return replace(self, extra=extra, share=found[1].share())

    @cached_property
    def spreads(self) -> list[Floats]:
        """The covariance of the effects in the population, exceptions apart."""
        return [spread.covariance(free) for spread, free in self._parts]

    @cached_property
    def priors(self) -> list[Floats]:
        """The prior precision of the effects of each person, dyad and cell."""
        return [
            inverses(spread + extra[..., None] * np.eye(len(spread)))
            for spread, extra in zip(self.spreads, self.extra, strict=True)
        ]

    @cached_property
    def covariances(self) -> list[Floats]:
        """The posterior covariance of the same."""
        return [*map(inverses, self.engine.precisions(self.state.messages, self.priors))]

    def slope(self) -> Floats:
        """Return the gradient of the log posterior of ``free``."""
        parts = zip(self._parts, self._ordinary_parts, strict=True)
        return np.concatenate(
            [
                spread.slope(free, means.T @ means + covariances.sum(axis=0), len(means))
                for (spread, free), (means, covariances) in parts
            ]
        )

    @property
    def informations(self) -> list[Floats]:
        """The information about each spread's free numbers."""
        parts = zip(self._parts, self._ordinary_parts, strict=True)
        return [spread.information(free, each) for (spread, free), (_, each) in parts]

    def scoring_step(self) -> Floats:
        """Return a step of Fisher scoring in ``free``."""
        damped = block_diag(*self.informations) + _DAMPING * np.eye(len(self.free))
        return np.linalg.solve(damped, self.slope()).clip(-_REACH, _REACH)

    @property
    def _parts(self) -> list[tuple[Spread, Floats]]:
        spreads = self.engine.network.spreads
        ends = np.cumsum([spread.size for spread in spreads])
        return [*zip(spreads, np.split(self.free, ends[:-1]), strict=True)]

    @cached_property
    def _score_tests(self) -> list[tuple[Floats, Floats]]:
        """The log marginal likelihood's slope and curvature in the effects' prior means."""
        _, *effects = self.engine.network.split(self.state.effects)
        return [
            (np.einsum("uij,uj->ui", prior, means), prior - prior @ covariance @ prior)
            for prior, means, covariance in zip(self.priors, effects, self.covariances, strict=True)
        ]

    @cached_property
    def _ordinary_parts(self) -> list[tuple[Floats, Floats]]:
        """The posterior means and covariances of the effects, less what makes any an exception."""
        return [
            (scores @ spread, spread - spread @ informations @ spread)
            for spread, (scores, informations) in zip(self.spreads, self._score_tests, strict=True)
        ]


class SpreadErrors(NamedTuple):
    """The doubt about the spreads.

    Attributes:
        root: A root of the covariance of their free numbers.
        follow: How the effects' means move with those numbers.
    """

    root: Floats
    follow: Floats
    is_settled: bool


def rough_spreads(engine: Propagation, means: Floats) -> Posterior:
    """Find the spreads by a few steps of Fisher scoring, which is close enough for a prior."""
    posterior = Posterior.start(engine, means)
    free = posterior.free
    for step in range(_FIRST_STEPS + _STEPS_WITH_TAILS):
        posterior = posterior.under(free, sweeps=2)
        free = free + posterior.scoring_step()
        if step >= _FIRST_STEPS:
            posterior = posterior.with_exceptions()
    return posterior.under(free, sweeps=2)


def refined(posterior: Posterior) -> tuple[Posterior, SpreadErrors]:
    """Go on by Newton's method, with a curvature that lets the sites respond.

    Only that curvature shows how a wider spread of pairs trades against larger means.
    """

    def responses(free: Floats) -> Floats:
        there = posterior.under(free)
        return np.append(there.slope(), there.state.effects)

    posterior, is_settled = posterior.under(posterior.free), False
    for _ in range(_MOST_CURVATURES):
        start = posterior.free
        curvature, follow = np.split(approx_fprime(start, responses, _NUDGE), [len(start)])
        covariance = positive_inverse(-curvature, _LEAST_CURVATURE)
        errors = np.sqrt(covariance.diagonal())
        for _ in range(_MOST_STEPS):
            step = covariance @ posterior.slope()
            if is_settled := bool((abs(step) < _SETTLED * errors).all()):
                break
            there = posterior.under(posterior.free + step / max(1, abs(step).max() / _REACH))
            there = there.under(there.free)  # The sites lag behind a long step.
            if there.slope() @ covariance @ there.slope() >= posterior.slope() @ step:
                break  # The slope grew, so this curvature no longer holds.
            posterior = there
        if is_settled and (abs(posterior.free - start) < _FAR * errors).all():
            break
    return posterior, SpreadErrors(np.asarray(np.linalg.cholesky(covariance)), follow, is_settled)
