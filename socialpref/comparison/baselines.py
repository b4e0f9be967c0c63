"""Two guesses that any estimator should beat."""

from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import OTHER, SELF, Choices
from socialpref.inference.estimator import Estimator
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.rows import assemble, no_fit, point_row


@dataclass(kw_only=True, eq=False, repr=False)
class Uniform(Estimator):
    """Every legal move is as likely as any other."""

    name = "uniform"

    def _estimate(self, choices: Choices) -> Fit:
        return no_fit()

    def _log_proba(self, choices: Choices) -> Floats:
        moves = np.add.reduceat(choices.counts, choices.starts[:-1])
        return np.asarray(-np.log(moves).repeat(choices.sizes))


@dataclass(kw_only=True, eq=False, repr=False)
class Selfish(Estimator):
    """Everyone weighs their own score alone. Only how sharply they choose is fitted."""

    name = "selfish"

    def _features(self, choices: Choices) -> Choices:
        own = choices.values[np.arange(len(choices.values)), choices.own.repeat(choices.sizes)]
        return choices.with_columns((SELF, OTHER), np.outer(own, [1, 0])).pooled()

    def _estimate(self, choices: Choices) -> Fit:
        both = np.arange(2)
        row = point_row(0, both, np.ones_like(both), np.array([1.0, 0.0]), centre=False)
        return assemble(self._features(choices), self.name, [row])
