"""A mixed logit: each player's coefficients are a draw from one multivariate normal.

The players are integrated out by adaptive importance sampling. A round draws points around each
player's posterior, and then moves the population as far as reweighting those points can vouch for.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, approx_fprime, minimize
from scipy.special import softmax

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import FIXED_SD, MultivariateNormal, Normal
from socialpref.inference.model.spread import Spread
from socialpref.inference.model.stack import DesignStack
from socialpref.inference.solvers.hierarchy.control_variate import StandIn
from socialpref.inference.solvers.hierarchy.numerics import NUDGE, normal_points, positive_inverse
from socialpref.inference.solvers.newton import maximise

POINTS = 256  # for each player
_EARLY_POINTS = 64
_WIDER = 1.25  # than the posterior, so that the points reach its tails
_MOST_ROUNDS = 24
_REACH = 0.7  # of one round, in standard units or log deviations
_NEAR, _SETTLED = 0.25, 0.3  # a move in those units; a move in standard errors
_MODE_STEPS = 25
_LEAST_CURVATURE = 0.02


class ImportanceSample(NamedTuple):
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
        stand_in_logs: As ``logs``, for the control variate ``stand_in``.
    """

    points: Floats
    logs: Floats
    shared: Floats
    follow: Floats
    slopes: Floats
    curvature: Floats
    stand_in: StandIn
    stand_in_logs: Floats


