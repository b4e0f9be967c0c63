"""Newton's method for a conditional logit with a normal prior."""

from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.likelihood.design import Derivatives, Design

# The default prior's standard deviation, in log odds for a typical difference between options.
WEAK_PRIOR = 5.0
SD_RANGE = 1e-100, 1e100  # for one that the user gives

# A step shorter than this, in the same log odds, is the last. It leaves an error of its square in
# θ, and of about its length in the curvature, so a pass over many options is not worth repeating.
_TOLERANCE, _LARGE_TOLERANCE = 1e-5, 5e-3
_MOST_STEPS = 100
_MOST_HALVINGS = 40
_ALMOST_FLAT = 1e5  # times the weak prior's width: enough to keep the Hessian invertible
_PROBING_STEPS = 8
_STILL_RUNNING = 0.02
_MANY_OPTIONS = 200_000
_SAMPLE_EVERY = 16


class Prior(NamedTuple):
    """Independent normal priors, and a typical difference in each score: one entry a parameter."""

    mean: Floats
    sd: Floats
    unit: Floats

    @classmethod
    def weak(cls, unit: Floats, sd: float | None = None) -> "Prior":
        return cls(
            np.zeros_like(unit), WEAK_PRIOR / unit if sd is None else np.full_like(unit, sd), unit
        )

    def flattened(self) -> "Prior":
        return self._replace(sd=_ALMOST_FLAT * WEAK_PRIOR / self.unit)


class Optimum(NamedTuple):
    """The posterior's mode, the likelihood's derivatives there, and the step still to take."""

    theta: Floats
    at: Derivatives
    step: float

    @property
    def converged(self) -> bool:
        return self.step == 0


def given_sd(prior: float | str | None) -> float | None:
    """The number that a ``prior`` key gives, unless it names a rule."""
    return None if prior is None or prior in ("auto", "none", "population") else float(prior)


def typical_spreads(choices: Choices) -> Floats:
    """For each of ``choices.columns``, how far options typically differ in it where they do.

    Players' scores share one figure, so that a prior in these units favours no direction.
    """

    def typical(spreads: Floats) -> float:
        return float(np.median(spreads[spreads > 0])) if spreads.any() else 1.0

    if choices.columns == choices.players or choices.constant_sum:
        return np.full(len(choices.columns), typical(choices.spreads))
    columns = range(len(choices.columns))
    return np.array([typical(choices.spreads[choices.parties == column]) for column in columns])


def maximise(
    design: Design, prior: Prior, start: Floats | Optimum | None = None, steps: int = _MOST_STEPS
) -> Optimum:
    """Climb to the mode. The log posterior is concave, so halving a step always finds a rise."""
    if isinstance(start, Optimum):
        theta, at = start.theta, start.at
    else:
        theta = _first_guess(design, prior) if start is None else start
        at = design.derivatives(theta)
    precision = prior.sd**-2
    tolerance = _TOLERANCE if design.options < _MANY_OPTIONS else _LARGE_TOLERANCE

    def height(theta: Floats, at: Derivatives) -> float:
        return at.loglik - float(precision @ (theta - prior.mean) ** 2) / 2

    length = np.inf
    for _ in range(steps):
        slope = design.gather(at.gradients) - precision * (theta - prior.mean)
        step = solve(design.gather_matrix(at.informations, precision), slope)
        length = float(np.abs(step * prior.unit).max())
        if length < tolerance:
            moved = np.einsum("cij,cj->ci", at.informations, step[design.slots])
            loglik = at.loglik + float(design.gather(at.gradients - moved / 2) @ step)
            return Optimum(theta + step, Derivatives(loglik, at.gradients - moved, at[2]), 0.0)
        floor = height(theta, at) - 1e-12 * abs(at.loglik)
        for _ in range(_MOST_HALVINGS):
            if height(theta + step, there := design.derivatives(theta + step)) >= floor:
                break
            step /= 2
        else:
            break
        theta, at = theta + step, there
    return Optimum(theta, at, length)


def without_prior(design: Design, prior: Prior, mode: Optimum) -> Optimum | None:
    """A few steps from the mode towards maximum likelihood; None if that lies at infinity.

    When the choices are separated, Newton's steps keep their length instead of shrinking.
    """
    probe = maximise(design, prior.flattened(), mode, _PROBING_STEPS)
    return None if probe.step > _STILL_RUNNING else probe


def solve(matrix: Any, vector: Floats) -> Floats:
    """Solve a positive definite system, dense or sparse."""
    if isinstance(matrix, np.ndarray):
        try:
            return np.linalg.solve(matrix, vector).astype(np.float64, copy=False)
        except np.linalg.LinAlgError:
            return np.linalg.lstsq(matrix, vector)[0].astype(np.float64, copy=False)
    from scipy import sparse
    from scipy.sparse.linalg import cg

    jacobi = sparse.diags_array(1 / matrix.diagonal())
    solution: Floats = cg(matrix, vector, rtol=1e-8, maxiter=500, M=jacobi)[0]
    return solution


def _first_guess(design: Design, prior: Prior) -> Floats:
    """On a large problem, the early steps need only a sample of it."""
    choices, theta = design.choices, prior.mean.copy()
    if design.options < _MANY_OPTIONS or len(design.decisions) < 100 * _SAMPLE_EVERY * design.size:
        return theta
    sample = Design.of(choices, design.decisions[::_SAMPLE_EVERY])
    places = np.searchsorted(design.targets, sample.targets)
    theta[places] = maximise(sample, Prior(*(part[places] for part in prior))).theta
    return theta
