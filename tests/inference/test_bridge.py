"""Real bridge, where the answer is known: North and South play against East and West."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices, ConditionalLogit, Teams
from socialpref.logs.replay import Replay, replay_all

FILES = ["bermuda-bowl-1975.pbn", "bermuda-bowl-2013.pbn", "european-2004.pbn", "robots.pbn"]
ONE_QUICK = [FILES[0], *(pytest.param(name, marks=pytest.mark.verify) for name in FILES[1:])]
SIDES = (("N", "S"), ("E", "W"))
PARTNERS = np.eye(4, k=2, dtype=bool) | np.eye(4, k=-2, dtype=bool)
OPPONENTS = ~PARTNERS & ~np.eye(4, dtype=bool)


@cache
def by_seat(path):
    return Choices.from_logs(path, by="seat")


def one_deal_outcomes(choices):
    """For each deal of 15 or more decisions: whether the split is right, and its probability."""
    deals = np.flatnonzero(np.bincount(choices.game, choices.is_free) >= 15)
    fits = [Teams(size=2).fit(choices[choices.game == deal]).result_ for deal in deals]
    return np.array([(fit.teams == SIDES, fit.details["probability"]) for fit in fits])


@pytest.mark.parametrize("name", ONE_QUICK)
def test_partners_are_found_from_the_cards_alone(data, name):
    estimator = ConditionalLogit().fit(by_seat(data / "bridge" / name))
    matrix = estimator.orientation_
    assert estimator.players_ == ["N", "E", "S", "W"]
    assert (matrix[PARTNERS] > matrix[OPPONENTS].reshape(4, 2).max(axis=1)).all()
    assert estimator.result_.teams == SIDES
    assert "N and S favour each other" in estimator.summary()
    assert {each.caveat for each in estimator.result_.findings} == {"seating"}


@pytest.mark.verify
def test_partnerships_are_found_by_name(data):
    records = list(sp.read_logs(data / "bridge" / FILES[2]))
    choices = Choices.from_logs(records)
    tables = np.array(choices.players)[np.unique(choices.parties, axis=0)]
    partners = {frozenset(pair) for table in tables for pair in (table[::2], table[1::2])}
    found = set(map(frozenset, ConditionalLogit().fit(choices).result_.teams))
    print(f"{len(found & partners)} of {len(partners)} partnerships; {len(found - partners)} false")
    assert len(found & partners) >= 209
    assert len(found - partners) <= 0.01 * len(found)


@pytest.mark.verify
def test_selfish_searchers_are_no_partners():
    agents = [f"mcts:simulations=60,name={name}" for name in "ABCD"]
    records = sp.play("bridge", agents, games=200).records
    assert not ConditionalLogit().fit(Choices.from_logs(records, by="seat")).result_.findings


@pytest.mark.parametrize("name", ONE_QUICK)
def test_the_same_deals_played_at_random_give_no_partners(data, name):
    rng, records = np.random.default_rng(0), []
    logs = sp.read_logs(data / "bridge" / name)
    real = (each for each in replay_all(logs) if isinstance(each, Replay))
    for played in itertools.islice(real, 1250):
        state, moves = played.state(0), []
        for _ in played.codes:
            moves.append(state.random_move(rng))
            state = state.play(moves[-1])
        records.append(replace(played.record, moves=moves))
    fit = ConditionalLogit().fit(Choices.from_logs(records, by="seat")).result_
    # One fit in twenty may flag some pair by chance, but only just, and not for being partners.
    assert not {*fit.teams} & {*SIDES}
    assert all(finding.p > 0.01 for finding in fit.findings)


def test_dummys_cards_are_no_evidence(data):
    choices = by_seat(data / "bridge" / FILES[0])
    assert max(len(set(choices.own[choices.game == deal])) for deal in range(20)) == 3


def test_one_deal_usually_shows_the_partnerships(data):
    assert one_deal_outcomes(by_seat(data / "bridge" / FILES[0]))[:, 0].mean() > 0.7


@pytest.mark.verify
def test_one_deal_shows_the_partnerships_four_times_in_five(data):
    outcomes = [one_deal_outcomes(by_seat(data / "bridge" / name)) for name in FILES]
    for name, each in zip([*FILES, "people"], [*outcomes, np.vstack(outcomes[:3])], strict=True):
        right, claimed = each.mean(axis=0)
        print(f"{name}: {right:.1%} of {len(each)} deals; mean probability {claimed:.1%}")
    assert right >= 0.8


@pytest.mark.verify
def test_the_players_view(data):
    records = list(itertools.islice(sp.read_logs(data / "bridge" / FILES[1]), 400))
    for view in ("full", "player"):
        choices = Choices.from_logs(records, by="seat", view=view)
        estimator, outcomes = ConditionalLogit().fit(choices), one_deal_outcomes(choices)
        matrix = estimator.orientation_
        print(
            f"view={view}: partner {matrix[PARTNERS].mean():.2f}, "
            f"opponents {matrix[OPPONENTS].mean():.2f}, "
            f"precision {estimator.result_.traits['precision'].mean():.1f}, "
            f"log likelihood {estimator.score(choices):.3f}, "
            f"one deal {outcomes[:, 0].mean():.1%} of {len(outcomes)}"
        )
        assert estimator.result_.teams == SIDES


@pytest.mark.parametrize(("name", "deals"), [("online-club.pbn", 44), ("robots.pbn", 30)])
def test_a_few_oddly_played_deals_make_no_second_kind_of_split(data, name, deals):
    choices = sp.Choices.from_logs(data / "bridge" / name, view="auto")
    games = sp.make_estimator("sides").fit(choices[choices.game < deals]).read()
    assert len(games[0].splits) == 3
