"""Valuing moves from what their player saw."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.games.cards.layout import PLAYOUTS
from socialpref.inference import Choices, Sides, load_fit
from socialpref.inference.data.options import in_view, is_measured
from tests.inference.simulations import ROWS, planted

CARD_GAMES = [
    "bridge:cards=4",
    "schafkopf",
    "hearts:cards=4,players=3,playouts=500",
    "spades:cards=4",
    "spades:cards=4,evaluation=banked",
]

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")


@cache
def deals(game="bridge:cards=4"):
    agents = [f"maxn:depth=1,deals=2,name={name}" for name in "ABCD"]
    return sp.play(game, agents, games=8).records


def early_position(spec, seed=0):
    game, rng = sp.make_game(spec), np.random.default_rng(seed)
    state = game.start(seed=seed)
    for _ in range(4 if spec.startswith("spades") else 0):  # the bids
        state = state.play(state.random_move(rng))
    return state


def values_by_move(state):
    each = (Choices.from_move(state, move, view="player") for move in state.moves())
    return np.vstack([choices.values[choices.taken] for choices in each])


@pytest.mark.parametrize("spec", CARD_GAMES)
def test_cards_that_the_mover_cannot_see_change_nothing(spec):
    state = early_position(spec)
    first, second = (state.sample_hidden(state.mover, seed) for seed in (1, 2))
    assert str(first) != str(second)
    np.testing.assert_array_equal(values_by_move(first), values_by_move(second))


@pytest.mark.parametrize("spec", CARD_GAMES)
def test_a_value_is_near_the_mean_over_many_deals(spec):
    """It must be far nearer than the value in one deal is."""
    errors, spreads = [], []
    for seed in range(8):
        state = early_position(spec, seed)
        samples = [state.sample_hidden(state.mover, 1000 + index) for index in range(150)]
        scores = np.array([each.options()[1][:, : state.game.players] for each in samples])
        errors.append(np.mean((values_by_move(state) - scores.mean(axis=0)) ** 2))
        spreads.append(scores.var(axis=0).mean())
    assert np.mean(errors) <= 0.3 * np.mean(spreads) + 1e-12


@pytest.mark.parametrize(
    "spec",
    [
        *CARD_GAMES,
        "hearts:cards=4,target=30,score=others,jack_bonus=true,no_trick_bonus=true",
        "hearts:cards=4,evaluation=banked",
        "spades:cards=4,bidding=players",
        "spades:cards=4,objective=points",
    ],
)
def test_scores_from_the_measures_are_those_that_the_game_gives(spec, monkeypatch):
    game = sp.make_game(spec)
    records = sp.play(game, ["random"] * game.players, games=2).records
    by_measures = Choices.from_logs(records)
    monkeypatch.setattr(type(game), "default_mix", None)
    by_scores = Choices.from_logs(records)
    np.testing.assert_allclose(by_measures.before, by_scores.before, atol=1e-9)
    np.testing.assert_allclose(
        by_measures.values[by_measures.taken], by_scores.values[by_scores.taken], atol=1e-9
    )


@pytest.mark.parametrize("spec", CARD_GAMES)
def test_face_up_one_pass_gives_the_measures_and_the_games_own_scores(spec):
    choices = Choices.from_logs(deals(spec), view="full")
    assert is_measured(choices)
    for at, state in enumerate(choices.states(range(len(choices)))):
        options = slice(*choices.starts[at : at + 2])
        listed = choices.values[options].repeat(choices.counts[options].astype(int), axis=0)
        scores = state.options()[1][:, : state.game.players]
        np.testing.assert_allclose(np.sort(listed, axis=0), np.sort(scores, axis=0), atol=1e-9)
        np.testing.assert_allclose(choices.before[at], state.scores()[: choices.width], atol=1e-9)


def test_the_deals_share_the_playouts_and_no_two_are_played_out_alike():
    constants = sp.make_game("schafkopf").constants_by_deal
    assert len(np.unique(constants, axis=0)) == 16
    assert constants[:, PLAYOUTS].sum() == 128


@pytest.mark.parametrize(("view", "other"), [("full", "player"), ("player", "full")])
def test_listing_anew_gives_what_listing_once_does(view, other):
    direct = Choices.from_logs(deals(), view=view)
    again = in_view(Choices.from_logs(deals(), view=other), view)
    for name in ("starts", "values", "counts", "chosen", "before"):
        np.testing.assert_array_equal(getattr(again, name), getattr(direct, name))


@pytest.mark.parametrize(
    ("spec", "view"),
    [
        *((spec, "player") for spec in ("logit", "bayes", "teams", "sides", "delta")),
        *((spec, "full") for spec in ("logit:view=full", "logit:depth=2", "bayes:depth=2")),
    ],
)
def test_hidden_cards_are_valued_as_seen_unless_players_look_ahead(spec, view):
    for data in deals(), Choices.from_logs(deals()):
        estimator = sp.make_estimator(spec).fit(data)
        assert estimator.fitting_.choices.view == estimator.estimate_.view == view
        assert np.isfinite(estimator.score(data))


def test_a_fit_keeps_the_view_of_its_first_data():
    face_up = Choices.from_logs(deals(), view="full")
    fitted = sp.make_estimator("logit").fit(face_up)
    assert fitted.score(deals()) == fitted.score(face_up)

    state = early_position("bridge:cards=4")
    live = Choices.from_move(state, state.moves()[0], "ABCD")
    assert sp.make_estimator("logit").partial_fit(live).estimate_.view == "full"
    assert sp.make_estimator("logit").fit(deals()).partial_fit(live).estimate_.view == "player"


def test_views_are_not_mixed():
    with pytest.raises(sp.InputError, match="some of these moves are valued face up"):
        Choices.concatenate([Choices.from_logs(deals(), view=view) for view in ("full", "player")])


def test_open_deals_join_hidden_ones():
    shown = replace(deals()[0], options={"cards": 4, "hands": "open"})
    assert Choices.from_logs([shown, *deals()]).view == "player"


@pytest.mark.parametrize("view", ["full", "player"])
def test_a_saved_fit_of_sides_brings_its_view(view, tmp_path):
    path = tmp_path / "sides.json"
    sp.make_estimator(f"sides:view={view}").fit(deals()).result_.save(path)
    assert load_fit(path).view == view
    reader = Sides(prior=str(path)).fit(deals())
    assert reader.fitting_.choices.view == view


@pytest.mark.parametrize("view", ["auto", "player"])
def test_with_nothing_hidden_there_is_one_view(view):
    records = planted(ROWS, 1)
    seen = Choices.from_logs(records, view=view)
    assert seen.view == "full"
    np.testing.assert_array_equal(seen.values, Choices.from_logs(records, view="full").values)


def test_a_game_that_cannot_share_its_playouts_is_sampled_only_if_asked():
    """The evaluation peeks, so its values tell the views apart."""
    base = sp.make_game("bridge:cards=4")
    game = sp.with_evaluation(base, lambda state: state.scores()[:4])
    full, by_default, seen = (
        Choices.from_logs(deals()[:1], game=game, view=view) for view in ("full", "auto", "player")
    )
    np.testing.assert_array_equal(by_default.before, full.before)
    assert not np.allclose(seen.before, full.before)
