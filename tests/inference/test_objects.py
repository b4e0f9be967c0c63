"""Estimators as objects: keys, state, predictions and threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import Bayes, Choices, ConditionalLogit, Pairwise, read_choices
from socialpref.orientation import unit
from tests.inference.simulations import NAMES, league

ON_TABLES = ["logit", "bayes", "mixture:types=1", "ridge", "pairwise"]


def wide(count=40, seed=0):
    rng = np.random.default_rng(seed)
    names = ["self_x", "self_y", "other_x", "other_y"]
    table = pd.DataFrame(rng.uniform(0, 10, (count, 4)), columns=names)
    lead = table.self_x - table.self_y + 0.5 * (table.other_x - table.other_y)
    return table.assign(choice=np.where(lead + 2 * rng.logistic(size=count) > 0, "x", "y"))


def long(table):
    table = table.rename_axis("decision").reset_index()
    table = pd.wide_to_long(table, ["self", "other"], "decision", "option", "_", r"\w")
    table = table.reset_index().sort_values(["decision", "option"])
    return table.assign(chosen=(table.choice == table.option) * 1).drop(columns="choice")


@pytest.mark.parametrize("spec", ON_TABLES)
@pytest.mark.parametrize("more", [{}, {"luck_x": np.arange(200) % 3, "luck_y": 1}])
def test_a_tables_weights_on_self_and_other_are_an_agents_rows(spec, more):
    estimator = sp.make_estimator(spec).fit(wide(200).assign(**more))
    own, other = estimator.orientation_[0, :2]
    assert other > 0.2
    for asked in (estimator, estimator.result_):
        np.testing.assert_allclose(asked.rows(NAMES), unit(np.where(np.eye(4), own, other)))


@pytest.mark.parametrize(
    ("made", "spec"),
    [
        (ConditionalLogit(pool="false", prior="2"), "logit:prior=2"),
        (Bayes(drift="Auto", depth="1"), "bayes:drift=auto,depth=1"),
        (Pairwise(classifier="SVM"), "pairwise"),
    ],
)
def test_keys_given_as_text_mean_what_they_do_in_a_spec(made, spec):
    fits = (each.fit(league()[:80]).result_.to_json() for each in (made, sp.make_estimator(spec)))
    assert next(fits) == next(fits)


@pytest.mark.parametrize(
    ("spec", "keys"),
    [("logit", {"prior": 0.01}), ("bayes:depth=1", {"prior": 0.01}), ("mixture", {"types": 1})],
)
def test_new_keys_take_effect_with_the_next_data_and_not_before(spec, keys):
    first, second = league()[:100], league()[100:200]
    estimator = sp.make_estimator(spec).partial_fit(first)
    untouched = sp.make_estimator(spec).fit(first)
    estimator.set_params(**keys)
    assert estimator.score(second) == untouched.score(second)
    assert estimator.summary() == untouched.summary()
    anew = sp.make_estimator(spec, **keys).fit(league()[:200])
    np.testing.assert_allclose(estimator.partial_fit(second).orientation_, anew.orientation_)


@pytest.mark.parametrize("spec", ON_TABLES)
def test_a_batch_that_does_not_match_is_refused_at_once_and_changes_nothing(spec):
    estimator = sp.make_estimator(spec).partial_fit(wide())
    for batch in (league()[:9], wide().assign(luck_x=1, luck_y=2), "absent.csv"):
        with pytest.raises(sp.InputError):
            estimator.partial_fit(batch)
    assert estimator.summary() == sp.make_estimator(spec).fit(wide()).summary()


@pytest.mark.parametrize("shape", [lambda table: table, long], ids=["wide", "long"])
def test_predictions_need_no_answers_and_mark_a_broken_row(shape):
    table, estimator = shape(wide()), ConditionalLogit().fit(wide(200))
    expected = estimator.predict(read_choices(table))
    answer = table.columns[-1]
    for unanswered in (table.drop(columns=answer), table.assign(**{answer: None})):
        np.testing.assert_array_equal(estimator.predict(unanswered), expected)
    table.iloc[7 * len(table) // 40, -2] = np.nan
    expected[7] = -1
    np.testing.assert_array_equal(estimator.predict(table), expected)
    assert np.flatnonzero(np.isnan(estimator.predict_proba(table)[:, 0])).tolist() == [7]


def test_data_may_be_called_x():
    estimator = ConditionalLogit().fit(X=wide()).partial_fit(X=wide(seed=1), y=None)
    assert estimator.score(X=wide()) == estimator.score(data=wide())
    np.testing.assert_array_equal(estimator.predict(X=wide()), estimator.predict(wide()))


@pytest.mark.parametrize("spec", [*ON_TABLES, "logit:utility=fehr-schmidt"])
@pytest.mark.parametrize("scale", [1e96, 1e-200])
def test_the_size_of_the_payoffs_does_not_matter(spec, scale):
    choices = read_choices(wide())
    scaled = replace(choices, values=choices.values * scale)
    plain, odd = (sp.make_estimator(spec).fit(each) for each in (choices, scaled))
    for name in ("orientation_", "low_", "high_"):
        np.testing.assert_allclose(getattr(odd, name), getattr(plain, name), atol=1e-4)
    assert odd.score(scaled) == pytest.approx(plain.score(choices), abs=1e-4)
    assert all(each.se > 0 for name, each in odd.result_.parameters.items() if "share" not in name)


@pytest.mark.parametrize("spec", ["logit", "bayes:depth=1"])
def test_threads_may_share_an_estimator(spec):
    estimator, choices = sp.make_estimator(spec), league()[:160]

    def learn_and_ask(first):
        return estimator.partial_fit(choices[first : first + 4]).rows(NAMES)

    with ThreadPoolExecutor(4) as pool:
        assert np.isfinite(list(pool.map(learn_and_ask, range(0, 160, 4)))).all()
    whole = sp.make_estimator(spec).fit(Choices.concatenate([choices])).result_
    assert estimator.result_.pairs.evidence.sum() == whole.pairs.evidence.sum()
