"""The mode of a curve, whose parameters have ranges and whose likelihood need not be concave."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum, maximise_each

_SCORING_STEPS = 25
_OUT_OF_STEPS = 1  # as SciPy's status


def maximise_in_range(
    designs: Sequence[Design], priors: Sequence[Normal], starts: Sequence[Optimum] | None = None
) -> list[tuple[Optimum, Bools]]:
    """Return each design's mode, and which entries of its θ are at the boundary of their range.

    Fisher scoring is tried first. It knows no ranges, and it crawls where the curve fits badly, as
    the information is then far from the Hessian. L-BFGS-B takes over in either case.
    """
    modes = maximise_each(designs, priors, starts, _SCORING_STEPS)
    return [*map(_in_range, designs, priors, modes, starts or modes)]


def _in_range(
    design: Design, prior: Normal, mode: Optimum, start: Optimum
) -> tuple[Optimum, Bools]:
    assert design.matrix.curve is not None
    low, high = design.matrix.curve.bounds(design.size)
    if mode.converged and ((low < mode.theta) & (mode.theta < high)).all():
        return mode, np.zeros(design.size, np.bool_)
    scales = np.minimum(prior.sd, 1)  # A tight prior would otherwise make a narrow valley.

    def loss(scaled: Floats) -> tuple[float, Floats]:
        theta = scaled * scales
        at = design.derivatives(theta)
        slope = design.gather(at.gradients) - prior.pull(theta)
        return -float(at.loglik + prior.log_density(theta)), -slope * scales

    bounds = Bounds(low / scales, high / scales)
    first = start.theta.clip(low, high) / scales
    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12)
    theta = (found.x * scales).clip(low, high)
    step = np.inf if found.status == _OUT_OF_STEPS else 0.0
    at_boundary = (found.x <= bounds.lb) | (found.x >= bounds.ub)
    return Optimum(theta, design.derivatives(theta), step), at_boundary
