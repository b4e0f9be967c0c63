"""The review desk, through a client with no socket."""

import html
import re
import threading
from dataclasses import replace
from itertools import count
from unittest.mock import Mock
from urllib.parse import quote, unquote

import pytest
from fastapi.testclient import TestClient

import socialpref as sp
from socialpref.inference import Choices
from socialpref.inference.data.disk import replaying
from socialpref.inference.model import sharded
from socialpref.inference.results.findings import Popularity
from socialpref.logs import reading
from socialpref.web import desk, playing, server
from socialpref.web.catalogue import key_of

ANN, BEN, CY, DI = map(key_of, ["Ann", "Ben", "Cy", "Di"])
ROUTES = [
    "",
    "/games",
    "/players",
    f"/players/{ANN}",
    f"/pairs/{ANN}/{CY}",
    f"/pairs/{ANN}/{CY}/case.html",
]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(desk, "_PATIENCE", 300)


@pytest.fixture(scope="module")
def saved(log):
    return sp.make_estimator("logit").partial_fit(log).result_


@pytest.fixture
def held(monkeypatch):
    """The background work stops after the replay, until this event is set."""
    go, from_logs = threading.Event(), Choices.from_logs
    monkeypatch.setattr(desk, "_PATIENCE", 0)

    def slowly(*arguments, **keys):
        choices = from_logs(*arguments, **keys)
        go.wait()
        return choices

    monkeypatch.setattr(Choices, "from_logs", slowly)
    yield go
    go.set()


def links(page, start):
    found = re.findall(rf'href="({re.escape(start)}[^"]*)"[^>]*>([^<]*)', page.text)
    return [(html.unescape(address), html.unescape(text)) for address, text in found]


def test_flagged_pairs_come_first_and_every_move_opens_where_it_was_made(connect, log, tmp_path):
    # A game with no move is in the list, but not in the fit.
    empty = sp.GameRecord("quoridor", [], players=["Ann", "Ben", "Cy", "Di"])
    sp.write_logs([empty, *sp.read_logs(log)], path := tmp_path / "games.jsonl")
    client = connect(path)
    pairs = links(client.get("/desk"), "/desk/pairs")
    assert [text for _, text in pairs] == ["Ann and Cy favour each other", "Di opposes Ann"]
    page = client.get(pairs[0][0])
    moves = [address for address, text in links(page, "/#logs") if text.startswith("Replay")]
    said = re.findall(r"(\w+) played (\w+)\. Playing (\w+)", page.text)
    assert len(moves) > 6
    for address, (player, made, instead) in zip(moves, said, strict=True):
        _, _, game, at, marked = address.partition("?")[0].split("/")
        view = client.get(f"/api/logs/{game}?at={at}&instead={marked}").json()
        assert (view["players"][view["mover"]], view["moves"][int(at)]) == (player, made)
        assert view["instead"] == unquote(marked) == instead


def test_the_pages_are_the_same_from_disk_as_from_memory(connect, log, tmp_path):
    empty = sp.GameRecord("quoridor", [], players=["Ann", "Ben", "Cy", "Zed"])
    records = [replace(it, extra={"board": n}) for n, it in enumerate(sp.read_logs(log), 1)]
    sp.write_logs([*records[:3], empty, *records[3:]], path := tmp_path / "games.jsonl")
    clients = [
        connect(path, cache=cache) for cache in (None, tmp_path / "cache", tmp_path / "cache")
    ]
    for route in (*(f"/desk{it}" for it in ROUTES), "/desk/games?board=7", "/api/logs/5"):
        in_memory, cold, warm = (client.get(route).text for client in clients)
        assert in_memory == cold == warm, route
        assert str(tmp_path) not in cold


@pytest.mark.parametrize("with_fit", [False, True])
def test_after_a_cached_fit_the_desk_does_none_of_its_work_again(
    cli, log, tmp_path, monkeypatch, with_fit
):
    def refuse(*_):
        raise AssertionError("this work was cached")

    def visit(app):
        client = TestClient(app, "http://127.0.0.1:8000")
        pages.extend(client.get(f"/desk{it}").text for it in (f"/pairs/{ANN}/{CY}", ""))
        return Mock()

    pages, cache, fit = [], tmp_path / "cache", tmp_path / "fit.json"
    cli("fit", log, "--cache", cache, "--out", fit)
    monkeypatch.setattr(reading, "_read_file", refuse)
    monkeypatch.setattr(replaying, "_replay", refuse)
    monkeypatch.setattr(sharded, "_on_shard", refuse)
    monkeypatch.setattr(playing, "rehearse", Mock())
    monkeypatch.setattr(server, "make_server", visit)
    cli("serve", log, "--cache", cache, "--port", 0, *["--fit", fit] * with_fit)
    assert ["Ann and Cy favour each other" in page for page in pages] == [True, True]


def test_a_players_page_leads_to_every_pair_that_they_are_in(connect, log):
    client = connect(log)
    rivals = links(client.get(f"/desk/players/{BEN}"), "/desk/pairs")
    assert [text for _, text in rivals] == ["Ben and Ann", "Ben and Cy", "Ben and Di"]
    assert "Nothing was found in how Ben treats Di" in client.get(rivals[2][0]).text


