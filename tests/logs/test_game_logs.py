import gzip
import io
import json
import sys

import pytest
from hypothesis import given, strategies as st

import socialpref as sp
from socialpref.logs import Skipped
from socialpref.logs.notation import split_moves
from socialpref.logs.replay import Replay, replay, replay_all
from tests import toys

GOOD = {"game": "quoridor", "players": ["Ann", "Ben", "Cy", "Zoë"], "moves": ["e2", "b5", "e3h"]}
LINE = json.dumps(GOOD) + "\n"


@pytest.fixture
def log(tmp_path):
    def write(text, name="games.jsonl"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def outcomes(*paths, **options):
    return list(replay_all(sp.read_logs(*paths, **options)))


@pytest.mark.parametrize("name", ["copy.jsonl", "copy.jsonl.gz"])
def test_a_log_survives_a_round_trip_with_its_unknown_keys(log, tmp_path, name):
    fields = {**GOOD, "options": {"size": 9}, "table": {"room": "\u2028\x1b"}}
    records = list(sp.read_logs(log(json.dumps(fields))))
    sp.write_logs(records, tmp_path / name)
    assert list(sp.read_logs(tmp_path / name)) == records
    assert records[0].extra == {"table": {"room": "\u2028\x1b"}}
    with pytest.raises(sp.InputError, match="exists"):
        sp.write_logs([], tmp_path / name)


def test_files_folders_globs_and_pipes(log, tmp_path, monkeypatch):
    log(LINE.replace("Ann", "Al"), "a.jsonl"), log("x", "notes.md")
    log(gzip.compress(LINE.encode() * 2), "b.JSONL.gz")
    assert len(outcomes(tmp_path)) == 3
    assert len(outcomes(tmp_path / "a*", [tmp_path / "b.JSONL.gz"])) == 3
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LINE.encode())))
    piped = sp.read_logs("-")
    assert len(list(piped)) == len(list(piped)) == 1
    with pytest.raises(sp.InputError, match="no such file"):
        sp.read_logs(tmp_path / "*.pbn")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([GOOD, GOOD]),
        json.dumps([GOOD, GOOD], indent=2),
        json.dumps(GOOD, indent=2) * 2,
        f"\ufeff{LINE}\n\n\ufeff{LINE}",
        json.dumps({**GOOD, "moves": "1. E2 b5 2.e3H"}) + "\n" + LINE,
    ],
)
@pytest.mark.parametrize("name", ["games.json", "games"])
def test_respelled_json_reads_like_the_clean_file(log, text, name):
    expected = outcomes(log(LINE, "clean.jsonl"))[0].codes.tolist()
    assert [each.codes.tolist() for each in outcomes(log(text, name))] == [expected] * 2


@pytest.mark.parametrize(
    ("broken", "move", "reason"),
    [
        ({**GOOD, "moves": ["e2", "b5", "e2"]}, 3, "'e2' is illegal"),
        ({**GOOD, "moves": ["e2", "zz"]}, 2, "'zz' is no move"),
        ({**GOOD, "options": {"max_moves": 2}}, 3, "after the end of the game"),
        ({**GOOD, "moves": [None]}, None, "must hold text"),
        ({**GOOD, "players": ["Ann"]}, None, "1 players are named"),
        ({**GOOD, "game": "chess"}, None, "unknown game 'chess'"),
        ({**GOOD, "options": {"size": 10**9}}, None, "size must be from 3 to 11"),
        ({**GOOD, "options": {"size": [9]}}, None, "must be a plain value"),
        ({**GOOD, "format": 2}, None, "format 2 is not one"),
        ({"game": "quoridor"}, None, 'no "moves"'),
        (7, None, "expected a game as a JSON object"),
    ],
)
def test_a_broken_record_is_skipped_with_its_place(log, broken, move, reason):
    path = log(LINE + json.dumps(broken) + "\n" + LINE)
    first, skipped, last = outcomes(path)
    assert (type(first), type(last)) == (Replay, Replay)
    assert (skipped.place, skipped.move) == ((str(path), 2), move)
    assert reason in skipped.reason
    with pytest.raises(sp.InputError, match=r"games\.jsonl, line 2"):
        outcomes(path, strict=True)


def test_a_file_that_breaks_off_keeps_what_came_before(log):
    assert [type(each) for each in outcomes(log(LINE + LINE[:20]))] == [Replay, Skipped]
    *whole, last = outcomes(log(gzip.compress(LINE.encode() * 3)[:-6], "cut.jsonl.gz"))
    assert [type(each) for each in whole] == [Replay] * 3
    assert "damaged gzip" in last.reason


