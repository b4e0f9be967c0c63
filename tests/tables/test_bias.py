"""Reading stops where going on would bias the answer, and nowhere else."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from socialpref import InputError
from socialpref.inference import ConditionalLogit, read_choices

CASES = Path(__file__).parent / "cases"
GIVING = {
    "columns": {"player": "subject", "choice": "gave"},
    "actions": "0..endowment",
    "define": {"self": "endowment - action", "other": "mult * action"},
}
TENS = {"actions": "0..10", "define": {"self": "10 - action", "other": "action"}}
AMOUNTS = ["endowment", "mult", "gave"]


def base():
    return pd.read_csv(CASES / "base.csv")


def refused_then_read(source, message, **recipe):
    """The choices that come of following the refusal's advice."""
    with pytest.raises(InputError, match=message) as refusal:
        read_choices(source, **recipe)
    return read_choices(source, **recipe, where=re.search('where="(.*?)"', str(refusal.value))[1])


@pytest.mark.parametrize(
    ("name", "message"),
    [("totals.csv", "line 76: .* sum"), ("subtotals.csv", "line 8: .* sum .*12 such rows")],
)
def test_totals_are_refused_and_the_advice_leaves_them_out(name, message):
    choices = refused_then_read(CASES / name, message, **GIVING)
    assert np.array_equal(choices.values, read_choices(base(), **GIVING).values)


@pytest.mark.parametrize("label", ["合計", "Итого", None])
@pytest.mark.parametrize("summary", ["sum", "mean"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_summary_in_any_language_at_either_end(label, summary, order):
    frame = base()[["subject", *AMOUNTS]].assign(subject=lambda rows: "p" + rows.subject.map(str))
    last = pd.DataFrame([{"subject": label, **frame[AMOUNTS].agg(summary).round(2)}])
    choices = refused_then_read(pd.concat([frame, last][::order]), f"the {summary} of", **GIVING)
    assert len(choices) == 72


@pytest.mark.parametrize("rounds", [2, 3, 6])
def test_subtotals_of_few_rows_and_their_grand_total(rounds):
    frame, parts = base().query(f"round <= {rounds}"), []
    for subject, rows in [*frame.groupby("subject"), ("Alle", frame)]:
        parts += [rows] * (subject != "Alle")
        parts += [pd.DataFrame([{"subject": f"{subject} Summe", **rows[AMOUNTS].sum()}])]
    assert len(refused_then_read(pd.concat(parts), "13 such rows", **GIVING)) == len(frame)


def test_other_summaries_below_a_total_go_with_it():
    summaries = base()[AMOUNTS].agg(["sum", "mean", "std"]).assign(subject=[*"SMD"])
    assert len(refused_then_read(pd.concat([base(), summaries]), "3 such rows", **GIVING)) == 72


def test_a_total_with_neither_a_label_nor_a_gap():
    frame = pd.read_csv(CASES / "wide-control.csv")
    assert len(refused_then_read(pd.concat([frame, frame.agg(["sum"])]), "row 40")) == 40


def test_a_total_that_where_keeps_is_still_refused():
    with pytest.raises(InputError, match="line 76"):
        read_choices(CASES / "totals.csv", **GIVING, where="gave > 2")


def honest(rng):
    """A small table of small numbers, some of them missing."""
    rows, top = rng.choice([4, 8, 20, 60]), rng.choice([2, 3, 5, 11, 101])
    low = rng.choice([0, 0, 1 - top])
    frame = pd.DataFrame(rng.integers(low, top, (rows, rng.integers(1, 5)))).add_prefix("x")
    if rng.random() < 0.5:
        frame["player"] = np.arange(rows) // rng.choice([1, 2, 4]) + 1
    if rng.random() < 0.3:
        frame["age"] = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 70, rows))
    return frame.assign(choice=rng.integers(0, 2, rows))


def test_honest_small_numbers_are_not_refused():
    rng = np.random.default_rng(0)
    for frame in (honest(rng) for _ in range(300)):
        assert len(read_choices(frame, actions="0,1", define="self=x0*action")) == len(frame)


