"""How uncertain a fitted logit is: by its model, or robustly by cluster."""

from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.confidence import Z_95, t_95
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.objective import solve
from socialpref.inference.model.priors import Gaussian, Normal
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.newton import Optimum

ENOUGH_CLUSTERS = 20
MANY_CLUSTERS = 50  # With fewer, the sandwich is too thin, and a table gets the jackknife.

_UNDUE_LEVERAGE = 0.2  # beyond the mean, as where a slope rests on under five clusters
_DRAWS = 64
_STRETCH = 1.25
_FAR = 30


class Errors(NamedTuple):
    """A covariance, the multiple of an error that spans 95%, and the clusters that it rests on."""

    covariance: Covariance
    critical: float = Z_95
    clusters: int = 0
    is_jackknife: bool = False


class FactorCovariance(NamedTuple):
    """The covariance diag(``variances``) + ``root`` rootᵀ, which need not be written out."""

    variances: Floats
    root: Floats

    def diagonal(self) -> Any:
        return self.variances + np.vecdot(self.root, self.root)

    def __matmul__(self, vector: Floats) -> Any:
        return self.variances * vector + self.root @ (vector @ self.root)


def errors(design: Design, prior: Gaussian, mode: Optimum, enough: int = ENOUGH_CLUSTERS) -> Errors:
    """Return the sandwich H⁻¹ (Σ g gᵀ + prior) H⁻¹, or H⁻¹ without ``enough`` clusters.

    A weight seen in few clusters fits them so well that their gradients g understate its error.
    Those clusters contribute their model's information instead.
    """
    inverse = inverse_information(design, prior, mode.at.informations)
    if not has_enough_clusters(design, enough):
        return Errors(inverse)
    assert isinstance(inverse, np.ndarray)
    robust = _well_covered(design, enough)
    count = len(np.unique(design.clusters[robust]))
    meat = design.curvature(mode.at.informations * ~robust[:, None, None], prior)
    is_few = count < (MANY_CLUSTERS if design.matrix.is_table else ENOUGH_CLUSTERS)
    if is_few or (design.matrix.is_table and _rests_on_few(design, mode, inverse)):
        information = design.curvature(mode.at.informations, prior)
        shifts = _left_out(design, mode, robust, information)
        covariance = inverse @ meat @ inverse + shifts.T @ shifts * (count - 1) / count
        return Errors(covariance, t_95(count), count, is_jackknife=True)
    gradients = design.cluster_gradients(mode.at.gradients, robust)
    meat += gradients.T @ gradients * count / (count - 1)
    return Errors(inverse @ meat @ inverse, t_95(count), count)


def has_enough_clusters(design: Design, enough: int) -> bool:
    """Whether :func:`errors` would rest on the clusters, and not on the model alone."""
    if design.size > MOST_DENSE or design.clusters.max() + 1 < enough:
        return False
    return len(np.unique(design.clusters[_well_covered(design, enough)])) >= enough


def inverse_information(design: Design, prior: Gaussian, by_cell: Floats) -> Covariance:
    """Return the model's own covariance, from each cell's information."""
    information = design.curvature(by_cell, prior)
    if design.size > MOST_DENSE:
        assert isinstance(prior, Normal)
        return LargeCovariance(design, by_cell, prior.sd**-2, information)
    return solve(information, np.eye(design.size))


def widened(found: Errors, design: Design, prior: Gaussian, mode: Optimum) -> Errors:
    """Widen errors for separated choices, where the normal approximation is too narrow.

    Each axis of the errors is stretched, if need be, to where the log posterior does fall away.
    """
    information = design.curvature(mode.at.informations, prior)
    sizes, axes = np.linalg.eigh(information)

    def log_posterior(theta: Floats) -> float:
        return float(design.logliks(theta).sum() + prior.log_density(theta))

    # If every choice is explained, the cone's whole width shows only far along it.
    is_complete = design.logliks(_FAR * mode.theta).sum() >= mode.at.loglik and not design.slips
    radial, length = np.argmax(abs(mode.theta @ axes)), np.linalg.norm(mode.theta)
    floor = log_posterior(mode.theta) - Z_95**2 / 2

    def is_plausible(step: Floats, across: bool) -> bool:
        if across and np.linalg.norm(step) < length:
            far = design.logliks(_FAR * (mode.theta + step)).sum()
            if far > mode.at.loglik - Z_95**2 / 2:
                return True
        return log_posterior(mode.theta + step) > floor

    least = np.linalg.eigvalsh(prior.posterior_precision(0 * information))[0]  # against rounding
    errors = sizes.clip(least) ** -0.5
    for at, axis in enumerate(axes.T):
        across = is_complete and at != radial and not design.matrix.curve
        for side in Z_95 * axis, -Z_95 * axis:
            while is_plausible(_STRETCH * errors[at] * side, across):
                errors[at] *= _STRETCH
    covariance = np.asarray(found.covariance)
    lacking = (errors**2 - (axes.T @ covariance @ axes).diagonal()).clip(0)
    return found._replace(covariance=covariance + axes * lacking @ axes.T)


def with_doubt(found: Errors, doubt: FactorCovariance) -> Errors:
    """Add errors that are independent of those found."""
    if isinstance(found.covariance, np.ndarray):
        added = np.diag(doubt.variances) + doubt.root @ doubt.root.T
        return found._replace(covariance=found.covariance + added)
    return found._replace(covariance=_Sum(found.covariance, doubt))


def _rests_on_few(design: Design, mode: Optimum, inverse: Floats) -> bool:
    """Whether some cluster has so much leverage that the sandwich would be too thin."""
    within = inverse[design.slots[:, :, None], design.slots[:, None]]
    leverages = np.bincount(design.clusters, np.sum(within * mode.at.informations, axis=(1, 2)))
    return bool(leverages.max() > leverages.mean() + _UNDUE_LEVERAGE)


def _left_out(design: Design, mode: Optimum, robust: Bools, information: Floats) -> Floats:
    """Return how far θ would move without each cluster, by one Newton step."""
    shifts = []
    gradients = design.cluster_gradients(mode.at.gradients, robust)
    for cluster in np.unique(design.clusters[robust]):
        inside = robust & (design.clusters == cluster)
        own = design.gather_matrix(mode.at.informations * inside[:, None, None])
        shifts.append(solve(information - own, gradients[cluster]))
    return np.array(shifts)


def _well_covered(design: Design, enough: int) -> Bools:
    """Mark the cells that hold evidence, and only for weights tested in enough clusters."""
    tested = design.tested > 0
    sightings = np.unique((design.clusters[:, None] * design.size + design.slots)[tested])
    clusters = np.bincount(sightings % design.size, minlength=design.size)
    rare = tested & (clusters[design.slots] < enough)
    return np.asarray(tested.any(axis=1) & ~rare.any(axis=1))


class _Sum(NamedTuple):
    """The sum of two covariances that are too large to hold."""

    first: Covariance
    second: Covariance

    def diagonal(self) -> Any:
        return self.first.diagonal() + self.second.diagonal()

    def __matmul__(self, vector: Floats) -> Any:
        return self.first @ vector + self.second @ vector


class LargeCovariance:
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
