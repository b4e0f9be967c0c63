"""Which column is what, and whose decision a row is."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from socialpref import InputError
from socialpref.inference import ConditionalLogit, read_choices

CASES = Path(__file__).parent / "cases"
GIVING = {"actions": "0..10", "define": {"self": "10 - action", "other": "action"}}
OTREE = GIVING | {"columns": {"choice": "player.gave"}}
ZTREE = GIVING | {"columns": {"player": "Subject", "choice": "Give"}}
KEEPING = {"actions": "0..100", "define": {"self": "action", "other": "100 - action"}}


def long():
    return pd.read_csv(CASES / "long-control.csv")


def wide():
    return pd.read_csv(CASES / "wide-control.csv")


def per_app(sessions=("s1", "s2"), rounds=3):
    """An oTree app's export, with two pairs in each session."""
    rows = [
        {
            "participant.id_in_session": person + 1,
            "participant.code": f"{session}p{person}",
            "player.id_in_group": person % 2 + 1,
            "player.gave": (3 * person + number + int(session[1])) % 11,
            "group.id_in_subsession": person // 2 + 1,
            "group.kept": 10 * number + person // 2,
            "subsession.round_number": number,
            "session.code": session,
        }
        for session, number, person in itertools.product(sessions, range(1, rounds + 1), range(4))
    ]
    return pd.DataFrame(rows)


def all_apps(frame):
    """The same data as oTree's wide export."""
    people = ["participant.id_in_session", "participant.code", "session.code"]
    by_round = frame.assign(number=frame["subsession.round_number"])
    by_round = by_round.pivot(index=people, columns="number")
    by_round.columns = [f"dg.{number}.{field}" for field, number in by_round.columns]
    return by_round.reset_index()


def decisions(choices, *extras):
    columns = [choices.extras[name][choices.taken] for name in extras]
    players = np.array(choices.players)[choices.player]
    return sorted(zip(players, choices.chosen, *columns, strict=True))


def test_a_folder_of_cumulative_exports_counts_each_decision_once():
    choices = read_choices(CASES / "cumulative", **OTREE)
    assert decisions(choices) == decisions(read_choices(CASES / "cumulative/dg_day2.csv", **OTREE))
    assert len(choices) == 20
    assert "left out 10 rows" in choices.warnings[0]


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))])
def test_exports_of_any_shape_and_age_add_up_to_the_last(order):
    last = per_app()
    early = per_app(["s1"])
    early["player.gave"] = early["player.gave"].where(early["subsession.round_number"] < 3)
    exports = [early, all_apps(per_app(["s2"], rounds=2)), last]
    recipe = OTREE | {"define": GIVING["define"] | {"before": "previous(player.gave, -1)"}}
    choices = read_choices([exports[at] for at in order], **recipe)
    assert decisions(choices, "before") == decisions(read_choices(last, **recipe), "before")
    assert (len(choices), choices.skipped) == (24, ())


def test_exports_that_overlap_in_part_or_were_pasted_together():
    exports = [per_app(["s1", "s2"]), per_app(["s2", "s3"])]
    expected = decisions(read_choices(per_app(["s1", "s2", "s3"]), **OTREE))
    assert decisions(read_choices(exports, **OTREE)) == expected
    assert decisions(read_choices(pd.concat(exports), **OTREE)) == expected


@pytest.mark.parametrize("choice", ["dg.2.player.gave", "dg.*.player.gave"])
def test_picked_rounds_of_wide_exports_count_once(choice):
    exports = [all_apps(per_app(["s1"])), all_apps(per_app())]
    recipe = GIVING | {"columns": {"choice": choice}}
    assert len(read_choices(exports, **recipe)) == (24 if "*" in choice else 8)


@pytest.mark.parametrize("column", ["player.gave", "pie"])
def test_repeats_that_disagree_are_refused(column):
    first = per_app().assign(pie=10, part="a")
    second = first.assign(part="b")
    second.loc[5, column] += 1
    recipe = OTREE | {"define": {"self": "pie - action"}}
    with pytest.raises(InputError, match=f"'{column}' is .* row 5, but .* row 5, for the same"):
        read_choices(first, second, **recipe)
    recipe["columns"] = {"choice": "player.gave", "decision": "part"}
    assert len(read_choices(first, second, **recipe)) == 48


def test_a_person_in_two_roles_makes_two_decisions():
    roles = [per_app().assign(**{"player.role": role}) for role in ("sender", "returner")]
    assert len(read_choices(pd.concat(roles), **OTREE)) == 48


def test_like_rows_outside_an_export_are_all_decisions():
    frame = pd.DataFrame({"subject": 1, "session": 1, "round": 1, "choice": [3, 3]})
    assert len(read_choices(frame, frame, **GIVING)) == 4


