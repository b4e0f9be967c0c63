"""Kernels check no index, so whatever Python can hand them is checked on the way in."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import rank_pairs, score_slider
from tests.inference.simulations import league

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")

DAMAGE = {
    "starts": [lambda a: a * 1000, lambda a: a[::-1], lambda a: a[:-1], lambda a: a - 1],
    "values": [lambda a: a[:3], lambda a: a[:, :2], lambda a: a[:, 0], lambda a: a.tolist()],
    "counts": [lambda a: a[:3]],
    "chosen": [lambda a: a + 10**9, lambda a: a - 10**9, lambda a: a * 1.0],
    "before": [lambda a: a[:, :1]],
    "own": [lambda a: a + 10**9, lambda a: a - 10**9],
    "parties": [lambda a: a[:3], lambda a: a[:, :1]],
    "game": [lambda a: np.tile(a, 1000)],
}
USES = {
    "fit": lambda choices: sp.make_estimator("bayes:drift=auto").fit(choices),
    "score": lambda choices: sp.make_estimator("delta").fit(league()[:9]).score(choices),
    "compare": lambda choices: sp.compare(choices, ["logit"]),
    "pairs": rank_pairs,
    "slider": score_slider,
    "spreads": lambda choices: choices.spreads,
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("field", DAMAGE)
def test_choices_whose_arrays_do_not_agree_are_refused(field, use):
    sound = league()[:200]
    for damage in DAMAGE[field]:
        with pytest.raises(sp.InputError, match="Choices"):
            USES[use](replace(sound, **{field: damage(getattr(sound, field))}))


@pytest.mark.parametrize("spec", ["logit:depth=2", "bayes:depth=3", "logit:view=player"])
@pytest.mark.parametrize(
    "narrow",
    [
        lambda choices: choices.pooled(),
        lambda choices: choices.with_columns(["mine"], choices.values[:, :1]),
        lambda choices: choices.with_columns("abcd", choices.values),
    ],
)
def test_features_in_place_of_scores_cannot_be_searched_anew(spec, narrow):
    records = sp.play("hearts:cards=4,playouts=2", ["random"] * 4, 2).records
    features = narrow(sp.Choices.from_logs(records, view="full"))
    with pytest.raises(sp.InputError, match="every player's score"):
        sp.make_estimator(spec).fit(features)
    assert set(sp.make_estimator("bayes").fit(features).result_.traits["depth"]) == {1}


@pytest.mark.parametrize(
    "spec", ["quoridor", "hearts", "pig", "python:class=examples/caravan.py.Caravan"]
)
@pytest.mark.parametrize("name", ["players", "max_branching", "state_size", "max_length"])
def test_a_game_cannot_be_changed_under_its_kernels(spec, name):
    game = sp.make_game(spec)
    for each in (game, copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        with pytest.raises(AttributeError, match="make_game"):
            setattr(each, name, 1)


def test_a_game_with_other_options_is_a_new_one():
    game = sp.make_game("quoridor")
    with pytest.raises(AttributeError, match="size"):
        game.size = 50
    assert replace(game, size=5).start().moves()[0] == "b1"


def test_a_search_refuses_a_position_of_another_game():
    agent = sp.make_agent("prob-maxn:depth=2", types=[np.eye(4), -np.eye(4)])
    game = sp.make_game("quoridor:size=3")
    agent.begin(game, seat=0)
    agent.observe(sp.make_game("quoridor:size=11").start().play("f2"), "b6")
    with pytest.raises(sp.InputError, match="another game"):
        agent.choose(game.start())
