"""Popularity, habits, seats and one-way gifts accuse no innocent pair, and a ring is found."""

import numpy as np
import pytest
from scipy.stats import binomtest, sem

import socialpref as sp
from socialpref.inference import read_choices
from socialpref.inference.analyses.collusion import rank_pairs
from tests.inference import leagues
from tests.inference.leagues import CASES

RING = {f"R{number}" for number in range(5)}
SEEDS = range(1000, 1040)
MOST_FALSE = 0.1  # The nominal rate is 5%, and 40 leagues measure it only roughly.
FEWEST_FOUND = 0.8
FEWEST_RINGS = 0.7  # In some leagues two members slip so often that their moves show no favour.


def screened(data):
    """The default fit, and the pairs that it flags."""
    estimator = sp.make_estimator("logit").fit(data)
    ranking = rank_pairs(estimator)
    return estimator.result_, {frozenset(pair.players) for pair in ranking.flagged}


def favours_in(fit):
    return {(each.player, each.toward) for each in fit.findings if each.kind == "favours"}


def liked_and_disliked(fit):
    liked = {each.player for each in fit.popularity if each.low > 0}
    return liked, {each.player for each in fit.popularity if each.high < 0}


def rate(what, outcomes):
    """Print the share of leagues in which something happened, with its 95% interval."""
    count, total = int(np.sum(outcomes)), len(outcomes)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    print(f"\n{what}: {count} of {total} leagues ({low:.0%} to {high:.0%})", end="")
    return count / total


def test_whom_everyone_likes_is_popular_and_nobodys_friend():
    fit, flagged = screened(read_choices(CASES / "popular.csv.gz", columns={"partner": "target"}))
    assert not fit.findings
    assert not flagged
    assert liked_and_disliked(fit) == ({"F"}, {"A"})
    assert fit.effect_unit == "log odds"
    assert all(0.2 < abs(each.effect) < 2 for each in fit.popularity)
    assert 0.1 < fit.detectable < 2


def test_friends_are_found_beside_a_popular_player():
    league = leagues.popular_votes(100, size=8, games=2400, sharpness=(1, 1.5), friends=1)
    fit, flagged = screened(league.data)
    assert flagged == league.mutual
    assert favours_in(fit) == league.favours
    assert liked_and_disliked(fit) == (league.popular, league.unpopular)


def test_whoever_only_receives_favours_nobody():
    league = leagues.one_way(100)
    fit, flagged = screened(league.data)
    assert not flagged
    assert not fit.teams
    assert favours_in(fit) <= league.favours
    assert len(favours_in(fit)) >= FEWEST_FOUND * len(league.favours)


def test_a_one_way_giver_is_in_no_team():
    fit = sp.make_estimator("teams").fit(CASES / "feeder.jsonl.gz").result_
    assert not any({"Feeder", "Main"} <= set(team) for team in fit.teams)


@pytest.mark.parametrize("case", ["habits", "duo"])
def test_a_favourite_throw_or_a_favourite_seat_is_no_finding(case):
    fit, flagged = screened(CASES / f"{case}.jsonl.gz")
    assert not fit.findings
    assert not flagged


def test_a_feeder_is_found_and_the_one_fed_is_not_accused():
    fit, flagged = screened(CASES / "feeder.jsonl.gz")
    assert favours_in(fit) == {("Feeder", "Main")}
    assert not flagged


def test_a_ring_is_found_though_it_sits_three_at_a_table():
    members = set().union(*screened(CASES / "ring.jsonl.gz")[1])
    assert members <= RING
    assert len(members) >= 4


@pytest.mark.verify
@pytest.mark.parametrize("simulate", [leagues.popular_votes, leagues.popular_in_quoridor])
def test_how_often_popularity_passes_for_friendship(simulate):
    accused, named = [], []
    for league in map(simulate, SEEDS):
        fit, _ = screened(league.data)
        accused.append(bool(fit.findings))
        named.append(liked_and_disliked(fit) == (league.popular, league.unpopular))
    false = rate(f"{simulate.__name__}, some finding", accused)
    found = rate(f"{simulate.__name__}, just the popular and the unpopular are named", named)
    assert false <= MOST_FALSE
    assert found >= FEWEST_FOUND


@pytest.mark.verify
@pytest.mark.parametrize("simulate", [leagues.habits, leagues.duo])
def test_how_often_a_habit_passes_for_a_feeling(simulate):
    accused = [bool(screened(simulate(seed).data)[0].findings) for seed in SEEDS]
    assert rate(f"{simulate.__name__}, some finding", accused) <= MOST_FALSE


@pytest.mark.verify
@pytest.mark.parametrize("mutual", [0, 5])
@pytest.mark.parametrize(
    "shape",
    [{"size": 30, "givers": 10}, {"size": 200, "givers": 20, "decisions": 500, "circle": 14}],
    ids=["30 players", "200 players"],
)
def test_how_often_a_one_way_giver_passes_for_half_a_pair(shape, mutual):
    false_shares, receiver_accused, found = [], [], []
    for seed in SEEDS:
        league = leagues.one_way(seed, mutual=mutual, **shape)
        fit, flagged = screened(league.data)
        receivers = {toward for _, toward in league.favours} - {it for it, _ in league.favours}
        false_shares.append(len(flagged - league.mutual) / max(len(flagged), 1))
        # Beside real pairs, a false flag is allowed its share, and makes a finding each way.
        claimed = [way for way in favours_in(fit) if not (mutual and frozenset(way) in flagged)]
        receiver_accused.append(any(player in receivers for player, _ in claimed))
        found += [way in favours_in(fit) for way in league.favours]
    what = f"one-way givers and {mutual} mutual pairs among {shape['size']}"
    accused = rate(f"{what}, a receiver is said to favour someone", receiver_accused)
    print(
        f"\n{what}: a false-discovery rate of {np.mean(false_shares):.1%} "
        f"± {1.96 * sem(false_shares):.1%}; {np.mean(found):.0%} of real favours are found"
    )
    assert np.mean(false_shares) <= MOST_FALSE
    assert accused <= MOST_FALSE
    assert np.mean(found) >= FEWEST_FOUND


@pytest.mark.verify
def test_how_often_a_ring_is_found():
    flagged = [set().union(*screened(leagues.ring(seed).data)[1]) for seed in SEEDS]
    found = rate("ring, four of five are flagged", [len(each & RING) >= 4 for each in flagged])
    false = rate("ring, a bystander is flagged", [bool(each - RING) for each in flagged])
    assert found >= FEWEST_RINGS
    assert false <= MOST_FALSE
