"""Votes and ballots: who the candidates are, what is found, and what is refused."""

import io

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import read_choices
from tests.tables.voting import election

CONTEST = "player=from_country,partner=to_country,game=year,points=total_points"


def read(text, **keys):
    frame = pd.read_csv(io.StringIO(text.replace(" ", "\n")), keep_default_na=False)
    return read_choices(frame, **{"votes": "for"} | keys)


def menus(text, **keys):
    """Each decision as voter:chosen/candidates."""
    choices, found = read(text, **keys), []
    for at in range(len(choices)):
        seats = np.abs(choices[at].values).argmax(axis=1)
        assert seats.all()
        names = [choices.players[party] for party in choices.parties[at, seats]]
        voter = choices.players[choices.player[at]]
        found.append(f"{voter}:{names[choices.chosen[at]]}/{''.join(sorted(names))}")
    return " ".join(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (  # The roster shrinks; D abstains, and E is only voted on.
            "round,player,partner 1,A,B 1,B,C 1,C,E 1,D, 2,A,B 2,B,D 2,D,A",
            "A:B/BCDE B:C/ACDE C:E/ABDE A:B/BD B:D/AD D:A/AB",
        ),
        (
            "game,voter,target 1,A,B 1,B,C 1,C,A 2,A,D 2,D,A 2,C,D",
            "A:B/BC B:C/AC C:A/AB A:D/CD D:A/AC C:D/AD",
        ),
        ("player,partner,candidates A,B,B;C A,C,D;C;", "A:B/BC A:C/CD"),
        ("player,partner,candidates A,B,A;B;C B,C,A;B;C", "A:B/BC B:C/AC"),
        ("player,partner,candidates A,A,A;B A,C,B;C", "A:A/AB A:C/BC"),
        ("round,player,partner 1,A,A 1,A,B 1,B,C 1,C,A", "A:A/ABC A:B/ABC B:C/AAC C:A/AAB"),
        ("player,partner,points A,A,0 A,B,3 A,C,12 A,D,0 B,E,1", "A:B/BD A:C/BCD B:E/CE"),
        ("player,partner,points A,B,2 A,C,1 D,E,2 D,A,1", "A:B/BCE A:C/CE D:A/ABC D:E/ABCE"),
        ("player,partner,points A,B,5 A,C,5 A,D,0", "A:B/BD A:C/CD"),
    ],
    ids=[
        "rounds",
        "games",
        "listed",
        "all listed",
        "a copy",
        "copies",
        "zeros",
        "no zeros",
        "ties",
    ],
)
def test_the_candidates(text, expected):
    assert menus(text) == expected


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("game,player,partner 1,A,X 1,B,Y 2,X,A 2,Y,A", {}, "row 0.*not clear who the candidates"),
        ("player,partner A,B A,C B,A B,C C,A C,B", {}, "there is no round"),
        ("player,partner A,A B,C C,A", {}, "'A' votes on themselves"),
        ("player,partner,candidates A,B,C;D B,C,C;D", {}, "'B' is not among the candidates"),
        ("player,partner,candidates A,B, B,C,C;D", {}, "'candidates' is empty"),
        ("player,partner,points A,B,1 A,B,2 A,C,0", {}, "already has 'B'"),
        ("player,partner,points A,B,x A,C,2 A,D,0", {}, "'points' is 'x'"),
        ("player,partner,points A,B,7 B,C,3 C,A,1", {}, "ranks nothing"),
        ("player,whom A,B", {}, "no column 'partner'"),
        ("player,partner A,B", {"columns": {"round": "day"}}, "no column 'day'"),
        ("player,partner A,B B,A", {}, "no vote is a choice"),
        ("player,partner A,B", {"votes": "yes"}, "for or against"),
        ("player,partner A,B", {"votes": None, "columns": {"points": "x"}}, "needs votes="),
        ("player,partner A,B", {"payoffs": "a"}, "takes no payoffs"),
        (
            "player,partner " + " ".join(f"p{at},p{(at + 1) % 33}" for at in range(33)),
            {},
            "over 31",
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_is_refused(text, keys, cause):
    with pytest.raises(sp.InputError, match=cause):
        read(text, **keys)


def test_a_broken_vote_costs_only_itself():
    choices = read("player,partner,candidates " + "A,B,B;C " * 30 + "A,Z,B;C")
    assert (len(choices), len(choices.skipped)) == (30, 1)


def test_a_vote_against_is_a_harm_and_no_warning_is_given(tmp_path, cli):
    votes, _ = election(0, 120, people=8, popularity=0)
    is_together = votes.groupby(["game", "round"]).player.transform(lambda it: "p1" in {*it})
    votes.loc[is_together & (votes.player == "p0") & (votes.game % 4 > 0), "partner"] = "p1"
    votes.to_csv(tmp_path / "votes.csv", index=False)
    page = tmp_path / "page.html"
    done = cli("fit", tmp_path / "votes.csv", "--votes", "against", "--json", "--report", page)
    fit = done.json
    assert [(it["from"], it["kind"], it["to"]) for it in fit["findings"]] == [
        ("p0", "opposes", "p1")
    ]
    assert (fit["effect_unit"], fit["warnings"]) == ("log odds", [])
    assert "whoever else voted or got a vote in that round" in " ".join(fit["notes"])
    assert "p0 voted against p1" in page.read_text()


def test_agreeing_on_a_target_is_neither_a_finding_nor_popularity():
    claims = 0
    for seed in range(6):
        votes, _ = election(seed, 12, people=7, popularity=0, agreement=3)
        fit = sp.make_estimator().partial_fit(read_choices(votes, votes="against")).result_
        claims += bool(fit.findings or fit.popularity)
    assert claims <= 1


def test_lasting_popularity_shows_through_the_agreement():
    votes, _ = election(1, 200, people=8, popularity=0.6, agreement=1)
    fit = sp.make_estimator().partial_fit(read_choices(votes, votes="against")).result_
    rates = votes.partner.value_counts() / votes.player.value_counts()
    assert (fit.popularity[0].player, fit.popularity[-1].player) == (rates.idxmin(), rates.idxmax())


@pytest.mark.verify
def test_eurovision_as_published(data, cli):
    flags = "--votes", "for", "--columns", CONTEST, "--where", "1975 <= year <= 2015", "--pairs"
    pairs = cli("fit", data / "votes" / "eurovision.csv", *flags, "--json").json["ranking"]["pairs"]
    first = [{*each["players"]} for each in pairs[:10] if each["flagged"]]
    assert {"Cyprus", "Greece"} in first
    assert {"Moldova", "Romania"} in first