def test_a_groups_answer_is_not_every_members():
    recipe = KEEPING | {"columns": {"choice": "group.kept"}}
    with pytest.raises(InputError, match=r'line 3: .*who decided.*where="player.id_in_group==1"'):
        read_choices(CASES / "otree-wide.csv", **recipe)
    choices = read_choices(CASES / "otree-wide.csv", **recipe, where="player.id_in_group==1")
    assert (len(choices), len(choices.players)) == (20, 20)


@pytest.mark.parametrize(
    ("frame", "choice", "seat"),
    [
        (per_app(), "group.kept", "player.id_in_group"),
        (per_app(), "gave", "player.id_in_group"),
        (per_app().drop(columns="group.id_in_subsession"), "group.kept", "player.id_in_group"),
        (all_apps(per_app()), "dg.2.group.kept", "dg.2.player.id_in_group"),
        (all_apps(per_app()), "dg.*.group.kept", "dg_player_id_in_group"),
    ],
)
def test_who_decided_is_asked_however_the_answer_is_named(frame, choice, seat):
    define = KEEPING["define"] | ({"gave": "100 - group.kept"} if choice == "gave" else {})
    recipe = {"columns": {"choice": choice}, "actions": "0..100", "define": define}
    with pytest.raises(InputError, match=f"who decided.*{seat}==1"):
        read_choices(frame, **recipe)
    assert len(read_choices(frame, **recipe, where=f"{seat}==1").players) == 4


def test_sessions_keep_their_people_apart(tmp_path):
    whole = read_choices(CASES / "ztree-two.xls", **ZTREE)
    assert (len(whole), len(whole.players)) == (18, 6)
    lines = (CASES / "ztree-two.xls").read_text().splitlines(keepends=True)
    for name, part in ("a.xls", lines[:18]), ("b.xls", lines[18:]):
        (tmp_path / name).write_text("".join(part))
    assert read_choices(tmp_path / "a.xls", **ZTREE).players == ("1", "2", "3")
    assert decisions(read_choices(tmp_path, **ZTREE)) == decisions(whole)
    assert decisions(read_choices(tmp_path, CASES / "ztree-two.xls", **ZTREE)) == decisions(whole)


def test_partners_and_groups_stay_within_their_session():
    frame = per_app().assign(to=lambda rows: (rows["participant.id_in_session"] - 1 ^ 1) + 1)
    columns = {"player": "participant.id_in_session", "game": "group.id_in_subsession"}
    columns |= {"partner": "to", "choice": "player.gave"}
    choices = read_choices(frame, **GIVING, columns=columns)
    assert (len(choices.players), choices.games) == (8, 4)
    assert [choices.players[at] for at in choices.parties[-1]] == ["s2/4", "s2/3"]


def test_a_ztree_partner_is_named_as_the_players_are(read):
    lines = ["Period Subject To Give", "1 1 2 4", "1 2 1 5", "1 3 - 0"]
    text = "".join(f"s 1 subjects {line}\n" for line in lines).replace(" ", "\t")
    choices = read(text, columns={"choice": "Give", "partner": "To"}, **GIVING, skip_broken=True)
    assert choices.players == ("s/1", "s/2")


def test_outside_an_export_a_named_player_is_left_as_it_is():
    frame = pd.DataFrame({"session_code": ["a", "b"], "subject": 1, "choice": 3})
    assert read_choices(frame, columns={"player": "subject"}, **GIVING).players == ("1",)


def test_a_ztree_subject_may_make_many_contracts_in_a_period(tmp_path):
    lines = ["globals Period", "globals 1", "contracts Period Subject Give"]
    lines += ["contracts 1 1 4", "contracts 1 1 4", "contracts 1 1 5", "contracts 2 1 6"]
    for name, count in ("early.xls", 6), ("late.xls", 7):
        text = "".join(f"240101_0900 1 {line} \n" for line in lines[:count])
        (tmp_path / name).write_text(text.replace(" ", "\t"))
    assert read_choices(tmp_path, **ZTREE, table="contracts").chosen.tolist() == [4, 4, 5, 6]


@pytest.mark.parametrize("name", ["subject", "Participant ID", "SubjectNr", "worker_id"])
def test_a_subject_is_a_player(name):
    frame = pd.read_csv(CASES / "subject.csv").rename(columns={"subject": name})
    choices = read_choices(frame)
    assert decisions(choices) == decisions(read_choices(frame.rename(columns={name: "player"})))
    assert (len(choices.players), choices.columns_used[name]) == (10, "player")


