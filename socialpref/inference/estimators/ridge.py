"""Ridge regression of the choice on the options' centred scores."""

from dataclasses import dataclass
from typing import Literal

from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import Mix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.utilities import LINEAR, Utility
from socialpref.inference.solvers.clusters import Cluster
from socialpref.inference.solvers.mode import LeastSquares


@dataclass(kw_only=True, eq=False, repr=False)
class Ridge(Estimator):
    """Least squares of whether each move was made on its scores, centred within the decision.

    Every decision counts the same, however many moves it offers. That makes it the logit's first
    Newton step from zero: it has a closed form and never diverges, but it understates precision,
    and it leans toward the scores that the chooser could change most.

    Its other keys are as for ``ConditionalLogit``.

    Attributes:
        prior: The penalty on each weight is 1 / ``prior``²; ``none`` is plain least squares.
    """

    name = "ridge"

    prior: float | Literal["auto", "none"] | None = "auto"
    pool: bool = False
    utility: Utility = LINEAR
    controls: str | None = None
    covariates: str | None = None
    cluster: Cluster | None = "auto"
    depth: int = 1
    view: View = "auto"
    mix: Mix = "auto"

    def plan(self) -> Fitting:
        prior = Weak.parse(self.prior, self.name)
        model = Model.of(
            self.utility, self.controls, self.terms(), self.pool, prior, None, self.covariates
        )
        stages = stages_for(self.name, self.mix, depth=self.depth)
        return Fitting(model, LeastSquares(self.cluster), stages)
