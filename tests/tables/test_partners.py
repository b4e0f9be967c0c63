"""Tables among named people: the matrix, the findings and the report."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import hierarchy, table_coverage
from socialpref.inference import make_estimator, read_choices

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

NAMES = np.array(["Ann", "Ben", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"])
TO = {"partner": "to"}


def site(weights, seed=0, turns=4000):
    """A game site's log: each turn offers a pass, and a move at each of up to three others."""
    rng, rows = np.random.default_rng(seed), []
    for turn in range(turns):
        mover, *targets = rng.permutation(len(NAMES))[: rng.integers(3, 5)]
        mine, theirs = np.pad(rng.integers(-4, 5, (2, len(targets))), [(0, 0), (1, 0)])
        utility = mine + theirs * np.append(0, weights[mover, targets])
        taken = np.argmax(utility + rng.gumbel(size=len(mine))) == np.arange(len(mine))
        for option in zip([None, *NAMES[targets]], mine, theirs, 1 * taken, strict=True):
            rows.append((turn, NAMES[mover], *option))
    return pd.DataFrame(rows, columns=["decision", "player", "to", "self", "other", "chosen"])


def test_each_option_may_concern_someone_else(read):
    text = "decision,player,to,self,other,chosen\n1,Ann,,1,0,0\n1,Ann,Cy,2,-3,1\n1,Ann,Ben,0,4,0\n"
    text += "2,Cy,Ann,1,1,0\n2,Cy,Ann,2,0,1\n3,Cy,,1,1,0\n3,Cy,Ann,2,0,1\n"
    choices = read(text, columns=TO, skip_broken=True)
    assert choices.players == ("Ann", "Cy", "Ben")
    assert choices.parties.tolist() == [[0, 1, 2], [1, 0, -1]]
    assert choices.values.tolist() == [[1, 0, 0], [2, -3, 0], [0, 0, 4], [1, 1, 0], [2, 0, 0]]
    assert "line 7" in str(choices.skipped[0])


def test_a_sites_further_numbers_are_no_payoffs(read):
    text = "decision,player,to,self,other,leads,chosen\n1,Ann,Ben,1,0,0,0\n1,Ann,Cy,2,-3,1,1\n"
    choices = read(text, columns=TO)
    assert (choices.columns_used["leads"], choices.extras["leads"].tolist()) == ("ignored", [0, 1])


@pytest.mark.parametrize("spec", ["logit", "logit:prior=population"])
def test_a_sites_log_shows_friends_and_foes(cli, tmp_path, spec):
    weights = np.zeros((8, 8))
    weights[0, 1], weights[1, 0], weights[2, 3] = 1, 1, -1
    site(weights).to_csv(tmp_path / "log.csv", index=False)
    fit = cli(
        *("fit", tmp_path / "log.csv", "--columns=partner=to", f"--estimator={spec}", "--json"),
        *(["--report", tmp_path / "fit.html"] if spec == "logit" else []),
    ).json
    assert {(each["from"], each["kind"], each["to"]) for each in fit["findings"]} == {
        ("Ann", "favours", "Ben"),
        ("Ben", "favours", "Ann"),
        ("Cy", "opposes", "Di"),
    }
    if spec == "logit":
        page = (tmp_path / "fit.html").read_text("utf-8")
        assert "favour each other" in page
        assert "<svg" in page


def test_generosity_that_a_covariate_explains_is_no_claim():
    rng = np.random.default_rng(0)
    giver, step = rng.integers(0, 4, 1200), rng.integers(1, 4, 1200)
    table = pd.DataFrame({"player": NAMES[giver], "to": NAMES[(giver + step) % 4]})
    table["watched"] = 1 * (rng.random(1200) < np.where(table.to == "Ben", 0.9, 0.1))
    table["choice"] = 1 * (3 * table.watched - 1.5 + rng.logistic(size=1200) > 0)
    define = ["self=-action", "other=action"]
    choices = read_choices(table, columns=TO, actions=[0, 1], define=define)
    plain, adjusted = (
        make_estimator(spec).fit(choices).result_ for spec in ("logit", "logit:covariates=watched")
    )
    assert [each.player for each in plain.popularity if each.effect > 0] == ["Ben"]
    assert not plain.findings
    assert not adjusted.findings
    assert not adjusted.popularity
    assert "watched" in adjusted.adjusted_for


