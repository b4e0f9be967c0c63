"""Covariates, curved utilities and clusters, against statsmodels, SciPy and published answers."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from socialpref import InputError
from socialpref.inference import load_fit, make_estimator, read_choices

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")


def fitted(spec, data):
    return make_estimator(spec).fit(data).result_


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.integers(0, 10, (2400, 4)), columns=["self_x", "self_y", "other_x", "other_y"]
    )
    table["player"] = np.arange(120).repeat(20)
    table["session"], table["female"] = table.player // 2, table.player % 2
    table["arm"] = rng.choice(["control", "watched"], len(table))
    table["mine"], table["theirs"] = table.self_x - table.self_y, table.other_x - table.other_y
    is_kind = rng.random(120) < expit(-1.5 + 2 * (np.arange(120) % 2))
    weight = 0.8 * is_kind[table.player] - 0.2 + 0.2 * (table.arm == "watched")
    table["x"] = 1 * (0.6 * table.mine + weight * table.theirs + rng.logistic(size=len(table)) > 0)
    table["choice"] = np.where(table.x, "x", "y")
    return table


def test_slopes_and_errors_by_any_column_are_those_of_statsmodels(study):
    choices = read_choices(study, payoffs="self,other")
    fit = fitted("logit:pool=true,prior=none,covariates=(arm+female),cluster=session", choices)
    coded = study.assign(watched=1 * (study.arm == "watched"))
    peer = smf.logit("x ~ 0 + mine + theirs + theirs:watched + theirs:female", coded)
    peer = peer.fit(disp=0, cov_type="cluster", cov_kwds={"groups": study.session})
    assert [*fit.parameters] == ["self", "other", "other:arm[T.watched]", "other:female"]
    assert [*fit.parameters.values()] == pytest.approx(
        np.transpose([peer.params, peer.bse]), rel=2e-3
    )
    assert [fit.columns_used[name] for name in ("arm", "session", "x")] == [
        "covariate",
        "cluster",
        "ignored",
    ]
    assert "clustered by session (60 clusters)" in fit.summary()


@pytest.mark.parametrize(
    "spec",
    [
        "logit:pool=true,utility=charness-rabin,",
        "logit:pool=true,utility=ces,",
        "logit:pool=true,",
        "mixture:types=1,",
    ],
)
def test_forecasts_are_the_fitted_model_on_any_part_of_the_data(study, spec):
    choices = read_choices(study, payoffs="self,other")
    model = make_estimator(spec + "covariates=arm").fit(choices)
    each, is_watched = model.log_likelihood(choices), (study.arm == "watched").to_numpy()
    assert each.sum() == pytest.approx(model.result_.loglik, abs=1e-3)
    assert model.log_likelihood(choices[is_watched]) == pytest.approx(each[is_watched])


def test_a_persons_covariate_moves_the_odds_of_their_type(study):
    fit = fitted(
        "mixture:types=2,covariates=(female+arm)", read_choices(study, payoffs="self,other")
    )
    assert fit.parameters["type 2: other"].estimate > 0.4
    odds, slope = (
        fit.parameters["type 2: odds:female"],
        fit.parameters["type 1: other:arm[T.watched]"],
    )
    # The types are plain to see, so a logit of the assigned type must give about the same.
    people = pd.DataFrame(
        {"kind": fit.traits["type"] - 1, "female": np.array(fit.players, int) % 2}
    )
    peer = smf.logit("kind ~ female", people).fit(disp=0)
    assert odds == pytest.approx((peer.params.female, peer.bse.female), rel=0.1)
    assert abs(slope.estimate - 0.2) < 2.5 * slope.se


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("covariates=femal", 'no column "femal".*"female"'),
        ("covariates=(arm+)", "must be a formula"),
        ("covariates=log(female)", "inf"),
        ("cluster=nowhere", 'no column "nowhere"'),
    ],
)
def test_a_bad_formula_or_column_is_named(study, key, message):
    with pytest.raises(InputError, match=message.replace('"', ".")):
        fitted(f"logit:pool=true,{key}", read_choices(study, payoffs="self,other"))


@pytest.mark.parametrize("typo", ["NEAR", "near."])
def test_a_level_that_is_spelled_twice_is_refused(study, typo):
    table = study.assign(seat=[typo, *np.resize(["near", "far"], len(study) - 1)])
    with pytest.raises(InputError, match=f"'{typo}' and 'near' in 'seat'"):
        fitted("logit:pool=true,covariates=seat", read_choices(table, payoffs="self,other"))


def test_a_saved_formula_runs_no_code(study, tmp_path):
    fit = fitted("logit:pool=true,covariates=female", read_choices(study, payoffs="self,other"))
    code = f"I(open('{tmp_path / 'ran'}','w'))"
    (tmp_path / "fit.json").write_text(json.dumps(fit.to_json()).replace("female", code))
    loaded = load_fit(tmp_path / "fit.json")
    assert code in loaded.summary()
    assert not (tmp_path / "ran").exists()


def budgets(prices, rng):
    """Ten tokens to share, at some prices of giving, by people with share 0.7 and rho −0.5."""
    price, action = rng.choice(prices, 600)[:, None], np.arange(11)

    def logs(share, rho, sigma):
        mine, theirs = 10.5 - action, 0.5 + action * price
        return log_softmax(
            sigma * (share * mine**rho + (1 - share) * theirs**rho) ** (1 / rho), axis=1
        )

    gave = np.argmax(logs(0.7, -0.5, 2) + rng.gumbel(size=(600, 11)), axis=1)
    table = pd.DataFrame({"price": price[:, 0], "choice": gave})
    choices = read_choices(
        table, actions="0..10", define=["self=10.5-action", "other=0.5+action*price"]
    )
    return choices, lambda x: -logs(*x)[np.arange(600), gave].sum()


def test_ces_and_its_errors_agree_with_a_general_optimiser():
    choices, loss = budgets([0.5, 1, 3], np.random.default_rng(0))
    x = minimize(loss, [0.7, -0.5, 2], method="Nelder-Mead", tol=1e-8).x
    steps = 1e-3 * np.eye(3)
    hessian = [
        [loss(x + a + b) - loss(x + a - b) - loss(x - a + b) + loss(x - a - b) for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.linalg.inv(np.divide(hessian, 4e-6)).diagonal())
    found = np.array([*fitted("logit:utility=ces,prior=none", choices).parameters.values()])
    assert found[:, 0] == pytest.approx(x, abs=1e-3)
    assert found[:, 1] == pytest.approx(errors, rel=0.05)


@pytest.mark.parametrize("estimator", ["logit:", "mixture:types=1,"])
@pytest.mark.parametrize(("family", "name"), [("ces", "rho"), ("fehr-schmidt", "beta")])
def test_one_price_identifies_only_an_ideal_point(estimator, family, name):
    fit = fitted(f"{estimator}utility={family}", budgets([1], np.random.default_rng(0))[0])
    assert np.isnan([value for key, value in fit.parameters.items() if key.endswith(name)]).all()
    assert any(name in line and "utility=ideal-point" in line for line in fit.warnings)


def test_the_villages_coefficients(cli, data):
    fit = cli(
        *("fit", data / "lab" / "village-pairs.csv", "--json", "--actions=0,1"),
        *("--columns=player=giver,partner=recipient,choice=gave", "--define=self=-action"),
        *(
            "--define=other=action",
            "--estimator=logit:pool=true,prior=none,covariates=kin+friend+spouse+ingroup",
        ),
    ).json
    found = [[*each.values()] for each in fit["parameters"].values()][2:]
    known = [[2.389, 0.261], [1.674, 0.265], [3.358, 0.308], [0.967, 0.242]]
    assert np.abs(np.subtract(found, known)).max() < 0.001
    assert fit["loglik"] == pytest.approx(-1544.04, abs=0.01)


def test_dictators_preferred_shares(data):
    choices = read_choices(
        data / "lab" / "data_playDG16.csv",
        columns={"player": "nDictator", "choice": "ch"},
        actions=[-1, 1],
        define=["self=where(action==1, splitR, splitL)", "other=1-self"],
    )
    fit = fitted("logit:utility=ideal-point", choices)
    ideals = [fit.parameters[f"{person}: ideal"].estimate for person in range(1, 17)]
    assert np.corrcoef(ideals, np.loadtxt(data / "lab" / "pref_dictators.csv"))[0, 1] > 0.95
