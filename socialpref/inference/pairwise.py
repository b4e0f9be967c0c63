"""A linear classifier that tells the option taken from each one passed over."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.confidence import t_95
from socialpref.base.errors import SpecError, quote
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices, View, option_rows
from socialpref.inference.data.utilities import (
    LINEAR,
    Utility,
    features_of,
    find_features,
    parameters_of,
)
from socialpref.inference.estimator import Estimator
from socialpref.inference.likelihood.design import Design
from socialpref.inference.likelihood.newton import typical_spreads
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.rows import assemble, flat_parameters, normal_row

_FOLDS = 10
_MOST_DENSE = 64  # weights in a row; above this, differences are a sparse matrix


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
    """

    name = "pairwise"

    classifier: Literal["svm", "logistic"] | BaseEstimator = "svm"
    cost: float = 1.0
    pool: bool = False
    utility: Utility = LINEAR
    view: View = "full"

    def _check_keys(self) -> None:
        super()._check_keys()
        check_range("pairwise: cost", self.cost, 1e-6, 1e6)
        find_features(self.utility)
        if not isinstance(self.classifier, str | BaseEstimator):
            raise SpecError(f"pairwise: {quote(self.classifier)} is no scikit-learn classifier")

    def _features(self, choices: Choices) -> Choices:
        return features_of(choices, self.utility, pool=self.pool)

    def _estimate(self, choices: Choices) -> Fit:
        features = self._features(choices)
        units = typical_spreads(features)
        rows, parameters = [], {}
        for player, decisions in features.by_player():
            design = Design.of(features, decisions)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ConvergenceWarning)
                theta, doubt = self._fit_row(design, units[design.targets])
            row = normal_row(
                player,
                design.targets,
                design.evidence,
                theta,
                doubt,
                centre=features.constant_sum,
                critical=t_95(_FOLDS),
            )
            stalled = any(warning.category is ConvergenceWarning for warning in caught)
            doubts = ["the classifier did not converge for {}"] * stalled
            rows.append(replace(row, traits={}, doubts=doubts))
            if features.columns != features.players or features.is_table:
                found = parameters_of(self.utility, design, theta, doubt)
                parameters[features.players[player]] = found
        return assemble(features, self.spec, rows, parameters=flat_parameters(parameters))

    def _fit_row(self, design: Design, units: Floats) -> tuple[Floats, "_Jackknife"]:
        comparisons = _Comparisons.of(design, units)
        folds = _folds(design.choices.game[design.decisions])[comparisons.decision]
        theta, *without = (self._normal(comparisons, kept) for kept in _all_then_all_but_one(folds))
        count = len(without)
        deviations = np.zeros((0, design.size))
        if count > 1:
            deviations = (without - np.mean(without, axis=0)) * np.sqrt(1 - 1 / count)
        # No refit moves a plane that n decisions never contradict, yet they fix it only to ~1/n.
        resolution = np.pi * (np.linalg.norm(theta) or 1) / np.maximum(design.evidence, 1) / 2
        return theta / units, _Jackknife(deviations / units, (resolution / units) ** 2)

    def _normal(self, comparisons: "_Comparisons", kept: Bools) -> Floats:
        from scipy import sparse
        from sklearn.utils.validation import has_fit_parameter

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
    def of(cls, design: Design, units: Floats) -> "_Comparisons":
        from scipy import sparse

        choices, picked = design.choices, design.decisions
        decision = np.arange(len(picked)).repeat(choices.sizes[picked])
        options = option_rows(choices, picked)
        taken = choices.starts[picked] + choices.chosen[picked]
        differences = choices.values[taken[decision]] - choices.values[options]
        differences *= choices.spreads[picked][decision] > 0
        differs = differences.any(axis=1)
        # Ties count among the moves passed over: a weight that hung on the choice would be biased.
        passed_over = np.bincount(decision, choices.counts[options]) - 1
        decision = decision[differs]
        weight = choices.counts[options[differs]] / passed_over[decision]

        slots = design.slots.repeat(np.diff(design.cells), axis=0)[decision]
        rows = np.hstack([slots, differences[differs] / units[slots]])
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


class _Jackknife(NamedTuple):
    """The covariance ``deviationsᵀ deviations + diag(floor)``, never written out."""

    deviations: Floats
    floor: Floats

    def diagonal(self) -> Any:
        return (self.deviations**2).sum(axis=0) + self.floor

    def __matmul__(self, vector: Floats) -> Any:
        return self.deviations @ vector @ self.deviations + self.floor * vector


def _folds(games: Ints) -> Ints:
    labels, index = np.unique(games, return_inverse=True)
    return (index if len(labels) >= _FOLDS else np.arange(len(games))) % _FOLDS


def _all_then_all_but_one(folds: Ints) -> Iterator[Bools]:
    yield np.ones(len(folds), dtype=np.bool_)
    for fold in np.unique(folds):
        yield folds != fold
