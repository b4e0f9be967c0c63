"""The mix of measures that best explains everyone's choices, whatever each player's row.

Newton's method on the profile posterior: under each mix, every player's coefficients are at their
mode. A mix is a point on the unit sphere of a ``MixBasis``, whose first axis is the default.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import null_space

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import solve
from socialpref.inference.model.priors import Normal, Weak
from socialpref.inference.results.mix import Drift
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.inference.solvers.newton import maximise

MatrixUnder: TypeAlias = Callable[[Floats], ModelMatrix]

_CONCENTRATION = 3.0  # of a von Mises-Fisher prior around the default mix
# Of the coefficients, in standard units. A prior that held sharp players back would bend the mix
# toward whatever sharpens their choices, and away from what they go by.
_WIDE_SD = 100.0
_FAR = 0.5  # the correlation with the default mix
_NUDGE = 1e-5
_LONGEST_STEP = 0.5  # radians
_MOST_STEPS = 30
_MOST_HALVINGS = 5
_SETTLED = 0.02  # the rise in the log posterior that is still to come


class LearnedMix(NamedTuple):
    """The mode, as ``weights`` on the basis's mixes.

    Attributes:
        tangents: The directions in which it can turn: ``(mixes, mixes - 1)``.
        covariance: Of those turns.
        log_odds: In favour of some other mix against the default, by Laplace's approximation.
    """

    weights: Floats
    tangents: Floats
    covariance: Floats
    log_odds: float
    drifts: list[Drift]
    converged: bool


class _Profile(NamedTuple):
    weights: Floats
    matrix: ModelMatrix
    designs: list[Design]
    thetas: list[Floats]
    log_posterior: float


def learn_mix(matrix_under: MatrixUnder, mixes: int) -> LearnedMix:
    at = default = _profile(matrix_under, np.eye(mixes)[0], None)
    for steps in range(_MOST_STEPS + 1):
        tangents = null_space(at.weights[None])
        by_game, information, drifts = _derivatives(matrix_under, at, tangents)
        information += _CONCENTRATION * np.eye(mixes - 1)
        slope = by_game.sum(axis=0) + _CONCENTRATION * tangents[0]
        step = np.linalg.solve(information, slope)
        if slope @ step / 2 < _SETTLED or steps == _MOST_STEPS:
            break
        if (better := _line_search(matrix_under, at, tangents @ step)) is None:
            break
        at = better
    occam = np.linalg.slogdet(information / _CONCENTRATION)[1] / 2
    covariance = np.linalg.inv(information)
    # Moves of one game are not independent where the model is wrong. Take the larger errors.
    by_game -= by_game.mean(axis=0)
    excess = np.trace(covariance @ by_game.T @ by_game) / (mixes - 1)
    excess = max(excess, 1) if len(by_game) >= ENOUGH_CLUSTERS else 1
    log_odds = (at.log_posterior - default.log_posterior) / excess - occam
    # Turning over both the mix and the rows changes no choice. Far from the default, which would
    # settle that, take players to want their own score.
    on_own = sum(drift.theta[drift.layout.is_own].sum() for drift in drifts)
    weights = -at.weights if at.weights[0] < _FAR and on_own < 0 else at.weights
    converged = steps < _MOST_STEPS
    return LearnedMix(weights, tangents, covariance * excess, float(log_odds), drifts, converged)


def _profile(matrix_under: MatrixUnder, weights: Floats, last: _Profile | None) -> _Profile:
    """Units stay those of the default mix, so that the prior does too."""
    matrix, thetas, total = matrix_under(weights), [], _CONCENTRATION * weights[0]
    if last is None:
        designs = [Design.of(matrix, own, clusters=matrix.game) for _, own in matrix.by_player()]
    else:
        designs = [replace(design, matrix=matrix) for design in last.designs]
    for number, design in enumerate(designs):
        prior = _prior(design)
        mode = maximise(design, prior, last and last.thetas[number])
        thetas.append(mode.theta)
        total += mode.at.loglik - np.sum(((mode.theta - prior.mean) / prior.sd) ** 2) / 2
    return _Profile(weights, matrix, designs, thetas, float(total))


def _prior(design: Design) -> Normal:
    prior = design.normal(Weak())
    prior.sd[: len(design.targets)] = _WIDE_SD
    return prior


def _line_search(matrix_under: MatrixUnder, at: _Profile, step: Floats) -> _Profile | None:
    step = step * min(1, _LONGEST_STEP / float(np.linalg.norm(step)))
    for halvings in range(_MOST_HALVINGS):
        weights = at.weights + step / 2**halvings
        there = _profile(matrix_under, weights / np.linalg.norm(weights), at)
        if there.log_posterior > at.log_posterior:
            return there
    return None


def _derivatives(
    matrix_under: MatrixUnder, at: _Profile, tangents: Floats
) -> tuple[Floats, Floats, list[Drift]]:
    """Each game's slope in the turns, and their information, with the coefficients profiled out."""
    turns, games = tangents.shape[1], np.unique(at.matrix.game, return_inverse=True)[1]
    by_game, information, drifts = np.zeros((games.max() + 1, turns)), np.zeros((turns,) * 2), []
    for design, theta, wider in zip(
        at.designs, at.thetas, _linearised(matrix_under, at, tangents), strict=True
    ):
        found, own = wider.derivatives(np.append(theta, np.zeros(turns))), design.size
        whole = wider.gather_matrix(
            found.informations, np.append(_prior(design).sd ** -2, np.zeros(turns))
        )
        with_turns = whole @ np.vstack([np.zeros((own, turns)), np.eye(turns)])
        slopes = -np.column_stack([solve(whole[:own, :own], each) for each in with_turns[:own].T])
        along = np.vstack([slopes, np.eye(turns)])
        information += along.T @ with_turns
        by_cell = np.einsum("cm,cmk->ck", found.gradients, along[wider.slots])
        # The prior's pull on the coefficients is no game's, so it is shared among them.
        prior = _prior(design)
        by_cell -= (theta - prior.mean) / prior.sd**2 @ slopes / len(by_cell)
        np.add.at(by_game, games[design.decisions[design.cells[:-1]]], by_cell)
        size = len(design.targets)
        drifts.append(
            Drift(design.layout, theta[:size] / design.units, (slopes[:size].T / design.units).T)
        )
    return by_game, information, drifts


def _linearised(matrix_under: MatrixUnder, at: _Profile, tangents: Floats) -> Iterator[Design]:
    """Each design with a further column for each turn: what that does to the chooser's utility.

    The turns come last in θ, after any slip rate.
    """
    matrix, turns = at.matrix, tangents.shape[1]
    width, thetas = matrix.values.shape[1], np.zeros(matrix.parties.shape)
    for design, theta in zip(at.designs, at.thetas, strict=True):
        slots = design.slots[:, :width].repeat(np.diff(design.cells), axis=0)
        thetas[design.decisions] = theta[slots] / design.units[slots]
    thetas = thetas.repeat(matrix.sizes, axis=0)
    changes = (
        matrix_under(at.weights + _NUDGE * turn).values - matrix.values for turn in tangents.T
    )
    columns = [np.einsum("vm,vm->v", change, thetas) / _NUDGE for change in changes]
    wide = matrix.of_values(np.column_stack([matrix.values, *columns]))
    for design in at.designs:
        added = np.tile(design.size + np.arange(turns), (len(design.slots), 1))
        yield replace(
            design,
            matrix=wide,
            targets=np.arange(len(design.targets) + turns),
            units=np.append(design.units, np.ones(turns)),
            slots=np.insert(design.slots, [width], added, axis=1),
        )
