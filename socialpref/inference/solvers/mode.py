"""Each player's posterior mode, with normal errors around it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.design import MOST_DENSE, Derivatives, Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.covariance import (
    ENOUGH_CLUSTERS,
    Errors,
    errors,
    unidentified_direction,
)
from socialpref.inference.solvers.newton import Optimum, flattened, maximise, solve, without_prior
from socialpref.inference.solvers.solver import Solver

Cluster: TypeAlias = Literal["auto", "game", "player", "none"]

_MOST_TO_SPELL = 8  # weights in a direction that a warning spells out
_SEPARATED = (
    "separation: some mix of the scores is never given up by {}, "
    "so the estimate is finite only through the prior"
)
_BIASED = "Least squares is biased where players choose sharply; its intervals leave that out."


@dataclass
class Newton(Solver):
    cluster: Cluster | None = "auto"

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        self._matrix, clusters = matrix, self._clusters(matrix)
        for _, decisions in matrix.by_player():
            yield self._estimate(Design.of(matrix, decisions, clusters=clusters), prior)

    def report(self, family: Family) -> dict[str, Any]:
        """A game declares its constant sum, but in a table it may come as a surprise."""
        if not (self._matrix.is_table and self._matrix.constant_sum):
            return {}
        ones = ",".join("1" * len(self._matrix.row_columns))
        warning = (
            f"the payoffs have a constant sum, so the direction ({ones}) is unidentified; "
            "weights are centred, and only their differences count"
        )
        return {"warnings": [warning]}

    def _estimate(self, design: Design, prior: Prior) -> Estimate:
        normal, mode, warnings = self._optimum(design, design.normal(prior), prior.is_flat)
        if (direction := unidentified_direction(design, mode)) is not None:
            warnings.append(_unidentified(design, direction))
        is_forced = self.cluster in ("game", "player")
        found = self._errors(design, normal, mode, 2 if is_forced else ENOUGH_CLUSTERS)
        if is_forced and found.clusters < ENOUGH_CLUSTERS:
            outcome = "rough" if found.clusters else "not clustered"
            warnings.append(f"too few {self.cluster}s to cluster by: errors for {{}} are {outcome}")
        return Estimate(
            design.layout,
            design.evidence,
            mode.theta[: len(design.targets)],
            found.covariance,
            found.critical,
            loglik=mode.at.loglik,
            traits={"slip": 1 / (1 + np.exp(-mode.theta[-1]))} if design.slips else {},
            warnings=warnings,
        )

    def _optimum(
        self, design: Design, prior: Normal, is_flat: bool
    ) -> tuple[Normal, Optimum, list[str]]:
        """The prior that was used in the end, the mode under it, and any warnings."""
        warnings = []
        mode = maximise(design, prior)
        likeliest = without_prior(design, prior, mode)
        if likeliest is None:
            warnings.append(_SEPARATED)
        elif is_flat:
            prior = flattened(design, prior)
            mode = maximise(design, prior, likeliest)
        if not mode.converged:
            warnings.append("Newton's method did not converge for {}")
        return prior, mode, warnings

    def _errors(self, design: Design, prior: Normal, mode: Optimum, enough: int) -> Errors:
        return errors(design, prior, mode, enough)

    def _clusters(self, matrix: ModelMatrix) -> Ints | None:
        by = self.cluster
        if by == "auto":
            is_pooled = matrix.is_table and len(matrix.players) == 1
            by = "player" if is_pooled and matrix.choosers.max() + 1 >= ENOUGH_CLUSTERS else "game"
        return {"game": matrix.game, "player": matrix.choosers}.get(str(by))


class LeastSquares(Newton):
    """Newton's first step from zero, where the logit's gradient is Xᵀy and its information XᵀX."""

    def report(self, family: Family) -> dict[str, Any]:
        return super().report(family) | {"notes": [_BIASED]}

    def _estimate(self, design: Design, prior: Prior) -> Estimate:
        return replace(super()._estimate(design, prior), has_scale=False, loglik=None)

    def _optimum(
        self, design: Design, prior: Normal, is_flat: bool
    ) -> tuple[Normal, Optimum, list[str]]:
        prior = flattened(design, prior) if is_flat else prior
        logliks, moments, squares = design.derivatives(np.zeros(design.size))
        theta = solve(design.gather_matrix(squares, prior.sd**-2), design.gather(moments))
        residuals = moments - np.einsum("cij,cj->ci", squares, theta[design.slots])
        return prior, Optimum(theta, Derivatives(logliks, residuals, squares), 0.0), []

    def _errors(self, design: Design, prior: Normal, mode: Optimum, enough: int) -> Errors:
        """Without clusters, the variance of a random choice is too small: add each choice's own."""
        found = errors(design, prior, mode, enough)
        if found.clusters or design.size > MOST_DENSE:
            return found
        each = design.by_decision()
        moments = each.derivatives(np.zeros(design.size)).gradients
        inverse = np.asarray(found.covariance)
        spread = inverse @ each.gather_matrix(moments[:, :, None] * moments[:, None]) @ inverse
        return found._replace(covariance=inverse + spread)


def _unidentified(design: Design, direction: Floats) -> str:
    what = "some mix of weights"
    if len(direction) <= _MOST_TO_SPELL:
        entries = ", ".join(f"{entry:z.3g}" for entry in direction.round(6))
        what = f"the direction ({entries}) of ({', '.join(design.layout.names)})"
    return f"for {{}}, {what} is unidentified: no decision's options differed along it"
