"""How uncertain a fitted logit is: by its model, or robustly by cluster."""

from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.confidence import Z_95, t_95
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.priors import Normal
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.newton import Optimum, solve

ENOUGH_CLUSTERS = 20

_DRAWS = 64
_NULL = 1e-9  # an eigenvalue of the information, as a share of the largest


class Errors(NamedTuple):
    """A covariance, the multiple of an error that spans 95%, and the clusters that it rests on."""

    covariance: Covariance
    critical: float = Z_95
    clusters: int = 0


def errors(design: Design, prior: Normal, mode: Optimum, enough: int = ENOUGH_CLUSTERS) -> Errors:
    """The sandwich H⁻¹ (Σ g gᵀ + prior) H⁻¹ over the design's clusters, if there are ``enough``.

    A weight seen in few clusters fits them so well that their gradients g understate its error.
    Those clusters contribute their model's information instead.
    """
    precision = prior.sd**-2
    information = design.gather_matrix(mode.at.informations, precision)
    if design.size > MOST_DENSE:
        return Errors(_LargeCovariance(design, mode.at.informations, precision, information))
    inverse = solve(information, np.eye(design.size))
    robust = _well_covered(design, enough)
    count = len(np.unique(design.clusters[robust]))
    if count < enough:
        return Errors(inverse)
    gradients = design.cluster_gradients(mode.at.gradients, robust)
    meat = gradients.T @ gradients * count / (count - 1)
    meat += design.gather_matrix(mode.at.informations * ~robust[:, None, None], precision)
    return Errors(inverse @ meat @ inverse, t_95(count), count)


def unidentified_direction(design: Design, mode: Optimum) -> Floats | None:
    """A mix of tested coefficients that no choice depends on, apart from a constant sum's."""
    known = np.flatnonzero(design.evidence)
    if design.size > MOST_DENSE or len(known) < 2:
        return None
    centred = design.layout.in_row[known] & design.layout.centred

    def search(informations: Floats) -> Floats | None:
        information = design.gather_matrix(informations)[np.ix_(known, known)]
        information += np.outer(centred, centred) * information.trace() / len(known) ** 2
        sizes, directions = np.linalg.eigh(information)
        if sizes[0] > _NULL * sizes[-1]:
            return None
        direction = np.zeros(len(design.targets))
        direction[known] = directions[:, 0] / design.units[known]
        leading = direction[np.abs(direction) > (1 - 1e-6) * np.abs(direction).max()][0]
        blind: Floats = direction / leading
        return blind

    # At the mode, an option that is never taken can seem absent. At zero, none does.
    if search(mode.at.informations) is None:
        return None
    return search(design.derivatives(np.zeros(design.size)).informations)


def _well_covered(design: Design, enough: int) -> Bools:
    """The cells that hold evidence, and only for weights that were tested in enough clusters."""
    tested = design.tested > 0
    sightings = np.unique((design.clusters[:, None] * design.size + design.slots)[tested])
    clusters = np.bincount(sightings % design.size, minlength=design.size)
    rare = tested & (clusters[design.slots] < enough)
    return np.asarray(tested.any(axis=1) & ~rare.any(axis=1))


class _LargeCovariance:
    """The inverse of a sparse information matrix H, which would itself be dense."""

    def __init__(self, design: Design, by_cell: Floats, precision: Floats, whole: Any) -> None:
        self._information = whole
        sizes, directions = np.linalg.eigh(by_cell)
        roots = directions * np.sqrt(sizes.clip(0))[:, None, :]
        rng = np.random.default_rng(0)
        # If z has covariance H, then H⁻¹z is a draw. A variance is the exact one given the other
        # weights, plus the variance of that conditional mean, which alone is left to the draws.
        conditional = 1 / whole.diagonal()
        self._variances = conditional.copy()
        for _ in range(_DRAWS):
            pushes = np.einsum("cij,cj->ci", roots, rng.standard_normal(sizes.shape))
            z = design.gather(pushes) + np.sqrt(precision) * rng.standard_normal(design.size)
            self._variances += (solve(whole, z) - conditional * z) ** 2 / _DRAWS

    def diagonal(self) -> Any:
        return self._variances

    def __matmul__(self, vector: Floats) -> Floats:
        return solve(self._information, vector)
