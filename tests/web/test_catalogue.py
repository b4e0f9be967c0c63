import warnings

import pytest

import socialpref as sp
from socialpref.web.logged import LoggedGames
from socialpref.web.search import Finder, Search

GAMES = [
    (["P1", "Ann"], {"board": "7", "event": "Open Teams", "date": "2004.06.20"}),
    (["P10", "Ann"], {"board": 17, "event": "Seniors", "date": "2004-11-02 19:19"}),
    (["P1", "P2"], {"board": "o7", "game_id": "Xy9", "date": "????.??.??"}),
    (["Ben", "P10"], {"board": ["not", "a", "label"], "date": "2004.1.5"}),
]


@pytest.fixture(params=["in memory", "on disk"])
def open_logs(request, tmp_path):
    cache = tmp_path / "cache" if request.param == "on disk" else None
    return lambda path: LoggedGames(sp.read_logs(path), view="full", cache=cache)


@pytest.fixture
def catalogue_of(open_logs, tmp_path):
    def make(games):
        """Every other game has no move, so that no fit would keep it."""
        records = [
            sp.GameRecord("quoridor", ["e2"][: number % 2], {"players": 2}, who, extra=extra)
            for number, (who, extra) in enumerate(games)
        ]
        sp.write_logs(records, path := tmp_path / "club.jsonl", overwrite=True)
        return open_logs(path).catalogue

    return make


@pytest.fixture
def catalogue(catalogue_of):
    return catalogue_of(GAMES)


@pytest.mark.parametrize(
    ("search", "numbers"),
    [
        (Search(), [1, 2, 3, 4]),
        (Search(player="p1"), [1, 3]),
        (Search(player="p1 "), [1, 3]),
        (Search(player="p", other="ann"), [1, 2]),
        (Search(player="Zed"), []),
        (Search(board="07"), [1, 3]),
        (Search(board="0"), []),
        (Search(event="teams"), [1]),
        (Search(event="CLUB"), [1, 2, 3, 4]),
        (Search(date="2004"), [1, 2, 4]),
        (Search(date="2004/1"), [4]),
        (Search(date="20/06/2004"), [1]),
        (Search(event="line 2"), [2]),
        (Search(event="xy9"), [3]),
        (Search(date="2004-06-20", board="17"), []),
    ],
)
def test_a_search_finds_its_games_and_no_others(catalogue, search, numbers):
    assert Finder(catalogue).games(search).tolist() == numbers


@pytest.mark.parametrize(
    ("search", "advice"),
    [
        (Search(player="Anm"), "Did you mean Ann?"),
        (Search(date="02/11/2004"), "Write 2004-11-02 or 2004-02-11."),
        (Search(date="June"), "No game has the date"),
        (Search(event="line 99"), "No event, file, line or id"),
        (Search(player="Ann", board="3"), "No game has the board"),
    ],
)
def test_a_search_that_finds_nothing_says_what_is_wrong(catalogue, search, advice):
    assert not len(Finder(catalogue).games(search))
    [fault] = Finder(catalogue).faults(search)
    assert advice in fault


def test_names_that_differ_only_in_case_are_different_people(catalogue_of):
    finder = Finder(catalogue_of([(["Ann", "Ben"], {}), (["ann", "Ben"], {})]))
    found = [finder.games(Search(player=name)).tolist() for name in ("Ann", "ann", "ANN")]
    assert found == [[1], [2], [1, 2]]


def test_a_log_too_long_for_memory_is_searched_whole(tmp_path):
    records = (
        sp.GameRecord(
            "quoridor", ["e2"], {"players": 2}, [f"P{n % 500}", "Ann"], extra={"board": n % 32 + 1}
        )
        for n in range(10_000)
    )
    sp.write_logs(records, path := tmp_path / "long.jsonl")
    logged = LoggedGames(sp.read_logs(path))
    assert not logged.records
    assert Finder(logged.catalogue).games(Search(player="P7", board="8")).tolist() == [
        8,
        4008,
        8008,
    ]
    assert logged.catalogue.met("P7") == {"Ann": 20}
    assert logged.catalogue[8008].place == "long.jsonl, line 8008"


def test_a_label_that_was_edited_is_not_remembered(catalogue_of):
    for event in ("Open", "Seniors"):
        catalogue = catalogue_of([(["Ann", "Ben"], {"event": event})] * 2)
        assert [catalogue[1].event, catalogue[2].event] == [event, event]


def test_games_that_two_files_hold_are_listed_once(open_logs, tmp_path):
    records = [
        sp.GameRecord("quoridor", moves, extra={"board": board})
        for board, moves in enumerate([["e2"], [], ["d1"], ["f1"]], 1)
    ]
    (logs := tmp_path / "logs").mkdir()
    sp.write_logs(records[:3], logs / "a.jsonl")
    sp.write_logs(records[1:], logs / "b.jsonl")
    with warnings.catch_warnings(action="ignore"):
        catalogue = open_logs(logs).catalogue
    listed = [(catalogue[n + 1].board, catalogue[n + 1].file) for n in range(len(catalogue))]
    assert listed == [("1", "a.jsonl"), ("2", "a.jsonl"), ("3", "a.jsonl"), ("4", "b.jsonl")]
    assert Finder(catalogue).games(Search(event="b.jsonl")).tolist() == [4]


def test_a_title_does_not_repeat_the_year_of_its_event(catalogue):
    listing = catalogue[1]._replace(event="Teams 2004")
    assert listing.title == "Board 7, Teams 2004, 2004.06.20"
    assert listing._replace(date="2004").title == "Board 7, Teams 2004"


def test_players_are_in_natural_order(catalogue):
    assert catalogue.players == ["Ann", "Ben", "P1", "P2", "P10"]


def test_bridge_results_agree_between_formats_and_with_the_files_own(data, open_logs):
    def listings(path):
        logged = open_logs(data / "bridge" / path)
        return [(logged.catalogue[n], logged.open(n).record) for n in logged.numbers()]

    from_pbn, from_lin = listings("online-club.pbn"), listings("lin")
    sheets = [sorted((it.board, it.contract) for it, _ in each) for each in (from_pbn, from_lin)]
    assert sheets[0] == sheets[1]
    assert sum(it.result.endswith("claimed") for it, _ in from_pbn) == 15
    for listing, record in from_pbn:
        if "result" in record.extra:
            over = int(record.extra["result"]) - 6 - int(listing.contract[0])
            said = f"down {-over}" if over < 0 else f"made +{over}" if over else "made"
            assert listing.result.removesuffix(", claimed") == said
