"""The sides' probabilities as a deal goes on: in the browser, in a report and in a notebook."""

from dataclasses import replace
from html import escape
from xml.etree import ElementTree

import numpy as np
import pytest

import socialpref as sp
from socialpref import report
from socialpref.display.wording import chance
from socialpref.web import sides

NAMES = ["<b>N", "E", "S", "W"]


@pytest.fixture(scope="module")
def deals(tmp_path_factory):
    """Partners in shuffled seats."""
    rows = {"N": "S", "S": "N", "E": "W", "W": "E"}
    agents = [f"sos:depth=1,name={it},row=(self=1,{mate}=1,others=-1)" for it, mate in rows.items()]
    records = [
        replace(it, players=[NAMES["NESW".index(name)] for name in it.players], orientations=None)
        for it in sp.play("spades:cards=7,hands=open", agents, 16).records
    ]
    sp.write_logs(records, path := tmp_path_factory.mktemp("sides") / "deals.jsonl")
    return path


@pytest.fixture(scope="module")
def fitted(deals):
    return sp.make_estimator("sides").partial_fit(deals)


def test_the_browser_follows_the_estimator_move_by_move(connect, deals, fitted):
    client, expected = connect(deals), fitted.read(by_move=True)[2]
    view, answer = client.get("/api/logs/3").json(), client.get("/api/logs/3/sides").json()
    steps = np.array([[value for value, _ in step] for step in answer["steps"]])
    assert view["sides"]
    assert len(steps) == len(view["moves"]) + 1
    np.testing.assert_allclose(steps[: expected.moves[0]], 1 / 3)
    np.testing.assert_allclose(steps[expected.moves], expected.by_move, atol=1e-6)


def test_a_game_that_was_not_learned_from_is_read_too(connect, deals, monkeypatch):
    monkeypatch.setattr(sides, "_GAMES_TO_LEARN_FROM", 8)
    records = list(sp.read_logs(deals))
    [expected] = sp.make_estimator("sides").partial_fit(records[::2]).read(records[1:2])
    last = connect(deals).get("/api/logs/2/sides").json()["steps"][-1]
    assert [value for value, _ in last] == pytest.approx(expected.probabilities, abs=1e-3)


def test_sides_are_asked_for_only_where_they_can_be_read(connect, deals, tmp_path):
    sp.write_logs([sp.GameRecord("quoridor", ["e2"])], log := tmp_path / "a.jsonl")
    assert not connect(log).get("/api/logs/1").json()["sides"]
    unfit = connect(deals, sides="sides:sizes=1+2").get("/api/logs/1/sides").json()
    assert "need 3 players" in unfit["note"]
    with pytest.raises(sp.InputError, match="--sides"):
        connect(deals, sides="logit")


def test_a_notebook_and_a_report_draw_them(fitted, tmp_path):
    first = fitted.read(by_move=True)[0]
    texts = [*ElementTree.fromstring(first._repr_svg_()).itertext()]
    likeliest = " | ".join(map(", ".join, first.teams))
    assert texts[texts.index(likeliest) + 1] == chance(first.probability)
    report.save_report(fitted, path := tmp_path / "sides.html")
    page = path.read_text()
    assert page.count("probability of each split, move by move") == 6
    assert page.count("deals.jsonl, line") == 6 + 16
    assert escape(likeliest) in page
    assert "<b>N" not in page
