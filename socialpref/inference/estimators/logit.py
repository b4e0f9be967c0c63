"""The conditional logit: which row explains taking this option over those?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import Mix
from socialpref.inference.model.curves import IDEAL
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Weak
from socialpref.inference.model.utilities import LINEAR, Utility
from socialpref.inference.solvers.clusters import Cluster
from socialpref.inference.solvers.hierarchy.population import Population
from socialpref.inference.solvers.mode import Newton


@dataclass(kw_only=True, eq=False, repr=False)
class ConditionalLogit(Estimator):
    """Each player takes a move with odds of exp(θ · scores after it). The row is θ's direction.

    Attributes:
        prior: ``weak`` is a normal prior on each weight, with a deviation of 5 over the typical
            difference between a decision's options; or give that deviation, or ``none`` for
            maximum likelihood. ``population`` learns the prior from all the players, and reports
            it. ``auto`` learns it in a league of 10 or more named players, and is otherwise weak.
        pool: Fit one θ for everyone. In a game, that is a weight on ``self`` and one on ``other``.
        utility: What is weighed: the scores (``linear``), ``fehr-schmidt``, ``charness-rabin``,
            ``ideal-point``, ``ces``, or a function from each option's columns to features.
        controls: Columns of a table, or a game's own controls, as ``a+b``. They are fitted and
            reported, and stay out of the row.
        covariates: A formula over a table's columns, such as ``kin+C(treatment)``. The weights on
            others, or the family's parameters, vary with it.
        reciprocity: Fit, beside the row, how weights move with what each other player lately did.
        slip: The share of moves that are made at random; ``auto`` fits it in game logs.
        cluster: What errors are clustered by. ``auto`` is by game, or by player for a pooled
            table, where there are enough. It may also be any column of a table.
        depth: Plies that the players look ahead, each knowing the others' rows.
        mix: The mix of the game's measures that the players go by. ``auto`` learns it from a
            sample of the moves, and ``learn`` from them all; ``default`` takes the game's scores.
    """

    name = "logit"

    prior: float | Literal["auto", "weak", "none", "population"] | None = "auto"
    pool: bool = False
    utility: Utility = LINEAR
    controls: str | None = None
    covariates: str | None = None
    slip: float | Literal["auto", "none"] | None = "auto"
    reciprocity: bool = False
    cluster: Cluster | None = "auto"
    depth: int = 1
    view: View = "auto"
    mix: Mix = "auto"

    def plan(self) -> Fitting:
        is_weak = self.prior in ("weak", "population")  # The latter is, on a population's means.
        prior = Weak() if is_weak else Weak.parse(self.prior, self.name)
        model = Model.of(
            self.utility, self.controls, self.terms(), self.pool, prior, self.slip, self.covariates
        )
        if IDEAL in model.family.ratios.values():
            model = replace(model, own_scale=True)  # There it can be held within its range.
        stages = stages_for(self.name, self.mix, reciprocity=self.reciprocity, depth=self.depth)
        alone = Newton(self.cluster)
        if self.prior == "population":
            model = replace(model, own_scale=True, shares_slopes=True)
            return Fitting(model, Population(alone, was_asked_for=True), stages)
        solver = Population(alone, was_asked_for=False) if self.prior == "auto" else alone
        return Fitting(model, solver, stages)


def cluster_alike(estimators: Sequence[Estimator]) -> None:
    """Give logits that are to be compared the first ``cluster`` that any of them names."""
    logits = [e for e in estimators if isinstance(e, ConditionalLogit) and e.prior != "population"]
    named = next((each.cluster for each in logits if each.cluster != "auto"), "auto")
    for each in logits:
        if each.cluster == "auto":
            each.cluster = named
