"""Fitting a baseline, which has many coefficients and may have few moves."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.model.priors import LOGIT_SLIP, WEAK_SD, Normal
from socialpref.inference.solvers.newton import Optimum, maximise

_POOLED_DECISIONS = 2000
_POOLED_SD, _PERSONAL_SD = 0.3, 0.5  # of a situation's coefficient, in log odds
_LEAGUE_SDS = 0.15, 0.2, 0.3, 0.4, _PERSONAL_SD
_LEAGUE = 32  # players, who are enough to show how much a league's differ
_STEPS, _LAST_GAIN = 8, 0.1  # The tests' projection makes up for what is left.


class Shrinkage(NamedTuple):
    """The baseline of everyone together, and how far each player's situations depart from it."""

    mean: Floats | float = 0.0
    sd: float = _PERSONAL_SD


def population_of(telling: Encounters) -> Shrinkage:
    """Fit everyone's baseline together, and find a league's spread around it by empirical Bayes."""
    if not len(telling):
        return Shrinkage()
    baseline = Baseline.of(
        telling[np.arange(0, len(telling), len(telling) // _POOLED_DECISIONS + 1)]
    )
    prior = _prior(baseline, Shrinkage(sd=_POOLED_SD))
    population = Shrinkage(maximise(baseline, prior, prior.mean, _STEPS).theta)
    players = [own for _, own in indices_by_label(telling.player)]
    if len(players) < _LEAGUE:
        return population
    sample = (own[:_POOLED_DECISIONS] for own in players[:: len(players) // _LEAGUE])
    evidence = sum(_log_evidence(Baseline.of(telling[at]), population) for at in sample)
    return population._replace(sd=_LEAGUE_SDS[np.argmax(evidence)])


def fit_baseline(baseline: Baseline, population: Shrinkage) -> tuple[Normal, Optimum]:
    """Fit a baseline. Its prior widens for a situation that the player clearly goes by.

    Held back, such a style would leave a remainder, which falls on whoever is often so placed.
    """
    prior = _prior(baseline, population)
    mode = maximise(baseline, prior, prior.mean, _STEPS, _LAST_GAIN)
    departures = np.abs(mode.theta - prior.mean)
    departures[0] = departures[baseline.own :] = 0
    if departures.max() < population.sd:
        return prior, mode
    widest = _prior(baseline, Shrinkage(population.mean))
    prior = widest._replace(sd=np.hypot(widest.sd, departures))
    return prior, maximise(baseline, prior, mode, _STEPS // 2, _LAST_GAIN)


def refit(
    baseline: Baseline, prior: Normal, mode: Optimum, mean: float = 0.0, sd: float = WEAK_SD
) -> tuple[Normal, Optimum]:
    """Fit again with one more situation, whose coefficient has this prior ``mean`` and ``sd``."""
    at = baseline.own - 1
    prior = Normal(np.insert(prior.mean, at, mean), np.insert(prior.sd, at, sd))
    return prior, maximise(baseline, prior, np.insert(mode.theta, at, 0), _STEPS, _LAST_GAIN)


def _log_evidence(baseline: Baseline, population: Shrinkage) -> Floats:
    """Return the evidence for each of ``_LEAGUE_SDS``, by Laplace's approximation at one mode."""
    prior = _prior(baseline, population)
    mode = maximise(baseline, prior, prior.mean, _STEPS, _LAST_GAIN)
    information = baseline.gather_matrix(mode.at.informations)
    slope = baseline.gather(mode.at.gradients) + information @ (mode.theta - prior.mean)
    logs = []
    for each in _LEAGUE_SDS:
        sd = _prior(baseline, population._replace(sd=each)).sd
        curvature = information * np.outer(sd, sd) + np.eye(len(sd))
        gain = sd * slope @ np.linalg.solve(curvature, sd * slope)
        logs.append((gain - np.linalg.slogdet(curvature)[1]) / 2)
    return np.array(logs)


def _prior(baseline: Baseline, population: Shrinkage) -> Normal:
    prior = Normal.weak(baseline.size)
    prior.mean[:], prior.sd[1 : baseline.own] = population
    prior.mean[-1], prior.sd[-1] = LOGIT_SLIP
    return prior
