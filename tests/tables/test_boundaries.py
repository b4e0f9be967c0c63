"""Fits whose best value lies at infinity, or at the end of a parameter's range."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog, minimize_scalar
from scipy.special import log_softmax

import socialpref as sp
from socialpref.inference import Choices, make_estimator, read_choices

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

CASES = Path(__file__).parent / "cases"
FEHR_SCHMIDT = "logit:pool=true,utility=fehr-schmidt"


def fitted(spec, data):
    return make_estimator(spec).fit(data).result_


def names_separation(fit):
    return any("separation" in line for line in fit.warnings)


def giving(table, other="action"):
    return read_choices(table, actions="0..10", define=["self=10-action", f"other={other}"])


def test_separation_is_named_exactly_where_a_linear_program_finds_it():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(150):
        values = rng.integers(-3, 4, (rng.choice([4, 12, 60]), 2, 3)).astype(float)
        values[rng.integers(1, len(values)) :, :, 2] = 0
        utility = values @ rng.normal(0, 1.5, 3) + rng.gumbel(size=values.shape[:2])
        chosen = utility.argmax(axis=1)
        leads = (values[:, 1] - values[:, 0]) * (2 * chosen[:, None] - 1)
        best = linprog(-leads.sum(axis=0), A_ub=-leads, b_ub=0 * chosen, bounds=(-1, 1))
        outcomes.append(best.fun < -1e-6)
        # Mixing the columns adds rounding errors, and a direction that nothing identifies.
        mixed = Choices.from_arrays(values @ rng.normal(size=(3, 4)), chosen)
        assert names_separation(fitted("logit", mixed)) == outcomes[-1]
    assert 0.2 < np.mean(outcomes) < 0.8


@pytest.mark.parametrize("prior", ["auto", "none"])
def test_a_large_study_of_a_fixed_pie_is_not_separated(data, prior):
    choices = read_choices(
        data / "lab" / "panizzaDG.csv",
        columns={"player": "part", "choice": "right"},
        actions=[0, 1],
        define=["self=where(action==1, TR, TL)", "other=where(action==1, BR, BL)"],
    )
    fit = fitted(f"{FEHR_SCHMIDT},prior={prior}", choices)
    assert not any("separation" in line or "converge" in line for line in fit.warnings)
    assert fit.details["errors"] == {"cluster": "player", "clusters": 166}


@pytest.mark.parametrize("prior", ["auto", "none"])
@pytest.mark.parametrize("noise", [0.5, 4])
def test_accepting_every_offer_above_half_leaves_guilt_open(prior, noise):
    offer, rng = np.tile(np.arange(5, 100, 5), 40), np.random.default_rng(0)
    accepts = (offer >= 50) | (offer + noise * rng.logistic(size=len(offer)) > 20)
    table = pd.DataFrame(
        {"player": np.arange(40).repeat(19), "offer": offer, "choice": 1 * accepts}
    )
    payoffs = ["self=action*offer", "other=action*(100-offer)"]
    fit = fitted(
        f"{FEHR_SCHMIDT},prior={prior}", read_choices(table, actions="0,1", define=payoffs)
    )
    assert names_separation(fit)
    assert "beta" in fit.warnings[0]
    assert fit.details["errors"]["clusters"] == 40


def test_sharp_players_of_a_game_get_intervals_and_no_warning():
    agents = [f"maxn:depth=1,noise=0.1,name={name}" for name in "ABCD"]
    fit = fitted("logit", sp.play("quoridor:max_moves=40", agents, games=4, seed=0).records)
    assert not names_separation(fit)
    assert (fit.high.diagonal() > 0.99).all()


@pytest.mark.parametrize("prior", ["auto", "none"])
@pytest.mark.parametrize("ideal", [0, 1])
def test_an_ideal_at_its_boundary_is_one_consistent_fit(prior, ideal):
    gave = pd.read_csv(CASES / "ideal_clip.csv").gave
    table = pd.DataFrame({"choice": gave if ideal else 10 - gave})
    fit = fitted(f"logit:utility=ideal-point,prior={prior}", giving(table))
    distances = (np.arange(11) / 10) ** 2
    best = minimize_scalar(lambda sigma: -log_softmax(-sigma * distances)[gave].sum())
    assert fit.parameters["ideal"].estimate == ideal
    assert (fit.parameters["sigma"].estimate, fit.loglik) == pytest.approx(
        (best.x, -best.fun), rel=1e-3
    )
    assert "ideal is at the boundary" in fit.warnings[0]


@pytest.mark.parametrize("decisions", [4, 40])
def test_who_never_gives_stays_within_the_ranges_of_ces(tmp_path, decisions):
    table = pd.DataFrame({"price": np.resize([0.5, 1, 2, 3], decisions), "choice": 0})
    fit = fitted("logit:utility=ces", giving(table, "price*action"))
    fit.save(tmp_path / "fit.csv")
    lines = pd.read_csv(tmp_path / "fit.csv").set_index("parameter")[["low", "estimate", "high"]]
    assert lines.loc["share"].between(0, 1).all()
    assert (lines.loc["rho"] <= 1).all()
    assert (lines.loc["sigma"] >= 0).all()
    assert any("share" in line and "boundary" in line for line in fit.warnings)


@pytest.mark.parametrize("keys", ["prior=1", "covariates=arm", "prior=none,covariates=arm"])
def test_an_ideal_stays_in_range_under_any_prior_and_with_covariates(keys):
    gave = pd.read_csv(CASES / "ideal_clip.csv").gave
    twins = giving(pd.DataFrame({"choice": np.tile(gave, 2), "arm": np.repeat([0, 1], len(gave))}))
    plain, fit = (fitted(f"logit:utility=ideal-point,{each}", twins) for each in ("slip=0", keys))
    assert fit.parameters["ideal"].estimate == pytest.approx(1, abs=1e-4)
    # The arms are copies, so a slope has nothing to gain unless it frees the ideal.
    assert fit.loglik == pytest.approx(plain.loglik, abs=0.01)


@pytest.mark.parametrize(
    ("spec", "gifts", "words"),
    [
        ("logit:prior=none", [0, 10, 1, 9, 0, 10], "sigma is at the boundary"),
        ("ridge:prior=none", [0, 10, 1, 9, 0, 10], "no peak"),
        ("ridge:prior=none", [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7], "past the boundary"),
    ],
)
def test_choices_without_a_peak_between_the_ends_are_named(spec, gifts, words):
    fit = fitted(f"{spec},utility=ideal-point", giving(pd.DataFrame({"choice": gifts * 5})))
    assert words in fit.warnings[0]


@pytest.mark.parametrize("family", ["ideal-point", "ces"])
def test_a_curve_converges_on_players_whom_it_fits_badly(family):
    rng = np.random.default_rng(1)
    at_random, all_or_nothing = rng.integers(0, 11, 120), 10 * (rng.random(120) < 0.3)
    table = pd.DataFrame({"player": np.arange(20).repeat(12), "price": [0.5, 1, 2, 3] * 60})
    choices = giving(table.assign(choice=np.append(at_random, all_or_nothing)), "price*action")
    weak, flat = (fitted(f"logit:utility={family},prior={p}", choices) for p in ("auto", "none"))
    assert not any("converge" in line for line in (*weak.warnings, *flat.warnings))
    assert flat.loglik > weak.loglik


def test_a_numeric_prior_holds_the_parameters_of_a_curve():
    table = pd.DataFrame({"price": [0.5, 1, 2, 3] * 10, "choice": [0, 1, 1, 3, 2] * 8})
    choices = giving(table, "price*action")
    free, held = (fitted(f"logit:utility=ces,prior={p}", choices).parameters for p in (5, 0.001))
    assert free["share"].estimate > 0.6
    assert [held["share"].estimate, held["rho"].estimate] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("is_separated", [False, True])
def test_separation_in_a_large_table_may_rest_on_two_decisions(is_separated):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((8000, 2, 3)) * [1, 1, 0]
    chosen = (values[..., 0] + rng.gumbel(size=(8000, 2))).argmax(axis=1)
    values[1, chosen[1], 2] = 1
    values[2, chosen[2] if is_separated else 1 - chosen[2], 2] = 1
    fit = sp.make_estimator("logit").partial_fit(sp.Choices.from_arrays(values, chosen)).result_
    assert any("separation" in warning for warning in fit.warnings) == is_separated
