"""A linear classifier that tells the option taken from each one passed over."""

from dataclasses import dataclass
from typing import Literal

from sklearn.base import BaseEstimator, clone

from socialpref.base.errors import SpecError, quote
from socialpref.base.specs import check_range
from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import Mix
from socialpref.inference.model.model import Model
from socialpref.inference.model.utilities import LINEAR, Utility
from socialpref.inference.solvers.classifier import Classifier


@dataclass(kw_only=True, eq=False, repr=False)
class Pairwise(Estimator):
    """The row is the normal of a plane that puts chosen-minus-other differences on one side.

    Scores are scaled to a typical difference of 1, and every decision counts the same. Intervals
    come from a jackknife over ten groups of games, or of decisions where games are fewer.

    Attributes:
        classifier: ``svm`` for the widest margin, ``logistic``, or any scikit-learn classifier
            that learns a ``coef_``.
        cost: The ``C`` of the two that have names.
        pool: Fit one row for everyone.
        utility: What is weighed, as for ``ConditionalLogit``.
        controls: Fitted beside the row, as for ``ConditionalLogit``.
        mix: As for ``ConditionalLogit``.
    """

    name = "pairwise"

    classifier: Literal["svm", "logistic"] | BaseEstimator = "svm"
    cost: float = 1.0
    pool: bool = False
    utility: Utility = LINEAR
    controls: str | None = None
    view: View = "auto"
    mix: Mix = "auto"

    def plan(self) -> Fitting:
        check_range("pairwise: cost", self.cost, 1e-6, 1e6)
        if not isinstance(self.classifier, str | BaseEstimator):
            raise SpecError(f"pairwise: {quote(self.classifier)} is no scikit-learn classifier")
        model = Model.of(self.utility, self.controls, self.terms(), self.pool)
        solver = Classifier(clone(self.classifier, safe=False), self.cost)
        return Fitting(model, solver, stages_for(self.name, self.mix))
