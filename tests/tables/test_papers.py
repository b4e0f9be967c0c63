"""Tests of hypotheses, tables for a paper, and the check of a design."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2, norm

from benchmarks import table_coverage
from socialpref import InputError
from socialpref.inference import check_design, load_fit, make_estimator

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

POOLED = "logit:pool=true,prior=none"
GIVING = {"actions": "0..10", "define": ["self=10-action", "other=price*action"]}


def fitted(spec, data):
    return make_estimator(spec).fit(data).result_


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    table = table_coverage.menus(1200, rng).assign(player=np.arange(60).repeat(20))
    table["arm"] = rng.choice(["a", "b", "c"], len(table))
    mine, theirs = table.self_x - table.self_y, table.other_x - table.other_y
    table = table_coverage.answered(
        table, 0.5 * mine + (0.2 + 0.1 * (table.arm == "b")) * theirs, rng
    )
    coded = table.assign(x=1 * (table.choice == "x"), mine=mine, theirs=theirs)
    coded["b"], coded["c"] = theirs * (table.arm == "b"), theirs * (table.arm == "c")
    return table, coded


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("self = 2 * other", "mine = 2 * theirs"),
        ("other + other:arm[T.b] == 0.25", "theirs + b = 0.25"),
        ("other:arm[T.b]=other:arm[T.c], other = 0.2", "b = c, theirs = 0.2"),
        ("other:arm", "b = 0, c = 0"),
    ],
)
def test_contrasts_are_those_of_statsmodels(study, tmp_path, ours, theirs):
    table, coded = study
    fitted(f"{POOLED},covariates=arm,cluster=none", table).save(tmp_path / "fit.json")
    peer = smf.logit("x ~ 0 + mine + theirs + b + c", coded).fit(disp=0)
    found, known = load_fit(tmp_path / "fit.json").test(ours), peer.wald_test(theirs, scalar=True)
    assert (found.statistic, found.p) == pytest.approx((known.statistic, known.pvalue), rel=1e-3)


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("othr = 0", "no parameter .othr.*other"),
        ("self * other = 1", "linear equations"),
        ("1 = 2", "linear equations"),
        ("self = self", "fixes that"),
        ("__import__('os')", "no parameter"),
    ],
)
def test_a_bad_hypothesis_is_named(study, hypothesis, message):
    with pytest.raises(InputError, match=message):
        fitted(POOLED, study[0]).test(hypothesis)


def test_a_likelihood_ratio_is_that_of_statsmodels(study):
    table, coded = study
    small, large = (fitted(f"{POOLED},cluster=none{k}", table) for k in ("", ",covariates=arm"))
    logliks = [smf.logit(f"x ~ 0 + mine + theirs{k}", coded).fit(disp=0).llf for k in ("", "+b+c")]
    found = large.likelihood_ratio(small)
    assert found == small.likelihood_ratio(large)
    assert (found.df, found.p) == pytest.approx((2, chi2.sf(2 * np.diff(logliks)[0], 2)), rel=1e-3)


def test_copied_decisions_add_nothing_to_a_clustered_ratio(study):
    once, thrice = (
        fitted(f"{POOLED},covariates=arm", table).likelihood_ratio(fitted(POOLED, table))
        for table in (pd.concat([study[0]] * count) for count in (2, 6))
    )
    assert thrice.statistic == pytest.approx(once.statistic, rel=1e-3)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("mixture:types=1", "mixture:types=2", "numbers of types"),
        (f"{POOLED},utility=fehr-schmidt", f"{POOLED},covariates=arm", "special case"),
    ],
)
def test_models_that_are_not_nested_get_no_p(study, first, second, cause):
    found = fitted(first, study[0]).likelihood_ratio(fitted(second, study[0]))
    assert np.isnan(found.p)
    assert cause in str(found)


def test_out_is_a_table_by_its_suffix(cli, study, tmp_path):
    study[0].to_csv(tmp_path / "t.csv", index=False)
    command = ["fit", tmp_path / "t.csv", f"--estimator={POOLED},covariates=arm", "--json"]
    command += ["--test=other:arm", f"--against={POOLED}"]
    fit = cli(*command, "--out", tmp_path / "fit.csv").json
    rows = pd.read_csv(tmp_path / "fit.csv")
    first = rows[rows.estimator == fit["estimator"]].set_index("parameter")
    assert first[["estimate", "se"]].loc["other"].to_dict() == pytest.approx(
        fit["parameters"]["other"]
    )
    assert first.p["test: other:arm"] == pytest.approx(fit["tests"][0]["p"])
    assert rows.estimator.nunique() == 2

    assert cli(*command, "--out", tmp_path / "fit.tex").code == 0
    body = [
        line
        for line in (tmp_path / "fit.tex").read_text("utf-8").splitlines()
        if line.endswith("\\\\")
    ]
    assert {line.count("&") for line in body} == {2}
    assert "${estimate:.3f}^{{***}}$ $({se:.3f})$".format(**fit["parameters"]["self"]) in body[1]


def test_each_persons_parameters_are_listed_and_names_stay_text(allocations, tmp_path):
    table = allocations([[0.5, 0.2]] * 600, 6).replace({"p0": "=1+1", "p1": r"a&b\input{x}"})
    fit = fitted("logit", table)
    for name in "fit.csv", "fit.tex":
        fit.save(tmp_path / name)
    rows = pd.read_csv(tmp_path / "fit.csv")
    assert (len(rows), rows.player[0]) == (1200, "'=1+1")
    assert r"a\&b\textbackslash{}input\{x\} & $" in (tmp_path / "fit.tex").read_text("utf-8")


def test_a_studys_summary_has_its_people_and_no_ranking_of_weights(allocations):
    fit = make_estimator("logit").fit(allocations(np.tile([0.5, 0.2], (20, 1)), 10)).result_
    lines = fit.summary().splitlines()
    shown = f"{fit.parameters[f'{fit.players[-1]}: other'].estimate:.4g} ("
    assert any(line.startswith(fit.players[-1]) and shown in line for line in lines)
    assert "The strongest" not in fit.summary()
    assert "prior=population" in fit.summary()


def test_a_games_table_has_its_weights(quoridor_games, tmp_path):
    fit = fitted("logit", quoridor_games[:2])
    replace(fit, traits={}).save(tmp_path / "fit.csv")
    rows = pd.read_csv(tmp_path / "fit.csv").pivot_table("estimate", "player", "partner")
    assert rows.loc[[*fit.players], [*fit.columns]].to_numpy() == pytest.approx(fit.matrix)


def test_a_design_says_what_it_identifies():
    one, two = (
        check_design(pd.DataFrame({"price": prices}), "logit:utility=fehr-schmidt", **GIVING)
        for prices in ([1], [1, 3])
    )
    assert not any(one.parameters.values())
    assert "utility=ideal-point" in one.advice
    assert all(two.parameters.values())


def test_power_is_that_of_the_textbook():
    """Each person decides twice whether to give, so the effect is a difference of log odds."""
    menus = pd.DataFrame({"player": ["a", "a", "b", "b"], "treated": [0, 0, 1, 1]})
    check = check_design(
        menus,
        "logit:covariates=treated",
        actions=[0, 1],
        define=["self=-action", "other=action"],
        assume={"self": 0.5, "other": 0.5, "other:treated": 0.6},
        tests=["other:treated = 0", "other:treated = 0.6"],
        people=[100],
        trials=120,
    )
    se = np.sqrt((2 + 2 * np.cosh(0.6) + 4) / 100)
    effect, null = check.power
    assert effect.se == pytest.approx(se, rel=0.05)
    assert effect.low < norm.cdf(0.6 / se - 1.96) < effect.high
    assert null.power < 0.1


@pytest.mark.parametrize(
    ("utility", "truth"),
    [
        ("ces", {"share": 0.7, "rho": -0.5, "sigma": 2}),
        ("ideal-point", {"ideal": 0.7, "sigma": 30}),
        ("fehr-schmidt", {"alpha": 0.5, "beta": 0.3, "sigma": 1}),
    ],
)
def test_simulated_people_have_the_assumed_parameters(utility, truth):
    menus = pd.DataFrame({"price": [0.5, 1, 2, 3]})
    keys = {"assume": truth, "tests": [*truth], "people": [400], "trials": 1}
    for each in check_design(menus, f"logit:utility={utility}", **keys, **GIVING).power:
        assert abs(each.estimate - truth[each.hypothesis]) < 3 * each.se


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--assume=self=1"], "also needs other"),
        (["--assume=self=1,othr=1"], "not .othr"),
        (["--assume=self=one"], "takes pairs"),
        (["--assume=self=1,other=0", "--people=100000000"], "people"),
        (["--test=other"], "give --assume"),
        (["--estimator=bayes"], "checked for logit"),
    ],
)
def test_a_mistake_in_a_design_is_named(cli, tmp_path, flags, message):
    (tmp_path / "menus.csv").write_text("self_x,other_x,self_y,other_y\n1,2,3,1\n4,4,5,0\n")
    outcome = cli("design", tmp_path / "menus.csv", *flags)
    assert outcome.code == 2
    assert pd.Series([outcome.err]).str.contains(message).all()
