"""The mix of measures that best explains everyone's choices, whatever each player's row.

It is the mode of the profile posterior: under each mix, every player's coefficients are at their
own mode. A mix is a point on the unit sphere of a ``MixBasis``, whose first axis is the default. It
is given by its *turns* away from the default, as stereographic coordinates.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives, Objective, solve
from socialpref.inference.model.priors import Normal, Weak
from socialpref.inference.results.mix import Sensitivity
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.inference.solvers.newton import NEGLIGIBLE_GAIN, maximise, maximise_each

MatrixUnder: TypeAlias = Callable[[Floats], ModelMatrix]

_TURN = 1 / 6  # radians near the default, so that Newton's longest step is half a radian
_PRIOR_SD = 3**-0.5  # radians
# Of the coefficients, in standard units. A prior that held sharp players back would bend the mix
# toward whatever sharpens their choices, and away from what they go by.
_WIDE_SD = 100.0
_FAR = 0.5  # the correlation with the default mix
_NUDGE = 1e-5
_MOST_STEPS = 30
_SETTLED = 0.02  # the rise in the log posterior that is still to come


class LearnedMix(NamedTuple):
    """The mode, as ``weights`` on the basis's mixes.

    Attributes:
        tangents: How the weights change with each turn, in radians: ``(mixes, mixes - 1)``.
        covariance: Of those turns.
        log_odds: In favour of some other mix against the default, by Laplace's approximation.
    """

    weights: Floats
    tangents: Floats
    covariance: Floats
    log_odds: float
    sensitivities: list[Sensitivity]
    converged: bool


def learn_mix(matrix_under: MatrixUnder, mixes: int, least_gain: float = 0.0) -> LearnedMix:
    """Find the mix, given a function from weights on the basis's mixes to the model's matrix.

    The search ends at once if its first step promises less than ``least_gain`` in log posterior.
    """
    profile = _Profile(matrix_under, mixes)
    prior = Normal(np.zeros(mixes - 1), np.full(mixes - 1, _PRIOR_SD / _TURN))
    default = maximise(profile, prior, steps=0)
    mode = maximise(profile, prior, default, 1, max(least_gain, _SETTLED))
    if not mode.converged:
        mode = maximise(profile, prior, mode, _MOST_STEPS, _SETTLED)
    information = profile.curvature(mode.at.informations, prior)
    covariance = np.linalg.inv(information)
    # Moves of one game are not independent where the model is wrong. Take the larger errors.
    by_game = mode.at.gradients - mode.at.gradients.mean(axis=0)
    excess = np.trace(covariance @ by_game.T @ by_game) / (mixes - 1)
    excess = max(excess, 1) if len(by_game) >= ENOUGH_CLUSTERS else 1
    gain = mode.at.loglik + prior.log_density(mode.theta) - default.at.loglik
    occam = np.linalg.slogdet(information * prior.sd**2)[1] / 2
    weights, tangents = _on_sphere(mode.theta)
    # Turning over both the mix and the rows changes no choice. Far from the default, which would
    # settle that, take players to want their own score.
    on_own = sum(each.theta[each.layout.is_own].sum() for each in profile.sensitivities)
    return LearnedMix(
        -weights if weights[0] < _FAR and on_own < 0 else weights,
        tangents / _TURN,
        covariance * excess * _TURN**2,
        float(gain / excess - occam),
        [each._replace(slopes=each.slopes / _TURN) for each in profile.sensitivities],
        mode.converged,
    )


class _Profile(Objective):
    """The log likelihood of the turns, with the players' coefficients profiled out.

    A cell is a game. Only the gradient is known by game, so the first cell holds the rest.

    Attributes:
        sensitivities: Each player's, at the turns that have done best.
    """

    def __init__(self, matrix_under: MatrixUnder, mixes: int) -> None:
        self._matrix_under, matrix = matrix_under, matrix_under(np.eye(mixes)[0])
        # These keep the units of the default mix, so that the prior does too.
        self._designs = [
            Design.of(matrix, at, clusters=matrix.game) for _, at in matrix.by_player()
        ]
        self._priors = [*map(_wide_prior, self._designs)]
        self._games = np.unique(matrix.game, return_inverse=True)[1]
        self._best_loglik, self._starts = -np.inf, [prior.mean for prior in self._priors]
        self.sensitivities: list[Sensitivity] = []

    @property
    def most_halvings(self) -> int:
        """Each costs a fit of every player, and a player's mode may jump as the mix turns."""
        return 4

    def derivatives(self, theta: Floats) -> Derivatives:
        (weights, tangents), games, turns = _on_sphere(theta), self._games.max() + 1, len(theta)
        matrix = self._matrix_under(weights)
        designs = [replace(design, matrix=matrix) for design in self._designs]
        modes = maximise_each(designs, self._priors, self._starts, last_gain=NEGLIGIBLE_GAIN)
        thetas = [mode.theta for mode in modes]
        total = Derivatives(*(np.zeros((games, *[turns] * rank)) for rank in range(3)))
        changes = (
            (self._matrix_under(weights + _NUDGE * turn).values - matrix.values) / _NUDGE
            for turn in tangents.T
        )
        sensitivities = []
        for design, prior, mode, wider in zip(
            designs, self._priors, modes, _linearised(designs, thetas, changes), strict=True
        ):
            by_cell, information, slopes = _profiled(wider, prior, mode.theta)
            total.logliks[0] += mode.at.loglik + prior.log_density(mode.theta)
            total.informations[0] += information
            np.add.at(total.gradients, self._games[design.decisions[design.cells[:-1]]], by_cell)
            size, units = len(design.targets), design.units
            sensitivities.append(
                Sensitivity(
                    design.layout, mode.theta[:size] / units, slopes[:size] / units[:, None]
                )
            )
        if total.loglik > self._best_loglik:
            self._best_loglik, self._starts = total.loglik, thetas
            self.sensitivities = sensitivities
        return total


