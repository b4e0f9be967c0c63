import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

import socialpref as sp
from socialpref.base.errors import SpecError
from socialpref.inference import Choices, Pairwise, Ridge, make_estimator, read_choices
from socialpref.inference.results.fit import from_json
from socialpref.orientation import angle

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

GRIDS = {
    "ridge": {"prior": [0.01, "auto"]},
    "pairwise": {"cost": [0.01, 1]},
    "mixture:types=2": {"types": [1, 2]},
    "logit:prior=population": {"prior": ["auto", "population"]},
    "logit:utility=fehr-schmidt": {"utility": ["linear", "charness-rabin"]},
}
GAMES = ["quoridor:players=2,evaluation=lead", "hearts:cards=5", "spades:cards=5", "bridge", "pig"]


@pytest.fixture(scope="module")
def choices(quoridor_games):
    """Eight players, so that there is a population: the same four, under other names too."""
    renamed = [
        replace(game, players=[f"{name}2" for name in game.players]) for game in quoridor_games
    ]
    return Choices.from_logs([*quoridor_games[:6], *renamed[6:12]])


@pytest.mark.parametrize("spec", GRIDS)
def test_scikit_learns_conventions(choices, spec):
    model = clone(make_estimator(spec)).fit(choices)
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict_proba(choices), model.predict_proba(choices))
    assert model.predict_proba(choices).sum(axis=1) == pytest.approx(1)
    assert from_json(json.loads(json.dumps(model.result_.to_json()))).summary() == model.summary()

    split = {"groups": choices.groups, "cv": GroupKFold(2), "error_score": "raise"}
    uniform = -np.log(np.add.reduceat(choices.counts, choices.starts[:-1])).mean()
    assert cross_val_score(model, choices, **split).min() > uniform
    search = GridSearchCV(model, GRIDS[spec], cv=GroupKFold(2), error_score="raise", refit=False)
    assert len(set(search.fit(choices, groups=choices.groups).cv_results_["mean_test_score"])) == 2


@pytest.mark.parametrize("spec", GRIDS)
def test_fitting_in_parts_is_fitting_at_once(choices, spec):
    whole, parts = make_estimator(spec).fit(choices), make_estimator(spec).fit(choices[:100])
    assert parts.partial_fit(choices[100:]).orientation_ == pytest.approx(
        whole.orientation_, nan_ok=True
    )


@pytest.mark.parametrize("spec", GRIDS)
def test_one_move_gives_no_confident_number(spec):
    state = sp.make_game("quoridor").start()
    model = make_estimator(spec).partial_fit(Choices.from_move(state, "e2"))
    assert np.nanmax(model.high_ - model.low_) > 1.5
    assert np.isfinite(model.rows(state.game.seat_names)).all()


@pytest.mark.parametrize(
    "game", [*GAMES, pytest.param("chinese-checkers", marks=pytest.mark.verify)]
)
def test_every_estimator_predicts_selfish_play_in_every_game(game):
    game = sp.make_game(game)
    agents = ["maxn:depth=1,noise=0.2" + ",deals=1" * game.hidden] * game.players
    choices = Choices.from_logs(sp.play(game, agents, games=4, seed=0).records, by="seat")
    uniform = -np.log(np.add.reduceat(choices.counts, choices.starts[:-1]))[choices.is_free].mean()
    for spec in GRIDS:
        assert make_estimator(spec).fit(choices).score(choices) > uniform, spec


@pytest.mark.parametrize("spec", ["ridge", "pairwise", "pairwise:classifier=logistic"])
def test_planted_rows_are_recovered(allocations, spec):
    thetas = [[0.5, 0.25], [0.4, -0.4]]
    model = make_estimator(spec).fit(allocations(thetas, 600, options=4))
    assert angle(model.orientation_, thetas).max() < 4
    assert 0.01 < (model.high_ - model.low_).min() < (model.high_ - model.low_).max() < 0.3


def test_ridge_is_least_squares_on_every_move(choices):
    ann = choices[choices.player == 0]
    moves = np.add.reduceat(ann.counts, ann.starts[:-1]).repeat(ann.sizes)
    shares = ann.counts / moves
    means = np.add.reduceat(shares[:, None] * ann.values, ann.starts[:-1]).repeat(ann.sizes, axis=0)
    scores = np.take_along_axis(ann.values - means, ann.parties.argsort().repeat(ann.sizes, 0), 1)
    made = np.zeros(len(shares))
    made[ann.taken] = 1 / shares[ann.taken]
    peer = linear_model.Ridge(alpha=1 / 0.1**2, fit_intercept=False).fit(scores, made, shares)
    assert angle(Ridge(prior=0.1).fit(ann).orientation_[0, :4], peer.coef_) < 1e-4


def test_pairwise_takes_any_linear_classifier(allocations):
    choices = read_choices(allocations([[0.5, 0.25]], 300))
    assert (
        angle(Pairwise(classifier=LinearDiscriminantAnalysis()).fit(choices).orientation_, [2, 1])
        < 6
    )
    model = Pairwise(classifier=linear_model.RidgeClassifier())
    GridSearchCV(model, {"classifier__alpha": [1, 9]}, cv=2, error_score="raise").fit(choices)
    with pytest.raises(SpecError, match="not linear"):
        Pairwise(classifier=DecisionTreeClassifier()).fit(choices)


def test_pairwise_on_a_row_too_long_to_be_dense(choices, monkeypatch):
    dense = Pairwise().fit(choices).orientation_
    monkeypatch.setattr("socialpref.inference.solvers.classifier._MOST_DENSE", 0)
    assert Pairwise().fit(choices).orientation_ == pytest.approx(dense, abs=1e-4, nan_ok=True)


@pytest.mark.verify
@pytest.mark.parametrize("spec", ["ridge", "pairwise"])
@pytest.mark.parametrize("decisions", [10, 200])
def test_intervals_cover_the_truth_on_tables(allocations, spec, decisions):
    truth = np.array([0.4, 0.2])
    model = make_estimator(spec).fit(allocations([truth] * 400, decisions, seed=7))
    weight = truth[1] / np.linalg.norm(truth)
    assert np.mean((model.low_[:, 1] <= weight) & (weight <= model.high_[:, 1])) > 0.92
