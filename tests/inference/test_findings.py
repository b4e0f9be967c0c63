from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import false_discovery_control

import socialpref as sp
from socialpref.comparison.honest.players import Player
from socialpref.comparison.playing import play_game
from socialpref.inference import Choices, Teams, load_fit, rank_pairs
from socialpref.inference.findings.claims import teams
from socialpref.inference.findings.pairs import q_values
from socialpref.inference.results.findings import Finding
from tests.inference.simulations import (
    NAMES,
    QUORIDOR,
    covered,
    league,
    planted,
    rechosen,
    reseated,
)

README_AGENTS = [
    "sos:depth=1,noise=0.1,name=Ann,row=(Ben=0.8,others=-0.5)",
    "sos:depth=1,noise=0.1,name=Ben,row=(Ann=0.8,others=-0.5)",
    "sos:depth=1,noise=0.1,name=Cy,row=(Ann=-1.5)",
    "maxn:depth=1,noise=0.1,name=Di",
]


def fit_of(data, spec="logit"):
    return sp.make_estimator(spec).fit(data).result_


def claims_of(fit):
    return {(each.player, each.kind, each.toward) for each in fit.findings}


def selfish(slips, games, seed=0):
    agents = [
        f"maxn:depth=1,noise={slip},name={name}" if slip < 1 else f"random:name={name}"
        for name, slip in zip(NAMES, slips, strict=True)
    ]
    return sp.play(QUORIDOR, agents, games=games, seed=seed).records


@pytest.fixture(scope="module")
def example():
    return Choices.from_logs(sp.play("quoridor", README_AGENTS, games=40).records)


@pytest.mark.parametrize("spec", ["logit", "ridge", "teams"])
def test_the_readme_example_says_what_is_true_and_nothing_of_di(example, spec):
    fit = fit_of(example, spec)
    wanted = {("Ann", "favours", "Ben"), ("Ben", "favours", "Ann"), ("Cy", "opposes", "Ann")}
    assert claims_of(fit) == wanted
    assert {frozenset(team) for team in fit.teams if len(team) > 1} == {frozenset(["Ann", "Ben"])}
    assert "Di favours" not in fit.summary()


def test_findings_survive_saving(example, tmp_path):
    fit = fit_of(example)
    fit.save(tmp_path / "fit.json")
    opened = load_fit(tmp_path / "fit.json")
    assert opened.findings == fit.findings
    assert (opened.adjusted_for, opened.check) == (fit.adjusted_for, fit.check)
    assert opened.summary() == fit.summary()


def test_identical_selfish_players_have_no_friends():
    fit = fit_of(selfish([0.1] * 4, 200))
    assert not fit.findings
    assert abs(fit.matrix[~np.eye(4, dtype=bool)].mean()) < 0.04
    assert "could well have been missed" in fit.summary()


@pytest.mark.parametrize("slips", [(0.02, 0.1, 0.5, 0.7), (0.1, 0.1, 1, 1)])
def test_weak_players_are_no_team(slips):
    fit = Teams().fit(selfish(slips, 16)).result_
    assert all(len(team) == 1 for team in fit.teams)
    assert not fit.findings


def test_where_no_move_touches_a_rival_a_split_has_only_its_chance():
    records = sp.play(
        "quoridor:walls=0", [f"random:name={name}" for name in NAMES], games=4
    ).records
    choices = Choices.from_logs(records)
    own = np.eye(4, dtype=bool)[choices.own.repeat(choices.sizes)]
    fit = Teams(size=2).fit(replace(choices, values=choices.values * own)).result_
    assert fit.details["probability"] == pytest.approx(1 / 3, abs=0.05)
    assert "favour each other" not in fit.summary()


@pytest.mark.parametrize("seed", range(3))
def test_random_players_are_no_sure_team(seed):
    agents = [f"random:name={name}" for name in NAMES]
    fit = Teams(size=2).fit(sp.play("pig:players=4", agents, games=4, seed=seed).records).result_
    assert fit.details["probability"] < 0.8
    assert "favour each other" not in fit.summary()


