import numpy as np
import pandas as pd
import pytest

from socialpref import InputError
from socialpref.base.errors import SpecError
from socialpref.inference import Choices, ConditionalLogit, make_estimator, read_choices
from socialpref.inference.model.utilities import Family

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

GREEK = ("alpha", "beta", "gamma", "delta", "sigma")
# Bruhin, Fehr and Schunk (2019), Tables 1 and 2.
FIRST = ([0.083, 0.261, 0.072, -0.042, 0.016], [0.015, 0.019, 0.014, 0.011], -5472.31)
SECOND = ([0.098, 0.245, 0.029, -0.043, 0.019], [0.013, 0.019, 0.010, 0.008], -4540.74)
TYPES = [
    (0.544, 0.061, 0.095, -0.005, -0.019, 0.049),
    (0.356, 0.193, 0.494, 0.099, -0.082, 0.019),
    (0.100, -0.328, -0.048, -0.028, -0.015, 0.015),
]


@pytest.mark.parametrize("prior", ["auto", "none"])
@pytest.mark.parametrize(
    ("file", "published"), [("bruhin-1", FIRST), ("bruhin-1-wide", FIRST), ("bruhin-2", SECOND)]
)
def test_the_published_pooled_estimates(cli, data, file, published, prior):
    spec = f"logit:utility=charness-rabin,pool=true,prior={prior}"
    fit = cli("fit", data / "allocation" / f"{file}.csv", "--estimator", spec, "--json").json
    estimates, errors, loglik = published
    found = [fit["parameters"][name] for name in GREEK]
    assert [each["estimate"] for each in found] == pytest.approx(estimates, abs=0.001)
    assert [each["se"] for each in found[:4]] == pytest.approx(errors, abs=0.001)
    assert fit["loglik"] == pytest.approx(loglik, abs=0.01)


@pytest.mark.parametrize("prior", ["auto", pytest.param("none", marks=pytest.mark.verify)])
def test_the_published_types(cli, data, prior):
    spec = f"mixture:types=3,utility=charness-rabin,prior={prior}"
    fit = cli("fit", data / "allocation" / "bruhin-2.csv", "--estimator", spec, "--json").json
    for kind, published in enumerate(TYPES, 1):
        found = [
            fit["parameters"][f"type {kind}: {name}"]["estimate"] for name in ("share", *GREEK)
        ]
        assert found == pytest.approx(published, abs=0.001)
    assert fit["loglik"] == pytest.approx(-3166.32, abs=0.01)


def test_travel_mode_agrees_with_xlogit(cli, tmp_path):
    from statsmodels.datasets import modechoice
    from xlogit import MultinomialLogit

    table, names = modechoice.load_pandas().data, ["ttme", "invc", "invt", "gc"]
    table.to_csv(tmp_path / "travel.csv", index=False)
    peer = MultinomialLogit()
    peer.fit(table[names], table.choice, names, table["mode"], table.individual, verbose=0)
    flags = "--columns", "decision=individual", "--payoffs", ",".join(names), "--json"
    fit = cli("fit", tmp_path / "travel.csv", "--estimator", "logit:prior=none", *flags).json
    found = pd.DataFrame(fit["parameters"])[names]
    assert found.loc["estimate"].tolist() == pytest.approx(peer.coeff_, rel=1e-3)
    assert found.loc["se"].tolist() == pytest.approx(peer.stderr, rel=1e-3)
    assert fit["loglik"] == pytest.approx(peer.loglikelihood)


def test_fehr_schmidt_is_recovered_among_three_parties():
    rng = np.random.default_rng(0)
    payoffs = rng.uniform(0, 10, (4000, 3, 3))
    gaps = payoffs[..., 1:] - payoffs[..., :1]
    utility = payoffs[..., 0] - 0.8 * gaps.clip(0).sum(-1) / 2 - 0.3 * (-gaps).clip(0).sum(-1) / 2
    chosen = np.argmax(0.5 * utility + rng.gumbel(size=utility.shape), axis=1)
    choices = Choices.from_arrays(payoffs[..., ::-1], chosen, columns=["b", "a", "self"])
    found = ConditionalLogit(utility="fehr-schmidt").fit(choices).result_.parameters
    for name, truth in {"alpha": 0.8, "beta": 0.3, "sigma": 0.5}.items():
        assert abs(found[name].estimate - truth) < 3 * found[name].se < 0.3


def test_in_a_game_the_chooser_is_compared_with_each_of_the_others(quoridor_games):
    choices = Choices.from_logs(quoridor_games[:1])
    features = Family.named("fehr-schmidt").apply(choices)
    for decision in (0, 9, 18):
        scores, own = choices.values[choices.taken[decision]], choices.own[decision]
        lead = scores[own] - scores
        expected = [scores[own], lead.clip(max=0).sum() / 3, -lead.clip(0).sum() / 3]
        assert features.values[choices.taken[decision]] == pytest.approx(expected)


def test_a_column_of_ages_is_nobodys_payoff(allocations):
    table = allocations([[0.5, 0.2]], 20)
    plain, aged = (read_choices(each) for each in (table, table.assign(age=30)))
    assert np.array_equal(
        *(Family.named("fehr-schmidt").apply(each).values for each in (plain, aged))
    )


def test_a_users_own_features(cli, allocations, tmp_path):
    allocations([[0.5, 0.2]], 200).to_csv(tmp_path / "t.csv")
    source = "def f(x): return {'total': x['self'] + x['other'], 'mine': x['self']}"
    (tmp_path / "features.py").write_text(source)
    plain, own = (
        cli("fit", tmp_path / "t.csv", "--json", "--estimator", f"logit:prior=none{key}").json
        for key in ("", f",utility={tmp_path}/features.py.f")
    )
    assert own["parameters"]["total"] == pytest.approx(plain["parameters"]["other"], rel=1e-4)


@pytest.mark.parametrize(
    ("utility", "message"),
    [
        (lambda x: x["self"], "features in a dict"),
        (lambda x: {"a": x["self"][:3]}, "one number an option"),
        (lambda x: {"a": x["self"] * np.nan}, "is nan in decision 1"),
        (lambda x: {"a": x["wealth"]}, "needs a column 'wealth'"),
    ],
)
def test_features_are_checked(allocations, utility, message):
    with pytest.raises(InputError, match=message):
        ConditionalLogit(utility=utility).fit(allocations([[1, 0]], 5))


def test_an_unknown_family_lists_the_known():
    with pytest.raises(SpecError, match="valid: linear, fehr-schmidt, charness-rabin"):
        make_estimator("logit:utility=fair")


@pytest.mark.parametrize("family", ["fehr-schmidt", "charness-rabin", "ideal-point", "ces"])
def test_a_payoff_that_a_family_would_omit_is_refused(allocations, family):
    table = allocations([[0.5, 0.2]], 100).assign(effort=np.random.default_rng(0).random(200))
    choices = read_choices(table, payoffs="self,other,effort")
    with pytest.raises(InputError, match="controls=effort"):
        ConditionalLogit(utility=family).fit(choices)
    assert (
        "effort"
        in ConditionalLogit(utility=family, controls="effort").fit(choices).result_.parameters
    )