def test_a_few_splits_for_each_pair_give_the_parts_of_a_weight():
    """In these data a site's precision turns negative in one direction, unless it is held."""
    choices, spec, truth, _ = table_coverage.splits(np.random.default_rng(1000))
    found = make_estimator(f"logit:prior=population,{spec}").fit(choices).result_.parameters
    for name, value in truth.items():
        assert abs(found[name].estimate - value) < 3 * found[name].se, name


def test_one_gift_for_each_pair_gives_their_covariance_and_leaves_its_parts_unknown():
    choices, spec, truth, _ = table_coverage.gifts(np.random.default_rng(1000))
    fit = make_estimator(f"logit:prior=population,{spec}").fit(choices).result_
    assert np.isnan([fit.parameters["sd(pair)"], fit.parameters["reciprocity"]]).all()
    assert fit.details["population"]["other"]["sd"] is None
    assert "sd(pair) and reciprocity are unknown" in fit.summary()
    estimate, error = fit.parameters["cov(pair)"]
    assert abs(estimate - truth["cov(pair)"]) < 1.96 * error


def test_rare_gifts_do_not_make_the_spreads_grow_for_ever(data):
    choices = hierarchy.read_village(pd.read_csv(data / "lab" / "village-pairs.csv"))
    spec = f"logit:prior=population,{hierarchy.COVARIATES}"
    fit = make_estimator(spec).fit(choices).estimate_
    assert not fit.warnings
    assert fit.parameters["other"].estimate == pytest.approx(-7.5, abs=0.5)


def newcomers_row(choices):
    fitted = make_estimator("logit:prior=population").fit(choices)
    at = fitted.players_.index("New")
    known = ~np.isnan(fitted.orientation_[at])
    return fitted.low_[at, known], fitted.high_[at, known]


@pytest.mark.parametrize("votes", [1, 60])
def test_a_weight_is_sure_only_after_many_votes_however_popular_the_candidate(votes):
    rng, appeal = np.random.default_rng(0), np.linspace(-2, 2, len(NAMES))
    rows = []
    for _ in range(300):
        voter, *pair = rng.permutation(len(NAMES))[:3]
        winner = pair[np.argmax(appeal[pair] + rng.gumbel(size=2))]
        rows += [(NAMES[voter], NAMES[each], int(each == winner)) for each in pair]
    for vote in range(votes):
        rows += [("New", "Hal", int(vote % 6 < 5)), ("New", "Ann", int(vote % 6 == 5))]
    table = pd.DataFrame(rows, columns=["player", "to", "chosen"])
    table = table.assign(decision=table.index // 2, other=1)
    table["self"] = 0
    low, high = newcomers_row(read_choices(table, columns=TO))
    assert ((low < 0) & (high > 0)).tolist() == [votes == 1] * 2


@pytest.mark.parametrize("gain", ["action", "2*action"])
def test_one_gift_gives_a_wide_interval_however_generous_the_rest(gain):
    rng = np.random.default_rng(0)
    rows = [(a, b, int(rng.random() < 0.9)) for a in NAMES for b in NAMES.repeat(4) if a != b]
    table = pd.DataFrame([*rows, ("New", "Hal", 1)], columns=["player", "to", "choice"])
    define = ["self=-action", f"other={gain}"]
    low, high = newcomers_row(read_choices(table, columns=TO, actions=[0, 1], define=define))
    assert low.max() < -0.7 < 0.7 < high.min()
