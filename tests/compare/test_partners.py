from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.comparison.tally import sides_score

_SPLITS = [[0, 1], [2, 3]], [[2, 0], [1, 3]], [[1, 2], [0, 3]]


@cache
def labelled():
    records = []
    for number in range(18):
        teams = _SPLITS[number % 3]
        signs = np.array([1 if seat in teams[0] else -1 for seat in range(4)])
        agents = [
            sp.make_agent("sos:depth=1,noise=0.1", name=f"p{at}", row=row)
            for at, row in enumerate(
                {f"p{other}": int(sign * signs[other]) for other in range(4)} for sign in signs
            )
        ]
        [record] = sp.play("quoridor:size=5,max_moves=60", agents, 1, seed=number).records
        seats = [[record.players.index(f"p{at}") for at in team] for team in teams]
        records.append(replace(record, orientations=None, extra={"teams": seats}))
    return records


def test_both_estimators_are_judged_by_the_key_teams(cli, tmp_path):
    sp.write_logs(labelled(), log := tmp_path / "games.jsonl")
    specs = [f"--estimator={spec}" for spec in ("sides", "teams:size=2", "delta")]
    page = tmp_path / "page.html"
    result = cli("compare", log, *specs, "--folds=2", "--jobs=1", "--json", "--report", page).json
    *naming, delta = result["estimators"]
    for row in naming:
        assert row["sides_games"] == sum(at["games"] for at in row["calibration"]) == 18
        assert row["sides_accuracy"] > 0.6
        assert row["sides_log_score"] > -np.log(3)
    assert delta["sides_accuracy"] is None
    assert "probability claimed" in page.read_text()


def test_wrong_labels_score_badly_and_broken_ones_are_left_out():
    def rotated(teams):
        return [[{1: 2, 2: 3, 3: 1}.get(seat, 0) for seat in team] for team in teams]

    records = [replace(at, extra={"teams": rotated(at.extra["teams"])}) for at in labelled()]
    for at, broken in enumerate([[[0, 1], [1, 2]], "NS", [[0, 1], [2, 3.0]], [[0, 1, 2, 3], []]]):
        records[at] = replace(records[at], extra={"teams": broken})
    with pytest.warns(sp.SocialprefWarning, match="true teams of 4 games"):
        [row] = sp.compare(records, ["teams:size=2"], folds=2).estimators
    assert row.sides.games == 14
    assert row.sides.accuracy.value < 0.25


def test_the_score_is_the_means_by_hand():
    score = sides_score(np.array([[1, 0.95, -0.1], [0, 0.93, -3.0], [1 / 3, 1 / 3, -1.1]]))
    figures = score.accuracy.value, score.claimed.value, score.log_score.value
    assert figures == pytest.approx((4 / 9, 0.7378, -1.4), abs=1e-4)
    assert [(at.games, at.right.value) for at in score.calibration] == [(1, 1 / 3), (2, 0.5)]
