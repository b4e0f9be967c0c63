import json
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

import socialpref as sp
from socialpref.web import opponents, shelves

RACERS = ["racer"] * 3


def begin(client, opponents=RACERS, name="Ann"):
    answer = client.post("/api/games", json={"name": name, "opponents": opponents})
    assert answer.status_code == 200, answer.text
    return f"/api/games/{answer.json()['number']}"


def play_on(client, path, moves):
    """The person takes the step that shortens their route most."""
    view = client.get(path).json()
    while view["turn"] and view["at"] < moves:
        if view["turn"] == "agent":
            answer = client.post(f"{path}/reply", json={"at": view["at"]})
        else:
            names, scores = sp.make_game("quoridor").start().play(*view["moves"]).options()
            move = names[scores[:, 0].argmax()]
            answer = client.post(f"{path}/move", json={"at": view["at"], "move": move})
        assert answer.status_code == 200, answer.text
        view = answer.json()
    return view


def test_a_whole_game_is_an_ordinary_log(connect, folder, cli):
    client = connect()
    path = begin(client)
    view = play_on(client, path, 400)
    [record] = sp.read_logs(folder)
    assert view["over"]
    assert record.moves == view["moves"]
    assert record.extra["winners"] == view["winners"] != []
    assert cli("fit", folder, "--json").json["players"] == ["Ann", "Racer", "Racer #2", "Racer #3"]
    late = client.post(f"{path}/reply", json={"at": view["at"]})
    assert late.json() == {"error": "the game is over"}


def test_true_rows_stay_secret_until_the_end(connect):
    client = connect()
    path = begin(client, ["racer", "racer", "mystery"])
    play_on(client, path, 400)
    assert client.get(f"{path}/matrix?at=8").json()["truth"] == {}
    assert client.get(f"{path}/matrix").json()["truth"]["2"] == [0, 0, 1, 0]


@pytest.mark.parametrize("key", opponents.MENU)
def test_every_opponent_plays_on_after_a_restart(connect, key):
    path = begin(connect(), [key] * 3)
    before = play_on(connect(), path, 2)
    assert play_on(connect(), path, 6)["moves"][:2] == before["moves"]


