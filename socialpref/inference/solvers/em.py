"""A finite mixture of logits: each player is of one type, and each type has its own θ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.parallel import shared_map
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import solve
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.inference.solvers.newton import maximise

_STARTS, _FINALISTS = 12, 3
_ENOUGH_PLAYERS, _ENOUGH_OPTIONS = 300, 1_000_000
_OPTIONS_WORTH_WORKERS = 800_000
_TRIAL_STEPS, _MOST_LEAPS = 6, 300
_NEARLY_SETTLED, _SETTLED = 1e-4, 1e-7  # a rise in the log posterior, for each player
_FOUNDER_PULL = 0.5  # the width of the prior on a start's θ, as a share of the weak prior's
_LOG_POSTERIOR = attrgetter("log_posterior")
_FEWEST = 1e-9  # players in a type, so that its share has a logarithm


class Types(NamedTuple):
    """K types and how P players fit them.

    Attributes:
        thetas: ``(K, m)``.
        odds: The log odds of each type, as coefficients on the players' ``traits``: ``(K, q)``.
        shares: Of the population: ``(K,)``.
        memberships: The probability that each player is of each type: ``(P, K)``.
    """

    thetas: Floats
    odds: Floats
    shares: Floats
    memberships: Floats
    loglik: float
    log_posterior: float
    converged: bool = False


@dataclass(frozen=True, eq=False)
class ExpectationMaximisation:
    """Finds the types from several starts.

    The design has one cell for each player, and the same columns in each.

    Attributes:
        traits: For each player, 1 and any covariates of their type, standardised: ``(P, q)``.
    """

    design: Design
    prior: Normal
    traits: Floats

    def find(self, count: int, rng: np.random.Generator) -> Types:
        """The best of several runs, with the commonest type first."""
        rough = self._thinned(rng)._best_start(count, rng)
        best = self._accelerate(self._expect(rough.thetas, rough.odds), _SETTLED)
        order = np.argsort(-best.shares, kind="stable")
        return best._replace(
            thetas=best.thetas[order],
            odds=best.odds[order] - best.odds[order[0]],
            shares=best.shares[order],
            memberships=best.memberships[:, order],
        )

    def covariance(self, types: Types) -> Floats:
        """Of each type's θ in turn the K shares and the later types' odds.

        It is clustered by player if there are enough. Information is Louis's: that of the complete
        data, less the variance of their score.
        """
        (count, width), players = types.thetas.shape, len(self._players)
        thetas, logits = slice(count * width), slice(count * width, None)
        chances, traits = np.exp(log_shares(self.traits, types.odds)), self.traits
        size = count * width + types.odds[1:].size  # The first type's log odds are fixed at 0.
        precision = np.append(np.tile(self.prior.sd**-2, count), np.tile(self._pull, count - 1))
        information, scores = np.diag(precision), np.zeros((players, size))
        information[logits, logits] += self._odds_information(chances)
        for kind, (theta, belongs) in enumerate(
            zip(types.thetas, types.memberships.T, strict=True)
        ):
            own = slice(kind * width, (kind + 1) * width)
            at = self.design.derivatives(theta)
            complete = np.zeros((players, size))
            complete[:, own] = at.gradients
            complete[:, logits] = (
                (np.eye(count)[kind] - chances)[:, 1:, None] * traits[:, None]
            ).reshape(players, -1)
            information[own, own] += np.tensordot(belongs, at.informations, 1)
            information -= complete.T * belongs @ complete
            scores += belongs[:, None] * complete
        information += scores.T @ scores

        inverse = _inverse(information)
        if players >= ENOUGH_CLUSTERS:
            meat = scores.T @ scores * players / (players - 1) + np.diag(precision)
            robust = inverse @ meat @ inverse
            # A type of a few players fits them so well that their scores understate its errors.
            sizes = np.append(types.shares.repeat(width), types.shares[1:].repeat(traits.shape[1]))
            few = sizes * players < width + 1
            inverse = robust + inverse * np.outer(few, few)
        by_odds = np.einsum("pkl,pq->klq", _slopes(chances)[:, :, 1:], traits) / players
        of_shares = np.zeros((count, size))
        of_shares[:, logits] = by_odds.reshape(count, -1)
        change = np.vstack([np.eye(size)[thetas], of_shares, np.eye(size)[logits]])
        return np.asarray(change @ inverse @ change.T)

    @cached_property
    def _pull(self) -> Floats:
        """The precision of the prior on one type's odds. Only covariates have any."""
        return np.append(0, Normal.weak(self.traits.shape[1] - 1).sd ** -2)

    def _odds_information(self, chances: Floats) -> Floats:
        slopes, size = _slopes(chances)[:, 1:, 1:], (chances.shape[1] - 1) * len(self._pull)
        information: Floats = np.einsum(
            "pkl,pq,pr->kqlr", slopes, self.traits, self.traits, optimize=True
        )
        return information.reshape(size, size)

    def _better_odds(self, types: Types) -> Floats:
        if self.traits.shape[1] == 1:
            return np.asarray(np.log(types.memberships.sum(axis=0) + _FEWEST)[:, None])
        odds, chances = types.odds - types.odds[0], np.exp(log_shares(self.traits, types.odds))
        slope = ((types.memberships - chances).T @ self.traits - self._pull * odds)[1:]
        ridge = np.diag(np.tile(self._pull + _FEWEST, len(slope)))
        step = solve(self._odds_information(chances) + ridge, slope.ravel())
        odds[1:] += step.reshape(slope.shape) / abs(step).max(initial=1)
        return np.asarray(odds)

    @cached_property
    def _players(self) -> list[Ints]:
        return [decisions for _, decisions in self.design.matrix.by_player()]

    def _thinned(self, rng: np.random.Generator) -> "ExpectationMaximisation":
        """Of a great crowd, enough players to tell a good start from a bad one."""
        design, players = self.design, len(self._players)
        enough = max(_ENOUGH_PLAYERS, players * _ENOUGH_OPTIONS // design.options)
        if players <= enough:
            return self
        drawn = np.sort(rng.choice(players, enough, replace=False))
        matrix = design.matrix.part(rows_of(design.cells, drawn))
        return replace(
            self, design=Design.of(matrix, clusters=matrix.player), traits=self.traits[drawn]
        )

    def _best_start(self, count: int, rng: np.random.Generator) -> Types:
        weak = Normal.weak(self.design.size)
        pooled = maximise(self.design, weak).theta
        near = weak._replace(mean=pooled, sd=_FOUNDER_PULL * weak.sd)
        starts = [self._start(count, near, rng) for _ in range(_STARTS if count > 1 else 1)]
        trials = sorted(self._each(self._try_out, starts), key=_LOG_POSTERIOR)
        nearly = partial(self._accelerate, settled=_NEARLY_SETTLED)
        finalists = self._each(nearly, trials[-_FINALISTS:])
        return max(finalists, key=_LOG_POSTERIOR)

    def _each(self, run: Callable[[Types], Types], starts: list[Types]) -> Iterator[Types]:
        if self.design.options < _OPTIONS_WORTH_WORKERS:
            return map(run, starts)
        return shared_map(run, starts, len(starts))

    def _start(self, count: int, near: Normal, rng: np.random.Generator) -> Types:
        """Each type is founded by a player drawn at random."""
        founders = rng.choice(len(self._players), count, replace=False)
        designs = (Design.of(self.design.matrix, self._players[founder]) for founder in founders)
        thetas = np.array([maximise(design, near).theta for design in designs])
        return self._expect(thetas, np.zeros((count, self.traits.shape[1])))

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
        return self._expect(thetas, self._better_odds(types))

    def _as_point(self, types: Types) -> Floats:
        """All in log odds: a row for each type, with its own odds last."""
        return np.column_stack([types.thetas, types.odds])

    def _at_point(self, point: Floats) -> Types:
        return self._expect(point[:, : self.design.size], point[:, self.design.size :])

    def _expect(self, thetas: Floats, odds: Floats) -> Types:
        odds = odds - np.logaddexp.reduce(odds[:, 0]) * np.eye(1, odds.shape[1])
        odds[:, 0] = odds[:, 0].clip(np.log(_FEWEST))
        before = log_shares(self.traits, odds)
        joint = np.transpose([self.design.logliks(theta) for theta in thetas]) + before
        each = np.logaddexp.reduce(joint, axis=1)
        penalty = np.sum((thetas / self.prior.sd) ** 2) + np.sum(self._pull * (odds - odds[0]) ** 2)
        shares, memberships = np.exp(before).mean(axis=0), np.exp(joint - each[:, None])
        return Types(thetas, odds, shares, memberships, each.sum(), each.sum() - penalty / 2)


def log_shares(traits: Floats, odds: Floats) -> Floats:
    """The log probability of each type, for people of whom only these traits are known."""
    logits = traits @ odds.T
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def _slopes(chances: Floats) -> Floats:
    """Each player's softmax Jacobian: ``(P, K, K)``."""
    return chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None])


def _inverse(information: Floats) -> Floats:
    """Where types coincide or one is empty, a direction is flat, and gets a vast variance."""
    scale = np.sqrt(np.abs(information.diagonal()).clip(1e-300))
    sizes, directions = np.linalg.eigh(information / np.outer(scale, scale))
    inverse: Floats = directions / sizes.clip(1e-12) @ directions.T / np.outer(scale, scale)
    return inverse
