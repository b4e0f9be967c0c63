import pytest

import socialpref as sp
from socialpref.arena.experiments import run_experiment


def test_the_quick_sos_experiment_matches_its_logs(cli, tmp_path):
    command = ["experiment", "sos", "--quick", "--jobs", 1, "--out", tmp_path, "--json"]
    findings = cli(*command).json
    assert {row["group"] for row in findings["rows"]} == {
        *("depth 1", "depth 2", "merged 3", "merged 4", "estimators", "window", "planner")
    }
    assert len(list(tmp_path.iterdir())) == len(findings["rows"])
    logged = list(sp.read_logs(tmp_path / "planner-bayes.jsonl"))
    won = sum(r.players[seat].startswith("planner") for r in logged for seat in r.extra["winners"])
    assert findings["rows"][-1]["rate"] == won / len(logged)
    assert cli(*command).code == 1
    assert cli(*command, "--resume").json == findings


@pytest.mark.filterwarnings("error::socialpref.SocialprefWarning")
def test_the_quick_searches_experiment_covers_every_game():
    groups = {row.group for row in run_experiment("searches", quick=True).rows}
    assert groups == {"quoridor", "chinese-checkers", "hearts", "spades", "bridge", "pig"}


def test_a_table_is_printed_with_its_stand_ins(cli):
    printed = cli("experiment", "sos", "--quick", "--only", "depth 1", "--jobs", 1).out
    assert "true preferences against paranoid" in printed
    assert "A re-creation" in printed
    assert "depth 2" not in printed


@pytest.mark.parametrize("arguments", [["chess"], ["sos", "--only", "nothing"]])
def test_an_unknown_experiment_or_group_is_bad_usage(cli, arguments):
    assert cli("experiment", *arguments).code == 2
