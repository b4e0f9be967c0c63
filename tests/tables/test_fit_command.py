import gzip
import io
import json
import sys

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import ConditionalLogit, load_fit
from tests.inference.leagues import CASES

KEYS = {"players", "pairs", "matrix", "low", "high", "teams", "games", "decisions", "skipped"}


@pytest.fixture
def log(quoridor_games, tmp_path):
    sp.write_logs(quoridor_games, tmp_path / "games.jsonl")
    return tmp_path / "games.jsonl"


@pytest.fixture
def table(allocations, tmp_path):
    frame = allocations([[0.5, 0.2], [0.5, -0.2]], 60)
    frame.assign(game=frame.decision // 40).to_csv(tmp_path / "choices.csv", index=False)
    return tmp_path / "choices.csv"


def test_a_log_gives_the_matrix_and_a_reading(cli, log):
    fit = cli("fit", log, "--json").json
    assert set(fit) >= KEYS
    assert (fit["games"], sorted(*fit["teams"])) == (24, ["Ann", "Ben"])
    assert "favour each other" in cli("fit", log).out
    assert cli("fit", log, "--by", "seat", "--json").json["players"][0] == "seat 0"


@pytest.mark.parametrize("kind", ["log", "table"])
def test_either_kind_is_told_by_its_content(cli, request, monkeypatch, tmp_path, kind):
    path = request.getfixturevalue(kind)
    expected = cli("fit", path, "--json").json
    assert bool(expected["parameters"]) == (kind == "table")
    assert cli("fit", tmp_path, "--json").json == expected
    assert ConditionalLogit().fit(path).result_.to_json() == expected
    piped = io.BytesIO(gzip.compress(path.read_bytes()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert cli("fit", "-", "--json").json == expected


def test_a_pipe_is_named_in_messages(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"decision,chosen,a\n1,1,?\n")))
    assert cli("fit", "-").err.startswith("error: standard input")


def test_each_game_alone_is_as_if_it_were_the_only_one(cli, log, quoridor_games):
    fits = [json.loads(line) for line in cli("fit", log, "--per-game", "--json").out.splitlines()]
    assert [fit["source"] for fit in fits] == [f"{log}, line {line}" for line in range(1, 25)]
    alone = ConditionalLogit().partial_fit(quoridor_games[5:6])
    assert fits[5]["players"] == alone.players_
    assert np.array(fits[5]["matrix"]) == pytest.approx(alone.orientation_)


def test_each_game_of_a_table(cli, table):
    fits = [json.loads(line) for line in cli("fit", table, "--per-game", "--json").out.splitlines()]
    assert [fit["players"] for fit in fits] == [["p0"], ["p0", "p1"], ["p1"]]


def test_pairs(cli, log):
    assert "Poor play can look like kindness or spite" in cli("fit", log, "--pairs").out
    fit = cli("fit", log, "--pairs", "--fdr", "0.01", "--json").json
    assert set(fit) >= KEYS
    assert fit["ranking"]["fdr"] == 0.01
    assert sorted(fit["ranking"]["pairs"][0]["players"]) == ["Ann", "Ben"]


def test_pairs_hides_no_one_way_finding(cli):
    assert "Feeder favours Main." in cli("fit", CASES / "feeder.jsonl.gz", "--pairs").out


def test_pairs_gives_the_caveat_of_each_pair(cli):
    printed = cli("fit", CASES / "ring.jsonl.gz", "--by", "seat", "--pairs").out
    assert sum(line.endswith("seating") for line in printed.splitlines()) == 6
    assert "the seats may be what matters" in printed


def test_pairs_says_when_the_scores_explain_little(cli, tmp_path):
    agents = [f"random:name={name}" for name in "ABCD"]
    sp.play("quoridor:max_moves=100", agents, games=12, out=tmp_path / "random.jsonl")
    assert "Beware" in cli("fit", tmp_path / "random.jsonl", "--pairs").out


def test_out_overwrites_nothing_unless_told_to(cli, log, tmp_path):
    out = tmp_path / "fit.json"
    printed = cli("fit", log, "--out", out).out
    assert load_fit(out).summary() == printed.rstrip()
    assert "--overwrite" in cli("fit", log, "--out", out).err
    assert cli("fit", log, "--estimator", "delta", "--out", out, "--overwrite").code == 0
    assert load_fit(out).estimator == "delta"


def test_skipped_records_are_reported_without_a_flood(cli, log):
    log.write_text(log.read_text() + '{"game": "quoridor", "moves": ["e5"]}\n' * 500)
    outcome = cli("fit", log, "--json")
    assert len(outcome.json["skipped"]) == 500
    assert "line 25, move 1" in outcome.err
    assert len(outcome.err.splitlines()) < 15
    assert cli("fit", log, "--strict").code == 1


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.txt", "a.xlsx", "a"])
@pytest.mark.parametrize("content", [b"", b"hello\n", b"\0\1\2\3\4", b"decision,chosen,a\n1,1,5\n"])
def test_a_file_with_nothing_usable_gets_one_line(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    code, out, err = cli("fit", tmp_path / name)
    assert (code, out, err.count("\n")) == (1, "", 1)


def test_flags_that_do_not_suit_the_input(cli, log, table):
    for arguments in [
        (log, "--payoffs", "a"),
        (log, "--pairs", "--per-game"),
        (log, "--pairs", "--fdr", "5"),
        (table, "--by", "seat"),
        (table, "--columns", "player"),
        (table, "--columns", "colour=player"),
        (table, "--estimator", "logit:colour=red"),
    ]:
        code, _, err = cli("fit", *arguments)
        assert (code, err.count("\n")) == (2, 1), arguments
    assert "fit each kind alone" in cli("fit", log, table).err
