"""The mix, reciprocity and look-ahead combine with each other, and with the other keys."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices
from socialpref.inference.estimators.combinations import CONFLICTS
from socialpref.inference.model.lookahead import look_ahead
from socialpref.rules.evaluated import MixedGame
from socialpref.rules.measures import controls_of

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")

GAME = "quoridor:size=5,max_moves=24"
MIX = {"short_route": 1, "walls_left": 0.7, "open_sides": 0.5, "won": 20}
ALL_THREE = "mix=learn,reciprocity=true,depth=2"


@cache
def records():
    agents = ["sos:depth=2,precision=4,row=(others=-0.3),belief=true"] * 4
    played = sp.play(MixedGame(sp.make_game(GAME), MIX), agents, 16, seed=1, jobs=1).records
    rng, names = np.random.default_rng(0), [f"p{number}" for number in range(8)]
    return [replace(each, players=[*rng.choice(names, 4, replace=False)]) for each in played]


@cache
def logged():
    return Choices.from_logs(records(), game=GAME)


@pytest.mark.parametrize(
    "spec",
    [
        f"logit:{ALL_THREE},controls=wall,prior=population",
        f"logit:{ALL_THREE},controls=forward,covariates=wall,pool=true",
        "ridge:mix=learn,depth=2,controls=wall",
        "bayes:mix=learn,depth=2",
        "bayes:mix=learn,depth=2,controls=wall,pool=true",
    ],
)
def test_every_stage_leaves_its_mark_and_the_fit_predicts(spec):
    estimator = sp.make_estimator(spec).partial_fit(logged())
    fit = estimator.estimate_
    assert "mix: walls_left" in fit.parameters
    assert ("reciprocity" in fit.details) == ("reciprocity" in spec)
    assert (fit.traits["depth"] == 2).all()
    assert ("wall" in fit.roles or "forward" in fit.roles) == ("controls" in spec)
    np.testing.assert_allclose(estimator.predict_proba(logged()).sum(axis=1), 1)
    assert estimator.score(logged()) > sp.make_estimator("logit:mix=default,pool=true").fit(
        logged()
    ).score(logged())


def test_a_search_under_a_learned_mix_is_that_of_the_game_with_that_mix():
    fitting = sp.make_estimator("logit:mix=learn").partial_fit(logged()).fitting_
    some, rows = np.arange(0, len(logged()), 17), lambda names: np.eye(len(names))
    mixed = MixedGame(sp.make_game(GAME), fitting.choices.mix)
    found, expected = (
        look_ahead(choices, some, rows, 2)[0]
        for choices in (fitting.choices, Choices.from_logs(records(), game=mixed))
    )
    assert fitting.choices.mix["walls_left"] > 0
    np.testing.assert_allclose(found.values, expected.values)


@pytest.mark.parametrize("depth", [2, 3])
def test_splitting_branches_by_controls_changes_no_value(depth):
    choices, some = logged(), np.arange(0, len(logged()), 97)
    plain, split = (
        look_ahead(choices, some, lambda names: np.eye(len(names)), depth, by_controls)[0]
        for by_controls in (False, True)
    )
    np.testing.assert_allclose(split.values[split.taken], plain.values[plain.taken])
    np.testing.assert_allclose(split.counts @ split.values, plain.counts @ plain.values)
    for decision, taken in zip(some, split.taken, strict=True):
        state = choices.state(decision)
        made = controls_of(state, state.game.move_name(int(choices.code[decision])))
        assert [split.extras[name][taken] for name in state.game.control_names] == [*made]


@pytest.mark.parametrize(
    "spec",
    [
        "logit:depth=2,utility=fehr-schmidt",
        "bayes:depth=2,view=player",
        "logit:prior=population,pool=true",
        "logit:prior=population,cluster=game",
        "ridge:utility=ces",
    ],
)
def test_keys_that_conflict_are_refused_at_once(spec):
    with pytest.raises(sp.InputError, match="does not go with"):
        sp.make_estimator(spec)


def test_the_manual_lists_every_conflict():
    manual = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    assert [each.reason for each in CONFLICTS if each.reason not in manual] == []
