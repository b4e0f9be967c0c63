import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, logsumexp

import socialpref as sp
from socialpref.inference import Choices, ConditionalLogit
from socialpref.inference.model import design
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.model import Model
from socialpref.inference.results.rows import normal_row
from socialpref.inference.solvers import covariance
from socialpref.orientation import angle, unit
from tests.inference.simulations import (
    NAMES,
    angles,
    covered,
    league,
    planted,
    rechosen,
    repeated,
    reseated,
)


def fitted(choices, **keys):
    return ConditionalLogit(**keys).fit(choices).result_


def simulated(rng, decisions=300, options=3, theta=(1.0, -0.5)):
    values = rng.standard_normal((decisions, options, len(theta)))
    return values, (values @ theta + rng.gumbel(size=(decisions, options))).argmax(axis=1)


def test_ragged_decisions_are_read_as_they_are():
    values = np.random.default_rng(0).standard_normal((13, 2))
    choices = Choices.from_arrays(values, [3, 0, 2, 0], sizes=[4, 3, 5, 1])
    assert Design.of(Model().matrix(choices)).derivatives(np.zeros(2)).loglik == pytest.approx(
        -math.log(60)
    )
    assert fitted(choices).decisions == 3


@pytest.mark.parametrize("scale", [0.3, 3, 300])
@pytest.mark.parametrize("slips", [False, True])
def test_derivatives_agree_with_plain_arithmetic(scale, slips):
    choices = league()[:60]
    problem = Design.of(Model(slip="auto" if slips else 0).matrix(choices))
    theta = np.array([scale, -0.5 * scale, 0.2 * scale, 0.1 * scale, -1.5])[: 4 + slips]

    def logs(theta):
        found = []
        for one in map(choices.__getitem__, range(len(choices))):
            utility = one.values @ (theta[:4] / problem.units)[one.parties[0]]
            soft = utility - logsumexp(utility, b=one.counts)
            slip = expit(theta[-1])
            found += [
                np.log((1 - slip) * np.exp(soft) + slip / one.counts.sum()) if slips else soft
            ]
        return np.concatenate(found)

    at, scores = problem.derivatives(theta), approx_fprime(theta, logs, 1e-6)
    assert at.loglik == pytest.approx(logs(theta)[choices.taken].sum(), rel=1e-11)
    np.testing.assert_allclose(
        problem.gather(at.gradients), scores[choices.taken].sum(0), atol=1e-2
    )
    fisher = scores.T * (choices.counts * np.exp(logs(theta))) @ scores
    np.testing.assert_allclose(problem.gather_matrix(at.informations), fisher, atol=1e-2)
    thetas, rates = (theta[:4] / problem.units)[choices.parties], np.full(60, slips * expit(-1.5))
    np.testing.assert_allclose(log_probabilities(choices, thetas, rates), logs(theta), atol=1e-9)


def test_large_payoffs_that_differ_by_one():
    choices = Choices.from_arrays([[[1000], [1001]]] * 4, [1, 1, 1, 0])
    assert fitted(choices, prior=None).parameters["0"] == pytest.approx((1.0986, 1.1547), abs=1e-4)


@pytest.mark.parametrize("prior", ["auto", "none"])
def test_separation_is_named_and_only_the_prior_keeps_it_finite(prior):
    choices = Choices.from_arrays([[[1000], [1001]]] * 4, [1] * 4)
    fit = fitted(choices, prior=prior)
    assert any("separation" in line and "prior" in line for line in fit.warnings)
    assert 1 < fit.parameters["0"].estimate < fitted(choices, prior=1000).parameters["0"].estimate


def test_separation_in_one_direction_is_named_too():
    values, chosen = simulated(np.random.default_rng(0))
    assert not fitted(Choices.from_arrays(values, chosen)).warnings
    bonus = np.zeros((*values.shape[:2], 1))
    bonus[np.arange(20), chosen[:20]] = 1
    fit = fitted(Choices.from_arrays(np.concatenate([values, bonus], axis=2), chosen))
    assert "separation" in fit.warnings[0]