def test_a_code_among_payoffs_is_refused_unless_it_is_vouched_for():
    path = CASES / "payoff-9999.csv"
    assert len(refused_then_read(path, "line 2: 'other_x' is -9999")) == 294
    assert len(read_choices(path, where="other_x >= -9999")) == 300


def test_a_code_in_a_further_column_is_refused_only_where_it_is_used():
    path, message = CASES / "age-999.csv", "line 2: 'age' is -999"
    choices = read_choices(path)
    ConditionalLogit().fit(choices)
    for keys in ({"covariates": "age"}, {"covariates": "I(age>40)"}, {"controls": "age"}):
        with pytest.raises(InputError, match=message):
            ConditionalLogit(**keys).fit(choices)
    known = refused_then_read(path, message, define="old=age>40")
    ConditionalLogit(covariates="age").fit(known)
    assert len(known) == 120
    filled = read_choices(path, define="age=where(age == -999, 30, age)")
    assert filled.extras["age"].min() > 0


@pytest.mark.parametrize(("name", "lost"), [("out-of-range.csv", 95), ("between.csv", 50)])
def test_too_many_skipped_rows_are_refused(cli, name, lost):
    flags = "--actions=0..10", "--define=self=10-action", "--define=other=action"
    outcome = cli("fit", CASES / name, *flags)
    assert outcome.code == 1
    assert re.search(rf"line \d+: the choice .*{lost} of 100 rows.*--skip-broken", outcome.err)
    assert len(cli("fit", CASES / name, *flags, "--skip-broken", "--json").json["skipped"]) == lost


def test_one_row_in_twenty_may_be_skipped_but_no_more():
    frame = pd.DataFrame({"choice": [11] + [3] * 19})
    assert len(read_choices(frame, **TENS).skipped) == 1
    with pytest.raises(InputError, match="1 of 19 rows"):
        read_choices(frame[:-1], **TENS)


@pytest.mark.parametrize(
    "column", [{"role": ["A", "B"] * 20}, {"reply": [x for n in range(20) for x in (None, n)]}]
)
def test_rows_of_those_whose_turn_it_was_not_are_no_skips(column):
    frame = pd.DataFrame({"choice": [4, None] * 20, **column})
    choices = read_choices(frame, **TENS, strict=True)
    assert (len(choices), choices.skipped) == (20, ())
    assert "20 rows without a choice" in choices.warnings[0]
    frame.loc[[0, 2], "choice"] = 50
    with pytest.raises(InputError, match="2 of 20 rows"):
        read_choices(frame, **TENS)


def test_choices_that_are_missing_for_no_reason_are_skips():
    frame = base()
    frame.loc[np.random.default_rng(0).random(72) < 0.3, "gave"] = None
    with pytest.raises(InputError, match="'gave' is empty; in all"):
        read_choices(frame, **GIVING)
    assert not read_choices(frame, **GIVING, where="not missing(gave)").skipped


def test_rounds_that_were_never_reached_are_no_skips():
    frame = base()
    frame.loc[(frame.subject < 4) & (frame["round"] > 3), "gave"] = None
    choices = read_choices(frame, **GIVING)
    assert (len(choices), choices.skipped) == (63, ())
    assert "never reached (9 rows in all)" in choices.warnings[0]


@pytest.mark.parametrize(
    ("name", "choice", "actions", "where", "count"),
    [
        ("otree-dictator.csv", "group.kept", "0..100", "player.id_in_group == 1", 29),
        ("ztree-170516_1052.xls", "Action", "0..IE by 50", None, 308),
        ("panizzaDG.csv", "right", "0,1", None, None),
    ],
)
def test_real_files_are_not_refused(data, name, choice, actions, where, count):
    path, recipe = data / "lab" / name, {"actions": actions, "where": where}
    choices = read_choices(path, columns={"choice": choice}, define="self=action", **recipe)
    assert (len(choices), choices.skipped) == (count or len(pd.read_csv(path)), ())
