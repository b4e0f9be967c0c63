"""Names that look alike are one player, wherever they come in."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import socialpref as sp
from socialpref.files.spelling import tidy
from socialpref.inference import load_fit, read_choices

JOSE = "Jos\u00e9"
ALIKE = [
    "Jose\u0301",
    "Jos\u00e9\u200b",
    "Jo\u200ds\u200c\u00e9",
    "Jose\u200b\u0301",
    "\ufeffJo\u00ads\u00e9 \u2060",
    "\u202aJos\u00e9\ufe0f\u202c",
]
OTHERS = ["Ben", "Cy", "Di"]


@pytest.fixture(scope="module")
def records():
    agents = [f"sos:depth=1,precision=3,name={name},row=({JOSE}=1)" for name in OTHERS]
    return sp.play("quoridor:max_moves=24", [*agents, f"random:name={ALIKE[0]}"], 8).records


@pytest.fixture(scope="module")
def fitted(records):
    return sp.make_estimator("logit").fit(records)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("علی\u200cرضا", "علیرضا"),
        ("क्\u200dष", "क्ष"),
        ("അവന്\u200d", "അവന്"),
        ("👩\u200d💻", "👩💻"),
        ("🏳\ufe0f\u200d🌈", "🏳\ufe0f🌈"),
        ("🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "🏴"),
        ("葛\U000e0100城", "葛城"),
    ],
)
def test_joiners_that_spell_something_are_kept(one, other):
    assert (tidy(one), tidy(other)) == (one, other)


@pytest.mark.parametrize("name", ["رضا", "田中", "👩", "Иван"])
@pytest.mark.parametrize("stray", ["\u200b", "\u200c", "\u200d", "\u200f"])
def test_a_stray_invisible_character_is_dropped_in_any_script(name, stray):
    assert tidy(name + stray) == tidy(stray + name) == name


@given(st.text("e\u0301 \u00a0\u200b\u200c\u200d\ufe0f\u20e3ر्👩田"))
def test_tidying_twice_changes_nothing(text):
    assert tidy(tidy(text)) == tidy(text)


def test_records_and_logs_have_one_player(records, tmp_path):
    respelled = [
        replace(record, players=[name.replace(JOSE, alike) for name in record.players])
        for record, alike in zip(records, [JOSE, *ALIKE], strict=False)
    ]
    sp.write_logs(respelled, tmp_path / "games.jsonl")
    for data in (respelled, tmp_path / "games.jsonl"):
        assert sorted(sp.Choices.from_logs(data).players) == [*OTHERS, JOSE]


def test_tables_and_arrays_have_one_player():
    rows = [
        {"player": name, "decision": at, "chosen": gave, "self": 1 - gave, "other": gave}
        for at, name in enumerate(ALIKE)
        for gave in (0, 1)
    ]
    assert read_choices(pd.DataFrame(rows)).players == (JOSE,)
    values = np.tile(np.eye(2), (len(ALIKE), 1, 1))
    assert sp.Choices.from_arrays(values, [0] * len(ALIKE), players=ALIKE).players == (JOSE,)


@pytest.mark.parametrize("alike", ALIKE)
def test_a_column_is_its_players_own_however_either_is_spelled(alike):
    for player, column in ((alike, JOSE), (JOSE, alike), (alike, alike)):
        arrays = sp.Choices.from_arrays([np.eye(2)], [0], players=[player], columns=["Ben", column])
        rows = [{"player": player, "decision": 1, "chosen": n, "Ben": n, column: 1} for n in (0, 1)]
        for choices in (arrays, read_choices(pd.DataFrame(rows))):
            assert choices.columns[choices.own[0]] == JOSE


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("alike", ALIKE)
def test_rows_beliefs_and_fits_find_a_name_however_it_is_spelled(alike, fitted):
    game, matrices = sp.make_game("quoridor"), []
    for in_row, at_table in ((JOSE, JOSE), (alike, JOSE), (JOSE, alike)):
        agent = sp.make_agent("sos", row={in_row: 0.5}, belief=fitted)
        agent.begin(game, 0, [*OTHERS, at_table])
        matrices.append(agent.assumed_matrix().tolist())
    assert matrices == [matrices[0]] * 3
    assert matrices[0][0] == [1, 0, 0, 0.5]
    for source in (fitted, fitted.result_):
        np.testing.assert_array_equal(source.rows(["Ben", alike]), source.rows(["Ben", JOSE]))


def test_a_saved_fit_keeps_both_of_two_names_that_look_alike(tmp_path):
    names = [ALIKE[1], JOSE, "Ben\u200b"]
    (tmp_path / "fit.json").write_text(json.dumps({"players": names, "matrix": np.eye(3).tolist()}))
    fit = load_fit(tmp_path / "fit.json")
    assert fit.players == tuple(names)
    assert fit.player_indices([*names, ALIKE[0], "Ben"]).tolist() == [0, 1, 2, 1, 2]
