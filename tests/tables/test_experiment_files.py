"""Files that record only what each person did: options come from actions and formulas."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

from socialpref import InputError, SocialprefWarning
from socialpref.base.errors import SpecError
from socialpref.inference import read_choices, score_slider

CASES = Path(__file__).parent / "cases"
DICTATOR = "who,to,pie,gave,Arm Name\nAnn,Ben,2,1,low\nBen,Cy,3,0,high\nAnn,Cy,1,1,high\n"
GIVING = {
    "columns": {"player": "who", "choice": "gave"},
    "actions": "0..pie",
    "define": {"self": "pie - action", "other": "action"},
}
DICTATORS = "player.id_in_group == 1 and group.kept >= 0"
ROWS = pd.DataFrame({"a": [0.0, 1, 2], "b": [2, np.nan, 0], "t": ["x", "y", "x"], "choice": 0})


def test_a_range_of_actions_may_differ_by_row(read):
    choices = read(DICTATOR, **GIVING)
    assert (choices.sizes.tolist(), choices.chosen.tolist()) == ([3, 4, 2], [1, 0, 1])
    assert choices.values[:3].tolist() == [[2, 0], [1, 1], [0, 2]]
    assert choices.extras["arm_name"].tolist() == ["low"] * 3 + ["high"] * 6
    assert choices.extras["pie"].tolist() == [2] * 3 + [3] * 4 + [1] * 2
    assert choices[1:].extras["who"].tolist() == ["Ben"] * 4 + ["Ann"] * 2


@pytest.mark.parametrize(
    ("actions", "recorded", "expected"),
    [
        ("-1,1", 1.0, [-1, 1]),
        (range(2), True, [0, 1]),
        ("0..0.3 by 0.1", 0.3, [0, 0.1, 0.2, 0.3]),
        ("-a..a", 1, [-1, 0, 1]),
        (["Accept", "Reject"], " reject", ["Accept", "Reject"]),
    ],
)
def test_ways_to_give_the_actions(actions, recorded, expected):
    frame = pd.DataFrame({"choice": [recorded], "a": 1})
    choices = read_choices(frame, actions=actions, define={"self": "1"})
    assert choices.extras["action"].tolist() == expected
    assert choices.chosen.tolist() == [len(expected) - 1]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("where(t == 'x', a + 1, -a)", [1, -1, 3]),
        ("min(a, 1) + max(a, 1, 1.5) + abs(-a)", [1.5, 3.5, 5]),
        ("(a > 0) + (a > 1)", [0, 1, 2]),
        ("a > 0 & t == 'x' | a == 0", [1, 0, 1]),
        ("not a or 1 < a <= 2", [1, 0, 1]),
        ("t in ['y', 'x'] and a not in [-1, 2]", [1, 1, 0]),
        ("where(missing(b), 9, `B` ^ 2)", [4, 9, 0]),
        ("where(where(a > 0, 'in', 'out') == 'in', 1e1, .5)", [0.5, 10, 10]),
        ("previous(a, -1)", [-1, 0, 1]),
        ("previous(a, -1) * action", [-1, 0, 1]),
        ("previous(t, 'none') == 'y'", [0, 0, 1]),
    ],
)
def test_formulas(formula, expected):
    choices = read_choices(ROWS, actions=[0, 1], define={"z": formula, "self": "z * action"})
    assert choices.values[1::2, 0].tolist() == expected


def test_previous_stays_within_a_player_and_a_game_and_sees_rows_that_are_left_out():
    frame = pd.DataFrame({"player": [*"ABABA"], "game": [1, 1, 1, 1, 2], "round": [1, 1, 2, 2, 3]})
    choices = read_choices(
        frame.assign(choice=[*"cddcc"]),
        actions="c,d",
        define=["last=previous(choice, 'none')", "self=action == 'd'"],
        where="round > 1",
    )
    assert choices.extras["last"][::2].tolist() == ["c", "d", "none"]


def test_definitions_work_on_wide_and_long_tables_too():
    for name in ("wide-control.csv", "long-control.csv"):
        plain = read_choices(CASES / name)
        doubled = read_choices(CASES / name, define=["other=2*other", "total=self+other"])
        assert np.array_equal(doubled.values, plain.values * [1, 2])
        assert np.array_equal(doubled.extras["total"], doubled.values.sum(axis=1))


def test_a_formula_can_say_which_actions_were_available(read):
    columns = GIVING["columns"] | {"available": "ok"}
    define = GIVING["define"] | {"ok": "action <= pie"}
    choices = read(DICTATOR, columns=columns, define=define, actions="0..10")
    assert np.array_equal(choices.values, read(DICTATOR, **GIVING).values)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Di,Cy,2,3,low", "the choice is '3', not in 0..2"),
        ("Di,Cy,2,0.5,low", "the choice is '0.5', between the steps of 0..2"),
        ("Di,Cy,2,,low", "'gave' is empty"),
        ("Di,Cy,two,1,low", "actions='pie' gives no number"),
        ("Di,Cy,1e9,1,low", "0..1000000000 is not 1 to 100,000 actions"),
    ],
)
def test_a_row_that_makes_no_decision_is_named(read, row, cause):
    assert f"line 5: {cause}" in str(*read(DICTATOR + row, **GIVING, skip_broken=True).skipped)
    assert not read(DICTATOR + row, **GIVING, where="who != 'Di'").skipped


def test_continuous_choices_count_as_the_nearest_step(read):
    text = "who,pie,gave\nAnn,8,2.9\nAnn,2.2,2.2\nAnn,0,0\nAnn,8,9.5\n"
    choices = read(text, **GIVING | {"actions": "0..pie in 4 steps"}, skip_broken=True)
    assert (choices.sizes.tolist(), choices.chosen.tolist()) == ([5, 5, 1], [1, 4, 0])
    assert choices.extras["action"][5:10] == pytest.approx([0, 0.55, 1.1, 1.65, 2.2])
    assert str(*choices.skipped).endswith("the choice is '9.5', not in 0..8")


def test_choices_between_the_steps_do_not_leave_a_sample_of_round_ones(read):
    with pytest.raises(InputError, match=r"line 3: .*'2.5', between the steps.*in 50 steps"):
        read("who,pie,gave\nAnn,8,2\nAnn,8,2.5\n", **GIVING)


@pytest.mark.parametrize(("rows", "columns"), [(600, 1), (60, 100)])
def test_too_many_options_are_refused_before_they_are_made(rows, columns):
    table = pd.DataFrame(np.zeros((rows, columns))).add_prefix("note ").assign(choice=0)
    with pytest.raises(InputError, match=f"makes {rows * 100_000:,} options"):
        read_choices(table, actions="0..99999", define="self=action")


SURVEY = "who,take_10,take_2,pie 2,pie 10,take_total\nAnn,yes,no,20,30,1\nBen,,yes,40,50,1\n"
TAKING = {
    "skip_broken": True,
    "actions": "no,yes",
    "define": {"self": "item * (action == 'yes')", "other": "(pie - item) * (action == 'yes')"},
}


def test_each_column_of_answers_becomes_a_decision(read):
    choices = read(SURVEY, columns={"player": "who", "choice": "take_*"}, **TAKING)
    assert choices.values[1::2].tolist() == [[2, 18], [10, 20], [2, 38]]
    assert (choices.chosen.tolist(), choices.player.tolist()) == ([0, 1, 1], [0, 0, 1])
    assert "line 3" in str(*choices.skipped)
    assert choices.columns_used["take_total"] == "ignored"
    assert read(SURVEY, columns={"choice": "take*"}, **TAKING).players == ("1", "2")
    with pytest.raises(InputError, match="no column is like 'give"):
        read(SURVEY, columns={"choice": "give*"}, **TAKING)


def test_columns_of_answers_may_be_named_by_words(read):
    text = "who,Friend gift,Stranger gift\nAnn,2,0\n"
    columns = {"player": "who", "choice": "* gift"}
    choices = read(text, columns=columns, actions="0..2", define="self=-action")
    assert choices.extras["item"][::3].tolist() == ["friend", "stranger"]
    assert choices.chosen.tolist() == [2, 0]


def test_a_text_in_another_case_is_pointed_out(read):
    assert "did you mean 'low'" in read(DICTATOR, **GIVING, where="arm_name != 'Low'").warnings[0]
    mixed = read(DICTATOR + "Di,Cy,1,1,LOW", **GIVING, where="arm_name == 'low'")
    assert "'LOW' is not 'low'" in mixed.warnings[0]


def test_a_labs_column_may_have_any_name(read):
    text = "choice,available,kind,return\n1,2,trust,3\n"
    choices = read(text, actions="0..available", define={"self": "return * action"})
    assert choices.values.ravel().tolist() == [0, 3, 6]


def test_a_row_of_totals_is_no_player(read):
    with pytest.raises(InputError, match="line 5: this row is the sum"):
        read(DICTATOR + "Total,,6,2,", **GIVING)


def test_an_empty_cell_under_a_payoff_is_never_passed_over():
    for formula in ("b * action", "where(b > 1, action, 0)"):
        choices = read_choices(ROWS, actions=[0, 1], define={"self": formula}, skip_broken=True)
        assert str(*choices.skipped) == "the frame, row 1: 'b' is empty"


def test_a_text_that_no_cell_has_is_pointed_out(read):
    (warning,) = read(DICTATOR, **GIVING, where="`arm name` != 'High'").warnings
    assert "no cell is 'High'" in warning


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"define": {"self": "pi - action"}}, "no column 'pi' .* define='self=.*mean 'pie'"),
        ({"define": {"self": "pie -"}}, "'self=pie -' is not a formula"),
        ({"define": {"self": "who * action"}}, "'who' holds text"),
        ({"define": {"self": "who"}}, "'self=who' gives no number"),
        ({"define": {"self": "open(pie)"}}, "no function 'open'"),
        ({"define": {"self": "(pie).sum()"}}, "is not a formula"),
        ({"define": {"self": "min(pie)"}}, "cannot be worked out"),
        ({"define": {"other": "action"}}, "actions= needs payoffs"),
        ({"define": ["self"]}, "a name and a formula"),
        ({"where": "pie = 2"}, "write =="),
        ({"where": "pie > 9"}, "keeps no row"),
        ({"where": "action > 0"}, '{"available": "NAME"}'),
        ({"actions": "1"}, "two or more"),
        ({"actions": "1,2"}, "'gave' is coded 0 and 1"),
        ({"columns": {"player": "who"}}, 'columns={"choice": "NAME"}'),
    ],
)
def test_a_mistake_in_the_recipe_is_named(read, change, message):
    with pytest.raises(InputError, match=message):
        read(DICTATOR, **GIVING | change)


def test_partners_make_a_matrix_among_named_people(read, tmp_path):
    recipe = GIVING | {"columns": GIVING["columns"] | {"partner": "to"}, "skip_broken": True}
    choices = read(DICTATOR + "Di,Di,2,1,low\nDi,NA,2,1,low", **recipe)
    assert choices.players == choices.columns == ("Ann", "Ben", "Cy")
    assert choices.parties.tolist() == [[0, 1], [1, 2], [0, 2]]
    assert (choices.player.tolist(), choices.own.tolist()) == ([0, 1, 0], [0, 0, 0])
    assert "'Di' is their own partner" in str(choices.skipped[0])
    assert "'to' is 'NA', not a name" in str(choices.skipped[1])

    more = pd.DataFrame({"who": ["Cy"], "to": ["Ed"], "pie": 1, "gave": 0})
    joined = read_choices(tmp_path / "t.csv", more, **recipe)
    assert joined.players == joined.columns == ("Ann", "Ben", "Cy", "Ed")
    assert joined.parties[-1].tolist() == [2, 3]
    assert joined.extras["arm_name"][-3:].tolist() == ["high", None, None]


def test_qualtrics_slider_positions_are_scored():
    scores = score_slider(read_choices(CASES / "svo-qualtrics.csv"))
    # R_1 keeps 85, 100, 85, 50, 75, 85 and gives 85, 50, 85, 100, 75, 85.
    assert scores["R_1"] == (pytest.approx(45), "prosocial")
    assert scores["R_2"] == (pytest.approx(7.82, abs=0.01), "individualistic")


def test_the_sliders_options_are_the_published_ones(data):
    items = pd.read_csv(data / "allocation" / "slider-items.csv").query("item <= 6")
    values = read_choices(CASES / "svo-qualtrics.csv").values[:54]
    assert values.tolist() == items[["self", "other"]].to_numpy().tolist()


ZTREE = """\
1 globals Period Pie
1 globals 1 4
1 subjects Period Subject Give
1 subjects 1 1 3
1 subjects 1 2 -
1 contracts Period Subject Give
1 contracts 1 1 0
1 globals Period Pie
1 globals 2 2
1 subjects Period Late Subject Give
1 subjects 2 0 1 2
"""


def test_a_ztree_table_is_picked_and_sees_its_periods_globals(read):
    text = "".join(f"240101_0900 {line} \r\n" for line in ZTREE.splitlines()).replace(" ", "\t")
    recipe = {"columns": {"choice": "Give"}, "actions": "0..Pie", "define": {"self": "Pie-action"}}
    with pytest.warns(SocialprefWarning, match="only the table 'subjects' .* not 'contracts'"):
        choices = read(text, "s.xls", **recipe, skip_broken=True)
    assert (choices.sizes.tolist(), choices.chosen.tolist()) == ([5, 3], [3, 2])
    assert choices.players == ("240101_0900/1",)
    assert "line 5: 'Give' is '-'" in str(*choices.skipped)
    assert read(text, "s.xls", **recipe, table="contracts").chosen.tolist() == [0]
    with pytest.raises(InputError, match="no table 'bids'; there is 'subjects', 'globals'"):
        read(text, "s.xls", **recipe, table="bids")


def test_the_rounds_of_otrees_wide_export_become_rows(read):
    text = "participant.code,quiz.1.player.age,dg.1.group.kept,dg.2.group.kept\n"
    text += "007,30,1,2\n1e5,40,0,1\n"
    recipe = {"actions": "0..2", "define": {"self": "action"}}
    choices = read(text, columns={"choice": "group.kept"}, **recipe)
    assert (choices.players, choices.chosen.tolist()) == (("007", "1e5"), [1, 2, 0, 1])
    assert read(text, columns={"choice": "dg.2.group.kept"}, **recipe).chosen.tolist() == [2, 1]


@pytest.mark.parametrize("kind", ["rda", "rds"])
def test_r_files(read, tmp_path, kind):
    expected = read(DICTATOR, **GIVING)
    frame = pd.read_csv(
        tmp_path / "t.csv", dtype={"who": "category", "to": object, "Arm Name": object}
    )
    saved = {"notes": pd.DataFrame({"n": [1.0]}), "study": frame} if kind == "rda" else frame
    getattr(rdata, f"write_{kind}")(tmp_path / f"t.{kind}", saved)
    choices = read_choices(tmp_path / f"t.{kind}", **GIVING)
    assert np.array_equal(choices.values, expected.values)
    assert choices.players == expected.players


def test_a_recipe_is_checked_before_any_file_is_opened():
    with pytest.raises(SpecError):
        read_choices("no such file", where="a ==")


def test_cooperation_varies_with_the_treatment_and_the_partners_last_move(cli, data):
    fit = cli(
        *("fit", data / "lab" / "DF2011.rda", "--json", "--columns=player=id", "--actions=c,d"),
        *("--define=other=action == 'c'", "--define=self=-other"),
        "--define=last=previous(other.choice, 'none')",
        "--estimator=logit:pool=true,covariates=treatment+last",
        *("--test=other:treatment", "--test=other:last"),
    ).json
    assert max(test["p"] for test in fit["tests"]) < 1e-4
    assert fit["parameters"]["other:treatment[T.D75R48]"]["estimate"] > 3
    assert fit["parameters"]["other:last[T.d]"]["estimate"] < -2


def test_bruhins_published_table_from_the_published_file(cli, data):
    dropped = ",".join((data / "lab" / "choices_exp1-dropped.csv").read_text().split())
    fit = cli(
        *("fit", data / "lab" / "choices_exp1.csv", "--json", "--payoffs=self,other"),
        *("--columns=player=sid,kind=q,unkind=v", f"--where=sid not in [{dropped}]"),
        "--estimator=logit:utility=charness-rabin,pool=true",
    ).json
    found = [[each["estimate"], each["se"]] for each in fit["parameters"].values()]
    published = [[0.083, 0.015], [0.261, 0.019], [0.072, 0.014], [-0.042, 0.011], [0.016, 0.001]]
    assert np.abs(np.subtract(found, published)).max() < 0.001
    assert fit["loglik"] == pytest.approx(-5472.31, abs=0.01)


@pytest.mark.parametrize(
    ("name", "columns", "actions", "where", "counts"),
    [
        ("data_playDG16.csv", {"player": "nDictator", "choice": "ch"}, "-1,1", None, (2640, 16)),
        ("DF2011.rda", {"player": "id"}, "c,d", None, (7358, 266)),
        ("village-pairs.csv", {"player": "giver", "choice": "gave"}, "0,1", None, (8556, 93)),
        ("otree-dictator.csv", {"choice": "group.kept"}, "0..100", DICTATORS, (29, 11)),
        ("ztree-170516_1052.xls", {"choice": "Action"}, "0..IE by 50", "Action >= 0", (308, 22)),
    ],
)
def test_published_files_load_as_they_are(data, name, columns, actions, where, counts):
    path, define = data / "lab" / name, {"self": "1"}
    choices = read_choices(path, columns=columns, actions=actions, define=define, where=where)
    assert (len(choices), len(choices.players), choices.skipped) == (*counts, ())
