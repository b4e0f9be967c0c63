"""The learner of Wilson, Zuckerman and Nau's socially oriented search."""

from dataclasses import dataclass
from typing import Literal

from socialpref.base.specs import check_range
from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.model.model import Model
from socialpref.inference.solvers.moments import MeanEffect


@dataclass(kw_only=True, eq=False, repr=False)
class Delta(Estimator):
    """A player's row is the mean effect of their last moves: scores after, minus scores before.

    It measures what a player did, not what they chose it over, and forced moves count. There are
    no intervals.

    Attributes:
        window: How many moves, or ``all``.
    """

    name = "delta"

    window: int | Literal["all"] = 5
    view: View = "auto"

    def plan(self) -> Fitting:
        window = None if self.window == "all" else self.window
        check_range("delta: window", window, 1)
        return Fitting(Model(), MeanEffect(window))