def test_the_order_of_rows_and_the_type_of_ids_do_not_matter():
    rng = np.random.default_rng(1)
    values, chosen = simulated(rng)
    games, order = np.arange(300) // 10, rng.permutation(300)
    plain = fitted(Choices.from_arrays(values, chosen, games=games))
    labels = [f"game {game}" for game in games[order]]
    mixed = fitted(Choices.from_arrays(values[order, ::-1], 2 - chosen[order], games=labels))
    np.testing.assert_allclose([*mixed.parameters.values()], [*plain.parameters.values()])
    np.testing.assert_allclose(mixed.low, plain.low)


@pytest.mark.parametrize("prior", ["auto", "none"])
def test_a_constant_sum_leaves_only_differences(prior):
    rng = np.random.default_rng(2)
    values = rng.multinomial(26, [0.25] * 4, size=(500, 3))
    chosen = (values @ [0.6, 0.3, 0.1, 0.2] + rng.gumbel(size=(500, 3))).argmax(axis=1)
    fit = fitted(Choices.from_arrays(values, chosen), prior=prior)
    assert fit.centred
    assert not fit.warnings
    estimates, errors = np.array([*fit.parameters.values()]).T
    reduced = fitted(Choices.from_arrays(values[:, :, :3], chosen), prior=None)
    differences = [estimate for estimate, _ in reduced.parameters.values()]
    np.testing.assert_allclose(estimates[:3] - estimates[3], differences, atol=2e-3)
    assert estimates.sum() == pytest.approx(0, abs=1e-9)
    assert errors.max() < 0.1


def test_any_other_blind_direction_is_named():
    values, chosen = simulated(np.random.default_rng(3))
    doubled = np.concatenate([values, 2 * values[:, :, :1]], axis=2)
    [warning] = fitted(Choices.from_arrays(doubled, chosen, columns="abc")).warnings
    assert "(1, 0, -0.5) of (a, b, c) is unidentified" in warning


def test_a_payoff_that_never_differs_is_unknown_and_a_nan_is_placed():
    values, chosen = simulated(np.random.default_rng(4))
    values[:, :, 1] = np.arange(300)[:, None]
    fit = fitted(Choices.from_arrays(values, chosen, columns=["self", "other"]))
    assert np.isnan([*fit.parameters["other"], fit.matrix[0, 1], fit.low[0, 1]]).all()
    assert any("unknown" in line and "other" in line for line in fit.warnings)
    values[2, 1, 0] = np.nan
    with pytest.raises(sp.InputError, match="row 8 has nan for 'self'"):
        Choices.from_arrays(values, chosen, columns=["self", "other"])


