import pytest

import socialpref as sp
from socialpref.logs.replay import replay
from socialpref.web.catalogue import Catalogue, Search, listing_of
from socialpref.web.shelves import LoggedGames

GAMES = [
    (["P1", "Ann"], {"board": "7", "event": "Open Teams", "date": "2004.06.20"}),
    (["P10", "Ann"], {"board": 17, "event": "Seniors", "date": "2004-11-02 19:19"}),
    (["P1", "P2"], {"board": "o7", "date": "????.??.??"}),
    (["Ben", "P10"], {"board": ["not", "a", "label"], "date": "2004.1.5"}),
]


@pytest.fixture(scope="module")
def catalogue():
    records = (sp.GameRecord("quoridor", [], {"players": 2}, who, extra=it) for who, it in GAMES)
    return Catalogue([listing_of(replay(record)) for record in records])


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
        (Search(date="2004"), [1, 2, 4]),
        (Search(date="2004/1"), [4]),
        (Search(date="2004-06-20", board="17"), []),
    ],
)
def test_a_search_finds_its_games_and_no_others(catalogue, search, numbers):
    assert catalogue.find(search) == numbers


def test_ten_thousand_games_are_searched_whole(catalogue):
    listings = [
        catalogue[1]._replace(players=[f"P{n % 500}", "Ann"], board=str(n % 32 + 1))
        for n in range(10_000)
    ]
    assert Catalogue(listings).find(Search(player="P7", board="8")) == [8, 4008, 8008]


def test_a_title_does_not_repeat_the_year_of_its_event(catalogue):
    listing = catalogue[1]._replace(event="Teams 2004")
    assert listing.title == "Board 7, Teams 2004, 2004.06.20"
    assert listing._replace(date="2004").title == "Board 7, Teams 2004"


def test_players_are_in_natural_order(catalogue):
    assert catalogue.players == ["Ann", "Ben", "P1", "P2", "P10"]


def test_bridge_results_agree_between_formats_and_with_the_files_own(data):
    def listings(path):
        logged = LoggedGames(sp.read_logs(data / "bridge" / path))
        return [(logged.catalogue[n], logged.records[n - 1]) for n in logged.numbers()]

    from_pbn, from_lin = listings("online-club.pbn"), listings("lin")
    sheets = [sorted((it.board, it.contract) for it, _ in each) for each in (from_pbn, from_lin)]
    assert sheets[0] == sheets[1]
    assert sum(it.result.endswith("claimed") for it, _ in from_pbn) == 15
    for listing, record in from_pbn:
        if "result" in record.extra:
            over = int(record.extra["result"]) - 6 - int(listing.contract[0])
            said = f"down {-over}" if over < 0 else f"made +{over}" if over else "made"
            assert listing.result.removesuffix(", claimed") == said