class Weighed(NamedTuple):
    """A sample under one population: its points, their posterior weights, and the log evidence.

    Attributes:
        means: Each player's posterior mean: ``(P, n)``.
        squares: The expected Σ x xᵀ over the players, where x is θ less the population's mean.
    """

    points: Floats
    weights: Floats
    loglik: float
    means: Floats
    squares: Floats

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

    def fit(self) -> tuple[Floats, Floats, ImportanceSample, bool]:
        """Return ψ's mode, its covariance, the last sample, and whether the search settled."""
        psi = np.append(maximise(self.design, self.prior).theta, np.zeros(self.spread.size))
        around, count, is_settled = self.laplace(psi), _EARLY_POINTS, False
        rounds_in_full, move = 0, 0 * psi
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
            has_turned, move = (found.x - psi) @ move < 0, found.x - psi
            damping = 0.5 if rounds_in_full or has_turned else 1.0
            psi, rounds_in_full = psi + damping * move, rounds_in_full + (count == POINTS)
            around = self.refined(psi, sample)
            if count == POINTS or round_ == _MOST_ROUNDS - 1:
                curvature = approx_fprime(psi, self._loss_gradient, NUDGE, sample)
                covariance = positive_inverse(curvature, _LEAST_CURVATURE)
                if is_settled := all(move**2 < _SETTLED**2 * covariance.diagonal()):
                    break
            elif abs(move).max() < _NEAR or round_ >= _MOST_ROUNDS // 2:
                count = POINTS
        return psi, covariance, sample, is_settled

    def laplace(self, psi: Floats) -> tuple[Floats, Floats]:
        """Return the mode of each player's own coefficients, and the covariance there."""
        size, own = self.design.size, np.ix_(self.own, self.own)
        precision = np.eye(size) / FIXED_SD**2  # This holds the shared coefficients where they are.
        precision[own] = np.linalg.inv(self.spread.covariance(psi[size:]))
        prior = MultivariateNormal(
            np.tile(psi[:size], (self._players, 1)), np.tile(precision, (self._players, 1, 1))
        )
        mode = maximise(DesignStack.of_cells(self.design), prior, steps=_MODE_STEPS)
        curvatures = prior.posterior_precision(mode.at.informations)
        return mode.theta[:, self.own], np.linalg.inv(curvatures[:, *own])

    def refined(self, psi: Floats, sample: ImportanceSample) -> tuple[Floats, Floats]:
        """Return each player's posterior mean and covariance.

        They lean toward Laplace's approximation where few of the sample's points carry weight.
        """
        weighed, (modes, curved) = self.weigh(psi, sample), self.laplace(psi)
        trust = 1 / (1 + 2 * len(self.own) * np.sum(weighed.weights**2, axis=0))[:, None]
        means = trust * weighed.means + (1 - trust) * modes
        return means, trust[..., None] * weighed.covariances + (1 - trust[..., None]) * curved

    def draw(
        self, psi: Floats, around: tuple[Floats, Floats], count: int = POINTS
    ) -> ImportanceSample:
        """Draw each player's points from a normal a little wider than ``around`` describes."""
        own, shared, (means, covariances) = self.own, self.shared, around
        roots = np.linalg.cholesky(covariances) * _WIDER ** min(1, 4 / len(own))
        # Each player's points are turned another way, so that their errors cancel.
        turns = np.linalg.qr(np.random.default_rng(0).standard_normal(roots.shape))[0]
        standard = normal_points(max(count, 2 ** (4 * len(own)).bit_length()), len(own))
        points = means + np.einsum("pnm,km->kpn", roots @ turns, standard, optimize=True)
        logs = np.sum(standard**2, axis=1)[:, None] / 2 + np.linalg.slogdet(roots)[1]
        logs -= np.log(len(points))
        _, gradient, information = self.design.at_cells(self.thetas(psi, means))
        local = StandIn(means, gradient[:, own], information[:, own[:, None], own])
        across = information[:, own[:, None], shared]
        follow = np.linalg.pinv(local.informations, 1e-9, hermitian=True) @ across
        curvature = information[:, shared[:, None], shared] - across.transpose(0, 2, 1) @ follow
        logliks, slopes = np.zeros(logs.shape), np.zeros((*logs.shape, len(shared)))
        is_within = abs(curvature).max(initial=0) > 1e-6  # Some covariate varies within a player.
        for index, each in enumerate(points):
            at = self.design.at_cells(self.thetas(psi, each), derivatives=bool(is_within))
            logliks[index] = at.logliks
            if is_within:
                slopes[index] = at.gradients[:, shared] - np.einsum(
                    "pn,pnf->pf", at.gradients[:, own], follow
                )
        root = self.spread.root(psi[self.design.size :])
        priors = -np.sum(((points - psi[own]) @ np.linalg.inv(root).T) ** 2, axis=2) / 2
        stand_in = StandIn.giving(means, covariances, psi[own], root).or_closer(
            local, points, logliks, softmax(logs + logliks + priors, axis=0)
        )
        return ImportanceSample(
            points,
            logs + logliks,
            psi[shared],
            follow,
            slopes,
            curvature.sum(axis=0),
            stand_in,
            logs + stand_in.logs(points),
        )

    def weigh(self, psi: Floats, sample: ImportanceSample) -> Weighed:
        """Reweight a sample for the population ψ."""
        change, root = psi[self.shared] - sample.shared, self.spread.root(psi[self.design.size :])
        mean, moved = psi[self.own], sample.follow @ change
        points = sample.points - moved
        offsets = points - mean
        standard = offsets @ np.linalg.inv(root).T
        priors = -np.einsum("kpn,kpn->kp", standard, standard) / 2
        weights, totals = _normalised(sample.logs + sample.slopes @ change + priors)
        rough_weights, rough_totals = _normalised(sample.stand_in_logs + priors)
        exact_totals, shifts, covariances = sample.stand_in.integrated(mean + moved, root)
        loglik = (
            np.sum(totals - rough_totals + exact_totals) - change @ sample.curvature @ change / 2
        )
        weighted = offsets * (weights - rough_weights)[..., None]
        squares = np.tensordot(weighted, offsets, ((0, 1), (0, 1)))
        squares += shifts.T @ shifts + covariances.sum(axis=0)
        return Weighed(points, weights, float(loglik), mean + shifts + weighted.sum(0), squares)

    def thetas(self, psi: Floats, own: Floats) -> Floats:
        """Complete some values of the own coefficients with the shared ones."""
        thetas = np.tile(psi[: self.design.size], (*own.shape[:-1], 1))
        thetas[..., self.own] = own
        return thetas

    @property
    def _players(self) -> int:
        return len(self.design.slots)

    def _loss_gradient(self, psi: Floats, sample: ImportanceSample) -> Floats:
        return self._loss(psi, sample)[1]

    def _loss(self, psi: Floats, sample: ImportanceSample) -> tuple[float, Floats]:
        """Return minus the log posterior, and its gradient by Fisher's identity."""
        weighed, (mean, free) = self.weigh(psi, sample), np.split(psi, [self.design.size])
        pulls = (weighed.means - mean[self.own]) @ np.linalg.inv(self.spread.covariance(free))
        standard = (mean - self.prior.mean) / self.prior.sd
        slope = -standard / self.prior.sd
        slope[self.own] += pulls.sum(axis=0)
        slope[self.shared] += (
            np.einsum("pn,pnf->f", pulls, sample.follow)
            + np.tensordot(weighed.weights, sample.slopes, 2)
            - sample.curvature @ (mean[self.shared] - sample.shared)
        )
        value = weighed.loglik - standard @ standard / 2 + self.spread.log_prior(free)
        return -float(value), -np.append(
            slope, self.spread.slope(free, weighed.squares, self._players)
        )


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Return each player's weights, and the log of their total, without a second exponential."""
    weights = softmax(logs, axis=0)
    return weights, logs.max(axis=0) - np.log(weights.max(axis=0))
