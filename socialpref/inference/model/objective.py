"""What Newton's method maximises: a log likelihood that is a sum over cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from socialpref.base.arrays import Floats
from socialpref.inference.model.priors import Gaussian

# A step shorter than this, in standard units, is the last. It leaves an error of its square in θ,
# and of about its length in the curvature, so a costly pass is not worth repeating.
FINE_TOLERANCE, ROUGH_TOLERANCE = 1e-5, 5e-3


class Derivatives(NamedTuple):
    """For each cell, at some θ: its log likelihood, its gradient and its Fisher information."""

    logliks: Floats
    gradients: Floats
    informations: Floats

    @property
    def loglik(self) -> float:
        return float(self.logliks.sum())

    @classmethod
    def side_by_side(cls, each: Iterable["Derivatives"]) -> "Derivatives":
        """Stack the same cells' derivatives under K hypotheses: ``(cells, K, …)``."""
        return cls._make(np.stack(part, axis=1) for part in zip(*each, strict=True))


class Objective:
    """A log likelihood in θ. Each of its C cells depends on θ through m coefficients of its own.

    A subclass gives the cells' derivatives, and the linear map from θ to their coefficients.
    Without such a map, every cell's coefficients are the whole of θ.
    """

    @property
    def is_concave(self) -> bool:
        """Whether the log likelihood is concave, so that a long step toward its top is safe."""
        return False

    @property
    def tolerance(self) -> float:
        """The length of a step below which no further one is taken."""
        return ROUGH_TOLERANCE

    @property
    def most_halvings(self) -> int:
        """How often a step that does not rise is halved, before the search gives up."""
        return 40

    def derivatives(self, theta: Floats) -> Derivatives:
        """Return each cell's derivatives in its own coefficients."""
        raise NotImplementedError

    def scatter(self, theta: Floats) -> Floats:
        """Return each cell's coefficients, ``(C, m)``; or one row that serves every cell."""
        return theta[None]

    def total(self, logliks: Floats) -> Any:
        """Add up the cells' log likelihoods."""
        return logliks.sum()

    def gather(self, by_cell: Floats) -> Floats:
        """Add up the cells' gradients, ``(C, m)``, into the gradient in θ."""
        return np.asarray(by_cell.sum(axis=0))

    def gather_matrix(self, by_cell: Floats) -> Any:
        """Add up the cells' informations, ``(C, m, m)``, into the information about θ."""
        return by_cell.sum(axis=0)

    def curvature(self, informations: Floats, prior: Gaussian) -> Any:
        """Return the posterior's precision, given the cells' informations."""
        return prior.posterior_precision(self.gather_matrix(informations))

    def newton_step(self, informations: Floats, prior: Gaussian, slope: Floats) -> Floats:
        """Divide the log posterior's slope by its curvature."""
        return solve(self.curvature(informations, prior), slope)


@dataclass(frozen=True, eq=False)
class Weighted(Objective):
    """An objective whose cells count by ``weights``, as in the M-step of EM.

    The cells' derivatives stay unweighted. So those at the end of one M-step serve the next E-step,
    and start the next M-step under its new weights.
    """

    unweighted: Objective
    weights: Floats

    @property
    def is_concave(self) -> bool:
        return self.unweighted.is_concave

    @property
    def tolerance(self) -> float:
        return self.unweighted.tolerance

    def derivatives(self, theta: Floats) -> Derivatives:
        return self.unweighted.derivatives(theta)

    def scatter(self, theta: Floats) -> Floats:
        return self.unweighted.scatter(theta)

    def total(self, logliks: Floats) -> Any:
        return self.unweighted.total(self.weights * logliks)

    def gather(self, by_cell: Floats) -> Floats:
        return self.unweighted.gather(self.weights[:, None] * by_cell)

    def gather_matrix(self, by_cell: Floats) -> Any:
        return self.unweighted.gather_matrix(self.weights[:, None, None] * by_cell)


def solve(matrix: Any, vector: Floats) -> Floats:
    """Solve a positive definite system that is dense or sparse, or a stack of dense ones."""
    if not isinstance(matrix, np.ndarray):
        jacobi = sparse.diags_array(1 / matrix.diagonal())
        return np.asarray(cg(matrix, vector, rtol=1e-8, maxiter=500, M=jacobi)[0])
    is_stack = matrix.ndim > 2
    try:
        solution = np.linalg.solve(matrix, vector[..., None] if is_stack else vector)
    except np.linalg.LinAlgError:
        if is_stack:
            return np.array([*map(solve, matrix, vector)])
        solution = np.linalg.lstsq(matrix, vector)[0]
    return np.asarray(solution).reshape(vector.shape)
