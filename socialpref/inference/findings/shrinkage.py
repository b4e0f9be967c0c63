"""Fitting a baseline, which has many coefficients and may have few moves."""

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.survey import Survey
from socialpref.inference.model.priors import LOGIT_SLIP, WEAK_SD, Normal
from socialpref.inference.solvers.newton import Optimum, maximise

_POOLED_DECISIONS = 2000
_POOLED_SD, _PERSONAL_SD = 0.3, 0.5  # of a situation's coefficient, in log odds
_STEPS = 8  # The tests' projection makes up for what is left.


def population_mean(survey: Survey) -> Floats:
    """The baseline of everyone together, toward which each player's is shrunk."""
    telling = np.flatnonzero(survey.touches_a_rival)
    some = telling[:: len(telling) // _POOLED_DECISIONS + 1].copy()
    baseline = Baseline.of(survey.encounters(some))
    prior = _prior(baseline, None, _POOLED_SD)
    return maximise(baseline, prior, prior.mean, _STEPS).theta


def fit_baseline(baseline: Baseline, mean: Floats | None) -> tuple[Normal, Optimum]:
    """The prior has heavy tails: it widens for a situation that the player clearly goes by.

    Held back, such a style would leave a remainder, which falls on whoever is often so placed.
    """
    prior = _prior(baseline, mean, _PERSONAL_SD)
    mode = maximise(baseline, prior, prior.mean, _STEPS)
    departures = np.abs(mode.theta - prior.mean)
    departures[0] = departures[baseline.own :] = 0
    if departures.max() < _PERSONAL_SD:
        return prior, mode
    prior = prior._replace(sd=np.hypot(prior.sd, departures))
    return prior, maximise(baseline, prior, mode, _STEPS // 2)


def refit(baseline: Baseline, prior: Normal, mode: Optimum) -> tuple[Normal, Optimum]:
    """Once a name has joined the situations."""
    at = baseline.own - 1
    prior = Normal(np.insert(prior.mean, at, 0), np.insert(prior.sd, at, WEAK_SD))
    return prior, maximise(baseline, prior, np.insert(mode.theta, at, 0), _STEPS)


def _prior(baseline: Baseline, mean: Floats | None, sd: float) -> Normal:
    prior = Normal.weak(baseline.size)
    prior.mean[:] = 0 if mean is None else mean
    prior.sd[1 : baseline.own] = sd
    prior.mean[-1], prior.sd[-1] = LOGIT_SLIP
    return prior
