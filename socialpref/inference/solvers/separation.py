"""Separation: the likelihood rises without end along some direction, so it has no maximum."""

import numpy as np
from scipy.optimize import nnls

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.priors import FIXED_SD, Normal
from socialpref.inference.solvers.newton import Optimum, flattened, maximise

_MOST_WORK = 1e8  # options times coefficients squared, for the exact test
_SAMPLE = 1_000  # options
_ROUNDING = 1e-9
_INVOLVED = 1e-5
_PROBING_STEPS = 8
_STILL_RUNNING = 0.02  # the length of a step, in standard units


def separated(design: Design, prior: Normal, mode: Optimum) -> Bools:
    """Mark the coefficients that are part of such a direction from the posterior's mode."""
    is_large = design.at_hand is not design or design.options * design.size**2 > _MOST_WORK
    if design.slips or is_large:
        # On the way to a maximum Newton's steps shrink, and on the way to infinity they do not.
        probe = maximise(design, flattened(design, prior), mode, _PROBING_STEPS)
        has_moved = abs(probe.theta - mode.theta) >= min(probe.step, 1)
        return np.asarray(has_moved & (probe.step > _STILL_RUNNING))[: len(design.targets)]
    is_free = prior.sd != FIXED_SD
    if _sample_rules_it_out(design, mode.theta, is_free):
        return np.zeros(design.size, dtype=np.bool_)
    advantages = design.advantages(mode.theta) * is_free
    return abs(_separating_direction(advantages)) > _INVOLVED


def _sample_rules_it_out(design: Design, theta: Floats, is_free: Bools) -> bool:
    """If some of the choices already limit every direction on both sides, so do they all."""
    if (step := design.options // _SAMPLE) < 2:
        return False
    sample = Design.of(design.matrix, design.decisions[::step])
    if sample.size < design.size:
        return False
    advantages = sample.advantages(theta) * is_free
    spans_all = np.linalg.matrix_rank(advantages) >= is_free.sum() - design.layout.centred
    return bool(spans_all and (abs(_separating_direction(advantages)) <= _INVOLVED).all())


def _separating_direction(advantages: Floats) -> Floats:
    """Find a direction that helps some choices and hurts none, or else zeros.

    By Stiemke's lemma there is none if, and only if, the rows add up to 0 under some positive
    weights. Otherwise the shortest such sum is one.
    """
    lengths = np.linalg.norm(advantages, axis=1)
    differs = lengths > _ROUNDING * lengths.max()
    if not differs.any():
        return np.zeros(advantages.shape[1])
    rows = advantages[differs] / lengths[differs, None]
    total = rows.sum(axis=0)
    # A slight cost on the weights keeps huge ones from making something of rounding errors.
    extra = nnls(np.vstack([rows.T, np.full(len(rows), _ROUNDING)]), np.append(-total, 0))[0]
    return np.asarray(total + extra @ rows)
