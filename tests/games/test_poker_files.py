"""Poker's hand histories: each format, real files, and soft play planted in them."""

import sys

import numpy as np
import pytest
from pokerkit import HandHistory

import socialpref as sp
from socialpref.inference import Choices
from socialpref.logs import Skipped
from socialpref.logs.replay import replay_all
from socialpref.report.case import Case
from tests.games import soft_play
from tests.games.samples import ACPC, PHH, STARS

FILES = {"a.log": ACPC, "b.phh": PHH, "c.phhs": f"# hands\n[1]\n{PHH}", "d.txt": STARS}


def outcomes(folder, name, text, **keys):
    (folder / name).write_text(text)
    return [*replay_all(sp.read_logs(folder / name, **keys))]


def exported_by(name):
    lines = STARS.splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("Dealt") or name in line)


@pytest.mark.parametrize("name", FILES)
def test_one_hand_gives_the_same_decisions_in_every_format(tmp_path, name):
    [played], [plain] = outcomes(tmp_path, name, FILES[name]), outcomes(tmp_path, "z.phh", PHH)
    assert played.players == ("Ann", "Bo", "Cy")
    np.testing.assert_array_equal(played.states, plain.states)
    assert played.state(len(played.codes)).scores().tolist() == [-300, 400, -100]
    sp.write_logs([played.record], tmp_path / "saved.jsonl")
    saved = Choices.from_logs(tmp_path / "saved.jsonl")
    np.testing.assert_array_equal(saved.values, Choices.from_logs([plain.record]).values)


def test_a_folder_gives_its_hands_once_and_leaves_other_text_alone(tmp_path):
    for name, text in (FILES | {"README.txt": "notes", "server.log": '{"up": 1}'}).items():
        (tmp_path / name).write_text(text)
    logs = sp.read_logs(tmp_path)
    assert len(logs.paths) == len(FILES)
    with pytest.warns(sp.SocialprefWarning, match="left out 3 games"):
        assert len([*logs]) == 1


def test_a_hand_that_two_players_exported_counts_once(tmp_path):
    ann, bo = exported_by("Ann"), exported_by("Bo")
    (tmp_path / "ann.txt").write_text(ann)
    (tmp_path / "bo.txt").write_text(bo + bo.replace("#7", "#8"))
    with pytest.warns(sp.SocialprefWarning, match="left out 1 game"):
        assert [each.extra["id"] for each in sp.read_logs(tmp_path)] == ["7", "8"]
    assert outcomes(tmp_path, "both.txt", ann + bo)[1].reason == "the same hand as line 1"


def test_acpc_takes_its_stakes_from_the_game(tmp_path):
    [played] = outcomes(tmp_path, "a.log", ACPC, game="poker:small_blind=10,big_blind=20")
    assert played.state(len(played.codes)).scores().tolist() == [-300, 320, -20]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("a.log", "r300", "r", "limit hold'em"),
        ("a.log", "r300", "r150", "wagers run from bet 100"),
        ("a.log", "ccc", "cxc", "no action"),
        ("a.log", ":Ann|Bo|Cy", "", "expected STATE"),
        ("a.log", "3s", "Ah", "already dealt"),
        ("c.phhs", '"NT"', '"PO"', "'pot-limit Omaha' is another variant"),
        ("c.phhs", "min_bet = 100", "min_bet = ", "not valid TOML: Invalid value (at line 20"),
        ("c.phhs", "min_bet = 100", "", "no min_bet"),
        ("c.phhs", '"p3 f"', '"p1 f"', "'Ann' moves, but it is the turn of 'Cy'"),
        ("c.phhs", '"p3 f"', '"p4 f"', "none of the players"),
        ("c.phhs", "cbr 200", "cbr nan", "must be from 0"),
        ("c.phhs", "[0, 0, 0]", "[0, 0]", "3 starting_stacks and 2 antes"),
        ("d.txt", "Hold'em No Limit", "Omaha Pot Limit", "'Omaha Pot Limit' is another variant"),
        ("d.txt", "Hold'em No Limit", "6+ Hold'em No Limit", "6+ Hold'em No Limit"),
        ("d.txt", "Seat 3: Ann", "Seat 3: Anne", "'Ann' plays, but has no seat"),
        ("d.txt", "Seat #1 is the button", "", "pokerkit cannot read"),
        ("d.txt", "bets $200", "bets $2.0.0", "pokerkit cannot read"),
        ("d.txt", "Ann: checks\n", "x\n" * 6000, "may have 5,000 lines"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_hand_costs_only_itself(tmp_path, capsys, name, old, new, cause):
    good = FILES[name]
    first, bad, last = outcomes(
        tmp_path, name, good + good.replace(old, new).replace("#7", "#8") + good.replace("#7", "#9")
    )
    assert cause in bad.reason
    assert bad.place.line == first.record.place.line + good.count("\n")
    assert not isinstance(last, Skipped)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("blinds", "actions"),
    [
        ([1, 2], ["p2 cbr 6", "p1 cc", "d db 2c7dJh", "p1 cc", "p2 cbr 9.5", "p1 f"]),
        ([1, 2, 4, 0], ["p4 cc", "p1 f", "p2 f", "p3 cbr 12", "p4 f"]),
        ([1, 2, 0, -2], ["p3 cc", "p4 cc", "p1 f", "p2 cbr 8", "p3 f", "p4 f"]),
    ],
    ids=["heads-up", "straddle", "post"],
)
def test_forced_bets_are_read_as_pokerkit_reads_them(tmp_path, blinds, actions):
    seats = range(len(blinds))
    text = f"""variant = "NT"
        antes = {[0.5 * (seat == 1) for seat in seats]}
        blinds_or_straddles = {blinds}
        min_bet = 2
        starting_stacks = [{"inf, " * len(blinds)}]
        actions = {[f"d dh p{seat + 1} ????" for seat in seats] + actions}
    """
    [played], (*_, peer) = outcomes(tmp_path, "a.phh", text), HandHistory.loads(text)
    assert played.state(len(played.codes)).scores().tolist() == [*map(float, peer.payoffs)]


