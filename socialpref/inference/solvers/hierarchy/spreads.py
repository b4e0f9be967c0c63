"""How widely a network's effects spread: the mode of that posterior, and its covariance."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import approx_fprime

from socialpref.base.arrays import Floats
from socialpref.inference.solvers.hierarchy.numerics import inverses, positive_inverse
from socialpref.inference.solvers.hierarchy.propagation import Propagation, State

_SCORING_STEPS = 12
_MOST_CURVATURES, _MOST_STEPS = 3, 8
_SWEEPS = 5  # enough for the sites to follow a change
_REACH = 0.6  # of one step, in log deviations
_NUDGE = 0.02
_SETTLED, _FAR = 0.03, 1.0  # in standard errors
_LEAST_CURVATURE = 0.5


class Found(NamedTuple):
    """The spreads' free numbers, and the state under them.

    Attributes:
        error_root: A root of their covariance.
        follow: How the effects' means move with them.
    """

    free: Floats
    state: State
    error_root: Floats
    follow: Floats
    is_settled: bool


def covariances_of(engine: Propagation, free: Floats) -> list[Floats]:
    people, dyads = engine.network.spreads
    return [people.covariance(free[: people.size]), dyads.covariance(free[people.size :])]


def find_spreads(engine: Propagation, means: Floats) -> Found:
    """Fisher scoring, and then Newton's method with a curvature that lets the sites respond.

    Only that shows how a wider spread of pairs trades against larger means.
    """
    spreads = engine.network.spreads
    free, state = np.zeros(sum(each.size for each in spreads)), engine.start(means)
    for _ in range(_SCORING_STEPS):
        state = _swept(engine, state, free, 2)
        parts = zip(
            spreads,
            np.split(free, [spreads[0].size]),
            _posteriors(engine, state, free),
            _slopes(engine, state, free),
            strict=True,
        )
        steps = [
            np.linalg.solve(spread.information(own, each) + 2 * np.eye(len(own)), slope)
            for spread, own, each, slope in parts
        ]
        free = free + np.concatenate(steps).clip(-_REACH, _REACH)

    def responses(at: Floats) -> Floats:
        there = _swept(engine, state, at)
        return np.concatenate([*_slopes(engine, there, at), there.effects])

    state, is_settled = _swept(engine, state, free), False
    for _ in range(_MOST_CURVATURES):
        curvature, follow = np.split(approx_fprime(free, responses, _NUDGE), [len(free)])
        covariance, start = positive_inverse(-curvature, _LEAST_CURVATURE), free
        errors = np.sqrt(covariance.diagonal())
        for _ in range(_MOST_STEPS):
            step = covariance @ np.concatenate(_slopes(engine, state, free))
            if is_settled := bool((abs(step) < _SETTLED * errors).all()):
                break
            free = free + step / max(1, abs(step).max() / _REACH)
            state = _swept(engine, state, free)
        if is_settled and (abs(free - start) < _FAR * errors).all():
            break
    return Found(free, state, np.asarray(np.linalg.cholesky(covariance)), follow, is_settled)


def _swept(engine: Propagation, state: State, free: Floats, sweeps: int = _SWEEPS) -> State:
    return engine.settle(state, covariances_of(engine, free), sweeps)


def _posteriors(engine: Propagation, state: State, free: Floats) -> list[Floats]:
    return [*map(inverses, engine.precisions(state.messages, covariances_of(engine, free)))]


def _slopes(engine: Propagation, state: State, free: Floats) -> list[Floats]:
    spreads, (_, *drawn) = engine.network.spreads, engine.network.split(state.effects)
    parts = zip(
        spreads,
        np.split(free, [spreads[0].size]),
        drawn,
        _posteriors(engine, state, free),
        strict=True,
    )
    return [spread.slope(own, x.T @ x + each.sum(axis=0), len(x)) for spread, own, x, each in parts]
