"""One player's posterior as a set of weighted particles: a sequential Monte Carlo sampler."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import expit

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.particle_kernels import Singles, log_likelihoods
from socialpref.inference.model.priors import LOG_PRECISION, LOGIT_SLIP, Normal

PARTICLES = 1024
MOST_FOR_PARTICLES = 10  # parties

_LEAST_EFFECTIVE = 0.35  # share of the particles, below which they are drawn afresh
_STRIDES = np.array([1.0, 0.6, 0.3])  # 1 proposes an independent draw, and less stays nearer
_ENOUGH_TRAVEL = 0.7
_MOST_MOVES = 8
_MOST_STAGES = 200
_HALVINGS = 0.5 ** np.arange(0, 40, 0.5)
_FURTHEST = 6.0  # prior standard deviations, for the two traits

# For some points: the log density that is already in the target, and that which is to be added.
Densities = Callable[[Floats], tuple[Floats, Floats]]


class ParticleSet:
    """A point is a direction, then the log precision and the logit slip rate in standard units.

    New evidence reweights the points. Where that would leave too few that count, it is let in by
    degrees, and between degrees the points are resampled and moved by Metropolis-Hastings.

    Attributes:
        log_evidence: The log probability of the moves seen, under the prior.
    """

    def __init__(self, prior: Normal, basis: Floats, rng: np.random.Generator) -> None:
        self._prior, self._rng = prior, rng
        self._basis = basis
        self._points = rng.standard_normal((self._basis.shape[1] + 2, PARTICLES))
        self._points[:-2] /= _lengths(self._points[:-2])
        self._weights = np.full(PARTICLES, 1 / PARTICLES)
        self._density = np.zeros(PARTICLES)
        self._seen: list[MenuGaps] = []
        self._thetas, self._slips = self._players(self._points)
        self.log_evidence = 0.0
        if np.isfinite(prior.sd).any():
            self._temper(self._log_prior(self._points), lambda at: (0 * at[0], self._log_prior(at)))
            self.log_evidence = 0.0

    @property
    def menus(self) -> MenuGaps:
        self._seen[:] = [MenuGaps.join(self._seen)]
        return self._seen[0]

    def extend(self, new: MenuGaps) -> int:
        """Learn from more moves. Returns how often the points had to be drawn afresh."""

        def densities(points: Floats) -> tuple[Floats, Floats]:
            players = self._players(points)
            old = log_likelihoods(self.menus, *players) if self._seen else 0
            return self._log_prior(points) + old, log_likelihoods(new, *players)

        stages = self._temper(log_likelihoods(new, self._thetas, self._slips), densities)
        self._seen.append(new)
        return stages

    def revise(self, anew: MenuGaps) -> int:
        """As :meth:`extend`, but ``anew`` takes the place of all the moves seen."""

        def densities(points: Floats) -> tuple[Floats, Floats]:
            players = self._players(points)
            old = log_likelihoods(self.menus, *players)
            return self._log_prior(points) + old, log_likelihoods(anew, *players) - old

        wanted = self._log_prior(self._points) + log_likelihoods(anew, self._thetas, self._slips)
        stages = self._temper(wanted - self._density, densities)
        self._seen[:] = [anew]
        return stages

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw θ, ``(count, entries)``, and the slip rate, by systematic resampling."""
        picked = rng.permutation(_systematic(self._weights, count, rng))
        return self._thetas.T[picked].astype(np.float64), self._slips[picked].astype(np.float64)

    def _log_prior(self, points: Floats) -> Floats:
        """Return the log prior relative to uniform directions, up to a constant."""
        mean, sd = self._prior
        if not (known := np.isfinite(sd)).any():
            return np.zeros(points.shape[1])
        some = (self._basis @ points[:-2])[known]
        some /= np.maximum(np.linalg.norm(some, axis=0), 1e-30)
        density: Floats = -0.5 * sd[known] ** -2 @ (some - mean[known, None]) ** 2
        return density

    def _players(self, points: Floats) -> tuple[Singles, Singles]:
        precision, slip = np.minimum(np.maximum(points[-2:], -_FURTHEST), _FURTHEST)
        thetas = self._basis @ points[:-2] * np.exp(LOG_PRECISION[0] + LOG_PRECISION[1] * precision)
        slips = expit(LOGIT_SLIP[0] + LOGIT_SLIP[1] * slip)
        return thetas.astype(np.float32), slips.astype(np.float32)

    def _temper(self, gain: Floats, densities: Densities) -> int:
        """Add ``gain`` to each point's log density, in as many stages as that takes."""
        done, old, stage = 0.0, self._density, 0
        while done < 1:
            shifted = gain - gain.max()
            for step in (1 - done) * _HALVINGS:
                weights = self._weights * np.exp(step * shifted)
                total = weights.sum()
                effective = total**2 / max(weights @ weights, 1e-300) / PARTICLES
                if effective > _LEAST_EFFECTIVE / 2 or stage >= _MOST_STAGES:
                    break
            self.log_evidence += float(np.log(total) + step * gain.max())
            self._weights, done = weights / total, 1.0 if step == 1 - done else done + step
            if done < 1 or effective < _LEAST_EFFECTIVE:
                old, gain = self._refresh(old, gain, done, densities)
                stage += 1
        self._density = old + gain
        return stage

    def _refresh(
        self, old: Floats, gain: Floats, power: float, densities: Densities
    ) -> tuple[Floats, Floats]:
        """Resample, and move the points under the log density ``old + power × gain``.

        Proposals come from a normal distribution fitted to the points. To make a patch of the
        sphere look normal, each direction is given a random length, about as spread as the patch.
        """
        rng, dimensions = self._rng, len(self._points) - 2
        picked = _systematic(self._weights, PARTICLES, rng)
        points, old, gain = self._points[:, picked], old[picked], gain[picked]
        scatter = 1 - np.sum(points[:-2].mean(axis=1) ** 2)
        thickness = min(np.sqrt(max(scatter, 1e-12) / dimensions), 0.4)

        log_lengths = thickness * rng.standard_normal(PARTICLES)
        stretched = np.vstack([points[:-2] * np.exp(log_lengths), points[-2:]])
        centre = stretched.mean(axis=1, keepdims=True)
        stretched -= centre
        shape = stretched @ stretched.T / PARTICLES
        root = np.linalg.cholesky(shape + np.diag(0.01 * shape.diagonal() + 1e-14)) * 1.1
        white = np.linalg.inv(root) @ stretched

        def excess(points: Floats, log_lengths: Floats, white: Floats) -> Floats:
            """The log prior of stretched points, minus that of the proposals' distribution."""
            squares = _squares(white) - _squares(points[-2:]) - (log_lengths / thickness) ** 2
            return squares / 2 - dimensions * log_lengths

        log_posterior = old + power * gain + excess(points, log_lengths, white)
        travel = 0.0
        for _ in range(_MOST_MOVES):
            stride = _STRIDES[rng.integers(len(_STRIDES), size=PARTICLES)]
            noise = rng.standard_normal(white.shape, dtype=np.float32)
            new_white = np.sqrt(1 - stride**2) * white + stride * noise
            proposed = centre + root @ new_white
            lengths = _lengths(proposed[:-2])
            proposed[:-2] /= lengths
            new_old, new_gain = densities(proposed)
            new_log_posterior = (
                new_old + power * new_gain + excess(proposed, np.log(lengths), new_white)
            )
            taken = new_log_posterior - log_posterior > -rng.standard_exponential(PARTICLES)
            points, white = np.where(taken, proposed, points), np.where(taken, new_white, white)
            old, gain = np.where(taken, new_old, old), np.where(taken, new_gain, gain)
            log_posterior = np.where(taken, new_log_posterior, log_posterior)
            travel += float(stride @ taken) / PARTICLES
            if travel > _ENOUGH_TRAVEL:
                break
        self._points, self._weights = points, np.full(PARTICLES, 1 / PARTICLES)
        self._thetas, self._slips = self._players(points)
        return old, gain


@cache
def basis(centred: tuple[bool, ...]) -> Floats:
    """Return orthonormal columns that span every θ whose ``centred`` entries sum to 0."""
    mask, identity = np.array(centred), np.eye(len(centred))
    if mask.sum() < 2:
        return identity
    spanning = np.delete(identity - np.outer(mask, mask) / mask.sum(), mask.nonzero()[0][-1], 1)
    return np.linalg.qr(spanning)[0].astype(np.float64)


def _systematic(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    marks = (np.arange(count) + rng.random()) / max(count, 1)
    return np.minimum(np.searchsorted(np.cumsum(weights), marks), len(weights) - 1)


def _squares(vectors: Floats) -> Floats:
    squares: Floats = np.einsum("dn,dn->n", vectors, vectors)
    return squares


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(_squares(vectors))
