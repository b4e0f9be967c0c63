import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import ConditionalLogit
from socialpref.logs.replay import replay_all

GAME = "quoridor:evaluation=lead,max_moves=60"


@pytest.fixture(scope="module")
def moves(quoridor_games):
    rows = [
        (f"g{index}", ply + 1, record.players[ply % 4], move)
        for index, record in enumerate(quoridor_games[:4])
        for ply, move in enumerate(record.moves)
    ]
    return pd.DataFrame(rows, columns=["Game", "Move number", "Player", "Move"])


def replayed(path, game=None):
    return list(replay_all(sp.read_logs(path, game=game)))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_shuffled_rows_give_the_games_back(moves, quoridor_games, tmp_path, suffix):
    path = tmp_path / f"moves.{suffix}"
    getattr(moves.sample(frac=1, random_state=0), f"to_{suffix.replace('xlsx', 'excel')}")(path)
    found = {(*game.players, *game.record.moves) for game in replayed(path, GAME)}
    assert found == {(*record.players, *record.moves) for record in quoridor_games[:4]}


def test_a_frame_that_names_its_game_is_fitted_as_the_log_is(moves, quoridor_games):
    frame = moves.rename(columns={"Game": "game_id"}).assign(game=GAME)
    fits = [ConditionalLogit().partial_fit(data) for data in (frame, quoridor_games[:4])]
    assert np.array_equal(*(fit.orientation_ for fit in fits))


def test_without_ids_a_game_ends_where_the_numbers_restart(moves, tmp_path):
    moves.assign(Game=GAME).to_csv(tmp_path / "m.csv", sep=";")
    assert len(replayed(tmp_path / "m.csv")) == 4


def test_seats_follow_from_the_rules_even_in_a_short_game(tmp_path):
    (tmp_path / "m.csv").write_text("player,move\nAnn,e2\nBen,b5\n")
    (game,) = replayed(tmp_path / "m.csv", "quoridor")
    assert game.players == ("Ann", "Ben", "seat 2", "seat 3")


def test_a_broken_game_is_skipped_and_the_rest_are_kept(tmp_path):
    rows = "1,Ann,e2\n1,Ben,e8\n1,Ben,e3\n2,Ann,e2\n2,Ben,\n3,Ann,e2\n"
    (tmp_path / "m.csv").write_text(f"Moves\n\ngame,player,move\n{rows}")
    out_of_turn, empty, sound = replayed(tmp_path / "m.csv", "quoridor:players=2")
    assert str(out_of_turn).endswith("line 4, move 3: 'Ben' moves, but it is the turn of 'Ann'")
    assert str(empty).endswith("line 8: 'move' is empty")
    assert sound.record.moves == ["e2"]


def test_a_game_that_lacks_its_first_row_is_named(tmp_path):
    (tmp_path / "m.csv").write_text("game,ply,move\n1,1,e2\n2,2,e2\n")
    assert str(replayed(tmp_path / "m.csv", "quoridor")[1]).endswith("no move before number 2")


def test_text_logs_do_not_import_pandas(tmp_path):
    (tmp_path / "m.txt").write_text("e2 e8\n")
    code = (
        "import sys, socialpref as sp; list(sp.read_logs('m.txt')); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"
