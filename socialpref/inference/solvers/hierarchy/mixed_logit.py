"""A mixed logit: each player's coefficients are a draw from one multivariate normal.

The players are integrated out by adaptive importance sampling. A round draws points around each
player's posterior, and then moves the population as far as reweighting those points can vouch for.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import Normal
from socialpref.inference.model.spread import Spread
from socialpref.inference.solvers.hierarchy.numerics import (
    jacobian,
    normal_points,
    positive_inverse,
    softmax,
)
from socialpref.inference.solvers.newton import maximise

POINTS = 256  # for each player
_EARLY_POINTS = 64
_WIDER = 1.25  # than the posterior, so that the points reach its tails
_MOST_ROUNDS = 24
_REACH = 0.7  # of one round, in standard units or log deviations
_NEAR, _SETTLED = 0.25, 0.3  # a move in those units; a move in standard errors
_MODE_STEPS = 25
_LEAST_CURVATURE = 0.02


class Sample(NamedTuple):
    """K points for each of P players, in their n own coefficients; f more are shared by all.

    A change δ in the shared ones is mostly undone by a change −Aδ in a player's own. So the points
    follow it, and what is left of its effect on the likelihood is taken to be quadratic.

    Attributes:
        points: ``(K, P, n)``.
        logs: The log likelihood at each, less the log density with which it was drawn: ``(K, P)``.
        shared: Where they were drawn: ``(f,)``.
        follow: A: ``(P, n, f)``.
        slopes: What is left of the gradient: ``(K, P, f)``.
        curvature: And of the information, for all the players together: ``(f, f)``.
    """

    points: Floats
    logs: Floats
    shared: Floats
    follow: Floats
    slopes: Floats
    curvature: Floats


class Weighed(NamedTuple):
    """A sample under one population: its points, their posterior weights, and the log evidence."""

    points: Floats
    weights: Floats
    loglik: float

    @property
    def means(self) -> Floats:
        return np.asarray(np.einsum("kp,kpn->pn", self.weights, self.points))

    @property
    def covariances(self) -> Floats:
        offsets = (self.points - self.means).transpose(1, 0, 2)
        return np.asarray((offsets * self.weights.T[:, :, None]).transpose(0, 2, 1) @ offsets)


@dataclass(frozen=True, eq=False)
class MixedLogit:
    """The population ψ is the mean of all of θ, and then the free numbers of ``spread``.

    Attributes:
        design: With one cell for each player, and all the columns in each.
        own, shared: The entries of θ that differ between players, and those that do not.
        prior: On the mean.
    """

    design: Design
    own: Ints
    shared: Ints
    spread: Spread
    prior: Normal

    def fit(self) -> tuple[Floats, Floats, Sample, bool]:
        """ψ's mode, its covariance, the last sample, and whether the search settled."""
        from scipy.optimize import Bounds, minimize

        psi = np.append(maximise(self.design, self.prior).theta, np.zeros(self.spread.size))
        around, count, is_settled = self.laplace(psi), _EARLY_POINTS, False
        rounds_in_full = 0
        for round_ in range(_MOST_ROUNDS):
            sample = self.draw(psi, around, count)
            box = Bounds(psi - _REACH, psi + _REACH)
            found = minimize(
                self._loss,
                psi,
                (sample,),
                "L-BFGS-B",
                jac=True,
                bounds=box,
                options={"maxiter": 25},
            )
            # Reweighting overshoots a little, so later rounds meet it halfway.
            move, damping = found.x - psi, 0.5 if rounds_in_full else 1.0
            psi, rounds_in_full = psi + damping * move, rounds_in_full + (count == POINTS)
            around = self.refined(psi, sample)
            if count == POINTS or round_ == _MOST_ROUNDS - 1:
                curvature = jacobian(lambda at: self._loss(at, sample)[1], psi)  # noqa: B023
                covariance = positive_inverse(curvature, _LEAST_CURVATURE)
                if is_settled := all(move**2 < _SETTLED**2 * covariance.diagonal()):
                    break
            elif abs(move).max() < _NEAR or round_ >= _MOST_ROUNDS // 2:
                count = POINTS
        return psi, covariance, sample, is_settled

    def laplace(self, psi: Floats) -> tuple[Floats, Floats]:
        """Each player's mode and the covariance there, by Newton's method for all at once."""
        mean, precision = (
            psi[self.own],
            np.linalg.inv(self.spread.covariance(psi[self.design.size :])),
        )
        modes, strides = np.tile(mean, (self._players, 1)), np.ones((self._players, 1))
        best, steps = np.full(self._players, -np.inf), 0 * modes
        curvatures = np.tile(precision, (self._players, 1, 1))
        for _ in range(_MODE_STEPS):
            tried = modes + strides * steps
            at, pulls = self.design.at_cells(self.thetas(psi, tried)), (tried - mean) @ precision
            logs = at.logliks - np.sum(pulls * (tried - mean), axis=1) / 2
            rose = logs >= best
            modes[rose], best[rose] = tried[rose], logs[rose]
            curvatures[rose] = at.informations[np.ix_(rose, self.own, self.own)] + precision
            slopes = (at.gradients[:, self.own] - pulls)[rose, :, None]
            steps[rose] = np.linalg.solve(curvatures[rose], slopes)[..., 0]
            strides = np.where(
                rose[:, None], 1 / abs(steps).max(axis=1, keepdims=True).clip(1), strides / 2
            )
        return modes, np.linalg.inv(curvatures)

    def refined(self, psi: Floats, sample: Sample) -> tuple[Floats, Floats]:
        """Each player's posterior moments, eked out by Laplace's where few points carry weight."""
        weighed, (modes, curved) = self.weigh(psi, sample), self.laplace(psi)
        trust = 1 / (1 + 2 * len(self.own) * np.sum(weighed.weights**2, axis=0))[:, None]
        means = trust * weighed.means + (1 - trust) * modes
        return means, trust[..., None] * weighed.covariances + (1 - trust[..., None]) * curved

    def draw(self, psi: Floats, around: tuple[Floats, Floats], count: int = POINTS) -> Sample:
        own, shared, (means, covariances) = self.own, self.shared, around
        roots = np.linalg.cholesky(covariances) * _WIDER ** min(1, 4 / len(own))
        # Each player's points are turned another way, so that their errors cancel.
        turns = np.linalg.qr(np.random.default_rng(0).standard_normal(roots.shape))[0]
        standard = normal_points(max(count, 2 ** (4 * len(own)).bit_length()), len(own))
        points = means + np.einsum("pnm,km->kpn", roots @ turns, standard, optimize=True)
        logs = np.sum(standard**2, axis=1)[:, None] / 2 + np.linalg.slogdet(roots)[1]
        information = self.design.at_cells(self.thetas(psi, means)).informations
        across = information[:, own[:, None], shared]
        follow = np.linalg.pinv(information[:, own[:, None], own], 1e-9, hermitian=True) @ across
        curvature = information[:, shared[:, None], shared] - across.transpose(0, 2, 1) @ follow
        slopes = np.zeros((*logs.shape, len(shared)))
        is_within = abs(curvature).max(initial=0) > 1e-6  # Some covariate varies within a player.
        for index, each in enumerate(points):
            at = self.design.at_cells(self.thetas(psi, each), derivatives=bool(is_within))
            logs[index] += at.logliks
            if is_within:
                slopes[index] = at.gradients[:, shared] - np.einsum(
                    "pn,pnf->pf", at.gradients[:, own], follow
                )
        return Sample(
            points, logs - np.log(len(points)), psi[shared], follow, slopes, curvature.sum(axis=0)
        )

    def weigh(self, psi: Floats, sample: Sample) -> Weighed:
        change, root = psi[self.shared] - sample.shared, self.spread.root(psi[self.design.size :])
        points = sample.points - sample.follow @ change
        standard = (points - psi[self.own]) @ np.linalg.inv(root).T
        logs = (
            sample.logs + sample.slopes @ change - np.einsum("kpn,kpn->kp", standard, standard) / 2
        )
        weights, totals = softmax(logs)
        loglik = (
            np.sum(totals - np.log(root.diagonal()).sum()) - change @ sample.curvature @ change / 2
        )
        return Weighed(points, weights, float(loglik))

    def thetas(self, psi: Floats, own: Floats) -> Floats:
        """All of θ, for some values of the own coefficients."""
        thetas = np.tile(psi[: self.design.size], (*own.shape[:-1], 1))
        thetas[..., self.own] = own
        return thetas

    @cached_property
    def _players(self) -> int:
        return len(self.design.slots)

    def _loss(self, psi: Floats, sample: Sample) -> tuple[float, Floats]:
        """Minus the log posterior, and its gradient by Fisher's identity."""
        weighed, (mean, free) = self.weigh(psi, sample), np.split(psi, [self.design.size])
        offsets = weighed.points - mean[self.own]
        weighted = offsets * weighed.weights[..., None]
        pulls = weighted.sum(axis=0) @ np.linalg.inv(self.spread.covariance(free))
        standard = (mean - self.prior.mean) / self.prior.sd
        slope = -standard / self.prior.sd
        slope[self.own] += pulls.sum(axis=0)
        slope[self.shared] += (
            np.einsum("pn,pnf->f", pulls, sample.follow)
            + np.tensordot(weighed.weights, sample.slopes, 2)
            - sample.curvature @ (mean[self.shared] - sample.shared)
        )
        squares = np.tensordot(weighted, offsets, ((0, 1), (0, 1)))
        value = weighed.loglik - standard @ standard / 2 + self.spread.log_prior(free)
        return -float(value), -np.append(slope, self.spread.slope(free, squares, self._players))