def test_the_desk_tells_of_popularity_and_gives_effects_in_their_unit(connect, log, saved):
    popular = Popularity("Ben", 0.6, 0.4, 0.8, 1e-5)
    client = connect(log, fit=replace(saved, popularity=(popular,), effect_unit="log odds"))
    for route in (f"/pairs/{ANN}/{BEN}", "", f"/players/{BEN}"):
        page = client.get(f"/desk{route}").text
        assert "treat Ben better than the rest." in page
        assert "log odds" in page
        assert "extra weight" not in page.lower()
    assert "better than the rest" not in client.get(f"/desk/players/{ANN}").text


def test_the_list_of_players_marks_those_in_a_flagged_pair(connect, log):
    client = connect(log)
    client.get("/desk")
    marked = re.findall(r"(\w+)</a> <span[^>]*>in a flagged", client.get("/desk/players").text)
    assert marked == ["Ann", "Cy"]


def test_the_end_of_a_replay_says_no_more_than_the_findings(connect, log):
    client = connect(log, estimator="bayes:depth=1")
    for number, record in enumerate(list(sp.read_logs(log))[:4], 1):
        found = sp.make_estimator("bayes:depth=1").partial_fit([record]).result_.findings
        matrix = client.get(f"/api/logs/{number}/matrix").json()
        said = " ".join(matrix["reading"])
        named = {name for name in record.players if name in said}
        assert named == {name for finding in found for name in finding[:2]}


def test_a_saved_case_stands_alone_and_names_stay_text(connect, log, tmp_path):
    names = {"Ann": '<b x="1">\x1b\ud800', "Cy": "王\r\n"}
    records = [
        replace(it, players=[names.get(name, name) for name in it.players])
        for it in sp.read_logs(log)
    ]
    sp.write_logs(records, path := tmp_path / "odd.jsonl")
    client = connect(path)
    [(pair, _), *_] = links(client.get("/desk"), "/desk/pairs")
    case = client.get(f"{pair}/case.html")
    assert case.headers["Content-Disposition"].endswith(quote("case-b-x-1-王.html"))
    assert "Against that finding" in case.text
    assert str(tmp_path) not in case.text
    assert not re.search(r'<script|<link|(href|src)="(?!#|data:)', case.text)
    routes = *ROUTES[:3], f"/players/{key_of(names['Ann'])}", "/players?name=<b x y"
    for page in (case, client.get(pair), *(client.get(f"/desk{it}") for it in routes)):
        assert page.status_code == 200
        assert not re.search("<b x|\x1b", page.text)


def test_games_can_be_searched_while_the_fit_shows_its_progress(connect, log, held):
    client = connect(log)
    for route in ("/desk", f"/desk/pairs/{ANN}/{CY}"):
        assert "<progress" in client.get(route).text
    assert client.get(f"/desk/pairs/{ANN}/{CY}/case.html").status_code == 409
    assert "20 games found" in client.get("/desk/games?player=ann").text
    assert "still being weighed" in client.get(f"/desk/players/{ANN}").text


def test_a_saved_fit_is_shown_at_once(connect, log, saved, held):
    assert "Di opposes Ann" in connect(log, fit=saved).get("/desk").text


@pytest.mark.parametrize("games", [20, 12])
def test_a_saved_fit_of_other_games_is_set_aside(connect, log, saved, tmp_path, games):
    sp.write_logs(list(sp.read_logs(log))[:games], path := tmp_path / "some.jsonl")
    page = connect(path, fit=saved).get(f"/desk/pairs/{ANN}/{CY}")
    assert ("fitted anew" in page.text) == (games != 20)
    assert f"Their {games} games" in page.text


def test_a_fit_that_cannot_belong_to_the_logs_is_refused(connect, log, saved):
    strangers = replace(saved, players=(*"WXYZ",), columns=(*"WXYZ",))
    for fit, cause in (strangers, "no game of W"), (replace(saved, adjusted_for=()), "no tests"):
        with pytest.raises(sp.InputError, match=cause):
            connect(log, fit=fit)
    with pytest.raises(sp.InputError, match="needs the logs"):
        connect(fit=saved)


def test_logs_that_cannot_be_fitted_can_still_be_searched(connect, tmp_path):
    sp.write_logs([sp.GameRecord("quoridor", [])], path := tmp_path / "empty.jsonl")
    client = connect(path)
    assert "could not be fitted" in client.get("/desk").text
    assert client.get(f"/desk/players/{key_of('seat 0')}").status_code == 200


def test_the_servers_rules_hold_for_the_desk(connect, log):
    client = connect(log)
    for route in (f"/desk{it}" for it in ROUTES):
        assert "default-src 'none'" in client.get(route).headers["Content-Security-Policy"]
        for headers in ({"Host": "other.test"}, {"Sec-Fetch-Site": "cross-site"}):
            assert client.get(route, headers=headers).status_code == 403
    for route in (
        f"pairs/{ANN}/{ANN}",
        f"pairs/{ANN}/ann",
        "pairs/a/b",
        "players/4",
        "games?page=0",
    ):
        assert client.get(f"/desk/{route}").status_code in (400, 404)


