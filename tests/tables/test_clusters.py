"""What errors and likelihood ratios are clustered by."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks import table_coverage
from socialpref import InputError
from socialpref.inference import load_fit, make_estimator, read_choices

CASES = Path(__file__).parent / "cases"
POOLED = "logit:pool=true"


def fitted(spec, data):
    return make_estimator(spec).fit(data).result_


def test_few_people_in_each_arm_are_clustered_unasked():
    choices = read_choices(
        CASES / "three_arms.csv",
        columns={"player": "subject", "choice": "gave"},
        actions="0..endowment",
        define=["self=endowment-action", "other=mult*action"],
    )
    unasked, asked = (
        fitted(f"{POOLED},covariates=arm{k}", choices) for k in ("", ",cluster=subject")
    )
    assert unasked.details["errors"]["clusters"] == 12
    assert [*unasked.parameters.values()] == pytest.approx(np.array([*asked.parameters.values()]))
    assert not asked.warnings


def test_a_small_arm_in_a_large_study_gets_the_jackknife():
    rng, player = np.random.default_rng(0), np.arange(60).repeat(60)
    table = table_coverage.menus(3600, rng).assign(player=player, arm=1 * (player < 3))
    mine, theirs = table.self_x - table.self_y, table.other_x - table.other_y
    table = table_coverage.answered(
        table, 0.4 * mine + rng.normal(0, 0.1, 60)[player] * theirs, rng
    )
    columns, took_x = np.column_stack([mine, theirs, theirs * table.arm]), table.choice == "x"
    slopes = [
        sm.Logit(took_x[player != left_out], columns[player != left_out]).fit(disp=0).params.iloc[2]
        for left_out in range(60)
    ]
    fit = fitted(f"{POOLED},covariates=arm", read_choices(table, payoffs="self,other"))
    assert fit.parameters["other:arm"].se == pytest.approx(np.std(slopes) * 59**0.5, rel=0.05)


@pytest.mark.parametrize(
    "keys",
    [
        "covariates=arm,cluster=session ",
        "covariates=arm cluster=session",
        "cluster=session covariates=arm",
    ],
)
def test_the_command_clusters_both_fits_of_a_ratio_alike(cli, keys):
    first, second = (f"{POOLED},{each}".rstrip(",") for each in keys.split(" "))
    fit = cli(
        "fit", CASES / "sessions.csv", "--json", "--estimator", first, "--against", second
    ).json
    assert fit["tests"][0]["p"] == pytest.approx(0.15, abs=0.005)


def test_fits_that_are_clustered_differently_are_refused():
    choices = read_choices(CASES / "sessions.csv", payoffs="self,other")
    large = fitted(f"{POOLED},covariates=arm,cluster=session", choices)
    with pytest.raises(InputError, match="clustered alike"):
        large.likelihood_ratio(fitted(POOLED, choices))


@pytest.mark.parametrize("column", ["choice", "other_x"])
def test_fits_of_other_data_of_the_same_size_are_refused(tmp_path, column):
    table = pd.read_csv(CASES / "sessions.csv")
    changed = table.assign(**{column: np.roll(table[column], 1)})
    fitted(POOLED, read_choices(changed, payoffs="self,other")).save(tmp_path / "fit.json")
    large = fitted(f"{POOLED},covariates=arm", read_choices(table, payoffs="self,other"))
    with pytest.raises(InputError, match="the same data"):
        large.likelihood_ratio(load_fit(tmp_path / "fit.json"))
