"""Types of players: a few rows that, between them, explain a whole population."""

from dataclasses import dataclass, replace
from typing import Literal

from socialpref.base.specs import check_range
from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import Mix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.utilities import LINEAR, Utility
from socialpref.inference.solvers.latent.types import FiniteMixture

_MOST_TYPES = 50


@dataclass(kw_only=True, eq=False, repr=False)
class Mixture(Estimator):
    """Each player is of one of a few types, and each type is a conditional logit.

    In a game, a type is a weight on ``self`` and one on every ``other``. A player's row is the
    mean of the types' by their probabilities. Types are numbered from the commonest.

    Attributes:
        types: How many there are.
        utility: What is weighed, as for ``ConditionalLogit``.
        prior: On each type's coefficients, as for ``ConditionalLogit``.
        seed: Draws the starting points.
        controls: Fitted beside the row, as for ``ConditionalLogit``.
        covariates: A formula. What is fixed for each person moves the odds of the types, and the
            rest moves each type's weights.
        mix: As for ``ConditionalLogit``.
    """

    name = "mixture"

    types: int = 3
    utility: Utility = LINEAR
    prior: float | Literal["auto", "none"] | None = "auto"
    seed: int = 0
    controls: str | None = None
    covariates: str | None = None
    view: View = "auto"
    mix: Mix = "auto"

    def plan(self) -> Fitting:
        check_range("mixture: types", self.types, 1, _MOST_TYPES)
        check_range("mixture: seed", self.seed, 0)
        prior = Weak.parse(self.prior, self.name)
        model = Model.of(
            self.utility, self.controls, self.terms(), prior=prior, covariates=self.covariates
        )
        return Fitting(
            replace(model, grouping="anonymous", has_types=True),
            FiniteMixture(self.types, self.seed),
            stages_for(self.name, self.mix),
        )
