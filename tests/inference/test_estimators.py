"""What every estimator of game logs promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from threadpoolctl import threadpool_info, threadpool_limits

import socialpref as sp
from socialpref.base.errors import SpecError
from socialpref.inference import Choices, ConditionalLogit, Delta, load_fit
from socialpref.inference.analyses.per_game import fit_each_game
from socialpref.inference.estimators.registry import ESTIMATORS
from socialpref.inference.solvers import solver
from socialpref.orientation import unit
from tests.inference.simulations import NAMES, QUORIDOR, ROWS, in_order, league, planted

SPECS = [
    *("delta", "logit", "bayes", "teams", "ridge", "pairwise", "mixture:types=2"),
    *("logit:depth=2", "logit:slip=0.1", "bayes:drift=auto,depth=1"),
]
every_estimator = pytest.mark.parametrize("spec", [*SPECS, "sides"])


def test_no_estimator_is_left_out():
    assert {spec.partition(":")[0] for spec in SPECS} | {"sides"} == set(ESTIMATORS.names())


@every_estimator
def test_it_clones_pickles_saves_and_forgets(spec, tmp_path):
    choices = league()[:120]
    estimator = sp.make_estimator(spec).fit(league()[300:340]).fit(choices)
    document = estimator.result_.to_json()
    assert clone(estimator).fit(choices).result_.to_json() == document
    assert pickle.loads(pickle.dumps(estimator)).result_.to_json() == document
    assert sp.make_estimator(document["estimator"]).get_params() == estimator.get_params()
    estimator.result_.save(tmp_path / "fit.json")
    assert load_fit(tmp_path / "fit.json").to_json() == document
    np.testing.assert_allclose(np.nansum(estimator.orientation_**2, axis=1), 1)


@every_estimator
def test_its_probabilities_add_up_and_beat_a_blind_guess(spec):
    seen, unseen = league()[:300], league()[300:400]
    estimator = sp.make_estimator(spec).fit(seen)
    np.testing.assert_allclose(estimator.predict_proba(unseen).sum(axis=1), 1)
    blind = -np.log(np.add.reduceat(unseen.counts, unseen.starts[:-1]))[unseen.is_free].mean()
    assert estimator.score(unseen) > blind
    assert (estimator.predict(unseen) < unseen.sizes).all()


@every_estimator
def test_agents_can_ask_before_any_data_and_about_strangers(spec):
    estimator, rng = sp.make_estimator(spec), np.random.default_rng(0)
    with pytest.raises(NotFittedError):
        estimator.score(league()[:5])
    np.testing.assert_array_equal(estimator.rows(NAMES), np.eye(4))
    rolling = sp.make_game("pig").start().play("roll")
    nothing = Choices.from_move(rolling, rolling.moves()[0])
    for asked in (estimator, clone(estimator).fit(nothing), clone(estimator).fit(league()[:40])):
        models = asked.sample(["Ann", "Zoe", "Cy"], 7, rng)
        assert [each.shape for each in models] == [(7, 3, 3), (7, 3), (7, 3), (7, 3)]
        np.testing.assert_allclose(np.linalg.norm(models.rows, axis=2), 1)
        assert (models.precision >= 0).all()
        if spec != "sides":  # It has one row for everyone.
            assert asked.rows(["Ann", "Zoe", "Cy"])[1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "spec", ["delta", "logit:controls=wall", "teams", "ridge", "mixture:types=2"]
)
def test_move_by_move_ends_where_the_whole_log_does(spec):
    records, estimator = planted(ROWS, 2), sp.make_estimator(spec)
    for index, record in enumerate(records):
        state = sp.make_game(QUORIDOR).start()
        for count, move in enumerate(record.moves):
            estimator.partial_fit(Choices.from_move(state, move, record.players, game_index=index))
            state = state.play(move)
            if count % 10 == 0:
                estimator.rows(record.players)
    whole = sp.make_estimator(spec).fit(records)
    np.testing.assert_allclose(estimator.orientation_, whole.orientation_, atol=1e-8)
    assert estimator.result_.games == 2


@pytest.mark.parametrize("spec", [*SPECS, "logit:view=player"])
def test_each_game_of_a_log_is_fitted_as_if_it_were_alone(spec):
    hearts = sp.play("hearts:players=3,cards=5,playouts=2", ["random"] * 3, 1).records
    records = [*planted(ROWS, 1), *hearts, *planted(ROWS, 1, seed=1)]
    estimator = sp.make_estimator(spec)
    fits = fit_each_game(estimator, Choices.from_logs(records))
    for record, fit in zip(records, fits, strict=True):
        alone = clone(estimator).fit(record).result_
        pd.testing.assert_frame_equal(fit.to_frame(), alone.to_frame(), rtol=1e-9)


@pytest.mark.parametrize("spec", SPECS)
def test_it_fits_on_one_thread_and_gives_the_others_back(spec, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    estimator, seen = sp.make_estimator(spec), []
    assemble = solver.assemble
    monkeypatch.setattr(solver, "assemble", lambda *x: seen.append(threads()) or assemble(*x))
    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("this BLAS cannot be given threads")
        estimator.fit(league()[:120])
        assert (set.union(*seen), threads()) == ({1}, {2})


def test_grouped_cross_validation_and_grid_search():
    choices, folds = league(), GroupKFold(3)
    scores = [
        cross_val_score(each, choices, groups=choices.groups, cv=folds, error_score="raise").mean()
        for each in (Delta(), ConditionalLogit())
    ]
    assert scores[0] < scores[1] < 0
    search = GridSearchCV(ConditionalLogit(), {"prior": [0.01, 3.0]}, cv=folds)
    assert search.fit(choices, groups=choices.groups).best_params_ == {"prior": 3.0}


@pytest.mark.parametrize("window", [1, 5, "all"])
def test_delta_is_the_mean_effect_of_the_last_moves(window):
    records = planted(ROWS, 2, game="quoridor:max_moves=14")
    effects = {name: [] for name in NAMES}
    for record in records:
        state, order = sp.make_game("quoridor").start(), np.argsort(record.players)
        for move in record.moves:
            after = state.play(move)
            effects[record.players[state.mover]].append((after.scores() - state.scores())[order])
            state = after
    last = slice(None) if window == "all" else slice(-window, None)
    fit = Delta(window=window).fit(records).result_
    means = [np.mean(effects[name][last], axis=0) for name in NAMES]
    np.testing.assert_allclose(in_order(fit), unit(means))
    assert np.isnan(fit.low).all()
    assert fit.teams == ()


def test_delta_counts_forced_moves():
    tree = sp.make_game("tree", root={"player": 0, "children": [[3, -4]]})
    choices = Choices.from_move(tree.start(), "0")
    fit = Delta().fit(choices).result_
    assert fit.decisions == 0
    assert fit.pairs.evidence.tolist() == [1, 1]


@pytest.mark.parametrize("spec", ["logit", "bayes"])
def test_thin_data_gives_wide_intervals(spec):
    with pytest.warns(sp.SocialprefWarning):
        fit = sp.make_estimator(spec).fit(league()[:3]).result_
    assert np.nanmin(fit.high - fit.low) > 0.8
    assert any("made no choice" in line for line in fit.warnings)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("logti", "did you mean logit"),
        ("delta:window=0", "at least 1"),
        ("logit:prior=-1", "prior"),
        ("logit:view=seat", "full or player"),
        ("bayes:depth=0", "depth"),
        ("bayes:prior=absent.json", "uniform, selfish"),
        ("teams:sise=2", "did you mean size"),
    ],
)
def test_a_bad_spec_says_what_is_valid(spec, message):
    with pytest.raises(SpecError, match=message):
        sp.make_estimator(spec)


@pytest.mark.parametrize("spec", ["delta", "logit:depth=2", "logit:view=player", "teams"])
def test_what_needs_a_game_refuses_a_table(spec):
    with pytest.raises(sp.InputError, match=r"table|column"):
        sp.make_estimator(spec).fit(Choices.from_arrays([[[1, 2], [2, 1]]], [0]))
