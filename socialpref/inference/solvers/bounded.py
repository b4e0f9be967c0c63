"""The mode of a curve, whose parameters have ranges and whose likelihood need not be concave."""

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum, maximise

_SCORING_STEPS = 25
_OUT_OF_STEPS = 1  # as SciPy's status


def maximise_in_range(
    design: Design, prior: Normal, start: Optimum | None = None
) -> tuple[Optimum, Bools]:
    """Return the mode, and for each entry of θ whether it is at the boundary of its range.

    Fisher scoring is tried first. It knows no ranges, and it crawls where the curve fits badly, as
    the information is then far from the Hessian. L-BFGS-B takes over in either case.
    """
    from scipy.optimize import Bounds, minimize

    assert design.matrix.curve is not None
    low, high = design.matrix.curve.bounds(design.size)
    mode = maximise(design, prior, start, _SCORING_STEPS)
    if mode.converged and ((low < mode.theta) & (mode.theta < high)).all():
        return mode, np.zeros(design.size, np.bool_)
    scales = np.minimum(prior.sd, 1)  # A tight prior would otherwise make a narrow valley.

    def loss(scaled: Floats) -> tuple[float, Floats]:
        at, z = design.derivatives(scaled * scales), (scaled * scales - prior.mean) / prior.sd
        return float(z @ z / 2 - at.loglik), (z / prior.sd - design.gather(at.gradients)) * scales

    bounds = Bounds(low / scales, high / scales)
    first = (start or mode).theta.clip(low, high) / scales
    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12)
    theta = (found.x * scales).clip(low, high)
    step = np.inf if found.status == _OUT_OF_STEPS else 0.0
    at_boundary = (found.x <= bounds.lb) | (found.x >= bounds.ub)
    return Optimum(theta, design.derivatives(theta), step), at_boundary
