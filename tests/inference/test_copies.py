"""One name in several seats is one player, with a weight of its own on its copies."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import load_fit, rank_pairs
from socialpref.inference.data import sources

GAME = "quoridor:size=7,max_moves=60"


def named(records, names):
    return [replace(it, players=[names.get(name, name) for name in it.players]) for it in records]


@cache
def played(on_copy, games=48):
    rows = {"A": {"B": on_copy}, "B": {"A": on_copy}, "Cy": {}, "Di": {}}
    agents = [
        sp.make_agent("sos:depth=1,precision=2", name=name, row={"self": 1, "others": -0.5} | row)
        for name, row in rows.items()
    ]
    return named(sp.play(GAME, agents, games).records, {"A": "gpt", "B": "gpt"})


@cache
def fitted():
    return sp.make_estimator("logit").fit(played(0.7))


def test_copies_who_help_each_other_are_the_only_finding(tmp_path):
    fitted().result_.save(tmp_path / "fit.json")
    fit = load_fit(tmp_path / "fit.json")
    assert sorted(fit.players) == ["Cy", "Di", "gpt"]
    assert fit.columns == (*fit.players, "own copy")
    assert [each[:3] for each in fit.findings] == [("gpt", "gpt", "favours")]
    assert (fit.popularity, fit.warnings) == ((), ())
    assert "Copies of gpt favour each other." in fit.summary()
    assert [(it.players, it.games) for it in rank_pairs(fitted()).flagged] == [(("gpt", "gpt"), 48)]


def test_a_shared_guest_name_causes_no_claim():
    records = played(-0.5, 96)
    thrice = named(records[:32], {"Cy": "gpt"})
    fit = sp.make_estimator("logit").fit([*thrice, *records[32:]]).result_
    assert (fit.findings, fit.popularity) == ((), ())


@pytest.mark.parametrize("spec", ["logit", "ridge", "pairwise", "bayes", "logit:depth=2"])
def test_rows_keep_the_own_seat_apart_from_a_copy(spec):
    estimator = sp.make_estimator(spec).partial_fit(played(0.7)[:24])
    rows = estimator.rows(["gpt", "Cy", "gpt", "Di"])
    np.testing.assert_allclose(rows[0], rows[2, [2, 1, 0, 3]], atol=0.05)
    assert abs(rows[0, 0] - rows[0, 2]) > 0.05
    assert rows[0, 2] > 0.2 > -0.1 > max(rows[0, 1], rows[1, 0], rows[1, 2])
    assert np.isfinite(estimator.score(played(0.7)[24:26]))


@pytest.mark.parametrize("belief", [fitted, lambda: "logit", lambda: "bayes"], ids=range(3))
def test_an_agent_plays_beside_copies(belief):
    game, agent = sp.make_game(GAME), sp.make_agent("sos:depth=2", belief=belief())
    record = played(0.7)[0]
    seat, state = record.players.index("Cy"), game.start()
    agent.begin(game, seat, record.players)
    for move in record.moves[: 12 + seat]:
        agent.observe(state, move)
        state = state.play(move)
    assert agent.choose(state) in state.moves()


@pytest.mark.parametrize("spec", ["teams", "sides"])
def test_sides_are_still_among_seats(spec):
    fit = sp.make_estimator(spec).partial_fit(played(0.7)[:1] * 2).result_
    assert "gpt (seat " in fit.summary()


def test_a_league_on_disk_gives_the_same(monkeypatch):
    monkeypatch.setattr(sources, "MOST_GAMES_IN_MEMORY", 5)
    on_disk = sp.make_estimator("logit").fit(played(0.7))
    np.testing.assert_allclose(on_disk.orientation_, fitted().orientation_, atol=1e-4)
    assert rank_pairs(on_disk).to_frame().games.tolist() == [48] * 4
    assert on_disk.result_.findings[0].z == pytest.approx(fitted().result_.findings[0].z, rel=1e-3)


def test_the_report_shows_the_copies_moves(tmp_path, cli):
    sp.write_logs(played(0.7), tmp_path / "games.jsonl")
    done = cli("fit", tmp_path / "games.jsonl", "--explain", "--report", tmp_path / "page.html")
    assert "would have been worse for gpt (seat " in done.out
    assert "Copies of gpt favour each other" in (tmp_path / "page.html").read_text()
