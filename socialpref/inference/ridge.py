"""Ridge regression of the choice on the options' centred scores."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from socialpref.inference.data.choices import Choices
from socialpref.inference.likelihood.design import MOST_DENSE, Derivatives, Design
from socialpref.inference.likelihood.newton import Optimum, Prior, solve
from socialpref.inference.logit import ConditionalLogit, LogitRow
from socialpref.inference.results.fit import Fit

_BIASED = "Least squares is biased where players choose sharply; its intervals leave that out."


@dataclass(kw_only=True, eq=False, repr=False)
class Ridge(ConditionalLogit):
    """Least squares of whether each move was made on its scores, centred within the decision.

    Every decision counts the same, however many moves it offers. That makes it the logit's first
    Newton step from zero: it has a closed form and never diverges, but it understates precision,
    and it leans toward the scores that the chooser could change most.

    Attributes:
        prior: The penalty on each coefficient is 1 / ``prior``²; ``none`` is plain least squares.
    """

    name = "ridge"

    prior: float | Literal["auto", "none"] | None = "auto"

    def _estimate(self, choices: Choices) -> Fit:
        """Without a precision for each player, predictions get one fitted temperature."""
        return replace(super()._estimate(choices), loglik=None, traits={}, notes=(_BIASED,))

    def _fit_row(self, player: int, design: Design, prior: Prior) -> LogitRow:
        """Without clusters, the doubt of a random choice is not enough: add each choice's own."""
        fitted = super()._fit_row(player, design, prior)
        if fitted.errors.clusters or design.size > MOST_DENSE:
            return fitted
        slots = design.slots.repeat(np.diff(design.cells), axis=0)
        each = replace(design, cells=np.arange(len(slots) + 1), slots=slots)
        moments = each.derivatives(np.zeros(design.size)).gradients
        inverse = np.asarray(fitted.errors.covariance)
        spread = inverse @ each.gather_matrix(moments[:, :, None] * moments[:, None]) @ inverse
        return fitted._replace(errors=fitted.errors._replace(covariance=inverse + spread))

    def _solve(self, design: Design, prior: Prior) -> tuple[Prior, Optimum, list[str]]:
        if self.prior in (None, "none"):
            prior = prior.flattened()
        # At zero, the logit's gradient is Xᵀy and its information XᵀX.
        _, moments, squares = design.derivatives(np.zeros(design.size))
        theta = solve(design.gather_matrix(squares, prior.sd**-2), design.gather(moments))
        residuals = moments - np.einsum("cij,cj->ci", squares, theta[design.slots])
        return prior, Optimum(theta, Derivatives(0.0, residuals, squares), 0.0), []