def test_keys_may_be_in_any_case(log):
    (record,) = sp.read_logs(log(json.dumps({key.title(): GOOD[key] for key in GOOD})))
    assert (record.players, record.moves, record.extra) == (GOOD["players"], GOOD["moves"], {})


def test_a_log_beside_its_own_archive_is_counted_once(log, tmp_path):
    log(LINE), log(gzip.compress(LINE.encode()), "games.jsonl.gz")
    with pytest.warns(sp.SocialprefWarning, match="counted once"):
        assert len(outcomes(tmp_path)) == 1


def test_names_in_another_encoding_are_never_garbled_without_a_word(log):
    path = log(LINE.replace("Ann", "田中").encode("shift_jis"))
    with pytest.warns(sp.SocialprefWarning, match="taken for Windows-1252.*encoding="):
        outcomes(path)
    assert outcomes(path, encoding="shift-jis")[0].players[0] == "田中"
    with pytest.raises(sp.InputError, match="unknown encoding"):
        outcomes(path, encoding="zip")


def test_one_damaged_byte_garbles_no_other_name_once_the_encoding_is_named(log):
    line = json.dumps(GOOD, ensure_ascii=False).encode() + b"\n"
    path = log(line + line.replace(b"Ann", b"An\xe9") + line)
    with pytest.warns(sp.SocialprefWarning, match="ZoÃ«.*utf-8"):
        outcomes(path)
    first, damaged, last = outcomes(path, encoding="utf-8")
    assert (first.players[3], type(damaged), last.players[3]) == ("Zoë", Skipped, "Zoë")


def test_a_move_list_needs_its_game(log):
    path = log("# a comment\n1. e2 e8 2. E3 1-0\n\ne8\n", "games.txt")
    assert "pass game=" in outcomes(path)[0].reason
    played, upside_down = outcomes(path, game="quoridor:players=2")
    assert played.players == ("seat 0", "seat 1")
    assert len(played.codes) == 3
    assert str(upside_down).startswith(f"{path}, line 4, move 1: 'e8' is illegal")


def test_the_users_options_are_added_to_the_records():
    record = sp.GameRecord("quoridor", ["e2"], {"players": 2, "evaluation": "lead"})
    assert (
        str(replay(record, "quoridor:walls=3").game) == "quoridor:players=2,walls=3,evaluation=lead"
    )
    assert str(replay(record, "quoridor:evaluation=distance").game) == "quoridor:players=2"


def test_decimal_moves_and_ranges_are_not_taken_for_numbering():
    assert split_moves("1. 0.5, 2) 1-2 0-1") == ["0.5", "1-2", "0-1"]


@pytest.mark.parametrize(
    "fields",
    [
        {"game": "python", "options": {"class": "{trap}.Game"}},
        {"game": "python:class={trap}.Game"},
        {"game": "PYTHON:class={trap}.Game"},
        {"game": "quoridor", "options": {"evaluate": "{trap}.score"}},
        {"game": "quoridor:evaluate={trap}.score"},
        {"game": "tree", "options": {"file": "{trap}"}},
    ],
)
def test_no_log_can_import_code_or_open_a_file(log, monkeypatch, fields):
    trap = log("raise SystemExit('imported')", "trap.py")
    path = log(json.dumps({**fields, "moves": []}).replace("{trap}", trap.as_posix()))
    opened, open_file = [], type(trap).open
    monkeypatch.setattr(type(trap), "open", lambda p, *a: opened.append(p) or open_file(p, *a))
    assert [type(each) for each in outcomes(path)] == [Skipped]
    assert trap not in opened


def test_a_game_that_a_log_may_not_name_is_read_when_the_user_names_it(tmp_path):
    spec, path = f"python:class={toys.__file__}.Nim", tmp_path / "nim.jsonl"
    sp.play(spec, ["random"] * 3, 3, out=path)
    assert f'pass game="{spec}"' in outcomes(path)[0].reason
    assert all(each.state(-1).is_over for each in outcomes(path, game=spec))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=6,
)
KEYS = st.sampled_from(["format", "game", "options", "players", "setup", "moves", "orientations"])


@given(st.dictionaries(KEYS, JSON, max_size=2), st.binary(max_size=20))
def test_any_damage_costs_only_its_own_line(tmp_path_factory, changes, noise):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    damaged = json.dumps(GOOD | changes).encode()
    path.write_bytes(b"\n".join([LINE.encode(), damaged, noise, LINE.encode()]))
    first, *_, last = outcomes(path, encoding="utf-8")
    assert first.record == last.record
