"""The posterior of a player who met too many others for particles: normal, about its mode."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.roles import Role
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.menus import Menus
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Normal
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.covariance import errors
from socialpref.inference.solvers.newton import Optimum, maximise

_MOST_ROUNDS = 40
_SETTLED = 0.01  # a round's rise in the log likelihood
_PRIOR_SLIPS, _PRIOR_MOVES = 0.3, 5.0
_FIRST_SCALE, _LEAST_SCALE = 3.0, 1.0


class Mode(NamedTuple):
    theta: Floats
    slip: float
    covariance: Covariance
    log_posterior: float


class Laplace:
    """Expectation-maximisation over which moves were slips, and which menu each was taken from.

    Each weight has a normal prior, whose width is that of the row at the player's typical table.
    It has the methods of a ``ParticleSet``, and fits again only when it is asked for something.
    """

    def __init__(self, prior: Normal) -> None:
        self._prior = prior
        self._seen: list[Menus] = []

    @property
    def menus(self) -> Menus:
        self._seen[:] = [Menus.join(self._seen)]
        return self._seen[0]

    @property
    def log_evidence(self) -> float:
        """Up to a term that is much the same at every depth."""
        return self.mode.log_posterior

    def extend(self, new: Menus) -> int:
        self._seen.append(new)
        self.__dict__.pop("mode", None)
        return 0

    def revise(self, anew: Menus) -> int:
        self._seen.clear()
        return self.extend(anew)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        theta, slip, covariance, _ = self.mode
        noise = rng.standard_normal((count, len(theta))) * np.sqrt(covariance.diagonal())
        return theta + noise, np.full(count, slip)

    @cached_property
    def mode(self) -> Mode:
        size = len(self._prior.mean)
        if not self._seen:
            prior = self._normal(_FIRST_SCALE)
            return Mode(prior.mean, _PRIOR_SLIPS / _PRIOR_MOVES, np.diag(prior.sd**2), 0.0)
        menus = self.menus
        design, lengths = _design(menus, size), np.diff(menus.firsts)
        options = design.matrix
        seatings = np.bincount(menus.slots.ravel(), minlength=size) / menus.slots.size
        prior, slip, loglik = self._normal(_FIRST_SCALE), 0.1, -np.inf
        theta = prior.mean
        for _ in range(_MOST_ROUNDS):
            soft = np.exp(log_probabilities(options, theta[options.parties])[options.taken])
            meant = (1 - slip) * menus.shares * soft
            total = np.add.reduceat(meant, menus.firsts[:-1]) + slip / menus.moves
            weights = meant / total.repeat(lengths)
            last, loglik = loglik, float(np.log(total).sum())
            if abs(loglik - last) < _SETTLED:
                break
            slip = (len(total) - weights.sum() + _PRIOR_SLIPS) / (len(total) + _PRIOR_MOVES)
            theta = maximise(replace(design, weights=weights), prior, theta, steps=2).theta
            prior = self._normal(max(float(np.sqrt(seatings @ theta**2)), _LEAST_SCALE))
        log_posterior = loglik - float(
            np.sum(((theta - prior.mean) / prior.sd) ** 2 / 2 + np.log(prior.sd))
        )
        return Mode(theta, slip, _covariance(menus, design, weights, prior, theta), log_posterior)

    def _normal(self, scale: float) -> Normal:
        mean, sd = self._prior
        length = 2 * scale  # of a row of four
        return Normal(length * mean, np.minimum(scale, length * sd))


def _covariance(
    menus: Menus, design: Design, weights: Floats, prior: Normal, theta: Floats
) -> Covariance:
    """By Louis's identity: the information, less what not knowing the slips and menus takes."""
    singly = design.by_decision().derivatives(theta)
    pulls = weights[:, None] * singly.gradients
    known = weights[:, None, None] * singly.informations
    known -= pulls[:, :, None] * singly.gradients[:, None, :]
    whole = np.add.reduceat(pulls, menus.firsts[:-1])
    known[menus.firsts[:-1]] += whole[:, :, None] * whole[:, None, :]
    sizes, directions = np.linalg.eigh(np.add.reduceat(known, design.cells[:-1]))
    by_cell = (directions * sizes.clip(0)[:, None, :]) @ directions.transpose(0, 2, 1)
    at = singly._replace(informations=by_cell)
    return errors(design, prior, Optimum(theta, at, 0.0)).covariance


def _design(menus: Menus, size: int) -> Design:
    """Each menu as a decision of its own, with a parameter for every entry of θ, tested or not."""
    places = np.where(menus.gaps.any(axis=1), -1, np.arange(len(menus.gaps)))
    chosen = np.maximum.reduceat(places, menus.starts[:-1]) - menus.starts[:-1]
    matrix = Model().matrix(Choices.from_arrays(menus.gaps, chosen, sizes=np.diff(menus.starts)))
    parties, names = menus.slots.repeat(np.diff(menus.firsts), 0), tuple(map(str, range(size)))
    roles = (Role.PARTY,) * size
    matrix = replace(matrix, counts=menus.counts, parties=parties, columns=names, roles=roles)
    design = Design.of(matrix)
    slots = design.targets[design.slots]
    return replace(design, targets=np.arange(size), units=np.ones(size), slots=slots)