def test_only_the_sites_need_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pokerkit", None)
    assert outcomes(tmp_path, "b.phh", PHH)[0].players
    with pytest.raises(sp.InputError, match=r"d.txt.*\[poker\]"):
        outcomes(tmp_path, "d.txt", STARS)


def test_every_pluribus_hand_replays_to_its_logged_result(data):
    logs = sp.read_logs(data / "poker" / "pluribus")
    lines = (line for path in logs.paths for line in open(path) if line.startswith("STATE"))  # noqa: PTH123, SIM115
    logged = [[*map(float, line.split(":")[4].split("|"))] for line in lines]
    assert len(logged) == 5_070
    assert [each.state(len(each.codes)).scores().tolist() for each in replay_all(logs)] == logged


def test_real_hands_are_the_same_as_acpc_and_as_pokerstars_text(data):
    acpc = sp.read_logs(data / "poker" / "pluribus" / "sample_game_100.log")
    stars = sp.read_logs(data / "poker" / "pluribus-pokerstars" / "pluribus_100.txt")
    for one, other in zip(replay_all(acpc), replay_all(stars), strict=True):
        np.testing.assert_array_equal(one.states, other.states)


def test_the_sites_test_files_lose_only_other_variants_and_copies(data):
    with pytest.warns(sp.SocialprefWarning):
        found = [*replay_all(sp.read_logs(data / "poker" / "pokerstars"))]
    reasons = [each.reason for each in found if isinstance(each, Skipped)]
    assert len(found) - len(reasons) == 30
    assert all("another variant" in each or "same hand" in each for each in reasons)


@pytest.mark.verify
@pytest.mark.parametrize("name", ["pluribus", "absolute-2009.txt"])
def test_honest_hands_give_no_finding(data, name):
    fit = sp.make_estimator("logit").partial_fit(data / "poker" / name).result_
    assert (fit.findings, fit.popularity, fit.skipped) == ((), (), ())


def test_a_pair_who_never_bet_is_found_and_its_case_counts_the_bets(data):
    game, rng, pair = sp.make_game("poker"), np.random.default_rng(0), ("MrBlue", "MrBrown")
    hands = [
        each for each in sp.read_logs(data / "poker" / "pluribus") if "MrBrown" in each.players
    ]
    fitting = (
        sp.make_estimator("logit")
        .partial_fit([soft_play.checked_down(each, game, pair, rng) for each in hands])
        .fitting_
    )
    assert {each[:3] for each in fitting.result.findings} == {
        (*pair, "favours"),
        (*pair[::-1], "favours"),
    }
    sections = Case(fitting.result, fitting.screening, *pair).sections
    rows = {row[0]: row[1:] for each in sections for row in each.table}
    together, otherwise = rows["MrBlue bets when alone with MrBrown"]
    assert together.startswith("0% (0 of ")
    assert 20 < int(otherwise.split("%")[0]) < 60


def test_pasted_text_reads_and_a_hand_without_its_heading_is_reported(tmp_path):
    pasted = STARS.replace(" ", "\xa0").replace("'em", "’em")
    headless, played = outcomes(
        tmp_path, "a.txt", STARS.partition("\n")[2] + pasted.replace("\xa0", " ", 2)
    )
    assert "lacks its first line" in headless.reason
    assert played.players == ("Ann", "Bo", "Cy")
