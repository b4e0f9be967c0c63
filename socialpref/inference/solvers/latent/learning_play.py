"""Learning what all games share without knowing any game's split, and then reading each split."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import LOGIT_SLIP, WEAK_SD, Normal
from socialpref.inference.model.sides import SplitDesigns
from socialpref.inference.results.shared_play import Play
from socialpref.inference.solvers.newton import Optimum, maximise

# In standard units. Players are expected to want their own side's default score; whatever else they
# go by has to be shown.
_ON_OWN_SIDE = 2.0, 2.0
_OTHER_SD = 1.0
_CLOSE = 0.5  # in log posterior
_JITTER = 1e-6
_ROUGH_STEPS = 2  # of EM, before Newton's steps can be trusted


class Learned(NamedTuple):
    """With the covariance of the coefficients, which allows for the splits being unknown."""

    play: Play
    covariance: Floats
    loglik: float
    converged: bool


@dataclass(frozen=True, eq=False)
class _Marginal(Design):
    """The likelihood with each game's split summed out, as a design of one cell.

    Its information is that of known splits, which gives the steps of EM; or with ``observed``, that
    less what the splits' being unknown takes away (Louis, 1982), which gives Newton's.
    """

    batches: Sequence[SplitDesigns]
    observed: bool = False

    def derivatives(self, theta: Floats) -> Derivatives:
        loglik, gradient, complete, missing = self.totals(theta)
        if self.observed:
            complete = _less(complete, missing)
        return Derivatives(np.array([loglik]), gradient[None], complete[None])

    def totals(self, theta: Floats) -> tuple[float, Floats, Floats, Floats]:
        loglik, gradient = 0.0, np.zeros(self.size)
        complete, missing = np.zeros((2, self.size, self.size))
        for batch in self.batches:
            logliks, gradients, informations = batch.derivatives(theta)
            chances = softmax(logliks, axis=1)
            means = np.einsum("gs,gsp->gp", chances, gradients)
            gaps = ((gradients - means[:, None]) * np.sqrt(chances)[..., None]).reshape(
                -1, self.size
            )
            loglik += float(np.sum(logsumexp(logliks, axis=1) - np.log(logliks.shape[1])))
            gradient += means.sum(axis=0)
            complete += np.tensordot(chances, informations, 2)
            missing += gaps.T @ gaps
        return loglik, gradient, complete, missing


def learn(batches: Sequence[SplitDesigns], mixes: int) -> Learned:
    """Weighs the model, by Laplace's approximation, against two without sides: nobody has partners;
    or each player seems to have one in each game, as a lasting misjudgement can make it look, but
    it is not mutual.
    """
    one = Design.of(batches[0].matrix)
    marginal = _Marginal(**{at.name: getattr(one, at.name) for at in fields(one)}, batches=batches)
    prior = _prior(marginal.size, mixes)
    unsplit = replace(marginal, batches=[batch.without_sides() for batch in batches])
    null = maximise(unsplit, prior, np.append(np.zeros(marginal.size - 1), prior.mean[-1]))

    start = null.theta.copy()
    start[0] = max(start[mixes] - start[2 * mixes], 1.0)
    start = maximise(marginal, prior, start, _ROUGH_STEPS).theta
    mode = maximise(replace(marginal, observed=True), prior, start)
    complete = marginal.derivatives(mode.theta).informations[0]
    apart = replace(marginal, batches=[it.each_for_themselves() for it in batches], observed=True)
    rivals = null, maximise(apart, prior, mode.theta, last_gain=_CLOSE)
    log_odds = _log_evidence(mode, prior) - max(_log_evidence(each, prior) for each in rivals)
    # Caring less for some than for the rest is structure too, but it is not sides.
    chance = float(expit(log_odds)) if mode.theta[0] > 0 else 0.0
    precision = np.diag(prior.sd**-2)
    return Learned(
        Play(mode.theta, complete + precision, chance),
        np.linalg.inv(mode.at.informations[0] + precision),
        mode.at.loglik,
        mode.converged,
    )


def read_games(batch: SplitDesigns, play: Play, *, seen: bool) -> Floats:
    """The probability of each split of each game: ``(games, splits)``."""
    at = batch.derivatives(play.mean)
    return _chances(at, play, *_without(at, play, seen=seen))


def read_moves(game: SplitDesigns, play: Play, *, seen: bool) -> Floats:
    """The same for one game, after each of its decisions: ``(decisions, splits)``."""
    each = game.derivatives(play.mean, game.by_game.by_decision())
    at = Derivatives(*(part.cumsum(axis=0) for part in each))
    return _chances(at, play, *_without(Derivatives(*(part[-1:] for part in at)), play, seen=seen))


def _without(at: Derivatives, play: Play, *, seen: bool) -> tuple[Floats, Floats]:
    """The slope and information of the log posterior without each game, so none counts twice."""
    chances = softmax(at.logliks, axis=1) * seen
    slopes = -np.einsum("gs,gsp->gp", chances, at.gradients)
    return slopes, play.information - np.einsum("gs,gspq->gpq", chances, at.informations)


def _chances(at: Derivatives, play: Play, slopes: Floats, informations: Floats) -> Floats:
    """Integrate the coefficients out of each split's likelihood, to second order."""
    slope, information = at.gradients + slopes[:, None], at.informations + informations[:, None]
    gain = np.sum(slope * np.linalg.solve(information, slope[..., None])[..., 0], axis=-1)
    chances = softmax(at.logliks + (gain - np.linalg.slogdet(information)[1]) / 2, axis=1)
    return np.asarray(play.chance_of_sides * chances + (1 - play.chance_of_sides) / len(chances.T))


def _prior(size: int, mixes: int) -> Normal:
    mean, sd = np.zeros(size), np.full(size, _OTHER_SD)
    mean[[0, mixes]], sd[0] = _ON_OWN_SIDE
    sd[[mixes, 2 * mixes]] = WEAK_SD
    mean[-1], sd[-1] = LOGIT_SLIP
    return Normal(mean, sd)


def _log_evidence(mode: Optimum, prior: Normal) -> float:
    scaled = mode.at.informations[0] * np.outer(prior.sd, prior.sd) + np.eye(len(prior.sd))
    distance = np.sum(((mode.theta - prior.mean) / prior.sd) ** 2)
    return float(mode.at.loglik - (distance + np.linalg.slogdet(scaled)[1]) / 2)


def _less(complete: Floats, missing: Floats) -> Floats:
    """The difference, with no direction losing all of its information."""
    root = np.linalg.cholesky(
        complete + np.eye(len(complete)) * (_JITTER + 1e-12 * complete.trace())
    )
    shares, directions = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, missing).T))
    kept = root @ directions * np.sqrt((1 - shares).clip(0.02))
    return np.asarray(kept @ kept.T)
