import gc
import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

import socialpref as sp
from socialpref.logs.replay import replay
from tests import toys

GAME = "quoridor:size=5,walls=2"
LINE_UP = ["sos:depth=2,belief=delta", "maxn:depth=1", "social:depth=1", "social:depth=1"]
NIM = f"python:class={toys.__file__}.Nim"


def flags(agents):
    return [word for agent in agents for word in ("--agent", agent)]


def test_seats_rotate_and_the_standings_are_those_of_the_log(cli, tmp_path):
    out = tmp_path / "games.jsonl"
    command = ["play", GAME, *flags(LINE_UP), "--games", 12, "--jobs", 1, "--out", out, "--json"]
    standings = cli(*command).json["standings"]
    records = list(sp.read_logs(out))
    names = [*LINE_UP[:3], "social:depth=1#2"]
    assert [row["agent"] for row in standings] == names
    seated = Counter(pair for record in records for pair in enumerate(record.players))
    assert list(seated.values()) == [3] * 16
    won = Counter(r.players[seat] for r in records for seat in replay(r).state(-1).winners())
    assert [(row["games"], row["wins"]) for row in standings] == [(12, won[name]) for name in names]
    assert all(row["low"] <= row["wins"] / 12 <= row["high"] for row in standings)
    assert len({str(record.orientations) for record in records}) == 12

    before, again = out.read_bytes(), cli(*command)
    assert (again.code, out.read_bytes()) == (1, before)
    assert "--overwrite" in again.err


def test_a_stand_in_meets_the_same_seats_deals_and_rows():
    agents = ["random", "social:depth=1", "social:depth=1", "random"]
    result = sp.play("bridge:evaluation=banked,hands=open", agents, 8, instead=["maxn:depth=1"])
    own, other = result.records[::2], result.records[1::2]
    for first, second in zip(own, other, strict=True):
        seat = first.players.index("random")
        assert second.players[seat] == "maxn:depth=1"
        assert first.setup == second.setup
        assert first.orientations[seat - 1] == second.orientations[seat - 1]
    assert len({json.dumps(record.setup) for record in own}) == 2
    assert [row.games for row in result.standings] == [8] * 5


