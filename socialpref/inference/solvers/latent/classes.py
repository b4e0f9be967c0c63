"""Latent classes: each unit is in one of K classes, and nobody says which.

Under ``mixture`` a unit is a player and a class is a type. Under ``sides`` a unit is a game and a
class is a split. Classes come in *kinds*. How common each kind is follows a multinomial logit in
the units' traits, and the classes of one kind are equally common.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import log_softmax, logsumexp

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.objective import Derivatives, Objective
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum, maximise

_MOST_STEPS = 300
_LEAST_OBSERVED = 0.02  # of the complete information, in any direction
_JITTER = 1e-6


class Units(Protocol):
    """Some units, few enough for their derivatives under every class to be held at once."""

    @property
    def traits(self) -> Floats:
        """For each unit, 1 and any covariates of its kind: ``(U, q)``."""

    def derivatives(self, coefficients: Floats) -> Derivatives:
        """Given each class's coefficients ``(K, m)``, return the derivatives ``(U, K, …)``."""


class Expectation(NamedTuple):
    """The E-step at some θ. By Louis (1982), the observed information is ``complete - missing``.

    Attributes:
        logliks: Each unit's log likelihood, with its class summed out: ``(U,)``.
        memberships: The probability that each unit is in each class: ``(U, K)``.
        scores: The gradients of ``logliks``: ``(U, θ)``.
        complete: The information that the data would hold if the classes were known.
        missing: The variance of the score over the classes that the units may be in.
    """

    logliks: Floats
    memberships: Floats
    scores: Floats
    complete: Floats
    missing: Floats


@dataclass(frozen=True, eq=False)
class LatentClasses(Objective):
    """The likelihood with every unit's class summed out, as an objective of one cell.

    θ holds the classes' coefficients, and then each later kind's log odds against the first, as
    coefficients on the traits.

    Attributes:
        slots: The entries of θ that are each class's coefficients: ``(K, m)``. They may be shared.
        kinds: The kind of each class, numbered from 0: ``(K,)``.
        is_em: Whether to give the complete information in place of the observed. A Newton step is
            then a step of EM (Lange, 1995), which is slow but safe far from the mode.
    """

    batches: Sequence[Units]
    slots: Ints
    kinds: Ints
    is_em: bool = False

    def em_steps(self, prior: Normal, start: Floats, steps: int) -> Optimum:
        """Improve a rough start by a few steps of EM."""
        return maximise(replace(self, is_em=True), prior, start, steps)

    def mode(self, prior: Normal, start: Floats, last_gain: float = 0.0) -> Optimum:
        """Find the nearest mode by Newton's method. EM would creep where classes overlap."""
        return maximise(self, prior, start, _MOST_STEPS, last_gain)

    def odds(self, theta: Floats) -> Floats:
        """Return every kind's log odds against the first, whose own are 0: ``(kinds, q)``."""
        later = theta[self._first_odds :].reshape(-1, self.batches[0].traits.shape[1])
        return np.pad(later, ((1, 0), (0, 0)))

    def expect(self, theta: Floats) -> Expectation:
        """Work out the E-step over all the batches."""
        each = (self._expect(units, theta) for units in self.batches)
        logliks, memberships, scores, complete, missing = zip(*each, strict=True)
        by_unit = map(np.concatenate, (logliks, memberships, scores))
        return Expectation._make([*by_unit, sum(complete), sum(missing)])

    def derivatives(self, theta: Floats) -> Derivatives:
        found = self.expect(theta)
        information = found.complete if self.is_em else _observed(found.complete, found.missing)
        score = found.scores.sum(axis=0)
        return Derivatives(found.logliks.sum(keepdims=True), score[None], information[None])

    @cached_property
    def _first_odds(self) -> int:
        return int(self.slots.max()) + 1

    def _expect(self, units: Units, theta: Floats) -> Expectation:
        at, traits = units.derivatives(theta[self.slots]), units.traits
        of_kinds = log_shares(traits, self.odds(theta))
        joint = at.logliks + (of_kinds - np.log(np.bincount(self.kinds)))[:, self.kinds]
        logliks = logsumexp(joint, axis=1)
        memberships, shares = np.exp(joint - logliks[:, None]), np.exp(of_kinds)

        size, odds = len(theta), np.arange(self._first_odds, len(theta))
        scores, (complete, squares) = np.zeros((len(traits), size)), np.zeros((2, size, size))
        for index, (slots, kind) in enumerate(zip(self.slots, self.kinds, strict=True)):
            weights, entries = memberships[:, index], np.append(slots, odds)
            surprise = (np.arange(shares.shape[1]) == kind) - shares
            of_odds = (surprise[:, 1:, None] * traits[:, None]).reshape(len(traits), len(odds))
            score = np.hstack([at.gradients[:, index], of_odds])
            scores[:, entries] += weights[:, None] * score
            squares[np.ix_(entries, entries)] += score.T * weights @ score
            complete[np.ix_(slots, slots)] += np.tensordot(weights, at.informations[:, index], 1)
        slopes = share_slopes(shares)[:, 1:, 1:]
        about_odds = np.einsum("ukl,uq,ur->kqlr", slopes, traits, traits, optimize=True)
        complete[np.ix_(odds, odds)] = about_odds.reshape(len(odds), len(odds))
        return Expectation(logliks, memberships, scores, complete, squares - scores.T @ scores)


def log_shares(traits: Floats, odds: Floats) -> Floats:
    """Return the log probability of each kind, for units of which only the traits are known."""
    return np.asarray(log_softmax(traits @ odds.T, axis=1))


def share_slopes(shares: Floats) -> Floats:
    """Return the Jacobian of each unit's shares in its log odds: ``(U, kinds, kinds)``."""
    return shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None])


def _observed(complete: Floats, missing: Floats) -> Floats:
    """Subtract the missing information, but keep a little in every direction to step by."""
    jitter = np.eye(len(complete)) * (_JITTER + 1e-12 * complete.trace())
    root = np.linalg.cholesky(complete + jitter)
    lost, directions = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, missing).T))
    kept = root @ directions * np.sqrt((1 - lost).clip(_LEAST_OBSERVED))
    return np.asarray(kept @ kept.T)
