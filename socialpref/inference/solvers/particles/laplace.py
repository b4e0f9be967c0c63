"""The posterior of a player who met too many others for particles: normal, about its mode."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import PLAIN_FIELDS
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.objective import Weighted
from socialpref.inference.model.priors import Normal
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.covariance import inverse_information
from socialpref.inference.solvers.newton import maximise

_MOST_ROUNDS = 40
_SETTLED = 0.01  # a round's rise in the log likelihood
_PRIOR_SLIPS, _PRIOR_MOVES = 0.3, 5.0
_FIRST_SCALE, _LEAST_SCALE = 3.0, 1.0


class SlipMode(NamedTuple):
    """The mode of θ and the slip rate.

    Attributes:
        weights: For each menu, the probability that its move was a deliberate choice from it.
    """

    theta: Floats
    slip: float
    log_posterior: float
    prior: Normal
    weights: Floats


class Laplace:
    """Expectation-maximisation over which moves were slips, and which menu each was taken from.

    Each weight has a normal prior, whose width is that of the row at the player's typical table.
    It has the methods of a ``ParticleSet``, and fits again only when it is asked for something.
    """

    def __init__(self, prior: Normal) -> None:
        self._prior = prior
        self._seen: list[MenuGaps] = []

    @property
    def menus(self) -> MenuGaps:
        self._seen[:] = [MenuGaps.join(self._seen)]
        return self._seen[0]

    @property
    def log_evidence(self) -> float:
        """The log evidence, less a term that is much the same at every depth."""
        return self.mode.log_posterior

    def extend(self, new: MenuGaps) -> int:
        self._seen.append(new)
        for stale in "mode", "covariance":
            vars(self).pop(stale, None)
        return 0

    def revise(self, anew: MenuGaps) -> int:
        self._seen.clear()
        return self.extend(anew)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        theta, slip, *_ = self.mode
        noise = rng.standard_normal((count, len(theta))) * np.sqrt(self.covariance.diagonal())
        return theta + noise, np.full(count, slip)

    @cached_property
    def mode(self) -> SlipMode:
        size = len(self._prior.mean)
        if not self._seen:
            prior = self._normal(_FIRST_SCALE)
            return SlipMode(prior.mean, _PRIOR_SLIPS / _PRIOR_MOVES, 0.0, prior, np.empty(0))
        menus = self.menus
        design, lengths = _design(menus, size), np.diff(menus.firsts)
        seatings = np.bincount(menus.slots.ravel(), minlength=size) / menus.slots.size
        prior, slip, loglik = self._normal(_FIRST_SCALE), 0.1, -np.inf
        found = maximise(design, prior, prior.mean, steps=0)
        for _ in range(_MOST_ROUNDS):
            meant = (1 - slip) * menus.shares * np.exp(found.at.logliks)
            total = np.add.reduceat(meant, menus.firsts[:-1]) + slip / menus.moves
            weights = meant / total.repeat(lengths)
            last, loglik = loglik, float(np.log(total).sum())
            if abs(loglik - last) < _SETTLED:
                break
            slip = (len(total) - weights.sum() + _PRIOR_SLIPS) / (len(total) + _PRIOR_MOVES)
            found = maximise(Weighted(design, weights), prior, found, steps=1)
            prior = self._normal(max(float(np.sqrt(seatings @ found.theta**2)), _LEAST_SCALE))
        log_posterior = loglik + float(prior.log_density(found.theta) - np.log(prior.sd).sum())
        return SlipMode(found.theta, slip, log_posterior, prior, weights)

    @cached_property
    def covariance(self) -> Covariance:
        return _covariance(self.menus, self.mode) if self._seen else np.diag(self.mode.prior.sd**2)

    def _normal(self, scale: float) -> Normal:
        """Turn the prior on a unit row into one on θ, whose entries are about ``scale`` long."""
        mean, sd = self._prior
        length = 2 * scale  # of a row of four
        return Normal(length * mean, np.minimum(scale, length * sd))


def _covariance(menus: MenuGaps, mode: SlipMode) -> Covariance:
    """Invert the observed information: the complete less the missing (Louis, 1982)."""
    design = _design(menus, len(mode.theta))
    singly = design.derivatives(mode.theta)
    pulls = mode.weights[:, None] * singly.gradients
    known = mode.weights[:, None, None] * singly.informations
    known -= pulls[:, :, None] * singly.gradients[:, None, :]
    whole = np.add.reduceat(pulls, menus.firsts[:-1])
    known[menus.firsts[:-1]] += whole[:, :, None] * whole[:, None, :]
    tables = np.flatnonzero(np.diff(design.slots, axis=0, prepend=-1).any(axis=1))
    sizes, directions = np.linalg.eigh(np.add.reduceat(known, tables))
    by_table = (directions * sizes.clip(0)[:, None, :]) @ directions.transpose(0, 2, 1)
    return inverse_information(replace(design, slots=design.slots[tables]), mode.prior, by_table)


def _design(menus: MenuGaps, size: int) -> Design:
    """Make each menu a decision and a cell. θ keeps all its entries, whether tested or not."""
    slots, each = menus.slots.repeat(np.diff(menus.firsts), 0), np.arange(len(menus.starts))
    places = np.where(menus.gaps.any(axis=1), -1, np.arange(len(menus.gaps)))
    unused: Any = dict.fromkeys(("before", "player", "game", "choosers", *PLAIN_FIELDS))
    unused["chosen"] = np.maximum.reduceat(places, menus.starts[:-1]) - menus.starts[:-1]
    options = {"starts": menus.starts, "values": menus.gaps, "counts": menus.counts}
    matrix = ModelMatrix(**(unused | options), parties=slots, players=(), columns=(), roles=())
    return Design(matrix, each[:-1], np.arange(size), np.ones(size), each, slots, 0 * each[:-1])
