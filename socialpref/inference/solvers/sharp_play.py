"""Rows for players who, slips apart, almost always take their best option.

Their likelihood is flat over a cone of rows and rises without end along it. The prior then picks
the mode, and the normal approximation there is too narrow. Particles show the whole cone.
"""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.priors import Gaussian, Normal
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
    estimate: Estimate, design: Design, prior: Gaussian, mode: Optimum, *, spans_cone: bool
) -> Estimate:
    """If the player plays sharply, pick their row, and widen its intervals to span the cone."""
    if not _plays_sharply(design, prior, mode):
        return estimate
    row = normal = estimate.row()
    if _is_selfish(design, mode):
        row = replace(estimate, mean=_as_selfish(design, mode)).row()
    if spans_cone:
        sampled = replace(estimate, draws=_draws(design.at_hand)).row()
        low = np.min([row.weight, normal.low, sampled.low], axis=0)
        high = np.max([row.weight, normal.high, sampled.high], axis=0)
        row = row._replace(low=low, high=high)
    return replace(estimate, ready=row)


def best_guess(design: Design, prior: Gaussian, mode: Optimum) -> Floats:
    """Return the coefficients behind the row that :func:`allowing_for_sharp_play` gives."""
    if _is_selfish(design, mode) and _plays_sharply(design, prior, mode):
        return _as_selfish(design, mode)
    return mode.theta[:-1]


def _plays_sharply(design: Design, prior: Gaussian, mode: Optimum) -> bool:
    """Whether it is the prior that holds θ back, in a design small enough for particles."""
    if len(design.targets) > MOST_FOR_PARTICLES:
        return False
    pull = prior.pull(mode.theta)
    pull[-1] = 0  # The slip rate keeps its prior.
    shift = design.newton_step(mode.at.informations, prior, pull)
    return bool(np.linalg.norm(shift[:-1]) > _HELD_BACK * np.linalg.norm(mode.theta[:-1]))


def _is_selfish(design: Design, mode: Optimum) -> bool:
    """Whether the weights on others fail to earn their keep, by Akaike's criterion.

    Where moves can only harm, any weight above 0 fits as well as 0, so the mode leans to fondness.
    """
    layout, weights = design.layout, mode.theta[:-1]
    if len(design.decisions) < _FEWEST_TO_CALL_SELFISH or layout.centred:
        return False
    if not (weights[layout.is_own] > 0).any():
        return False
    selfish = design.logliks(np.append(_as_selfish(design, mode), mode.theta[-1])).sum()
    return bool(selfish > mode.at.loglik - np.count_nonzero(layout.in_row & ~layout.is_own))


def _as_selfish(design: Design, mode: Optimum) -> Floats:
    """Turn the whole length of the row onto the player's own score."""
    layout, weights = design.layout, mode.theta[:-1]
    return np.where(layout.in_row, layout.is_own * np.linalg.norm(weights[layout.in_row]), weights)


def _draws(design: Design) -> Floats:
    """Draw from the posterior under a uniform prior on the row's direction."""
    matrix, layout, rng = design.matrix, design.layout, np.random.default_rng(0)
    slots = design.slots[:, :-1].repeat(design.cell_sizes, axis=0)
    free = np.flatnonzero(matrix.is_free[design.decisions])
    some = free[:: -(-len(free) // _MOST_DECISIONS)]
    uniform = Normal(np.zeros(len(design.targets)), np.full(len(design.targets), np.inf))
    particles = ParticleSet(uniform, basis(tuple(layout.in_row & layout.centred)), rng)
    particles.extend(MenuGaps.plain(matrix, design.decisions[some], slots[some], design.units))
    return particles.draw(PARTICLES, rng)[0]
