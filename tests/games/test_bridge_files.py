"""The PBN and LIN readers."""

import csv

import pytest

from socialpref import read_logs, write_logs
from socialpref.logs import GameRecord, Skipped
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

TAGS = [line for line in PBN.splitlines() if line.startswith("[")]
BID = PBN.replace('[Declarer "W"]\n[Contract "2CX"]\n', "")
ENDING = '[Deal "N:A.2.. K.3.. Q.4.. J.5.."]\n[Contract "NT"]\n[Declarer "{}"]\n[Play "N"]\n'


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
        *(f"{line}\n{PBN}" for line in TAGS if "Deal" not in line),
        *(PBN.replace(line, f"{line}\n{line}") for line in TAGS),
        *(PBN.replace("[Auction", f"{line}\n[Auction") for line in TAGS),
        *(PBN + line for line in TAGS),
        *(PBN.replace(line, line.replace('"', "")) for line in TAGS),
        PBN.replace('"', ""),
        PBN.replace("[Auction", '[Deal "N:- - - -"]\n[Auction'),
        PBN.replace("[Auction", '[North "Zed"]\n[Declarer "E"]\n[Auction'),
        PBN + '[Play "E"]\nC2 C5 CK C8\n',
        PBN.replace('"Club night"]', '"Club night'),
        PBN.replace('"1"]', '1"]'),
        PBN.replace(' "', '\n"').replace('"]', '"\n]').replace("[N", "[\nN"),
        PBN.replace("CK\n*", "CK*"),
        PBN.replace("KQ2.T98.765.A432", "SKQ2.HT98.D765.CA432"),
        PBN.replace("KQ2.T98.765.A432", "♣A432.♦765.♥1098.♠KQ2"),
        BID.replace("Pass Pass 1D", "^S ^s1D"),
        BID.replace("Pass Pass 1D 2C", "Pass ^S 2D ^I 2C"),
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


@pytest.mark.parametrize("line", TAGS)
def test_joined_games_that_also_repeat_a_tag(read, line):
    first = PBN.replace(line, f"{line}\n{line}")
    outcomes = read(first + first.replace("Ann", "Al"))
    assert [outcome.players[0] for outcome in outcomes] == ["Ann", "Al"]
    assert [moves for moves, *_ in games(outcomes)] == [GAME[0]] * 2


def test_a_game_joined_to_a_deal_without_play(read):
    skipped, game = read(PBN.partition("[Declarer")[0].replace('"E:', '"N:') + PBN)
    assert ("no card play" in skipped.reason, games([game])) == (True, [GAME])


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("board", ["", '[Board "1"]\n'])
def test_the_second_room_plays_the_same_deal_under_its_own_names(read, gap, board):
    room = board + '[North "Al"]\n[Declarer' + PBN.partition("[Declarer")[2]
    first, second = (outcome.record for outcome in read(PBN + gap + room))
    assert (second.moves, second.setup, second.extra) == (first.moves, first.setup, first.extra)
    assert list(second.players) == ["Al", "", "", ""]


def test_another_board_does_not_take_the_last_deal(read):
    _, skipped = read(PBN + '\n[Board "2"]\n[Declarer' + PBN.partition("[Declarer")[2])
    assert "the Deal tag must give" in skipped.reason


@pytest.mark.parametrize(
    ("card", "cards"), [("H2", 4), ("H5", 4), ("D3", 8), ("DQ", 8), ("CK", 12)]
)
def test_play_is_read_up_to_a_lead_out_of_turn(read, card, cards):
    (outcome,) = read(PBN.replace(card, f"^L {card}"))
    assert list(outcome.record.moves) == GAME[0][:cards]


@pytest.mark.parametrize("declarer", "NESW")
def test_the_play_tag_names_the_leader_of_an_end_position(read, declarer):
    (outcome,) = read(ENDING.format(declarer) + "SA SK SQ SJ\nH2 H3 H4 H5")
    assert " ".join(outcome.record.moves) == "SA SK SQ SJ H2 H3 H4 H5"
    assert (outcome.movers[0], outcome.record.setup["declarer"]) == (0, declarer)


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
        (PBN.replace("S2", "^L S2"), "the opening lead is out of turn"),
        (PBN.replace('"2CX"]', '"2CX"'), "on line 9 should read"),
        (LIN.replace("md|3", "md|"), "dealer from 1 to 4"),
        (LIN.replace("1D", "8D"), "no call"),
        (LIN.replace("1D", "p").replace("2C!", "p"), "no contract"),
        (LIN.partition("pc|")[0], "no card play"),
    ],
)
def test_a_broken_record_is_skipped_with_its_reason(read, text, reason):
    (skipped,) = read(text)
    assert reason in skipped.reason


def test_play_without_a_board_is_a_skipped_record(read):
    whole, skipped = read(PBN + "\n[Play" + PBN.partition("[Play")[2])
    assert games([whole]) == [GAME]
    assert "line 20: play that belongs to no board" in str(skipped)


def test_an_end_position(read):
    (outcome,) = read('[Deal "N:A.2.. K.3.. Q.4.. J.5.."]\n[Contract "H"]\n[Play "W"]\nSJ SA SK SQ')
    assert outcome.state(4).scores().sum() == outcome.game.cards == 2


def test_records_survive_json_lines(read, tmp_path):
    write_logs([outcome.record for outcome in read(PBN)], tmp_path / "games.jsonl")
    assert games(replay_all(read_logs(tmp_path / "games.jsonl"))) == [GAME]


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
        if file == "odd/repeated-tags.pbn":
            # The table misses each board's second room, which has no Deal of its own.
            found[0] -= 2
            found[1] -= 2
            found[4] -= 24 + 16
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
