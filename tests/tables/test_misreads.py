"""Tables that could be read wrongly without a word. Each reads rightly, or says why not."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from socialpref import InputError, SocialprefWarning
from socialpref.inference import ConditionalLogit, read_choices

CASES = Path(__file__).parent / "cases"
LONG = (CASES / "long-control.csv").read_text()


def assert_same(choices, control):
    control = read_choices(CASES / control)
    assert choices.columns == control.columns
    assert np.array_equal(choices.values, control.values)
    assert np.array_equal(choices.taken, control.taken)
    assert not choices.skipped


def estimates(choices):
    return [each.estimate for each in ConditionalLogit().fit(choices).result_.parameters.values()]


def long():
    return pd.read_csv(CASES / "long-control.csv")


def wide():
    return pd.read_csv(CASES / "wide-control.csv")


@pytest.mark.parametrize(
    "name",
    ["repeated-label.dta", "labelled-choice.dta", "labelled-payoff.dta", "hidden-sheet.xlsx"],
)
def test_labels_and_hidden_sheets_change_nothing(name):
    assert_same(read_choices(CASES / name), "wide-control.csv")


def test_labels_are_read_where_the_numbers_are_only_codes(read):
    stream = io.BytesIO()
    frame = long().assign(chosen=long().chosen.map({1: "Yes", 0: "no"}))
    frame["self"] = frame["self"].map(str)
    frame.astype(dict.fromkeys(["player", "chosen", "self"], "category")).to_stata(stream)
    choices = read(stream.getvalue())
    assert_same(choices, "long-control.csv")
    assert choices.players == ("Ben Ray",)


def test_spss_keeps_its_numbers_and_a_formula_can_quote_its_labels(tmp_path):
    labels = {"choice": {1: "Left", 2: "Right"}, "arm": {0: "control", 1: "primed"}}
    frame = wide().assign(arm=np.arange(40) % 2)
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels)
    assert_same(read_choices(tmp_path / "t.sav"), "wide-control.csv")
    assert set(read_choices(tmp_path / "t.sav", where="arm == 'primed'").extras["arm"]) == {1}


def test_a_folder_gives_its_data_alone(cli, tmp_path):
    shutil.copy(CASES / "hidden-sheet.xlsx", tmp_path / "study.xlsx")
    expected = cli("fit", tmp_path, "--json", "--out", tmp_path / "fit.json").json
    (tmp_path / "~$study.xlsx").write_bytes(b"\x05owner")
    assert cli("fit", tmp_path, "--json").json == expected


def test_options_that_were_not_offered_are_left_out():
    assert estimates(CASES / "availability.csv") == pytest.approx([0.499, 0.233], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [("available", {}), ("avail", {}), ("shown", {"columns": {"available": "shown"}})],
)
def test_availability_in_a_wide_table(read, name, options):
    rows = "1,2,3,yes,yes,no,a\n4,,6,1,0,1,c\n7,8,9,0,1,1,b\n"
    choices = read(f"self_a,self_b,self_c,{name}_a,{name}_b,{name}_c,choice\n{rows}", **options)
    assert choices.values.ravel().tolist() == [1, 2, 4, 6, 8, 9]
    assert choices.chosen.tolist() == [0, 1, 0]


def test_a_choice_that_was_not_available_is_reported(read):
    choices = read(
        "decision,chosen,available,self\n1,1,0,1\n1,0,1,2\n2,1,1,1\n2,0,1,2\n", skip_broken=True
    )
    assert str(*choices.skipped).endswith("line 2: the choice was not available")


def test_a_second_header_may_have_another_order_but_no_other_columns(read):
    assert_same(read_choices(CASES / "second-header.csv"), "long-control.csv")
    for header in ("decision,player,chosen,self,bonus", "decision,player,chosen,self,other,age"):
        with pytest.raises(InputError, match="line 92: a second header"):
            read(f"{LONG}{header}\n99,Ann,1,1,2\n")


@pytest.mark.parametrize("order", [1, -1])
def test_tables_with_other_payoffs_are_not_joined(order):
    with pytest.raises(InputError, match=r"'other2' is a payoff in .*three-payoffs"):
        read_choices(*[CASES / "two-payoffs.csv", CASES / "three-payoffs.csv"][::order])


def test_choices_in_another_coding_are_refused(read):
    with pytest.raises(InputError, match=r"line 3: 'choice' is coded 0 and 1, but .* 1 or 2"):
        read_choices(CASES / "choice-0-1.csv")
    with pytest.raises(InputError, match="coded 1, 2 and 3"):
        read("self_0,self_1,self_2,choice\n1,2,3,1\n1,2,3,2\n1,2,3,3\n")
    recoded = read_choices(CASES / "choice-0-1.csv", define={"choice": "choice + 1"})
    assert recoded.chosen.tolist() == pd.read_csv(CASES / "choice-0-1.csv").choice.tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("option_id", np.arange(90) % 3 + 1),
        ("OtherID", np.arange(90) // 3 + 101),
        ("X", np.arange(90)),
        ("V1", np.arange(90) * 2 + 5),
        ("position", np.tile([2, 0, 1], 30)),
        ("other_age", np.arange(90) // 3 % 7 + 20),
    ],
)
def test_a_column_that_cannot_be_a_payoff_is_kept_apart(name, values):
    choices = read_choices(long().assign(**{name: values}))
    assert_same(choices, "long-control.csv")
    assert choices.extras[name.lower()].tolist() == values.tolist()


@pytest.mark.parametrize("name", ["giver", "Name", "sid"])
def test_people_are_not_taken_for_one_without_a_word(name):
    (warning,) = read_choices(wide().assign(**{name: np.arange(40) // 10})).warnings
    assert f'columns={{"player": "{name}"}}' in warning


def test_a_code_for_a_missing_value_is_refused():
    with pytest.raises(InputError, match="line 6: 'other' is -9999"):
        read_choices(CASES / "minus-9999.csv")
    frame = wide()
    for code in (999, -99):
        frame.loc[7, "self_2"] = code
        with pytest.raises(InputError, match="row 7: 'self_2'"):
            read_choices(frame)
    frame.loc[7, "self_2"] = 11
    assert len(read_choices(frame)) == len(frame)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("usual", ["4.370", "4.37"])
@pytest.mark.parametrize("column", [2, 3])
def test_one_stray_mark_is_named_and_rescales_nothing(read, separator, usual, column):
    rows = [[str(row // 2), str(row % 2), usual, "7"] for row in range(400)]
    rows[250][column] = '"2,5"'
    text = "\n".join(map(separator.join, [["decision", "chosen", "self", "other"], *rows]))
    with pytest.raises(InputError, match="line 252: '2,5'"):
        read(text)
    choices = read(text, decimal=".")
    assert set(choices.values[:, 0]) == {4.37}
    assert "line 252" in str(*choices.skipped)


def test_a_stray_word_far_down_a_long_table_costs_its_decision(read):
    rows = [f"{row // 2},{row % 2},{row % 9}.5\n" for row in range(300_000)]
    rows[299_000] = "149500,0,oops\n"
    choices = read("decision,chosen,self\n" + "".join(rows))
    assert "line 299002: 'self' is 'oops'" in str(*choices.skipped)
    assert choices.values[:3, 0].tolist() == [0.5, 1.5, 2.5]


def test_names_and_ids_are_text(read):
    names = ["1", "1.0", '"1,000"', "007", "7", "NA"]
    rows = "".join(f"1,{name},{mark},{mark}\n" for name in names for mark in (0, 1))
    assert read(f"decision,player,chosen,self\n{rows}").players == (*(n.strip('"') for n in names),)
    assert len(read("decision,chosen,self\n1.1,1,1\n1.1,0,2\n1.10,1,1\n1.10,0,2\n")) == 2


def test_messages_name_the_real_cause():
    with pytest.raises(InputError, match="no column 'chosen' among 'round', 'mine'"):
        read_choices(CASES / "blank-first-header.csv")
    with pytest.raises(InputError, match="no column 'other_2'"):
        read_choices(wide().drop(columns="other_2"))


def test_a_flag_for_one_of_two_options_is_a_choice():
    frame = pd.read_csv(CASES / "leftover-choice-x.csv")
    expected = (frame.choice == "y").tolist()
    for each in (frame, frame.drop(columns="choice")):
        assert read_choices(each).chosen.tolist() == expected


def test_a_copy_of_a_table_is_counted_once(tmp_path):
    long().to_csv(tmp_path / "t.csv"), long().to_csv(tmp_path / "t.csv.gz")
    with pytest.warns(SocialprefWarning, match="counted once"):
        assert_same(read_choices(tmp_path, tmp_path / "t.csv"), "long-control.csv")


def test_another_encoding_gets_a_warning_until_it_is_named(cli, read, tmp_path):
    data = LONG.replace("Ben Ray", "吉田").encode("shift_jis")
    assert "encoding=" in read(data).warnings[0]
    assert cli("fit", tmp_path / "t.csv", "--encoding=sjis", "--json").json["players"] == ["吉田"]
