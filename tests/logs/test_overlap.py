"""Exports that hold some of the same games."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st

import socialpref as sp

NAMES = ["Ann", "José", "Cy", "Di"]


@pytest.fixture(scope="module")
def games():
    return sp.play("quoridor:max_moves=12", [f"random:name={name}" for name in NAMES], 8).records


def as_logged(records, path):
    sp.write_logs(records, path, overwrite=True)


def as_respelled_array(records, path):
    listed = [
        {
            "Moves": " ".join(record.moves).upper(),
            "exported_at": "today",
            "players": [name.replace("é", "e\u0301") for name in record.players],
            "options": {"size": 9, "max_moves": 12.0},
            "game": "Quoridor",
        }
        for record in reversed(records)
    ]
    path.write_text(json.dumps(listed, indent=2))


def as_table(records, path):
    rows = [
        f"{number},quoridor:max_moves=12,{record.players[ply % 4]},{move}"
        for number, record in enumerate(records)
        for ply, move in enumerate(record.moves)
    ]
    path.write_text("\n".join(["game_id,game,player,move", *rows]), encoding="utf-8")


@pytest.mark.parametrize("export", [as_logged, as_respelled_array, as_table])
def test_games_in_two_exports_count_once_with_a_note(games, export, tmp_path, cli):
    as_logged(games[:6], tmp_path / "old")
    export(games[2:], tmp_path / "new")
    outcome = cli("fit", tmp_path / "old", tmp_path / "new", "--json")
    (note,) = [line for line in outcome.json["warnings"] if "overlap" in line]
    assert (outcome.json["games"], outcome.json["skipped"]) == (8, [])
    assert "4 games" in note
    assert outcome.err.count(note) == 1


@pytest.mark.filterwarnings("ignore:.*counted once")
@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=6), min_size=1, max_size=4))
def test_a_game_counts_as_often_as_the_export_that_has_it_most(games, tmp_path_factory, exports):
    folder, expected = tmp_path_factory.mktemp("exports"), Counter()
    for number, export in enumerate(exports):
        as_logged([games[at] for at in export], folder / f"{number}.jsonl")
        expected |= Counter(export)
    assert Counter(map(games.index, sp.read_logs(folder))) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("key", ["id", "Game_ID", "date", "startedAt"])
def test_the_same_moves_under_another_id_or_date_are_another_game(games, key, tmp_path):
    for day in (1, 2):
        as_logged([replace(games[0], extra={key: f"2020-01-0{day}"})], tmp_path / f"{day}.jsonl")
    assert len(list(sp.read_logs(tmp_path))) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", [{"players": NAMES}, {"options": {}}, {"setup": {"deal": 1}}])
def test_the_same_moves_by_other_players_or_rules_are_another_game(games, change, tmp_path):
    first = replace(games[0], players=NAMES[::-1])
    as_logged([first], tmp_path / "1.jsonl")
    as_logged([replace(first, **change)], tmp_path / "2.jsonl")
    assert len(list(sp.read_logs(tmp_path))) == 2
