from itertools import product

import numpy as np
import pytest
from scipy.special import expit, softmax

import socialpref as sp
from socialpref.inference import Bayes, Choices, ConditionalLogit
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.lookahead import lookahead_trees
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.particle_kernels import log_likelihoods
from socialpref.inference.model.priors import LOG_PRECISION, LOGIT_SLIP, Normal
from socialpref.inference.solvers.particle_set import ParticleSet
from socialpref.orientation import angle, unit
from tests.inference.simulations import (
    NAMES,
    QUORIDOR,
    ROWS,
    angles,
    covered,
    in_order,
    league,
    planted,
    rechosen,
    repeated,
    reseated,
    strangers,
)


def test_the_vectorised_likelihood_is_the_plain_one():
    choices, rng = league()[:60], np.random.default_rng(0)
    thetas = rng.standard_normal((4, 9)) * np.logspace(-1, 3, 9)
    slips = rng.uniform(0.01, 0.5, 9)
    menus = MenuGaps.plain(choices, np.arange(60), choices.parties, np.ones(4))
    plain = [
        log_probabilities(choices, theta[choices.parties], np.full(60, slip))[choices.taken].sum()
        for theta, slip in zip(thetas.T, slips, strict=True)
    ]
    found = log_likelihoods(menus, thetas.astype(np.float32), slips.astype(np.float32))
    np.testing.assert_allclose(found, plain, atol=5e-3)


@pytest.mark.parametrize("batch", [1, 40])
def test_the_particles_agree_with_plain_importance_sampling(batch):
    rng = np.random.default_rng(1)
    values = rng.standard_normal((40, 3, 3))
    chosen = (values @ [1.5, -1, 0.3] + rng.gumbel(size=(40, 3))).argmax(axis=1)
    choices = Choices.from_arrays(values, chosen, players=["a"] * 40, columns="abc")
    fits = [Bayes(seed=seed) for seed in range(4)]  # Their mean has less noise than any one.
    for bayes, first in product(fits, range(0, 40, batch)):
        bayes.partial_fit(choices[first : first + batch]).rows("abc")

    rows = unit(rng.standard_normal((200_000, 3)))
    typical = np.median(np.ptp(values[:batch], axis=1))
    precisions = np.exp(rng.normal(*LOG_PRECISION, (len(rows), 1))) / typical
    slips = expit(rng.normal(*LOGIT_SLIP, len(rows)))
    weights = np.ones(len(rows))
    for options, taken in zip(values, chosen, strict=True):
        weights *= (1 - slips) * softmax(precisions * rows @ options.T, 1)[:, taken] + slips / 3
    ends = np.quantile(rows, [0.025, 0.975], axis=0, weights=weights, method="inverted_cdf")
    row, *found = np.mean([(fit.orientation_[0], fit.low_[0], fit.high_[0]) for fit in fits], 0)
    assert angle(row, weights @ rows) < 2
    np.testing.assert_allclose(found, ends, atol=0.06)
    particles = [ParticleSet(Normal(np.zeros(3), np.full(3, np.inf)), np.eye(3), rng) for _ in fits]
    menus = MenuGaps.plain(choices, np.arange(40), choices.parties, np.full(3, typical))
    for each, first in product(particles, range(0, 40, batch)):
        each.extend(menus.part(first, first + batch))
    evidence = np.mean([each.log_evidence for each in particles])
    assert evidence == pytest.approx(np.log(weights.mean()), abs=0.4)


@pytest.mark.parametrize(
    ("game", "depth"),
    [(QUORIDOR, 2), ("pig:players=4", 2), ("spades:hands=open,cards=4", 2), ("pig:players=4", 3)],
)
def test_looking_ahead_finds_what_the_players_search_did(game, depth):
    [record] = planted(ROWS, 1, f"depth={depth}", game)
    choices, matrix = Choices.from_logs([record]), np.array(record.orientations)[:, :4]
    found = lookahead_trees(choices, np.arange(len(choices)), depth)
    for tree, seat, moves in zip(
        found, choices.own, np.add.reduceat(choices.counts, choices.starts[:-1]), strict=True
    ):
        utility = tree.values(matrix[None])[0] @ matrix[seat]
        assert utility[tree.chosen] == pytest.approx(utility.max())
        assert tree.counts.sum() == moves


def test_noise_of_both_kinds_is_inferred():
    rng, choices = np.random.default_rng(2), league()
    thetas = 6 * unit(rng.standard_normal((4, 4)))
    fit = Bayes(depth=1).fit(rechosen(choices, thetas, rng, slip=0.25)).result_
    assert np.median(fit.traits["slip"]) == pytest.approx(0.25, abs=0.05)
    assert np.median(fit.traits["precision"]) == pytest.approx(6, rel=0.25)
    assert angle(fit.matrix, thetas).mean() < 8


def test_a_greedy_player_is_seen_to_be_greedy():
    bayes = Bayes().fit(planted(ROWS, 3, "depth=1"))
    models = bayes.sample(NAMES, 200, np.random.default_rng(0))
    assert np.median(models.precision) > 30
    assert np.median(models.slip) < 0.03
    assert angles(bayes.result_).mean() < 20


