from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from socialpref import InputError, read_logs
from socialpref.inference import Choices, ConditionalLogit, Mixture, rank_pairs, read_choices
from socialpref.inference.solvers.latent import type_search
from socialpref.orientation import angle
from tests.tables.leagues import STYLES, League, screen

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

TWO_TYPES = np.array([[0.5, 0.3]] * 28 + [[0.4, -0.3]] * 12)


def test_players_seen_rarely_are_shrunk_toward_the_population(allocations):
    thetas = np.random.default_rng(0).normal([0.5, 0.2], [0.05, 0.15], (120, 2))
    table = allocations(thetas, [4, 60] * 60)
    alone, shrunk = (ConditionalLogit(prior=prior).fit(table) for prior in ("auto", "population"))
    errors = [angle(model.orientation_, thetas)[::2].mean() for model in (alone, shrunk)]
    assert errors[1] < 0.6 * errors[0]
    learned = shrunk.result_.details["population"]
    # Laplace's method understates the length of the mean row, but not its direction.
    assert angle([learned[role]["mean"] for role in ("self", "other")], [0.5, 0.2]) < 4
    assert learned["other"] == pytest.approx({"mean": 0.2, "sd": 0.15}, abs=0.05)

    stranger = allocations([[0.5, 0.2]], 200, seed=1).assign(player="new")
    assert shrunk.score(stranger) > -0.45 > alone.score(stranger)


def test_types_are_found_and_players_assigned(allocations):
    fit = Mixture(types=2).fit(allocations(TWO_TYPES, 40)).result_
    assert fit.traits["type"].tolist() == [1] * 28 + [2] * 12
    assert fit.parameters["type 1: share"] == pytest.approx((0.7, (0.21 / 40) ** 0.5), abs=0.005)
    assert angle(fit.matrix, TWO_TYPES).max() < 5
    bics = [Mixture(types=k).fit(allocations(TWO_TYPES, 40)).result_.details["bic"] for k in (1, 3)]
    assert fit.details["bic"] < min(bics)


def test_starts_tried_on_part_of_a_crowd_lead_to_the_same_types(allocations, monkeypatch):
    table = allocations(np.repeat([[0.5, 0.3], [0.4, -0.3], [0.1, 0.6]], [600, 270, 30], 0), 30)
    whole = Mixture().fit(table).result_
    monkeypatch.setattr(type_search, "_ENOUGH_OPTIONS", 0)
    thinned = Mixture().fit(table).result_
    assert thinned.loglik == pytest.approx(whole.loglik, abs=0.01)
    assert thinned.parameters["type 3: share"][0] == pytest.approx(30 / 900, abs=0.01)


def test_types_and_errors_agree_with_a_general_optimiser(allocations):
    choices = read_choices(allocations(TWO_TYPES, 6))
    values, chosen = choices.values.reshape(-1, 2, 2), choices.chosen

    def logliks(x):
        each = log_softmax(values @ x[:4].reshape(2, 2).T, axis=1)[np.arange(len(chosen)), chosen]
        return logsumexp(each.reshape(40, 6, 2).sum(axis=1), b=[x[4], 1 - x[4]], axis=1)

    def scores(x):
        return np.transpose([(logliks(x + h) - logliks(x - h)) / 2e-4 for h in 1e-4 * np.eye(5)])

    best = minimize(lambda x: -logliks(x).sum(), [0.5, 0.3, 0.4, -0.3, 0.7], method="Nelder-Mead")
    x = best.x
    bread = np.linalg.inv([(scores(x + h) - scores(x - h)).sum(0) / 2e-4 for h in 1e-4 * np.eye(5)])
    errors = np.sqrt(np.diag(bread @ scores(x).T @ scores(x) @ bread) * 40 / 39)

    fit = Mixture(types=2, prior="none").fit(choices).result_
    names = ["1: self", "1: other", "2: self", "2: other", "1: share"]
    found = np.array([fit.parameters[f"type {name}"] for name in names])
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-3)
    assert found == pytest.approx(np.transpose([x, errors]), rel=0.01)