def test_walls_are_told_as_facts_and_nobody_is_called_a_friend(connect, tmp_path):
    moves = "e2 b5 e8 h5 e3 c5 e7 g5 b4v d5 e6 g6 f6v e5 e4 g5"
    record = sp.GameRecord("quoridor", moves.split(), players=["Ann", "Ben", "Cy", "Di"])
    sp.write_logs([record], path := tmp_path / "walls.jsonl")
    client = connect(path, estimator="bayes")
    assert client.get("/api/logs/1").json()["changes"] == ["Ann played f6v: Di -2"]
    marked = client.get("/api/logs/1?at=8&instead=e4").json()["changes"]
    assert marked == ["With b4v: Di -1", "With e4 instead: Ann +1"]
    matrix = client.get("/api/logs/1/matrix").json()
    assert matrix["cells"][0][3]["weight"] < 0
    assert matrix["setbacks"] == ["Ann has set back Di by 3 steps."]
    assert not any("Ann favours" in line for line in matrix["reading"])


def test_an_address_means_the_same_people_when_others_join(connect, log, tmp_path):
    [(address, verdict), *_] = links(connect(log).get("/desk"), "/desk/pairs")
    newcomers = sp.GameRecord("quoridor", ["e2"], players=["Aaron", "Abe", "ann", "Ann!"])
    sp.write_logs([newcomers, *sp.read_logs(log)], path := tmp_path / "more.jsonl")
    assert verdict in connect(path).get(address).text


def test_a_players_page_says_what_their_own_games_could_have_missed(connect, log, tmp_path):
    records = list(sp.read_logs(log))
    guest = replace(records[0], players=[it.replace("Ben", "Guest") for it in records[0].players])
    sp.write_logs([replace(guest, moves=guest.moves[:4]), *records[1:]], tmp_path / "a.jsonl")
    client = connect(tmp_path / "a.jsonl")
    assert "What could have been missed" in client.get("/desk").text
    regular, visitor = (client.get(f"/desk/players/{key_of(it)}").text for it in ("Ben", "Guest"))
    assert "Nothing was found in how Ben treats anyone" in regular
    assert "could well have been missed" in regular
    assert "any favour could have been missed" in visitor


@pytest.mark.parametrize("cached", [False, True])
def test_the_search_finds_each_game_as_a_case_cites_it(connect, log, tmp_path, cached):
    labels = (
        {"id": 900 + n, "event": "Cup, north", "date": f"2025-03-{n + 1:02}"} for n in count()
    )
    records = [replace(it, extra=next(labels)) for it in sp.read_logs(log)]
    sp.write_logs(records, path := tmp_path / "cup.jsonl")
    client = connect(path, cache=tmp_path / "cache" if cached else None)
    case = client.get(f"/desk/pairs/{ANN}/{CY}/case.html").text
    cited = re.findall(
        r"(Cup, north, [\d-]+, id (\d+))<br>\s*(cup.jsonl, line \d+, move \d+)", case
    )
    assert len(cited) > 6
    for title, number, place in cited[:3]:
        for text in (title, number, place, place.split(", ")[1]):
            page = client.get("/desk/games", params={"event": text})
            assert [found for _, found in links(page, "/#logs")] == [title]


@pytest.mark.parametrize("address", ["/nowhere", "/desk/players/7", "/desk/games?page=x"])
def test_a_wrong_address_gets_a_page(connect, log, address):
    answer = connect(log).get(address)
    assert answer.is_client_error
    assert "Go to the front page" in answer.text


def test_one_who_is_walled_stands_out_and_a_bystander_is_only_spared(connect, tmp_path):
    moves = "e8h b5 c1h f7h d8v h7h f9 e1h g8h c5 f4v a1h f1 d5 d5v e6v d6h c7v d4h b4h g1"
    sp.write_logs([sp.GameRecord("quoridor", moves.split())], path := tmp_path / "walls.jsonl")
    matrix = connect(path, estimator="bayes").get("/api/logs/1/matrix").json()
    row = matrix["cells"][0]
    assert [cell["singled_out"] for cell in row] == [False, False, True, False]
    assert [cell["spared"] for cell in row] == [False, True, False, True]
    assert "No one" not in " ".join(matrix["reading"])


def test_a_port_that_others_can_reach_needs_its_token(connect, log):
    client = connect(log, token="secret")
    for route in ("/", "/desk", "/api/menu", "/api/logs/1", "/desk?token=", "/desk?token=sécret"):
        answer = client.get(route)
        assert answer.status_code == 403
        assert "Ann" not in answer.text
    assert client.post("/api/games", json={}).status_code == 403
    assert client.get("/?token=secret").status_code == 200
    assert "Ann and Cy favour each other" in client.get("/desk").text


@pytest.mark.parametrize(("host", "is_secret"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_only_loopback_goes_without_a_token(host, is_secret):
    listener = Mock(getsockname=lambda: (host, 8000))
    first, second = (server.address_of(listener, server.token_for(listener)) for _ in range(2))
    assert ("?token=" in first, first != second) == (is_secret, is_secret)