def test_copying_moves_inside_their_game_leaves_clustered_errors():
    values, chosen = simulated(np.random.default_rng(5))
    once = Choices.from_arrays(values, chosen, games=np.arange(300) // 10)
    copied = once[np.arange(300).repeat(10)]
    before, after = (fitted(each).parameters["0"].se for each in (once, copied))
    assert after == pytest.approx(before, rel=0.01)
    assert fitted(copied, cluster="none").parameters["0"].se < before / 2


def test_clustered_errors_are_those_of_statsmodels():
    import statsmodels.api as sm

    values, chosen = simulated(np.random.default_rng(6), options=2)
    games = np.arange(300) // 6
    model = sm.Logit(chosen, values[:, 1] - values[:, 0])
    theirs = model.fit(disp=0, cov_type="cluster", cov_kwds={"groups": games})
    ours = fitted(Choices.from_arrays(values, chosen, games=games), prior=None)
    estimates, errors = np.array([*ours.parameters.values()]).T
    np.testing.assert_allclose(estimates, theirs.params, rtol=1e-6)
    np.testing.assert_allclose(errors * math.sqrt(299 / 298), theirs.bse, rtol=1e-4)


def test_forcing_too_few_clusters_is_said():
    values, chosen = simulated(np.random.default_rng(7))
    choices = Choices.from_arrays(values, chosen, games=np.arange(300) // 100)
    assert "too few games" in fitted(choices, cluster="game").warnings[0]
    np.testing.assert_allclose(fitted(choices).low, fitted(choices, cluster="none").low)


def test_travel_modes_as_xlogit_gives_them():
    from statsmodels.datasets import modechoice
    from xlogit import MultinomialLogit

    table = modechoice.load_pandas().data
    for mode, name in enumerate(("air", "train", "bus"), start=1):
        table[name] = (table["mode"] == mode) * 1.0
    table["air_income"] = table["air"] * table["hinc"]
    names = ["air", "train", "bus", "gc", "ttme", "air_income"]
    theirs = MultinomialLogit()
    theirs.fit(table[names], table["choice"], names, table["mode"], table["individual"], verbose=0)
    chosen = table["choice"].to_numpy().reshape(-1, 4).argmax(axis=1)
    ours = fitted(
        Choices.from_arrays(table[names].to_numpy().reshape(-1, 4, 6), chosen, columns=names),
        prior=None,
    )
    estimates, errors = np.array([*ours.parameters.values()]).T
    np.testing.assert_allclose(estimates, theirs.coeff_, rtol=1e-3)
    np.testing.assert_allclose(errors, theirs.stderr, rtol=1e-3)
    assert ours.loglik == pytest.approx(theirs.loglikelihood, abs=1e-4)


def test_the_shortcuts_for_a_large_table_do_not_show(monkeypatch):
    choices = Choices.from_arrays(*simulated(np.random.default_rng(8), 8000, 30))
    quick = fitted(choices, prior=None)
    monkeypatch.setattr("socialpref.inference.model.design._MANY_OPTIONS", math.inf)
    full = fitted(choices, prior=None)
    for name, (estimate, error) in full.parameters.items():
        assert quick.parameters[name].estimate == pytest.approx(estimate, abs=1e-5)
        assert quick.parameters[name].se == pytest.approx(error, rel=1e-3)
    assert quick.loglik == pytest.approx(full.loglik, abs=1e-4)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_unit_of_the_scores_does_not_matter(scale):
    choices = league()
    scaled = fitted(replace(choices, values=choices.values * scale))
    np.testing.assert_allclose(scaled.low, fitted(choices).low, atol=1e-6)


def test_planted_rows_and_their_team_are_found():
    fit = fitted(league())
    assert angles(fit).max() < 10
    assert {"Ann", "Cy"} in map(set, fit.teams)


def test_pooling_gives_one_weight_on_self_and_one_on_others():
    fit = fitted(planted(1.5 * np.eye(4) - 0.5, 20), pool=True)
    assert fit.parameters["other"].estimate / fit.parameters["self"].estimate == pytest.approx(
        -0.5, abs=0.1
    )
    assert angle(fit.rows(NAMES), 1.5 * np.eye(4) - 0.5).max() < 6


def test_intervals_are_the_quantiles_of_the_direction_when_errors_are_small():
    rng, mean = np.random.default_rng(9), np.array([3.0, -1.0, 2.0, 0.2])
    root = 0.01 * rng.standard_normal((4, 4))
    for centre in (False, True):
        row = normal_row(np.ones(4, bool), mean, root @ root.T, centre=centre)
        draws = unit(mean + rng.standard_normal((10**5, 4)) @ root.T, centre=centre)
        ends = np.quantile(draws, [0.025, 0.975], axis=0)
        np.testing.assert_allclose([row.low, row.high], ends, atol=5e-4)


def test_a_player_who_met_hundreds_gets_the_dense_answer(monkeypatch):
    rng = np.random.default_rng(10)
    choices = reseated(repeated(league(), 8), 700, rng, hub=True)
    thetas = rng.uniform(-2, 2, (700, 700))
    choices = rechosen(choices, thetas, rng)
    choices = choices[choices.player == 0]
    sparse = fitted(choices, cluster="none", slip="none")
    assert len(sparse.pairs.weight) > design.MOST_DENSE
    for module in (design, covariance):
        monkeypatch.setattr(module, "MOST_DENSE", 10**4)
    dense = fitted(choices, cluster="none", slip="none")
    np.testing.assert_allclose(sparse.pairs.weight, dense.pairs.weight, atol=1e-6)
    widths = [fit.pairs.high - fit.pairs.low for fit in (sparse, dense)]
    assert np.nanmax(np.abs(widths[0] / widths[1] - 1)) < 0.15
    assert covered(sparse, thetas).mean() > 0.9
