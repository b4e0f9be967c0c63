"""A finite mixture of logits: each player is of one type, and each type has its own θ."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.inference.solvers.newton import maximise

_STARTS, _FINALISTS = 12, 3
_TRIAL_STEPS, _MOST_LEAPS = 6, 300
_NEARLY_SETTLED, _SETTLED = 1e-4, 1e-7  # a rise in the log posterior, for each player
_FOUNDER_PULL = 0.5  # the width of the prior on a start's θ, as a share of the weak prior's
_LOG_POSTERIOR = attrgetter("log_posterior")
_FEWEST = 1e-9  # players in a type, so that its share has a logarithm


class Types(NamedTuple):
    """K types and how P players fit them.

    Attributes:
        thetas: ``(K, m)``.
        shares: Of the population: ``(K,)``.
        memberships: The probability that each player is of each type: ``(P, K)``.
    """

    thetas: Floats
    shares: Floats
    memberships: Floats
    loglik: float
    log_posterior: float
    converged: bool = False


@dataclass(frozen=True, eq=False)
class ExpectationMaximisation:
    """Finds the types from several starts.

    The design has one cell for each player, and the same columns in each.
    """

    design: Design
    prior: Normal

    def find(self, count: int, rng: np.random.Generator) -> Types:
        """The best of several runs, with the commonest type first."""
        weak = Normal.weak(self.design.size)
        pooled = maximise(self.design, weak).theta
        near = weak._replace(mean=pooled, sd=_FOUNDER_PULL * weak.sd)
        starts = (self._start(count, near, rng) for _ in range(_STARTS if count > 1 else 1))
        trials = sorted(map(self._try_out, starts), key=_LOG_POSTERIOR)
        finalists = (self._accelerate(trial, _NEARLY_SETTLED) for trial in trials[-_FINALISTS:])
        best = self._accelerate(max(finalists, key=_LOG_POSTERIOR), _SETTLED)
        order = np.argsort(-best.shares, kind="stable")
        return best._replace(
            thetas=best.thetas[order],
            shares=best.shares[order],
            memberships=best.memberships[:, order],
        )

    def covariance(self, types: Types) -> Floats:
        """Of each type's θ in turn and then the K shares, clustered by player if there are enough.

        Information is Louis's: that of the complete data, less the variance of their score.
        """
        (count, width), players = types.thetas.shape, len(self._players)
        thetas, logits = slice(count * width), slice(count * width, None)
        size = count * width + count - 1  # The first type's log odds are fixed at 0.
        precision = np.append(np.tile(self.prior.sd**-2, count), np.zeros(count - 1))
        share_slopes = (np.diag(types.shares) - np.outer(types.shares, types.shares))[:, 1:]
        information, scores = np.diag(precision), np.zeros((players, size))
        information[logits, logits] += players * share_slopes[1:]
        for kind, (theta, belongs) in enumerate(
            zip(types.thetas, types.memberships.T, strict=True)
        ):
            own = slice(kind * width, (kind + 1) * width)
            at = self.design.derivatives(theta)
            complete = np.zeros((players, size))
            complete[:, own] = at.gradients
            complete[:, logits] = (np.eye(count)[kind] - types.shares)[1:]
            information[own, own] += np.tensordot(belongs, at.informations, 1)
            information -= complete.T * belongs @ complete
            scores += belongs[:, None] * complete
        information += scores.T @ scores

        inverse = _inverse(information)
        if players >= ENOUGH_CLUSTERS:
            meat = scores.T @ scores * players / (players - 1) + np.diag(precision)
            robust = inverse @ meat @ inverse
            # A type of a few players fits them so well that their scores understate its errors.
            few = np.append(types.shares.repeat(width), types.shares[1:]) * players < width + 1
            inverse = robust + inverse * np.outer(few, few)
        change = np.zeros((size + 1, size))
        change[thetas, thetas], change[logits, logits] = np.eye(count * width), share_slopes
        return change @ inverse @ change.T

    @cached_property
    def _players(self) -> list[Ints]:
        return [decisions for _, decisions in self.design.matrix.by_player()]

    def _start(self, count: int, near: Normal, rng: np.random.Generator) -> Types:
        """Each type is founded by a player drawn at random."""
        founders = rng.choice(len(self._players), count, replace=False)
        designs = (Design.of(self.design.matrix, self._players[founder]) for founder in founders)
        thetas = np.array([maximise(design, near).theta for design in designs])
        return self._expect(thetas, np.full(count, 1 / count))

    def _try_out(self, types: Types) -> Types:
        for _ in range(_TRIAL_STEPS):
            types = self._step(types)
        return types

    def _accelerate(self, types: Types, settled: float) -> Types:
        """SQUAREM acceleration of EM (Varadhan and Roland), which creeps where types overlap."""
        longest = 2.0
        for _ in range(_MOST_LEAPS):
            first = self._step(types)
            second = self._step(first)
            start, middle, end = map(self._as_point, (types, first, second))
            pace, bend = middle - start, end - 2 * middle + start
            length = np.clip(np.linalg.norm(pace) / (np.linalg.norm(bend) + 1e-300), 1, longest)
            leap = self._step(self._at_point(start + 2 * length * pace + length**2 * bend))
            is_sound = leap.log_posterior >= second.log_posterior
            longest = max(longest, 2 * length) if is_sound else max(length / 2, 2)
            earlier, types = types, leap if is_sound else second
            if types.log_posterior - earlier.log_posterior < settled * len(self._players):
                return types._replace(converged=True)
        return types

    def _step(self, types: Types) -> Types:
        thetas, sizes = types.thetas.copy(), np.diff(self.design.cells)
        for kind, belongs in enumerate(types.memberships.T):
            weighted = replace(self.design, weights=belongs.repeat(sizes))
            thetas[kind] = maximise(weighted, self.prior, thetas[kind], steps=1).theta
        members = types.memberships.sum(axis=0) + _FEWEST
        return self._expect(thetas, members / members.sum())

    def _as_point(self, types: Types) -> Floats:
        """All in log odds: a row for each type, with its share last."""
        return np.column_stack([types.thetas, np.log(types.shares)])

    def _at_point(self, point: Floats) -> Types:
        odds = np.exp(point[:, -1] - point[:, -1].max()) + _FEWEST
        return self._expect(point[:, :-1], odds / odds.sum())

    def _expect(self, thetas: Floats, shares: Floats) -> Types:
        joint = np.transpose([self.design.logliks(theta) for theta in thetas]) + np.log(shares)
        each = np.logaddexp.reduce(joint, axis=1)
        log_posterior = each.sum() - np.sum((thetas / self.prior.sd) ** 2) / 2
        return Types(thetas, shares, np.exp(joint - each[:, None]), each.sum(), log_posterior)


def _inverse(information: Floats) -> Floats:
    """Where types coincide or one is empty, a direction is flat, and gets a vast variance."""
    scale = np.sqrt(np.abs(information.diagonal()).clip(1e-300))
    sizes, directions = np.linalg.eigh(information / np.outer(scale, scale))
    inverse: Floats = directions / sizes.clip(1e-12) @ directions.T / np.outer(scale, scale)
    return inverse
