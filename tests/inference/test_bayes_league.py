"""A league under ``bayes``: who is fitted again as games arrive, and what is kept of each."""

from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Bayes, Choices
from socialpref.inference.data.shards import InMemory
from socialpref.inference.model import sharded
from socialpref.inference.solvers.particles import league
from socialpref.orientation import angle

GAME = "quoridor:size=5,max_moves=16"


def games(tables, seed=0):
    return [
        record
        for number, table in enumerate(tables)
        for record in sp.play(
            GAME, [f"maxn:depth=1,noise=0.2,name=p{at}" for at in table], 1, seed=seed + number
        ).records
    ]


@cache
def season():
    """Eight tables that never mix."""
    return games(np.tile(np.arange(32).reshape(8, 4), (3, 1)))


@pytest.fixture
def learned(monkeypatch):
    """The name of each player as they are learned, once for each pass."""
    names, posteriors = [], league._Pass.posteriors

    def noting(plan, matrix, given):
        names.append(matrix.players[matrix.player[0]])
        return posteriors(plan, matrix, given)

    monkeypatch.setattr(league._Pass, "posteriors", noting)
    return names


@pytest.mark.parametrize(("depth", "refitted"), [(1, [0, 4, 8, 12]), ("auto", range(16))])
def test_a_new_game_refits_its_players_and_those_who_foresee_them(depth, refitted, learned):
    bayes, new = Bayes(depth=depth, mix="default").fit(season()), games([[0, 4, 8, 12]], seed=99)
    learned.clear()
    grown = bayes.partial_fit(new).estimate_
    assert {*learned} == {f"p{at}" for at in refitted}
    fresh = Bayes(depth=depth, mix="default").fit(season() + new).estimate_
    assert angle(np.nan_to_num(grown.matrix), np.nan_to_num(fresh.matrix)).max() < 5


def test_a_cache_tells_priors_and_seeds_apart(tmp_path, learned):
    def fit(**keys):
        learned.clear()
        return Bayes(depth=1, mix="default", **keys).fit(season(), cache=tmp_path).estimate_

    first, other = fit(), fit(seed=1)
    assert len(learned) == 32
    for prior in first, other:
        cold = fit(prior=prior)
        assert len(learned) == 32
        assert fit(prior=prior).to_json() == cold.to_json()
        assert not learned


def test_a_row_does_not_depend_on_who_else_is_in_the_league(monkeypatch):
    monkeypatch.setattr(league.Units, "of", lambda _: league.Units(1.0, {}))
    bayes = Bayes(depth=1, mix="default")
    alone = bayes.fit(season()).estimate_
    among = bayes.fit(games([[40, 41, 42, 43]]) + season()).estimate_
    np.testing.assert_array_equal(among.matrix[4:, 4:], alone.matrix)


def test_a_league_is_never_loaded_whole(monkeypatch):
    data = InMemory(Choices.from_logs(season()), shard_size=3_000)
    expected = Bayes(mix="default").fit(data).estimate_
    assert data.sample is data.choices
    monkeypatch.setattr(sharded, "SAMPLE_SIZE", 0)
    monkeypatch.setattr(sharded.ShardedMatrix, "_drawn", lambda it, _: it.model.matrix(data.sample))
    monkeypatch.setattr(data, "whole", None)
    assert Bayes(mix="default").fit(data).estimate_.to_json() == expected.to_json()


def test_live_moves_are_learned_on_top_of_a_league(learned):
    bayes, table = Bayes(mix="default").partial_fit(season()), ["p0", "p1", "p2", "new"]
    assert bayes.rows(table)[0, 0] > 0.3
    before, state = bayes.estimate_, sp.make_game(GAME).start()
    learned.clear()
    for _ in range(8):
        move = state.moves()[-1]
        bayes.partial_fit(Choices.from_move(state, move, table)).rows(table)
        state = state.play(move)
    after = bayes.estimate_
    assert sorted(learned) == table[:3]
    assert after.decisions == before.decisions + 8
    p0 = after.players.index("p0")
    assert not np.isnan(after.matrix[[p0, -1], [-1, p0]]).any()
    np.testing.assert_array_equal(after.matrix[4:32, :32], before.matrix[4:])


def test_drift_is_followed_in_a_league():
    def phase(weight, seed):
        rows = [{"a": 1, "b": weight}, {"b": 1}, {"c": 1}, {"d": 1}]
        agents = [
            sp.make_agent("sos:belief=true,depth=1", name=name, row=row)
            for name, row in zip("abcd", rows, strict=True)
        ]
        return [*sp.play("quoridor:size=7,max_moves=40", agents, 6, seed=seed).records]

    records = season()[:8] + phase(3, seed=0) + phase(-3, seed=1)
    fit = Bayes(drift="auto", mix="default").fit(records).estimate_
    [change] = [each for each in fit.sections.changes if each.player == "a"]
    assert 14 <= change.game <= 16
    assert fit.matrix[fit.players.index("a"), fit.players.index("b")] < -0.5