def test_a_doubt_about_who_chose_is_told():
    people = np.arange(40) // 10
    with pytest.raises(InputError, match="either 'subject' or 'person'"):
        read_choices(wide().assign(subject=people, person=people // 2))
    assert not read_choices(wide().assign(subject=people, person=people + 7, session=1)).warnings
    (warning,) = read_choices(wide().assign(subject=people % 2, session=people // 2)).warnings
    assert '{"player": "session+subject"}' in warning


@pytest.mark.parametrize("name", ["rt", "other_age", "self_report", "bonus"])
@pytest.mark.parametrize("other", ["other", "other1"])
def test_no_unnamed_column_is_a_payoff_beside_self_and_other(name, other):
    frame = pd.read_csv(CASES / "rt.csv").rename(columns={"rt": name, "other": other})
    choices = read_choices(frame)
    assert (choices.columns, choices.warnings) == (("self", other), ())
    assert read_choices(frame, payoffs=["self", other, name]).columns[2] == name


def test_an_ignored_column_can_still_be_a_control():
    frame = long().assign(rt=np.arange(90) % 7 / 3)
    assert "rt" in ConditionalLogit(controls="rt").fit(frame).result_.parameters


def test_a_column_beside_those_of_players_is_never_taken_without_a_word():
    frame = long().rename(columns={"self": "Ann", "other": "Ben"})
    frame = frame.assign(player=np.repeat(["Ann", "Ben"], 45), Cy=frame.Ann % 3, stake=5)
    choices = read_choices(frame)
    assert choices.columns == ("Ann", "Ben", "Cy")
    assert [warning.split()[0] for warning in choices.warnings] == ["'Cy'", "'stake'"]


@pytest.mark.parametrize("name", ["player", "game", "subject", "available", "offered", "round"])
def test_a_column_that_the_user_names_has_no_other_part(name):
    frame = long().drop(columns="player").assign(other=lambda rows: rows.chosen)
    expected = read_choices(frame)
    for recipe in {"payoffs": ["self", name]}, {"columns": {"other": name}}:
        choices = read_choices(frame.rename(columns={"other": name}), **recipe)
        assert np.array_equal(choices.values, expected.values)
        assert (choices.players, choices.skipped) == (expected.players, ())


def test_a_partner_column_is_pointed_out_if_it_names_players():
    frame = long().assign(player=np.repeat(["Ann", "Ben"], 45))
    (warning,) = read_choices(frame.assign(partner=np.repeat(["Ben", "Ann"], 45))).warnings
    assert '{"partner": "partner"}' in warning
    assert not read_choices(frame.assign(partner="stranger")).warnings


def test_ids_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(InputError, match=r"line 2: 'subject' is '5.61E\+23', .*spreadsheet"):
        read_choices(CASES / "sci_ids.csv", columns={"choice": "gave"}, **GIVING)


@pytest.mark.parametrize("name", ["5,61E+23", "1.23457E+11", "6E+100", 5.61e23])
@pytest.mark.parametrize("columns", [{"player": "id"}, {"player": "lab+id"}, {"partner": "id"}])
def test_rounded_ids_in_any_spelling_and_part(read, name, columns):
    frame = pd.DataFrame({"player": "Ann", "lab": "a", "id": [7, name], "choice": 1})
    with pytest.raises(InputError, match=r"row 1: .*spreadsheet"):
        read_choices(frame, columns=columns, **GIVING)
    with pytest.raises(InputError, match=r"line 3: .*spreadsheet"):
        read(frame.to_csv(index=False), columns=columns, **GIVING)


@pytest.mark.parametrize("column", ["player", "subject"])
@pytest.mark.parametrize("names", [("007", "7"), ("1.1", "1.10"), ("1e5", "100000")])
def test_names_that_look_like_numbers_stay_apart_however_often_they_come(read, column, names):
    rows = "".join(f"{name},{gave}\n" for name in names for gave in range(10))
    assert read(f"{column},choice\n{rows}", **GIVING).players == names


def test_ids_that_only_resemble_rounded_ones_are_names():
    names = ("1e+05", "561e23", "E+23", "561000000000000000000001")
    assert read_choices(pd.DataFrame({"player": names, "choice": 1}), **GIVING).players == names


def test_the_csv_of_a_fit_has_the_sliders_angle_and_category(cli, tmp_path):
    fit = cli("fit", CASES / "svo-qualtrics.csv", "--json", "--out", tmp_path / "fit.csv").json
    rows = pd.read_csv(tmp_path / "fit.csv").query("parameter == 'slider_angle'")
    saved = {row.player: (row.estimate, row.category) for row in rows.itertuples()}
    assert saved.keys() == fit["slider"].keys()
    assert saved["R_1"] == (pytest.approx(45), "prosocial")
    assert saved["R_2"] == (pytest.approx(7.82, abs=0.01), "individualistic")
