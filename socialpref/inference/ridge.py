"""Ridge regression of the choice on the options' centred scores."""

from dataclasses import dataclass, replace
from typing import Literal

from socialpref.inference.fitting import Fitting
from socialpref.inference.logit import ConditionalLogit
from socialpref.inference.solvers.mode import LeastSquares


@dataclass(kw_only=True, eq=False, repr=False)
class Ridge(ConditionalLogit):
    """Least squares of whether each move was made on its scores, centred within the decision.

    Every decision counts the same, however many moves it offers. That makes it the logit's first
    Newton step from zero: it has a closed form and never diverges, but it understates precision,
    and it leans toward the scores that the chooser could change most.

    Attributes:
        prior: The penalty on each weight is 1 / ``prior``²; ``none`` is plain least squares.
    """

    name = "ridge"

    prior: float | Literal["auto", "none"] | None = "auto"
    slip: Literal["none"] | None = "none"

    def _plan(self) -> Fitting:
        plan = super()._plan()
        model = replace(plan.model, own_scale=False)
        return replace(plan, model=model, solver=LeastSquares(self.cluster))