@pytest.mark.parametrize(
    ("game", "agents"), [(GAME, LINE_UP), (NIM, ["maxn:depth=3", *["random"] * 2])]
)
def test_results_do_not_depend_on_the_workers(game, agents):
    sp.make_agent("maxn:depth=2").choose(sp.make_game(game).start())
    alone, shared = (sp.play(game, agents, 10, seed=3, jobs=jobs) for jobs in (1, 2))
    assert alone == shared
    assert alone.records != sp.play(game, agents, 10, seed=4).records


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
@pytest.mark.parametrize("first", ["maxn:depth=1", "sos:depth=2,belief=delta,remember=true"])
def test_a_run_cut_anywhere_resumes_to_the_same_result(tmp_path, name, first):
    path, agents = tmp_path / name, [first, *LINE_UP[1:]]
    unbroken = sp.play(GAME, agents, 6, out=path)
    whole = path.read_bytes()
    for kept in (0, 5, len(whole) // 3, len(whole) - 1, len(whole)):
        path.write_bytes(whole[:kept])
        assert sp.play(GAME, agents, 6, out=path, resume=True) == unbroken
        assert path.read_bytes() == whole


@pytest.mark.parametrize("change", [{"seed": 1}, {"games": 2}, {"game": "quoridor"}])
def test_another_matchs_log_is_not_resumed(tmp_path, change):
    settings = {"game": GAME, "agents": ["random"] * 4, "games": 4, "out": tmp_path / "log.jsonl"}
    sp.play(**settings)
    before = settings["out"].read_bytes()
    with pytest.raises(sp.InputError, match="cannot resume"):
        sp.play(**settings | change, resume=True)
    assert settings["out"].read_bytes() == before


def test_a_file_that_is_no_log_is_not_cut_short(tmp_path):
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(sp.InputError, match="not a log"):
        sp.play(GAME, ["random"] * 4, 4, out=tmp_path / "notes", resume=True)
    assert (tmp_path / "notes").read_text() == "my notes"


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
@pytest.mark.parametrize("jobs", [1, 2])
def test_finished_games_outlive_ctrl_c_and_a_kill(tmp_path, stop, code, jobs):
    path, agents = tmp_path / "games.jsonl", ["social:depth=1"] * 4
    command = ["play", GAME, *flags(agents), "--games=1000000", f"--jobs={jobs}", "--out", path]
    process = subprocess.Popen(
        [sys.executable, "-m", "socialpref", *command],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while process.poll() is None and not (path.exists() and path.read_bytes().count(b"\n") > 2):
        time.sleep(0.01)
    os.killpg(process.pid, stop)  # As a terminal does: the workers get it too.
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    games = path.read_bytes().count(b"\n") + 3
    sp.play(GAME, agents, games, out=path, resume=True)
    assert list(sp.read_logs(path)) == sp.play(GAME, agents, games).records


def test_a_full_disk_stops_the_run_and_leaves_whole_games(tmp_path):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / "games.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    sp.play(GAME, ["random"] * 4, 1)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(sp.InputError, match="cannot write"):
            sp.play(GAME, ["random"] * 4, 1000, out=path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(list(sp.read_logs(path, strict=True))) > 5


@pytest.mark.parametrize(("how", "message"), [("raise", "lost the plot"), ("cheat", "'z99'")])
def test_a_failing_agent_is_reported_and_the_run_goes_on(how, message):
    erratic = f"python:class={toys.__file__}.Erratic,how={how},name=Erratic"
    with pytest.warns(sp.SocialprefWarning, match=f"move 1: Erratic: .*{message}"):
        result = sp.play(GAME, [erratic, toys.FirstMove(), "random", "random"], 8)
    assert [failure.agent for failure in result.failures] == ["Erratic"] * 2
    assert result.records[result.failures[0].game - 1].players[0] == "Erratic"
    assert [row.games for row in result.standings] == [8] * 4


def test_a_fault_in_the_game_is_not_blamed_on_an_agent():
    with pytest.raises(ZeroDivisionError):
        sp.play(toys.BrokenNim, ["maxn:depth=3"] * 3, 3)


def test_draws_and_move_caps_are_counted():
    result = sp.play("quoridor:max_moves=6", ["random"] * 4, 5)
    assert (result.draws, result.capped) == (5, 5)
    assert "5 drawn, 5 at the move limit" in result.summary()


def test_a_league_draws_its_tables():
    result = sp.play(NIM, ["random"] * 9, 60)
    assert sum(row.games for row in result.standings) == 180
    assert min(row.games for row in result.standings) > 0


def test_a_clear_difference_stops_the_match_early():
    result = sp.play(GAME, ["maxn:depth=1", *["random"] * 3], 400, stop_early=True)
    assert result.stopped_early
    assert result.games < 100


@pytest.mark.parametrize(
    ("agents", "code", "message"),
    [
        (["random"] * 3, 2, "has 4 seats"),
        (["sos:dept=2", *["random"] * 3], 2, "did you mean depth"),
        ([*["random"] * 3, "sos:row=1 0"], 2, "row must have 4 weights"),
        (["sos:belief=missing.json", *["random"] * 3], 1, "missing.json"),
    ],
)
def test_a_match_that_cannot_work_fails_before_it_writes(cli, tmp_path, agents, code, message):
    outcome = cli("play", GAME, *flags(agents), "--out", tmp_path / "games.jsonl")
    assert (outcome.code, outcome.err.count("\n")) == (code, 1)
    assert message in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("spec", ["social:depth=3", "soft-maxn", "mcts:simulations=9", "planner"])
def test_agents_and_their_buffers_are_freed_without_the_cycle_collector(spec):
    def alive():
        return sum(isinstance(each, sp.Agent) for each in gc.get_objects())

    sp.play("pig:target=5", [spec] * 3, games=2)
    gc.collect()
    gc.disable()
    try:
        before = alive()
        sp.play("pig:target=5", [spec] * 3, games=6)
        assert alive() == before
    finally:
        gc.enable()
