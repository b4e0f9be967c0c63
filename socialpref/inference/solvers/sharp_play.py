"""Rows for players who, slips apart, almost always take their best option.

Their likelihood is flat over a cone of rows and rises without end along it. The prior then picks
the mode, and the curvature there sees only the cone's nearest wall. Particles see all of it.
"""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.menus import Menus
from socialpref.inference.model.objective import solve
from socialpref.inference.model.priors import Normal
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.newton import Optimum
from socialpref.inference.solvers.particle_set import (
    MOST_FOR_PARTICLES,
    PARTICLES,
    ParticleSet,
    basis,
)

_HELD_BACK = 0.03  # the share of θ's length that the prior costs, beyond which play is sharp
_FEWEST_TO_CALL_SELFISH = 30  # decisions; in fewer, many a row fits as well as the selfish one
_MOST_DECISIONS = 2000  # Fewer than all can only widen an interval.


def allowing_for_sharp_play(
    estimate: Estimate, design: Design, prior: Normal, mode: Optimum
) -> Estimate:
    """With intervals that span the cone, where the prior is what holds θ back."""
    if len(design.targets) > MOST_FOR_PARTICLES or not _is_held_back(design, prior, mode):
        return estimate
    if len(design.decisions) >= _FEWEST_TO_CALL_SELFISH and _is_selfish(design, mode):
        own = design.layout.is_own * np.linalg.norm(estimate.mean[estimate.in_row])
        point = replace(estimate, mean=np.where(estimate.in_row, own, estimate.mean)).row()
    else:
        point = estimate.row()
    rows = point, estimate.row(), replace(estimate, draws=_draws(design)).row()
    low = np.min([point.weight, *(row.low for row in rows[1:])], axis=0)
    high = np.max([point.weight, *(row.high for row in rows[1:])], axis=0)
    return replace(estimate, ready=point._replace(low=low, high=high))


def _is_held_back(design: Design, prior: Normal, mode: Optimum) -> bool:
    precision = prior.sd**-2
    pull = precision * (mode.theta - prior.mean)
    pull[-1] = 0  # The slip rate keeps its prior.
    shift = solve(design.gather_matrix(mode.at.informations, precision), pull)
    return bool(np.linalg.norm(shift[:-1]) > _HELD_BACK * np.linalg.norm(mode.theta[:-1]))


def _is_selfish(design: Design, mode: Optimum) -> bool:
    """Whether the weights on others fail to earn their keep, by Akaike's criterion.

    Where moves can only harm, any weight above 0 fits as well as 0, so the mode leans to fondness.
    """
    layout, theta = design.layout, mode.theta.copy()
    others = np.flatnonzero(layout.in_row & ~layout.is_own)
    if layout.centred or not (theta[:-1][layout.is_own] > 0).any():
        return False
    theta[np.flatnonzero(layout.is_own)] = np.linalg.norm(theta[:-1][layout.in_row])
    theta[others] = 0
    return bool(design.logliks(theta).sum() > mode.at.loglik - len(others))


def _draws(design: Design) -> Floats:
    matrix, layout, rng = design.matrix, design.layout, np.random.default_rng(0)
    slots = design.slots[:, :-1].repeat(np.diff(design.cells), axis=0)
    free = np.flatnonzero(matrix.is_free[design.decisions])
    some = free[:: -(-len(free) // _MOST_DECISIONS)]
    uniform = Normal(np.zeros(len(design.targets)), np.full(len(design.targets), np.inf))
    particles = ParticleSet(uniform, basis(tuple(layout.in_row & layout.centred)), rng)
    particles.extend(Menus.plain(matrix, design.decisions[some], slots[some], design.units))
    return particles.draw(PARTICLES, rng)[0]
