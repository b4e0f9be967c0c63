"""Neither the origin nor the scale of a covariate changes a fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import example, given, settings, strategies as st

from socialpref.inference import make_estimator, read_choices

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.integers(0, 10, (600, 4)), columns=["self_x", "self_y", "other_x", "other_y"]
    )
    table["player"] = np.arange(10).repeat(60)
    table["target"] = (table.player + rng.integers(1, 4, 600)) % 10
    table["time"], table["arm"] = rng.integers(-3, 4, 600), rng.integers(0, 2, 600)
    table["mine"], table["theirs"] = table.self_x - table.self_y, table.other_x - table.other_y
    weight = rng.normal(0.2, 0.1, 10)[table.player] + 0.05 * table.time * (1 + table.arm)
    table["x"] = 1 * (0.4 * table.mine + weight * table.theirs + rng.logistic(size=600) > 0)
    return table.assign(choice=np.where(table.x, "x", "y"))


def forecasts_and_slopes(spec, table, *, named):
    choices = read_choices(
        table, payoffs="self,other", columns={"partner": "target"} if named else {}
    )
    model = make_estimator(spec).partial_fit(choices)
    parameters = model.estimate_.parameters
    slopes = [each for name, each in parameters.items() if ":time" in name]
    return model.predict_proba(choices), np.array(slopes)


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ("logit:covariates=time", False),
        ("logit:covariates=time", True),
        ("logit:pool=true,covariates=(time*arm)", False),
        ("logit:pool=true,prior=none,covariates=time", False),
        ("logit:pool=true,prior=0.1,covariates=time", False),
        ("logit:pool=true,utility=fehr-schmidt,covariates=time", False),
        ("logit:pool=true,utility=ces,covariates=time", False),
        ("logit:prior=population,covariates=time", False),
        ("logit:prior=population,covariates=time", True),
        ("ridge:pool=true,covariates=time", False),
        ("mixture:types=1,covariates=time", False),
        ("bayes:pool=true,covariates=time", False),
    ],
)
@settings(max_examples=2, derandomize=True, deadline=None)
@given(shift=st.floats(-1e5, 1e5), power=st.floats(-6, 6), sign=st.sampled_from([-1, 1]))
@example(shift=2021, power=2, sign=-1)
def test_shifting_and_scaling_change_only_the_slopes_scale(study, spec, named, shift, power, sign):
    scale = sign * 10**power
    forecasts, slopes = forecasts_and_slopes(spec, study, named=named)
    moved = study.assign(time=scale * (study.time + shift))
    new_forecasts, new_slopes = forecasts_and_slopes(spec, moved, named=named)
    assert new_forecasts == pytest.approx(forecasts, abs=1e-3)
    gaps = (new_slopes * [scale, abs(scale)] - slopes) / slopes[:, 1:]
    assert abs(gaps).max() < 0.01


@pytest.mark.parametrize("prior", ["auto", "none"])
def test_years_and_their_interactions_are_reported_as_statsmodels_does(study, prior):
    table = study.assign(time=study.time + 2021)
    spec = f"logit:pool=true,cluster=none,prior={prior},covariates=(time*arm)"
    fit = make_estimator(spec).fit(read_choices(table, payoffs="self,other")).result_
    formula = "x ~ 0 + mine + theirs + theirs:time + theirs:arm + theirs:time:arm"
    peer = smf.logit(formula, table).fit(disp=0)
    assert [*fit.parameters.values()] == pytest.approx(
        np.transpose([peer.params, peer.bse]), rel=0.01
    )


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("keys", ["logit:prior=population", "bayes:pool=true"])
def test_a_plain_weight_is_the_one_at_covariates_of_zero(study, keys, named):
    columns = {"partner": "target"} if named else {}
    choices = read_choices(
        study.assign(time=study.time + 50), payoffs="self,other", columns=columns
    )
    found = make_estimator(f"{keys},covariates=time").partial_fit(choices).estimate_.parameters
    at_the_mean = found["other"].estimate + 50 * found["other:time"].estimate
    assert at_the_mean / found["self"].estimate == pytest.approx(0.5, abs=0.25)


def test_a_posterior_learns_the_same_slope_in_batches(study):
    choices = read_choices(study.sort_values("time"), payoffs="self,other")
    spec = "bayes:pool=true,covariates=time"
    in_batches = make_estimator(spec).fit(choices[:150]).partial_fit(choices[150:])
    assert in_batches.result_.parameters == make_estimator(spec).fit(choices).result_.parameters


def test_a_covariate_that_is_fixed_for_a_player_leaves_their_row_alone(study):
    choices = read_choices(study.assign(age=20 + study.player), payoffs="self,other")
    plain, aged = (make_estimator(spec).fit(choices) for spec in ("logit", "logit:covariates=age"))
    assert aged.low_ == pytest.approx(plain.low_)
    assert np.isnan(aged.result_.parameters["3: other:age"].estimate)