def test_each_players_depth_is_worked_out():
    agents = [
        sp.make_agent(
            f"sos:belief=true,noise=0.1,depth={depth},name={name}",
            row=dict(zip(NAMES, row, strict=True)),
        )
        for name, row, depth in zip(NAMES, ROWS.tolist(), (2, 1, 1, 2), strict=True)
    ]
    records = sp.play(QUORIDOR, agents, games=7, seed=1).records
    bayes, shallow = Bayes().fit(records[:6]), Bayes(depth=1).fit(records[:6])
    depths = dict(zip(bayes.players_, bayes.result_.traits["depth"], strict=True))
    assert [depths[name] for name in NAMES] == pytest.approx([2, 1, 1, 2], abs=0.05)
    assert bayes.sample(NAMES, 9, np.random.default_rng(0)).depth[0].tolist() == [2, 1, 1, 2]
    assert bayes.score(records[6:]) > shallow.score(records[6:])


def test_the_logit_gains_from_the_right_depth():
    choices = league(16, "depth=2,precision=4")
    errors = [angles(ConditionalLogit(depth=depth).fit(choices).result_).mean() for depth in (1, 2)]
    assert errors[1] < min(errors[0], 7)


def test_one_game_says_much_more_to_bayes_than_to_delta():
    records = strangers(8, "depth=2,noise=0.1")

    def error(spec):
        fits = (sp.make_estimator(spec).fit([each]).orientation_ for each in records)
        return np.mean(
            [angle(fit, each.orientations) for fit, each in zip(fits, records, strict=True)]
        )

    assert error("bayes") < 36 < error("delta")


def test_priors(tmp_path):
    rng, few = np.random.default_rng(0), league()[:8]
    uniform, selfish = (
        Bayes(prior=prior).sample(NAMES, 900, rng) for prior in ("uniform", "selfish")
    )
    assert np.abs(uniform.rows.mean(axis=0)).max() < 0.1
    assert selfish.rows.mean(axis=0).diagonal().min() > 0.5

    earlier = ConditionalLogit().fit(league()[8:]).result_
    earlier.save(tmp_path / "fit.json")
    for prior in (earlier, str(tmp_path / "fit.json")):
        bayes = Bayes(prior=prior)
        assert angle(bayes.sample(NAMES, 50, rng).rows, in_order(earlier)).mean() < 10
        assert angles(bayes.fit(few).result_).max() < 12 < angles(Bayes().fit(few).result_).min()
    with pytest.raises(sp.InputError, match="evaluation=lead"):
        bayes.fit(planted(ROWS, 1, game="quoridor:evaluation=lead,max_moves=4"))


def test_a_newcomer_does_not_wipe_out_what_was_learned():
    bayes = Bayes(depth=1).fit(league()[:800])
    before = bayes.rows(NAMES)
    bayes.partial_fit([sp.GameRecord("quoridor", ["e2"], players=["Ann", "Ben", "Cy", "Zoe"])])
    assert angle(bayes.rows(NAMES), before).max() < 4
    assert np.isnan(bayes.orientation_[bayes.players_.index("Ben"), -1])


def test_a_league_of_many_names():
    rng = np.random.default_rng(3)
    thetas = rng.uniform(-3, 3, (30, 30))
    choices = rechosen(reseated(repeated(league(), 8), 30, rng), thetas, rng, slip=0.1)
    bayes = Bayes(depth=1).fit(choices)
    fit, plain = bayes.result_, ConditionalLogit(slip="none").fit(choices).result_
    assert angle(fit.matrix, thetas).mean() < angle(plain.matrix, thetas).mean()
    assert 0.9 < covered(fit, thetas).mean() < 0.99
    assert np.median(fit.traits["slip"]) == pytest.approx(0.1, abs=0.04)
    assert angle(bayes.rows(fit.players[:4]), thetas[:4, :4]).mean() < 35


def test_depth_in_a_league_of_many_names():
    rng = np.random.default_rng(4)
    choices = reseated(
        Choices.from_logs(planted(2 * np.eye(4) - 1, 12, "depth=1,noise=0.1")), 14, rng
    )
    fit = Bayes(drift="auto").fit(choices).result_
    assert np.nanmedian(fit.traits["depth"]) < 1.1
    assert any("changes are not followed" in line for line in fit.warnings)


def test_a_table_with_columns_of_very_different_sizes():
    rng, theta = np.random.default_rng(5), np.array([0.01, -5.0])
    values = rng.standard_normal((400, 3, 2)) * [100, 0.2]
    chosen = (values @ theta + rng.gumbel(size=(400, 3))).argmax(axis=1)
    choices = Choices.from_arrays(values, chosen)
    bayes = Bayes().fit(choices)
    assert bayes.orientation_[0, 0] / bayes.orientation_[0, 1] == pytest.approx(-0.002, rel=0.25)
    assert bayes.score(choices) == pytest.approx(
        ConditionalLogit().fit(choices).score(choices), abs=0.01
    )


def test_a_pooled_family_agrees_with_the_logit():
    rng = np.random.default_rng(6)
    values = rng.uniform(0, 10, (1500, 2, 2))
    lead = values[:, :, 0] - values[:, :, 1]
    utility = values[:, :, 0] - 0.6 * np.maximum(-lead, 0) - 0.25 * np.maximum(lead, 0)
    chosen = (utility + rng.gumbel(size=utility.shape)).argmax(axis=1)
    choices = Choices.from_arrays(
        values, chosen, players=np.arange(1500) % 5, columns=["self", "other"]
    )
    keys = {"pool": True, "utility": "fehr-schmidt"}
    bayes, logit = Bayes(**keys).fit(choices), ConditionalLogit(cluster="none", **keys).fit(choices)
    for name in ("alpha", "beta"):
        expected = logit.result_.parameters[name]
        assert bayes.result_.parameters[name].estimate == pytest.approx(expected.estimate, abs=0.02)
        assert bayes.result_.parameters[name].se == pytest.approx(expected.se, rel=0.3)
    assert bayes.score(choices) == pytest.approx(logit.score(choices), abs=0.01)