def test_name_blind_players_give_standard_normal_tests():
    rng = np.random.default_rng(0)
    choices = reseated(league(), 12, rng)
    ranking = rank_pairs(rechosen(choices, np.eye(12) * 1.5 - 0.5, rng, slip=0.1))
    z = np.array([pair.z for pair in ranking.pairs])
    assert abs(z.mean()) < 0.3
    assert 0.5 < z.std() < 1.2
    assert not any(pair.flagged for pair in ranking.pairs)


def test_where_every_pair_could_pass_the_q_values_are_scipys():
    weaker = np.random.default_rng(0).normal(1, 1, 200)
    q = q_values(np.array([weaker, np.full(200, 9)]), np.zeros(200, dtype=int))
    assert q == pytest.approx(false_discovery_control(ndtr(-weaker)))


@pytest.mark.parametrize("means", [(0, 0), (4, 0), (2, 2)])
def test_a_class_of_pairs_lends_power_only_where_favours_go_both_ways(means):
    ways, places = np.random.default_rng(0).normal(size=(2, 2000)), np.zeros(2000, dtype=int)
    ways[:, :200] += np.array(means)[:, None]
    alone = q_values(ways, places) <= 0.05
    places[:200] = 2
    in_a_class = q_values(ways, places) <= 0.05
    assert (in_a_class[200:] == alone[200:]).all()
    gained = in_a_class.sum() - alone.sum()
    assert gained > 40 if min(means) else gained == 0


def test_partners_who_never_change_seats_get_the_caveat():
    game = sp.make_game(QUORIDOR)
    agents = dict(zip(NAMES, map(sp.make_agent, README_AGENTS), strict=True))
    fit = fit_of([play_game(game, agents, [seed], [seed]) for seed in range(30)])
    assert ("Ann", "favours", "Ben") in claims_of(fit)
    assert {each.caveat for each in fit.findings} == {"seating"}


@pytest.mark.parametrize(
    ("pairs", "wanted"),
    [("AB", ["AB"]), ("AB BC AC", ["ABC"]), ("AB BC", ["AB", "BC"]), ("AB CD", ["AB", "CD"])],
)
def test_a_team_is_a_group_in_which_all_favour_all(pairs, wanted):
    ways = [way for pair in pairs.split() for way in (pair, pair[::-1])]
    found = [Finding(a, b, "favours", 5, 0, None, 1, 0.2) for a, b in [*ways, "DA"]]
    assert ["".join(team) for team in teams(found, tuple("ABCD"))] == wanted


def test_the_check_warns_when_the_evaluation_explains_nothing(example):
    assert "Beware" in fit_of(selfish([1] * 4, 12)).summary()
    assert "Beware" not in fit_of(example).summary()


def test_intervals_cover_the_rows_of_players_who_take_their_best_option_or_slip():
    hits = []
    for seed in range(6):
        rows = np.random.default_rng(seed).uniform(-1, 1, (4, 4))
        fit = fit_of(planted(rows, 8, "depth=1,noise=0.5", seed=seed))
        order = [NAMES.index(name) for name in fit.players]
        hits += list(covered(fit, rows[np.ix_(order, order)]))
    assert np.mean(hits) > 0.88  # Of 96 intervals; the curvature at the mode alone covers 2 in 3.


def test_hunting_the_best_armed_is_no_grudge_against_whoever_saves_their_walls():
    game = sp.make_game("quoridor")
    styles = ["hunts the best armed"] * 2 + ["saves its walls", "blocks the leader"]
    agents = {
        name: Player(name, style, slip=0.05, depth=1, aggression=1.4, thrift=1).agent(game)
        for name, style in zip(NAMES, styles, strict=True)
    }
    orders = (np.random.default_rng(seed).permutation(NAMES).tolist() for seed in range(120))
    records = [
        play_game(game, {name: agents[name] for name in order}, [seed], [seed])
        for seed, order in enumerate(orders)
    ]
    assert max(abs(z) for pair in rank_pairs(records).pairs for z in pair.each_way) < 2.5
