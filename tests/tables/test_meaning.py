"""Values keep their meaning: empty cells, categories, users' names and the order of rounds."""

import itertools
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from socialpref import InputError
from socialpref.inference import ConditionalLogit, read_choices

CASES = Path(__file__).parent / "cases"
GIVING = {
    "columns": {"player": "subject", "choice": "gave"},
    "actions": "0..endowment",
    "define": {"self": "endowment - action", "other": "mult * action"},
}


def base():
    return pd.read_csv(CASES / "base.csv")


def slopes(formula, *sources):
    model = ConditionalLogit(pool=True, prior=None, covariates=formula)
    found = model.fit(read_choices(*sources, **GIVING)).result_.parameters
    return {name[6:]: each.estimate for name, each in found.items() if name.startswith("other:")}


def defined(frame, formula):
    define = {"z": formula, "self": "action"}
    return read_choices(frame.assign(choice=0), actions=[0, 1], define=define).extras["z"][::2]


@pytest.mark.parametrize(
    "formula",
    [
        "a > 0",
        "a != b",
        "not a",
        "a and b",
        "a or b",
        "not (a == 1 or b < 1)",
        "a in (1, 2)",
        "a not in (1, 2)",
        "min(a, b) * 0",
        "t == 'x'",
        "t != 'x' and a > 0",
        "t < 'y'",
        "t not in ('x', 'z')",
    ],
)
def test_empty_cells_pass_through_formulas_as_they_do_in_sql(formula):
    rows = itertools.product([0, 2, 1, None], [0, 1, None], ["x", "y", None])
    frame = pd.DataFrame(rows, columns=[*"abt"])
    database = sqlite3.connect(":memory:")
    frame.to_sql("cells", database)
    expected = np.array(database.execute(f"select {formula} from cells").fetchall(), float)
    database.close()
    np.testing.assert_array_equal(defined(frame, formula), expected.ravel())


@pytest.mark.parametrize(
    "formula", ["a ** 0", "where(a > 0, 'old', 'young')", "where(a, 1, 1)", "t", "t == 'x'"]
)
def test_no_function_fills_an_empty_cell(formula):
    frame = pd.DataFrame({"a": [1, None], "t": ["x", "NA"]})
    assert pd.isna(defined(frame, formula)).tolist() == [False, True]


def test_unknown_ages_are_not_young():
    choices = read_choices(CASES / "missing-age.csv", define="old=age>40")
    with pytest.raises(InputError, match="'old' is empty in 80"):
        ConditionalLogit(covariates="old").fit(choices)
    young = read_choices(CASES / "missing-age.csv", where="not age > 40")
    assert "(80 rows in all)" in young.warnings[0]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("round==2 or 3", "whole test"),
        ("arm == 'a' | 'b'", "whole test"),
        ("round == (2 or 3)", "whole test"),
        ("round == 2, 3", "not a formula"),
        ("round < 9**9**9", "too large"),
        ("round < 'x' * 9**9", "not a formula"),
    ],
)
def test_a_mistaken_formula_is_refused_before_any_file_is_opened(where, message):
    with pytest.raises(InputError, match=message):
        read_choices("no such file", where=where)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("*".join(f"I(round+{n})" for n in range(20)), "thousands of columns"),
        ("(round+arm+mult+endowment)**30", "thousands of columns"),
        ("poly(round, 1000000)", "1,000,000 columns"),
        ("bs(round, df=10**6)", "1,000,000 columns"),
        (":".join(f"C(row+{n})" for n in range(4)), "25,411,681 columns"),
        ("I(round * 9**9**9)", "too large"),
    ],
)
def test_a_formula_of_a_million_columns_is_refused_before_they_are_made(formula, message):
    with pytest.raises(InputError, match=message):
        slopes(formula, base().assign(row=range(72)))


@pytest.mark.parametrize("name", ["Treatment", "lag", "C", "I", "scale", "np", "log", "Q"])
def test_a_users_column_outranks_the_formula_librarys_names(name):
    frame = base().assign(wave=base().subject % 3)
    for formula in ("{}", "C({})", "{}+C(arm)+I(round**2)"):
        expected = slopes(formula.format("wave"), frame)
        found = slopes(formula.format(name), frame.rename(columns={"wave": name}))
        assert [*found] == [title.replace("wave", name) for title in expected]
        assert [*found.values()] == pytest.approx([*expected.values()])


def test_the_librarys_names_still_work_beside_such_a_column():
    found = slopes("C(Treatment, Treatment('treated'))", CASES / "treatment.csv")
    assert [*found] == ["C(Treatment, Treatment('treated'))[T.control]"]


def test_categories_keep_their_order_and_those_that_nobody_has_are_dropped():
    frame = base().assign(arm=pd.Categorical(base().arm, ["pilot", "treated", "control"]))
    expected = {"arm[T.control]": pytest.approx(-slopes("arm", base())["arm[T.treated]"])}
    assert slopes("arm", frame) == expected
    assert slopes("arm", frame[:30], frame[30:]) == expected


def test_an_r_factor_keeps_its_reference_level():
    assert [*slopes("arm", CASES / "factor.rds")] == ["arm[T.observed]"]


def test_labelled_codes_are_contrasted_by_label():
    text = pd.read_spss(CASES / "labelled_arm.sav").astype({"arm": str})
    found = slopes("arm", CASES / "labelled_arm.sav")
    assert [*found] == ["arm[T.watched]", "arm[T.framed]"]
    expected = slopes("C(arm, contr.treatment('control'))", text)
    assert sorted(found.values()) == pytest.approx(sorted(expected.values()))
    assert [*slopes("I(arm)", CASES / "labelled_arm.sav")] == ["I(arm)"]
    by_code, by_label = (
        slopes(f"I(arm=={x})", CASES / "labelled_arm.sav") for x in (2, "'watched'")
    )
    assert [*by_code.values()] == pytest.approx([*by_label.values()])


def test_a_scale_with_labelled_ends_is_a_number(tmp_path):
    labels = {"round": {1: "first", 6: "last"}}
    pyreadstat.write_sav(base(), tmp_path / "t.sav", variable_value_labels=labels)
    assert slopes("round", tmp_path / "t.sav") == pytest.approx(slopes("round", base()))


@pytest.mark.parametrize("name", ["round", "Period", "subsession.round_number"])
def test_previous_follows_the_rounds_in_any_order_of_rows(name):
    frame = base().rename(columns={"subject": "player", "round": name})
    frame["expected"] = frame.groupby("player").gave.shift(fill_value=0)
    for rows in (frame[::-1], frame.sample(frac=1, random_state=0)):
        assert defined(rows, "previous(gave, 0)").tolist() == rows.expected.tolist()


def test_rounds_that_start_again_must_be_in_order():
    frame = pd.DataFrame({"round": [1, 2, 3, 1, 2], "gave": [5, 6, 7, 8, 9]})
    assert defined(frame, "previous(gave, 0)").tolist() == [0, 5, 6, 7, 8]
    with pytest.raises(InputError, match="'round' goes back"):
        defined(frame[::-1], "previous(gave, 0)")


@pytest.mark.parametrize("formula", ["action`a`", "`a``a`", "`a`2", "`a`max(1, 2)"])
def test_names_that_touch_are_no_formula(formula):
    frame = pd.DataFrame({"choice": [0, 1], "a": [1, 2]})
    with pytest.raises(InputError, match="not a formula"):
        read_choices(frame, actions="0,1", define={"self": formula})
