"""``socialpref compare``."""

import csv
import io
import json
from dataclasses import replace

import pytest

import socialpref as sp
from socialpref.comparison.honest.audit import AUDITS
from socialpref.comparison.scenarios import SCENARIOS

SMALL = "--game", "quoridor:size=5,max_moves=20", "--trials", 2, "--jobs", 1
TWO = "--estimator", "logit", "--estimator", "delta"


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "games.jsonl"
    sp.play("quoridor:size=5,max_moves=20", ["sos:depth=1,noise=0.2"] * 4, 4, out=path)
    return path


def test_json_has_one_row_for_each_estimator_in_the_order_given(cli):
    result = cli("compare", *SMALL, *TWO, "--json").json
    logit, delta = result["estimators"]
    assert (logit["estimator"], delta["estimator"]) == ("logit", "delta")
    assert [row["estimator"] for row in result["baselines"]] == ["uniform", "selfish"]
    assert logit["angle_low"] <= logit["angle"] == logit["curve"][-1]["angle"]
    assert delta["coverage"] is None
    assert delta["angle_vs_best"] == pytest.approx(delta["angle"] - logit["angle"])
    assert {row["metric"] for row in result["differences"]} == {"loglik", "accuracy", "angle"}


def test_the_default_estimators_all_work(cli, log):
    rows = cli("compare", log, "--folds", 2, "--jobs", 1, "--json").json["estimators"]
    assert {"delta", "logit", "bayes"} <= {row["estimator"] for row in rows}
    assert [row["error"] for row in rows] == [None] * len(rows)


def test_csv_json_and_text_hold_the_same_figures(cli, log, tmp_path):
    run = "compare", log, *TWO, "--jobs", 1
    printed = cli(*run, "--csv", "--out", tmp_path / "out.json").out
    saved = json.loads((tmp_path / "out.json").read_text())["estimators"]
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [float(row["loglik"]) for row in rows[:2]] == [row["loglik"] for row in saved]
    assert f"{saved[0]['loglik']:.3f}" in cli(*run, "--out", tmp_path / "out.csv").out
    assert (tmp_path / "out.csv").read_text().splitlines()[0] == printed.splitlines()[0]


def test_out_is_checked_before_the_work(cli, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("kept")
    assert cli("compare", *SMALL, *TWO, "--out", out)[:2] == (1, "")
    assert cli("compare", *SMALL, *TWO, "--out", tmp_path / "out.xlsx")[:2] == (2, "")
    assert out.read_text() == "kept"
    assert cli("compare", *SMALL, *TWO, "--out", out, "--overwrite").code == 0
    assert out.read_text().startswith("estimator,")


def test_an_error_stays_text_in_csv_and_on_the_terminal(log):
    result = sp.compare(log, ["delta"])
    failed = replace(result.estimators[0], error="=cmd()\x1b[31m")
    result = replace(result, estimators=(failed,))
    assert next(csv.DictReader(io.StringIO(result.to_csv())))["error"].startswith("'=")
    assert "\x1b" not in result.to_csv() + result.summary()


def test_a_broken_record_is_skipped_unless_strict(cli, log):
    with log.open("a") as stream:
        stream.write('{"game": "quoridor", "moves": ["a1"]}\n')
    run = "compare", log, *TWO, "--jobs", 1, "--json"
    assert [entry["line"] for entry in cli(*run).json["skipped"]] == [5]
    assert cli(*run, "--strict").code == 1


def test_a_table_with_its_own_column_names(cli, tmp_path):
    path = tmp_path / "table.csv"
    lines = [f"{n // 2};Zoë;{n % 2};{n % 2 + n % 3},5;{n % 5};{n}" for n in range(40)]
    path.write_text("\n".join(["round;who;chosen;self;other;age", *lines]))
    flags = "--columns", "decision=round,player=who", "--payoffs", "self,other", "--jobs", 1
    assert cli("compare", path, *flags, "--estimator", "logit", "--json").json["decisions"] == 20
    outcome = cli("compare", path, *flags, "--estimator", "delta")
    assert outcome.code == 1
    assert "delta failed" in outcome.out


@pytest.mark.parametrize(
    "arguments",
    [["--estimator", "logti"], ["--json", "--csv"], ["--payoffs", "a,b"], ["--by", "seat"]],
)
def test_bad_usage_gets_one_line(cli, arguments):
    outcome = cli("compare", *arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)


def test_help_names_every_scenario(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = cli("compare", "--help").out
    assert [name for name in [*SCENARIOS, *AUDITS] if name not in text] == []