def test_the_matrix_is_the_fit_of_the_moves_so_far(connect):
    client = connect()
    path = begin(client, ["nemesis", "rival", "ally"])
    view = play_on(client, path, 20)
    record = sp.GameRecord("quoridor", view["moves"][:12], players=view["players"])
    expected = sp.make_estimator("logit").partial_fit([record]).orientation_
    cells = client.get(f"{path}/matrix?at=12").json()["cells"]
    shown = np.array([[cell["weight"] for cell in row] for row in cells], dtype=float)
    np.testing.assert_allclose(shown, expected, atol=1e-6)
    assert client.get(f"{path}/matrix?at=0").json()["cells"][0][0]["weight"] is None


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("move", {"at": 0, "move": "e3"}, 400, "can reach"),
        ("move", {"at": 0, "move": "i9h"}, 400, "no move here"),
        ("move", {"at": 0, "move": "\x1b[2J"}, 400, "no move here"),
        ("move", {"at": 0, "move": 7}, 400, "move"),
        ("move", {"at": 4, "move": "e2"}, 409, "moved on"),
        ("move", [], 400, "body"),
        ("reply", {"at": 0}, 400, "your turn"),
        ("reply", {"at": 0, "seconds": 1000}, 400, "seconds"),
    ],
)
def test_a_bad_move_is_refused_and_changes_nothing(connect, route, body, status, cause):
    client = connect()
    path = begin(client)
    answer = client.post(f"{path}/{route}", json=body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert client.get(path).json()["moves"] == []


def test_the_person_cannot_move_for_an_agent(connect):
    client = connect()
    path = begin(client)
    play_on(client, path, 1)
    assert "not your turn" in client.post(f"{path}/move", json={"at": 1, "move": "b5"}).text


@pytest.mark.parametrize("spec", ["python:class={}.Agent", "sos:belief={}", "maxn:depth=99"])
def test_opponents_come_only_from_the_menu(connect, folder, tmp_path, spec):
    module = tmp_path / "mine.py"
    module.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    chosen = [spec.format(module), "racer", "racer"]
    client = connect()
    assert client.post("/api/games", json={"opponents": chosen}).status_code == 400
    assert not folder.exists()

    path = begin(client)
    play_on(client, path, 1)
    [file] = folder.iterdir()
    file.write_text(json.dumps(json.loads(file.read_text()) | {"opponents": chosen}))
    assert "only be watched" in client.post(f"{path}/reply", json={"at": 1}).text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "path", ["/static/..%2Fapp.py", "/static/app.py", "/api/games/..%2Fx", "/api/games/7", "/docs"]
)
def test_no_request_names_a_file(connect, path):
    assert connect().get(path).status_code in (400, 404)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test:8000"}, 403),
        ({"Host": "localhost@other.test"}, 403),
        ({"Host": "192.0.2.1:8000"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_host_and_origin_are_checked(connect, folder, headers, status):
    answer = connect().post("/api/games", json={}, headers=headers)
    assert answer.status_code == status
    assert folder.exists() == (status == 200)
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


def test_a_server_on_every_interface_takes_addresses_but_no_strange_names(connect):
    client = connect(host="0.0.0.0")
    assert client.get("/", headers={"Host": "192.0.2.1:8000"}).status_code == 200
    assert client.get("/", headers={"Host": "other.test:8000"}).status_code == 403


def test_requests_are_limited_in_size(connect):
    client, headers = connect(), {"Content-Type": "application/json"}

    def status(content):
        return client.post("/api/games", content=content, headers=headers).status_code

    assert status(b"{" + b" " * 5000 + b"}") == 413
    assert status(iter([b"{", b"}"])) == 411
    assert status(b"[" * 2000) == status(b"\xff") == status(json.dumps({"name": "n" * 99})) == 400


def test_games_are_limited_in_number(connect, monkeypatch):
    monkeypatch.setattr(shelves, "MAX_SAVED_GAMES", 2)
    client = connect()
    begin(client), begin(client)
    assert "holds 2 games" in client.post("/api/games", json={}).json()["error"]


def test_a_damaged_saved_game_costs_only_itself(connect, folder):
    client = connect()
    begin(client), begin(client)
    (folder / "game-0001.jsonl").write_text('{"game": "quoridor", "moves": ["e7"]}')
    newer, older = client.get("/api/games").json()["games"]
    assert newer["moves"] == 0
    assert "move 1" in older["error"]


def test_a_saved_game_is_not_replaced_while_it_is_open(folder, monkeypatch):
    """Windows would refuse."""
    saved, is_open, may_close = shelves.SavedGames(folder), threading.Event(), threading.Event()
    number = saved.add(sp.GameRecord("quoridor", []))

    def slowly(path, **options):
        is_open.set()
        may_close.wait()
        yield from sp.read_logs(path, **options)

    monkeypatch.setattr(shelves, "read_logs", slowly)
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(saved.open, number)
        is_open.wait()
        wait([threads.submit(saved.replace, number, sp.GameRecord("quoridor", ["e2"]))], 0.5)
        may_close.set()
    assert not reading.result().record.moves
    assert saved.open(number).record.moves == ["e2"]


def test_any_game_can_be_stepped_through(connect, tmp_path):
    log = tmp_path / "pig.jsonl"
    [record] = sp.play("pig:players=2", ["random"] * 2, 1).records
    sp.write_logs([sp.GameRecord("quoridor", ["e9"]), record], log)
    with pytest.warns(sp.SocialprefWarning, match="line 1"):
        client = connect(log)
    view = client.get("/api/logs/1?at=9").json()
    assert view["text"] == str(sp.make_game("pig:players=2").start().play(*record.moves[:9]))
    assert view["svg"] is view["turn"] is None
    assert len(client.get("/api/logs/1/matrix?at=9").json()["cells"]) == 2


def test_a_busy_port_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("serve", "--port", port)
    assert outcome.code == 1
    assert outcome.err == f"error: port {port} is in use; pass another --port, or 0 for any\n"


def test_a_missing_extra_gets_one_line(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "socialpref.web.server", raising=False)
    monkeypatch.delattr("socialpref.web.server", raising=False)
    outcome = cli("serve", "--port", 0)
    assert outcome.code == 1
    assert outcome.err.count("\n") == 1
    assert '".[web]"' in outcome.err


@pytest.mark.parametrize(
    "arguments", [["--seconds", "60"], ["--seconds", "nan"], ["--estimator", "no"], ["none.jsonl"]]
)
def test_bad_options_get_one_line(cli, arguments):
    outcome = cli("serve", "--port", 0, *arguments)
    assert outcome.code in (1, 2)
    assert outcome.err.count("\n") == 1
