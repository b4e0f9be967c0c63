"""Fitting a baseline, which has many coefficients and may have few moves."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.baseline import Baseline, divided
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.model.priors import LOGIT_SLIP, WEAK_SD, Normal
from socialpref.inference.solvers.newton import Optimum, maximise, merged_with, part_of

_POOLED_DECISIONS = 2000
_POOLED_SD, _PERSONAL_SD = 0.3, 0.5  # of a situation's coefficient, in log odds
_LEAGUE_SDS = 0.15, 0.2, 0.3, 0.4, _PERSONAL_SD
_LEAGUE = 32  # players, who are enough to show how much a league's differ
_STEPS, _LAST_GAIN = 8, 0.1  # The tests' projection makes up for what is left.


class Shrinkage(NamedTuple):
    """The baseline of everyone together, and how far each player's situations depart from it.

    Attributes:
        slip: The prior mean of the logit of the slip rate.
    """

    mean: Floats | float = 0.0
    sd: float = _PERSONAL_SD
    slip: float = LOGIT_SLIP[0]


def population_of(telling: Encounters) -> Shrinkage:
    """Fit everyone's baseline together, and find a league's spread around it by empirical Bayes."""
    if not len(telling):
        return Shrinkage()
    some = telling[np.arange(0, len(telling), len(telling) // _POOLED_DECISIONS + 1)]
    baseline = Baseline.of(some).pooled()
    prior = prior_of(baseline, Shrinkage(sd=_POOLED_SD))
    population = Shrinkage(maximise(baseline, prior, prior.mean, _STEPS).theta[0])
    players = [own for _, own in indices_by_label(telling.player)]
    if len(players) < _LEAGUE:
        return population
    sample = [own[:_POOLED_DECISIONS] for own in players[:: len(players) // _LEAGUE]]
    evidence = _log_evidence(Baseline.of(telling[np.concatenate(sample)]), population)
    return population._replace(sd=_LEAGUE_SDS[np.argmax(evidence)])


def fit_baseline(baseline: Baseline, population: Shrinkage) -> tuple[Normal, Optimum]:
    """Fit a baseline. A player's prior widens for a situation that they clearly go by.

    Held back, such a style would leave a remainder, which falls on whoever is often so placed.
    """
    prior = prior_of(baseline, population)
    mode = maximise(baseline, prior, prior.mean, _STEPS, _LAST_GAIN)
    departures = np.abs(mode.theta - prior.mean)
    departures[:, 0] = departures[:, baseline.own :] = 0
    if (has_style := departures.max(axis=1) >= population.sd).any():
        widest = prior_of(baseline, Shrinkage(population.mean))
        prior.sd[has_style] = np.hypot(widest.sd, departures)[has_style]
        styled = maximise(*part_of(baseline, prior, mode, has_style), _STEPS // 2, _LAST_GAIN)
        mode = merged_with(baseline, mode, has_style, styled)
    return prior, mode


def refit(
    baseline: Baseline, prior: Normal, theta: Floats, mean: float = 0.0, sd: float = WEAK_SD
) -> tuple[Normal, Optimum]:
    """Fit again with one more situation, whose coefficient has this prior ``mean`` and ``sd``."""
    at = baseline.own - 1
    prior = Normal(np.insert(prior.mean, at, mean, axis=1), np.insert(prior.sd, at, sd, axis=1))
    return prior, maximise(baseline, prior, np.insert(theta, at, 0, axis=1), _STEPS, _LAST_GAIN)


def prior_of(baseline: Baseline, population: Shrinkage) -> Normal:
    """Give each player of a baseline the population's prior."""
    prior = Normal.weak(baseline.size)
    prior.mean[:], prior.sd[1 : baseline.own] = population.mean, population.sd
    prior.mean[-1], prior.sd[-1] = population.slip, LOGIT_SLIP[1]
    return Normal(*(np.tile(part, (len(baseline.lengths), 1)) for part in prior))


def _log_evidence(baseline: Baseline, population: Shrinkage) -> Floats:
    """Return the evidence for each of ``_LEAGUE_SDS``, by Laplace's approximation at one mode."""
    prior = prior_of(baseline, population)
    mode = maximise(baseline, prior, prior.mean, _STEPS, _LAST_GAIN)
    shifts = np.vecdot(mode.at.informations, baseline.scatter(mode.theta - prior.mean)[:, None])
    slopes = baseline.gather(mode.at.gradients + shifts)
    logs = []
    for sd in _LEAGUE_SDS:
        prior = prior_of(baseline, population._replace(sd=sd))
        upper = np.triu([*baseline.curvatures(mode.at.informations, prior)])
        gain = np.sum(slopes * [*map(divided, slopes, upper)])
        volumes = np.linalg.slogdet(upper + np.triu(upper, 1).mT)[1]
        logs.append((gain - volumes.sum()) / 2 - np.log(prior.sd).sum())
    return np.array(logs)
