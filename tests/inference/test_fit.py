import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

import socialpref as sp
from socialpref.inference import ConditionalLogit, load_fit
from socialpref.inference.results.fit import from_json
from tests.inference.simulations import NAMES, league, repeated, reseated

FORMAT_1 = {
    "format": 1,
    "estimator": "bayes",
    "scoring": "quoridor:evaluation=distance",
    "centred": False,
    "players": ["Ann", "Ben"],
    "columns": ["Ann", "Ben"],
    "matrix": [[0.8, -0.6], [None, 1.0]],
    "low": [[0.7, -0.7], [None, -1.0]],
    "high": [[0.9, -0.5], [None, 1.0]],
    "pairs": [
        {"from": "Ann", "to": "Ann", "weight": 0.8, "low": 0.7, "high": 0.9, "evidence": 30},
        {"from": "Ann", "to": "Ben", "weight": -0.6, "low": -0.7, "high": -0.5, "evidence": 12},
        {"from": "Ben", "to": "Ann", "weight": None, "low": None, "high": None, "evidence": 0},
        {"from": "Ben", "to": "Ben", "weight": 1.0, "low": -1.0, "high": 1.0, "evidence": 2},
    ],
    "traits": {"precision": [3.0, None], "slip": [0.1, 0.2], "depth": [1.9, 1.0]},
    "teams": [],
    "games": 2,
    "decisions": 32,
    "parameters": {"self": {"estimate": 2.4, "se": None}},
    "loglik": -20.5,
    "skipped": [{"file": "a.jsonl", "line": 3, "move": 7, "reason": "'e9' is illegal"}],
    "warnings": ["thin data"],
    "notes": [],
    "changes": [],
}

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["Ann", "", "x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


def test_a_fit_that_was_read_gives_rows_and_draws_as_its_figures_say():
    fit = from_json(FORMAT_1)
    written = fit.to_json()
    labels = [pair.pop("label") for pair in written["pairs"]]
    assert labels[1] == "competitive"
    assert {key: written[key] for key in FORMAT_1} == FORMAT_1
    assert written["roles"] == {"Ann": "party", "Ben": "party"}
    np.testing.assert_allclose(
        fit.rows(["Ben", "Zoe", "Ann"]), [[1, 0, 0], [0, 1, 0], [-0.6, 0, 0.8]]
    )
    models = fit.sample(["Ann", "Ben"], 2000, np.random.default_rng(0))
    assert np.quantile(models.rows[:, 0, 1], [0.025, 0.975]) == pytest.approx(
        [-0.7, -0.5], abs=0.03
    )
    assert [each[0].tolist() for each in models[1:]] == [[3, np.inf], [0.1, 0.2], [2, 1]]


def test_a_matrix_written_by_hand_is_enough_and_overrides_the_pairs():
    matrix = [[0, 1], [1, 0]]
    for document in ({"players": ["Ann", "Ben"]}, FORMAT_1):
        assert from_json(document | {"matrix": matrix}).rows(["Ann", "Ben"]).tolist() == matrix


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 1, not 2"),
        ({"players": ["Ann", "Ann"]}, "twice"),
        ({"matrix": [[1, 0]]}, "1 rows"),
        ({"matrix": [[1, float("inf")], [0, 1]]}, "finite"),
        ({"pairs": [{"from": "Zoe", "to": "Ann"}]}, "'Zoe'"),
        ({"pairs": FORMAT_1["pairs"] * 2}, "twice"),
        ({"traits": {"slip": [2, 0]}}, "from 0 to 1"),
        ({"teams": [["Ann", "Zoe"]]}, "'Zoe'"),
    ],
)
def test_a_damaged_fit_is_refused_in_one_line(change, message, tmp_path):
    path = tmp_path / "fit.json"
    path.write_text(json.dumps(FORMAT_1 | change))
    with pytest.raises(sp.InputError, match=f"fit.json: .*{message}"):
        load_fit(path)


@given(st.sampled_from(sorted(FORMAT_1)), JSON)
def test_any_value_under_any_key_is_used_or_refused(key, value):
    try:
        fit = from_json(FORMAT_1 | {key: value})
    except sp.InputError:
        return
    assert np.isfinite(fit.sample(NAMES, 2, np.random.default_rng(0)).rows).all()
    assert fit.summary()


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-1e999"])
def test_a_fit_whose_own_keys_hold_no_finite_number_can_be_saved_again(number, tmp_path):
    path = tmp_path / "fit.json"
    path.write_text(f'{json.dumps(FORMAT_1)[:-1]}, "mine": [{{"score": {number}}}, 2]}}')
    load_fit(path).save(path, overwrite=True)
    assert load_fit(path).details["mine"] == [{"score": None}, 2]


def test_saving_overwrites_nothing_unasked(tmp_path):
    fit, path = from_json(FORMAT_1), tmp_path / "fit.json"
    fit.save(path)
    with pytest.raises(sp.InputError, match="exists"):
        fit.save(path)
    fit.save(path, overwrite=True)


def test_the_frame_is_tidy():
    frame = from_json(FORMAT_1).to_frame()
    assert frame.iloc[1].to_dict() == FORMAT_1["pairs"][1]


def test_the_summary_reads_plainly_and_names_stay_text():
    summary = ConditionalLogit().fit(league()).summary()
    assert "Ann and Cy favour each other" in summary or "Cy and Ann favour each other" in summary
    assert "Ben opposes" in summary
    loud = ("\x1b[31mAnn\n", "Ben")
    assert "\x1b" not in replace(from_json(FORMAT_1), players=loud, columns=loud).summary()


def test_many_players_get_pairs_instead_of_a_grid():
    choices = reseated(repeated(league(), 5), 600, np.random.default_rng(0))
    fit = ConditionalLogit().fit(choices[choices.player < 20]).result_
    assert "The strongest of" in fit.summary()
    document = fit.to_json()
    assert document["matrix"] is None
    np.testing.assert_array_equal(from_json(document).matrix, fit.matrix)