def _on_sphere(turns: Floats) -> tuple[Floats, Floats]:
    """Return the weights that some turns stand for, and their Jacobian."""
    point = np.append(1, turns * _TURN / 2)
    squared, axes = point @ point, np.eye(len(point))
    jacobian = (axes - 2 * np.outer(point, point) / squared)[:, 1:] * _TURN / squared
    return 2 * point / squared - axes[0], jacobian


def _wide_prior(design: Design) -> Normal:
    prior = design.normal(Weak())
    prior.sd[: len(design.targets)] = _WIDE_SD
    return prior


def _profiled(wider: Design, prior: Normal, theta: Floats) -> tuple[Floats, Floats, Floats]:
    """Profile one player's coefficients out of a design that ends in the turns.

    Returns each cell's gradient in the turns, their information, and the coefficients' slopes.
    """
    own, turns = len(theta), wider.size - len(theta)
    found = wider.derivatives(np.append(theta, np.zeros(turns)))
    whole = wider.gather_matrix(found.informations)
    with_turns = whole @ np.vstack([np.zeros((own, turns)), np.eye(turns)])
    curvature = prior.posterior_precision(whole[:own, :own])
    slopes = -np.column_stack([solve(curvature, each) for each in with_turns[:own].T])
    along = np.vstack([slopes, np.eye(turns)])
    by_cell = np.einsum("cm,cmk->ck", found.gradients, along[wider.slots])
    # The prior's pull on the coefficients is no game's, so it is shared among them.
    by_cell -= prior.pull(theta) @ slopes / len(by_cell)
    return by_cell, along.T @ with_turns, slopes


def _linearised(
    designs: list[Design], thetas: list[Floats], changes: Iterator[Floats]
) -> Iterator[Design]:
    """Give each design a further column for each turn: what it does to the chooser's utility.

    ``changes`` has each turn's effect on the matrix. The turns come last in θ, after any slip rate.
    """
    matrix = designs[0].matrix
    width, weights = matrix.values.shape[1], np.zeros(matrix.parties.shape)
    for design, theta in zip(designs, thetas, strict=True):
        slots = design.slots[:, :width].repeat(np.diff(design.cells), axis=0)
        weights[design.decisions] = theta[slots] / design.units[slots]
    weights = weights.repeat(matrix.sizes, axis=0)
    columns = [np.einsum("vm,vm->v", change, weights) for change in changes]
    wide, turns = matrix.of_values(np.column_stack([matrix.values, *columns])), len(columns)
    for design in designs:
        added = np.tile(design.size + np.arange(turns), (len(design.slots), 1))
        yield replace(
            design,
            matrix=wide,
            targets=np.arange(len(design.targets) + turns),
            units=np.append(design.units, np.ones(turns)),
            slots=np.insert(design.slots, [width], added, axis=1),
        )