def test_more_types_than_players_is_named(allocations):
    fit = Mixture(types=3).fit(allocations(TWO_TYPES[27:29], 30)).result_
    assert "too few players for 3 types, so 2 are fitted" in fit.warnings


def test_allies_are_flagged_and_no_one_else(quoridor_games):
    ranking = rank_pairs(quoridor_games)
    assert [(set(pair.players), pair.games) for pair in ranking.flagged] == [({"Ann", "Ben"}, 24)]
    assert len(ranking.to_frame()) == 6
    assert "Poor play can look like kindness or spite" in ranking.summary()


def test_copied_moves_flag_nobody_new(quoridor_games):
    choices = Choices.from_logs(quoridor_games)
    copied = rank_pairs(choices[np.arange(len(choices)).repeat(10)]).pairs
    assert all(pair.z < 2 for pair in copied[1:])


def test_one_generous_player_makes_no_pair():
    rng = np.random.default_rng(0)
    matrix, player = np.eye(4), np.tile(np.arange(4), 500)
    matrix[0, 1] = 1
    values = rng.normal(size=(len(player), 3, 4))
    utility = np.einsum("dom,dm->do", values, matrix[player]) + rng.gumbel(size=values.shape[:2])
    choices = Choices.from_arrays(values, utility.argmax(axis=1), players=player)
    ranking = rank_pairs(choices)
    assert max(pair.z for pair in ranking.pairs) > 5
    assert not ranking.flagged


@pytest.mark.verify
def test_real_partnerships_head_the_ranking(data):
    logs = read_logs(data / "bridge" / "bermuda-bowl-2013.pbn")
    partners = {frozenset(game.players[side::2]) for game in logs for side in (0, 1)}
    ranking = rank_pairs(logs)
    assert len({frozenset(pair.players) for pair in ranking.pairs[:25]} & partners) >= 23
    assert {frozenset(pair.players) for pair in ranking.flagged} <= partners
    assert len(ranking.flagged) >= 18
    unlikely = [pair.p for pair in ranking.pairs if pair.q > 0.5]
    assert unlikely == sorted(unlikely)


def test_ranking_needs_to_know_whose_scores_they_are(allocations):
    with pytest.raises(InputError, match="a payoff column named for each player"):
        rank_pairs(allocations([[1, 0]], 5))


@pytest.mark.verify
@pytest.mark.parametrize("style", STYLES)
def test_five_planted_pairs_among_200_players(style):
    clean, rigged = screen(style, seed=201, shared_games=(0, 30))
    assert clean == (0, 0, 0)
    assert rigged == (5, 5, 0)


@pytest.mark.verify
def test_small_honest_leagues_stay_clean():
    """Every pair meets often here, and no one's z is tempered by the spread of the others'."""
    leagues = (League(style, 6, seed) for style in STYLES for seed in range(12))
    assert sum(bool(rank_pairs(league.games(60)).flagged) for league in leagues) <= 3


def test_a_parameter_that_everyone_shares_keeps_its_error():
    """These dictators all have one rho, in both arms. Its spread must not take its error to 0."""
    choices = read_choices(
        Path(__file__).parents[2] / "examples" / "dictator.csv",
        columns={"player": "subject", "choice": "gave"},
        actions="0..endowment",
        define=["self=1+endowment-action", "other=1+multiplier*action"],
    )
    pooled, learned = (
        ConditionalLogit(utility="ces", covariates="arm", **keys).fit(choices).result_
        for keys in ({"pool": True}, {"prior": "population"})
    )
    assert learned.parameters["rho"].se == pytest.approx(pooled.parameters["rho"].se, rel=0.25)
    assert learned.test("rho:arm").p > 0.05


def test_one_decision_each_makes_no_population(allocations):
    table = allocations(np.tile([0.5, 0.2], (30, 1)), 1)
    with pytest.raises(InputError, match=r"one decision each.*pool=true"):
        ConditionalLogit(prior="population").fit(table)
