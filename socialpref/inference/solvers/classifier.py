"""A linear classifier that tells the option taken from each one passed over."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.confidence import t_95
from socialpref.base.errors import SpecError, quote
from socialpref.inference.data.memory import Memory
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.problem import Problem
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.solvers.covariance import FactorCovariance
from socialpref.inference.solvers.solver import Solver, fitted_apart

_FOLDS = 10
_MOST_DENSE = 64  # weights in a row; above this, differences are a sparse matrix


@dataclass
class Classifier(Solver):
    """The classifier's own penalty stands in for the prior, and a jackknife gives the errors."""

    classifier: Any
    cost: float

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        return (self._estimate(Design.of(matrix, at)) for _, at in matrix.by_player())

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        """A classifier may be the user's own, which no key can name, so nothing is remembered."""
        solve = partial(self.solve, prior=problem.model.prior)
        return fitted_apart(replace(problem, memory=Memory()), "classifier", solve)

    def _estimate(self, design: Design) -> Estimate:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            theta, covariance = self._jackknife(design)
        stalled = any(warning.category is ConvergenceWarning for warning in caught)
        return Estimate(
            design.layout,
            design.evidence,
            theta,
            covariance,
            t_95(_FOLDS),
            has_scale=False,
            warnings=[notices.classifier_not_converged()] if stalled else [],
        )

    def _jackknife(self, design: Design) -> tuple[Floats, FactorCovariance]:
        comparisons = _Comparisons.of(design)
        folds = _folds(design.matrix.game[design.decisions])[comparisons.decision]
        theta, *without = (self._normal(comparisons, kept) for kept in _all_then_all_but_one(folds))
        count = len(without)
        deviations = np.zeros((0, design.size))
        if count > 1:
            deviations = (without - np.mean(without, axis=0)) * np.sqrt(1 - 1 / count)
        # No refit moves a plane that n decisions never contradict, yet they fix it only to ~1/n.
        resolution = np.pi * (np.linalg.norm(theta) or 1) / np.maximum(design.evidence, 1) / 2
        return theta, FactorCovariance(resolution**2, deviations.T)

    def _normal(self, comparisons: "_Comparisons", kept: Bools) -> Floats:
        distinct, kinds = comparisons.distinct, comparisons.kind[kept]
        if not len(kinds):
            return np.zeros(distinct.shape[1])
        classifier, extra = self._new_classifier(), {}
        if has_fit_parameter(classifier, "sample_weight"):
            weights = np.bincount(kinds, comparisons.weight[kept])
            kinds = np.flatnonzero(weights)
            extra["sample_weight"] = np.tile(weights[kinds], 2) / 2
        # Each difference and its mirror image: two classes, and no use for an intercept.
        stack = sparse.vstack if sparse.issparse(distinct) else np.vstack
        both: Any = stack([distinct[kinds], -distinct[kinds]])
        classifier.fit(both, np.repeat([1, 0], len(kinds)), **extra)
        if not hasattr(classifier, "coef_"):
            raise SpecError(f"pairwise: {quote(classifier)} is not linear: it learns no coef_")
        return np.ravel(classifier.coef_).astype(np.float64)

    def _new_classifier(self) -> Any:
        if self.classifier == "svm":
            from sklearn.svm import LinearSVC

            return LinearSVC(C=self.cost, fit_intercept=False, dual=False, tol=1e-6)
        if self.classifier == "logistic":
            from sklearn.linear_model import LogisticRegression

            return LogisticRegression(C=self.cost, fit_intercept=False, solver="newton-cg")
        return clone(self.classifier)


class _Comparisons(NamedTuple):
    """The option taken against each that scored otherwise. Equal differences are stored once.

    Attributes:
        distinct: The differences, with a column for each of the design's parameters.
        kind: For each comparison, its row of ``distinct``.
        weight: Its share of the moves that its decision passed over.
        decision: Its index into the design's decisions.
    """

    distinct: Any
    kind: Ints
    weight: Floats
    decision: Ints

    @classmethod
    def of(cls, design: Design) -> "_Comparisons":
        choices, picked = design.matrix, design.decisions
        decision = np.arange(len(picked)).repeat(choices.sizes[picked])
        options = rows_of(choices.starts, picked)
        taken = choices.starts[picked] + choices.chosen[picked]
        differences = choices.values[taken[decision]] - choices.values[options]
        differences *= choices.spreads[picked][decision] > 0
        differs = differences.any(axis=1)
        # Ties count among the moves passed over: a weight that hung on the choice would be biased.
        passed_over = np.bincount(decision, choices.counts[options]) - 1
        decision = decision[differs]
        weight = choices.counts[options[differs]] / passed_over[decision]

        slots = design.by_decision().slots[decision]
        rows = np.hstack([slots, differences[differs] / design.units[slots]])
        as_bytes = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
        _, firsts, kind = np.unique(as_bytes, return_index=True, return_inverse=True)
        width = slots.shape[1]
        places = np.array([np.arange(len(firsts)).repeat(width), slots[firsts].ravel()], np.int32)
        distinct = sparse.csr_array(
            (rows[firsts, width:].ravel(), (places[0], places[1])),
            (len(firsts), design.size),
        )
        is_small = design.size <= _MOST_DENSE
        return cls(distinct.toarray() if is_small else distinct, kind, weight, decision)


def _folds(games: Ints) -> Ints:
    labels, index = np.unique(games, return_inverse=True)
    return (index if len(labels) >= _FOLDS else np.arange(len(games))) % _FOLDS


def _all_then_all_but_one(folds: Ints) -> Iterator[Bools]:
    yield np.ones(len(folds), dtype=np.bool_)
    for fold in np.unique(folds):
        yield folds != fold
