"""Sharing a fit among workers, and cutting it into batches, changes no result."""

from functools import cache
from unittest.mock import Mock

import joblib
import numpy as np
import pytest

import socialpref as sp
from socialpref.base.parallel import Workers
from socialpref.inference import Bayes, Choices, make_estimator
from socialpref.inference.analyses.per_game import fit_each_game
from socialpref.inference.data.shards import InMemory
from socialpref.inference.model.lookahead import lookahead_trees, menus_ahead
from socialpref.inference.model.menus import MenuGaps
from socialpref.orientation import angle
from tests.inference.simulations import league, reseated


@cache
def many_names():
    """Some players meet few enough for particles, and some too many."""
    return reseated(league(), 36, np.random.default_rng(0))


@pytest.mark.parametrize(
    "spec", ["logit", "pairwise:classifier=logistic", "mixture:types=2", "bayes"]
)
def test_two_workers_give_the_same_fit(spec, monkeypatch):
    alone = make_estimator(spec).fit(InMemory(many_names(), shard_size=10**9)).result_.to_json()
    monkeypatch.setattr(joblib, "Parallel", pool := Mock(wraps=joblib.Parallel))
    estimator = make_estimator(spec).fit(InMemory(many_names(), shard_size=3_000), jobs=2)
    assert pool.called
    assert estimator.result_.to_json() == alone


def test_workers_fit_each_game_alike():
    choices, logit = league()[:700], make_estimator("logit")
    alone, shared = (fit_each_game(logit, choices, Workers(jobs)) for jobs in (1, 2))
    assert [fit.to_json() for fit in shared] == [fit.to_json() for fit in alone]


def test_the_menus_of_a_game_at_once_are_those_of_its_trees():
    choices, matrices = league(), np.random.default_rng(0).normal(size=(16, 4, 4))
    decisions = np.flatnonzero(choices.game == 1)
    slots = choices.parties[decisions]
    each = [
        MenuGaps.uncertain(tree.values(matrices), tree.counts, tree.chosen, entries, 2.0)
        for tree, entries in zip(lookahead_trees(choices, decisions, 2), slots, strict=True)
    ]
    at_once = MenuGaps.join([*menus_ahead(choices, decisions, 2, matrices, slots, 2.0)])
    for found, expected in zip(at_once, MenuGaps.join(each), strict=True):
        np.testing.assert_array_equal(found, expected)


def test_a_league_tells_who_looks_ahead_and_goes_on_learning():
    rng, records = np.random.default_rng(2), []
    rows, depths = rng.uniform(-1, 1, (32, 32)), 1 + np.arange(32) % 2
    np.fill_diagonal(rows, abs(rows.diagonal()))
    for game in range(56):
        table = game % 8 * 4 + rng.permutation(4)
        agents = [
            sp.make_agent(
                f"sos:belief=true,depth={depths[at]},noise=0.05,name={at:02}x",
                row={f"{other:02}x": rows[at, other] for other in table},
            )
            for at in table
        ]
        records += sp.play("quoridor:size=7,max_moves=40", agents, games=1, seed=game).records
    bayes = Bayes().fit(Choices.from_logs(records[:48]))
    for fit in bayes.estimate_, bayes.partial_fit(records[48:]).estimate_:
        order = [int(name[:2]) for name in fit.players]
        truth = np.where(np.isnan(fit.matrix), 0, rows[np.ix_(order, order)])
        assert angle(np.nan_to_num(fit.matrix), truth).mean() < 14
        assert np.mean(fit.traits["depth"].round() == depths[order]) > 0.85
