"""The PBN and LIN readers."""

import csv

import pytest

from socialpref import SocialprefWarning, read_logs, write_logs
from socialpref.logs.record import GameRecord, Skipped
from socialpref.logs.replay import replay_all
from tests.games.samples import LIN, PBN

GAME = (
    ["SA", "S2", "S3", "S9", "H2", "H8", "HA", "H5", "DT", "DQ", "D3", "D5", "CK"],
    ["Ann", "Ben", "Cy", "Di"],
    {
        "deal": ["A876.J432.J43.98", "KQ2.T98.765.A432", "543.AKQ.T982.765", "JT9.765.AKQ.KQJT"],
        "contract": "2CX",
        "declarer": "W",
    },
)


@pytest.fixture
def read(tmp_path):
    def replay_text(text, name="games.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return list(replay_all(read_logs(tmp_path / name)))

    return replay_text


def games(outcomes):
    return [(o.record.moves, o.record.players, o.record.setup) for o in outcomes]


@pytest.mark.parametrize(
    "text",
    [
        PBN,
        "\ufeff" + PBN.replace("\n", "\r\n"),
        PBN.lower(),
        PBN.replace("[Declarer", '{a comment\n\n[Deal "?"]\n}\n[Declarer'),
        PBN.replace('"Club night"', '"?"').replace('Declarer "W"', 'Declarer "?"'),
        PBN.replace('"2CX"', '"?"'),
        PBN.replace('"Club night"', '"The \\"{best}\\"; so far"'),
        PBN.replace("]\n[", "] ["),
        PBN.replace("SA S2", "SA! =1= S2 $4 {hm}").replace("H5", "H5 ; ducks"),
        PBN.replace("DT", "D10").replace("CK", "K♣"),
        PBN.replace(" A876.J432.J43.98", " -"),
        PBN.replace("*\n", ""),
        PBN + "\nSaved by [a program] on Friday\n\x1a",
        LIN,
        "Board 1: " + LIN,
        LIN.replace("pc|H2", "\npc|H2").replace("pc|D3|", "pc|D3\r\n"),
        "\n".join(LIN[at : at + 7] for at in range(0, len(LIN), 7)),
        LIN.replace("mb|p|mb|p|mb|1D|", "mb|pp1d|").replace("pc|SA", "pc|s7|up|1|pc|sA"),
        "https://example.org/viewer?bbo=y&lin=" + LIN.replace("|", "%7C").replace(",", "%2C"),
    ],
)
def test_spellings_of_one_game(read, text):
    ((moves, players, setup),) = games(read(text))
    assert (moves, [name.title() for name in players], setup) == GAME


@pytest.mark.parametrize("text", [PBN * 2, f"{PBN}\n{PBN}", LIN * 2, LIN.strip() * 2])
def test_joined_files(read, text):
    assert games(read(text)) == [GAME] * 2


def test_repeated_and_lasting_values(read):
    first = PBN.replace('"Ann"', '"##Ann"')
    second = PBN.replace('[North "Ann"]\n', "").replace('"Ben"', '"#"')
    assert games(read(f"{first}\n{second}\n{second}")) == [GAME] * 3


def test_the_rooms_of_a_match_have_their_own_players(read):
    board = LIN.removeprefix("pn|Cy,Di,Ann,Ben|")
    outcomes = read(f"vg|Final|\npn|s,w,n,e,S,W,N,E|\nqx|o1|{board}qx|c1|{board}")
    assert ["".join(outcome.players) for outcome in outcomes] == ["nesw", "NESW"]


@pytest.mark.parametrize("text", [PBN, LIN])
@pytest.mark.parametrize(
    ("card", "reason"),
    [("H7", "E does not hold H7"), ("C2", "a revoke: E holds a heart"), ("S2", "already been")],
)
def test_an_illegal_card_skips_its_record_alone(read, text, card, reason):
    good, bad, last = read("\n".join([text, text.replace("H8", card, 1), text]))
    assert games([good, last]) == [GAME] * 2
    assert (bad.place.line, bad.move) == (text.count("\n") + 2, 6)
    assert all(part in str(bad) for part in ("games.txt", card, reason))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PBN.partition("[Play")[0], "no card play"),
        (PBN.replace("H8", "H1"), "trick 2 has 'H1', which is no card"),
        (PBN.replace("2CX", "Pass"), "'Pass' is no contract"),
        (PBN.replace("JT9.765.AKQ.KQJT A876.J432.J43.98", "- -"), "hands of N, W"),
        (PBN.replace(".98", ".9"), "N is dealt 12 cards"),
        (PBN.replace('"2CX"]', '"2CX'), "on line 9 should read"),
        (PBN.replace("[Play", "{ [Play"), "comment on line 13 is never closed"),
        (LIN.replace("md|3", "md|"), "dealer from 1 to 4"),
        (LIN.replace("1D", "8D"), "no call"),
        (LIN.replace("1D", "p").replace("2C!", "p"), "no contract"),
        (LIN.partition("pc|")[0], "no card play"),
    ],
)
def test_a_broken_record_is_skipped_with_its_reason(read, text, reason):
    (skipped,) = read(text)
    assert reason in skipped.reason


def test_play_without_a_board_gets_a_warning(read):
    with pytest.warns(SocialprefWarning, match="line 20: play that belongs to no board"):
        assert games(read(PBN + "\n[Play" + PBN.partition("[Play")[2])) == [GAME]


def test_an_end_position(read):
    (outcome,) = read('[Deal "N:A.2.. K.3.. Q.4.. J.5.."]\n[Contract "H"]\n[Play "W"]\nSJ SA SK SQ')
    assert outcome.state(4).scores().sum() == outcome.game.cards == 2


def test_records_survive_json_lines(read, tmp_path):
    write_logs([outcome.record for outcome in read(PBN)], tmp_path / "games.jsonl")
    assert games(replay_all(read_logs(tmp_path / "games.jsonl"))) == [GAME]


@pytest.mark.filterwarnings("ignore:.*belongs to no board")
def test_public_files_read_as_counted(data):
    with (data / "bridge/counts.csv").open() as table:
        rows = list(csv.reader(table))[1:]
    for file, *counts in rows:
        entries = list(read_logs(data / "bridge" / file).entries())
        played = [entry for entry in entries if isinstance(entry, GameRecord)]
        whole = [record for record in played if len(record.moves) == 52]
        legal = [outcome for outcome in replay_all(whole) if not isinstance(outcome, Skipped)]
        found = [*map(len, (entries, played, whole, legal)), sum(len(r.moves) for r in played)]
        if file == "odd/syntax-2.0.pbn":
            # The table misses games 16, 24 and 25, whose play comes after a long comment.
            found[1] -= 3
            found[4] -= 25 + 25 + 40
        assert found == list(map(int, counts)), file


def test_lin_and_pbn_give_the_same_games(data):
    from_lin = games(replay_all(read_logs(data / "bridge/lin")))
    from_pbn = games(replay_all(read_logs(data / "bridge/online-club.pbn")))
    assert len(from_lin) == 44
    assert sorted(repr(game[::2]) for game in from_lin) == sorted(
        repr(game[::2]) for game in from_pbn
    )


def test_a_team_match_has_the_contracts_of_its_own_summary(data):
    path = data / "bridge/odd/team-match.lin"
    summary = path.read_text().partition("rs|")[2].partition("|")[0].split(",")
    setups = [outcome.record.setup for outcome in replay_all(read_logs(path))]
    assert [s["contract"][:2] + s["declarer"] for s in setups] == [result[:3] for result in summary]
