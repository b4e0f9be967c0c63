"""The marks that estimators get, against figures worked out by hand or by a peer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from socialpref.comparison.metrics import hits, recovery
from socialpref.comparison.tally import Sample
from socialpref.inference import Choices, Fit
from socialpref.inference.results.figures import Pairs


def test_moves_that_tie_share_the_credit_whatever_their_order():
    values = np.tile([[2.0], [2.0], [1.0], [2.0]], (4, 1, 1))
    choices = Choices.from_arrays(values, [0, 1, 2, 3])
    assert hits(choices, choices.values[:, 0]) == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3])


def test_an_option_that_stands_for_many_moves_earns_a_share():
    choices = Choices.from_arrays([[[1.0], [0.0]]], [0])
    merged = replace(choices, counts=np.array([50.0, 1.0]))
    assert hits(merged, merged.values[:, 0]) == pytest.approx([1 / 50])


def fit_with(weight, low, high):
    figures = (np.array(each, dtype=float) for each in (weight, low, high))
    pairs = Pairs(np.zeros(3, int), np.arange(3), *figures, np.ones(3, int))
    return Fit(estimator="", players=tuple("abc"), columns=tuple("abc"), pairs=pairs)


def test_rows_are_matched_by_name_and_by_direction():
    fit = fit_with([1, 0, 0], [0.7, -0.1, -0.1], [1, 0.1, 0.1])
    assert recovery(fit, "a", {"c": 0, "b": 5, "a": 5}, centre=False) == pytest.approx(
        (45, 3, 2, 0.7)
    )
    assert recovery(fit, "b", {"a": 0, "b": 1, "c": 0}, centre=False) == (90, 0, 0, 0)
    assert recovery(fit, "a", {"a": 3, "b": 2, "c": 2}, centre=True).angle < 1e-5


def test_an_untested_weight_costs_angle_but_not_coverage():
    fit = fit_with([0.6, 0.8, np.nan], [0.59, 0.79, np.nan], [0.61, 0.81, np.nan])
    found = recovery(fit, "a", {"a": 3, "b": 4, "c": 5}, centre=False)
    assert found[:3] == pytest.approx((45, 2, 2))


def test_intervals_are_students_and_copies_within_a_unit_add_nothing():
    marks = np.random.default_rng(0).normal(size=12)
    expected = (marks.mean(), *stats.ttest_1samp(marks, 0).confidence_interval())
    for copies in (1, 10):
        sample = Sample(marks.repeat(copies), np.arange(12).repeat(copies))
        assert sample.mean(-np.inf, np.inf) == pytest.approx(expected)


def test_intervals_with_unequal_units_match_statsmodels():
    ols = pytest.importorskip("statsmodels.regression.linear_model").OLS
    rng = np.random.default_rng(1)
    units = rng.integers(15, size=200)
    marks = rng.normal(size=15)[units] + rng.normal(size=200)
    peer = ols(marks, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": units}, use_t=True)
    assert Sample(marks, units).mean(-np.inf, np.inf)[1:] == pytest.approx(peer.conf_int()[0])
