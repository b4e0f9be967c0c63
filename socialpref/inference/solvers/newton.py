"""The MAP estimate under a normal prior, by damped Newton steps (Fisher scoring, with slips)."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Derivatives, Design
from socialpref.inference.model.priors import FIXED_SD, Normal

# A step shorter than this, in standard units, is the last. It leaves an error of its square in θ,
# and of about its length in the curvature, so a pass over many options is not worth repeating.
_TOLERANCE, _ROUGH_TOLERANCE = 1e-5, 5e-3
_MOST_STEPS = 100
_MOST_HALVINGS = 40
_LONGEST_WITH_SLIPS = 3.0  # or on a curve: a wild step could there be accepted on a plateau
# A prior's deviation for one decision. It must shrink as rounding errors in the gradient add up,
# or they would drive steps along any direction that the choices leave unidentified.
_ALMOST_FLAT = 1e5
_MANY_OPTIONS = 200_000
_SAMPLE_EVERY = 16


class Problem(Protocol):
    """What Newton's method needs of a design. ``Design`` describes each."""

    @property
    def slips(self) -> bool: ...
    @property
    def is_concave(self) -> bool: ...
    @property
    def options(self) -> int: ...
    def derivatives(self, theta: Floats) -> Derivatives: ...
    def scatter(self, theta: Floats) -> Floats: ...
    def gather(self, by_cell: Floats) -> Floats: ...
    def gather_matrix(self, by_cell: Floats, diagonal: Floats | float = 0.0) -> Any: ...


class Optimum(NamedTuple):
    """The posterior's mode, the likelihood's derivatives there, and the step still to take."""

    theta: Floats
    at: Derivatives
    step: float

    @property
    def converged(self) -> bool:
        return self.step == 0


def maximise(
    design: Problem,
    prior: Normal,
    start: Floats | Optimum | None = None,
    steps: int = _MOST_STEPS,
    last_gain: float = 0.0,
) -> Optimum:
    """The information is positive definite, so halving a step always finds a rise.

    A step that should add less than ``last_gain`` to the log posterior is the last.
    """
    if isinstance(start, Optimum):
        theta, at = start.theta, start.at
    else:
        theta = _first_guess(design, prior) if start is None else start
        at = design.derivatives(theta)
    precision = prior.sd**-2
    tolerance = _ROUGH_TOLERANCE if design.options >= _MANY_OPTIONS or design.slips else _TOLERANCE

    def log_posterior(theta: Floats, at: Derivatives) -> float:
        return at.loglik - float(precision @ (theta - prior.mean) ** 2) / 2

    length = np.inf
    for _ in range(steps):
        slope = design.gather(at.gradients) - precision * (theta - prior.mean)
        step = solve(design.gather_matrix(at.informations, precision), slope)
        length = float(np.abs(step).max())
        if length < tolerance or abs(slope @ step) < 2 * last_gain:
            moved = np.einsum("cij,cj->ci", at.informations, design.scatter(step))
            logliks = at.logliks + np.sum((at.gradients - moved / 2) * design.scatter(step), axis=1)
            return Optimum(theta + step, Derivatives(logliks, at.gradients - moved, at[2]), 0.0)
        if not design.is_concave:
            step *= min(1, _LONGEST_WITH_SLIPS / length)
        floor = log_posterior(theta, at) - 1e-12 * abs(at.loglik)
        for _ in range(_MOST_HALVINGS):
            if log_posterior(theta + step, there := design.derivatives(theta + step)) >= floor:
                break
            step /= 2
        else:
            break
        theta, at = theta + step, there
    return Optimum(theta, at, length)


def flattened(design: Design, prior: Normal) -> Normal:
    """Almost no prior on the coefficients that are free. A slip rate keeps its own."""
    is_free = (np.arange(design.size) < len(design.targets)) & (prior.sd != FIXED_SD)
    sd = _ALMOST_FLAT / np.sqrt(len(design.decisions))
    return prior._replace(sd=np.where(is_free, sd, prior.sd))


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


def _first_guess(design: Problem, prior: Normal) -> Floats:
    """On a large problem, the early steps need only a sample of it."""
    theta = prior.mean.copy()
    if not isinstance(design, Design):
        return theta
    if design.options < _MANY_OPTIONS or len(design.decisions) < 100 * _SAMPLE_EVERY * design.size:
        return theta
    sample = Design.of(design.matrix, design.decisions[::_SAMPLE_EVERY])
    places = np.searchsorted(design.targets, sample.targets)
    places = np.append(places, np.arange(len(design.targets), design.size))
    theta[places] = maximise(sample, Normal(*(part[places] for part in prior))).theta
    return theta
