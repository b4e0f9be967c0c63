"""The default prior of a league: learned from a sample, with heavy tails."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import make_estimator, read_choices
from socialpref.inference.solvers.hierarchy import relations
from socialpref.inference.solvers.hierarchy.heavy_tails import Exceptions
from socialpref.inference.solvers.hierarchy.network_sample import Budget, sample_of
from socialpref.orientation import angle, unit

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

PLAYERS, MOVES = 40, 10


def tables(rng, games, players=PLAYERS):
    return rng.random((games, players)).argsort()[:, :3]


def play(weights, seated, rng, habit=0.0):
    """At each table of three, a move pays the mover and one rival, and may be showy."""
    turns = np.vstack([np.roll(seated, shift, axis=1) for shift in range(3)]).repeat(MOVES, axis=0)
    movers, targets = turns[:, :1], turns[:, [1, 1, 2, 2]]
    mine, theirs = rng.integers(0, 5, targets.shape), rng.integers(-3, 4, targets.shape)
    showy = rng.integers(0, 2, targets.shape)
    utility = mine + theirs * weights[movers, targets] + rng.gumbel(size=targets.shape)
    utility += showy * np.broadcast_to(habit, len(weights))[movers]
    table = {
        "game": np.tile(np.arange(len(seated)), 3).repeat(MOVES * 4),
        "decision": np.arange(len(turns)).repeat(4),
        "player": movers.repeat(4).astype(str),
        "to": targets.ravel().astype(str),
        "self": mine.ravel(),
        "other": theirs.ravel(),
        "showy": showy.ravel(),
        "chosen": 1 * (utility == utility.max(axis=1, keepdims=True)).ravel(),
    }
    return read_choices(pd.DataFrame(table), columns={"partner": "to"})


@cache
def league(kind):
    """Players 0 and 1 are allies who met in 10 more games. Most other pairs met once or never."""
    rng = np.random.default_rng(0)
    weights = np.zeros((PLAYERS, PLAYERS))
    if kind == "spiteful":
        weights -= rng.uniform(0, 0.8, (PLAYERS, 1))
    if kind == "one altruist":
        weights[2] = 0.8
    weights[0, 1] = weights[1, 0] = 1
    np.fill_diagonal(weights, 1)
    together = np.column_stack([np.zeros(10, int), np.ones(10, int), np.arange(2, 12)])
    return weights, play(weights, np.vstack([tables(rng, 300), together]), rng)


def fitted(choices, spec="logit"):
    """The rows, and the ends of their intervals, with the players in the order of their numbers."""
    fit = make_estimator(spec).fit(choices).estimate_
    order = np.argsort([int(name) for name in fit.players])
    return [each[np.ix_(order, order)] for each in (fit.matrix, fit.low, fit.high)]


def check_recovery(kind, most_degrees):
    weights, choices = league(kind)
    rows, low, high = fitted(choices)
    is_known = ~np.isnan(rows)
    truth = unit(np.where(is_known, weights, np.nan))
    assert angle(rows, truth).mean() < most_degrees
    is_covered = (low <= truth) & (truth <= high)
    assert min(is_covered[is_known].mean(), is_covered.diagonal().mean()) >= 0.92
    for ally, other in (0, 1), (1, 0):
        assert low[ally, other] > 0
        assert rows[ally, other] / rows[ally, ally] == pytest.approx(1, abs=0.35)
    return rows


@pytest.mark.parametrize("kind", ["selfish", "spiteful", "one altruist"])
def test_noise_is_shrunk_and_an_alliance_is_not(kind):
    rows = check_recovery(kind, most_degrees=10)
    if kind == "one altruist":
        assert np.nanmedian(rows[2]) / rows[2, 2] == pytest.approx(0.8, abs=0.2)


def test_the_weak_prior_leaves_the_noise_in():
    assert np.median(fitted(league("selfish")[1], "logit:prior=weak")[0].diagonal()) < 0.6


def test_players_outside_the_sample_are_fitted_as_well(monkeypatch):
    monkeypatch.setattr(relations, "_OPTIONS_FOR_A_PRIOR", 12_000)
    monkeypatch.setattr(f"{sample_of.__module__}._ENOUGH_CHOOSERS", 1)
    check_recovery("spiteful", most_degrees=12)


def test_a_row_too_long_to_eliminate_still_finds_its_own_level(monkeypatch):
    for module in "solvers.elimination", "solvers.covariance", "model.design":
        monkeypatch.setattr(f"socialpref.inference.{module}.MOST_DENSE", 5)
    monkeypatch.setattr("socialpref.inference.solvers.elimination._MOST_TO_ELIMINATE", 5)
    check_recovery("spiteful", most_degrees=10)


def test_iteration_gives_the_rows_that_elimination_does(monkeypatch):
    choices = league("spiteful")[1]
    rows, low, high = fitted(choices, "logit:cluster=none")
    for module in "solvers.elimination", "model.design":
        monkeypatch.setattr(f"socialpref.inference.{module}.MOST_DENSE", 5)
    monkeypatch.setattr("socialpref.inference.solvers.elimination._MOST_TO_ELIMINATE", 5)
    gaps = abs(np.array(fitted(choices, "logit:cluster=none")) - [rows, low, high]) / (high - low)
    assert 0 < np.nanmean(gaps) < 0.01


@pytest.mark.parametrize("budget", [Budget(4_000, 10**6), Budget(10**6, 200)])
def test_a_sample_keeps_to_its_budget_and_to_its_peoples_names(budget):
    matrix = make_estimator("logit:controls=showy").plan().model.matrix(league("selfish")[1])
    sample, people = sample_of(matrix, budget)
    cells = len(np.unique(np.column_stack([sample.player, sample.parties]), axis=0))
    assert 0.5 < max(len(sample.values) / budget.options, cells / budget.cells) <= 1
    assert sample.columns == (*np.array(matrix.players)[people], "showy")
    whole = {tuple(each) for each in np.column_stack([matrix.game, matrix.player])}
    assert {tuple(each) for each in np.column_stack([sample.game, people[sample.player]])} <= whole


def test_playing_more_sharply_in_some_games_is_no_feeling_toward_those_who_sat_there():
    rng, records = np.random.default_rng(0), []
    game = sp.make_game("quoridor", evaluation="lead", max_moves=100)
    for seed in range(100):
        names = rng.choice(20, 4, replace=False)
        agents = [f"sos:depth=1,name={at},precision={rng.uniform(0.4, 2):.2f}" for at in names]
        records += sp.play(game, agents, games=1, seed=seed).records
    rows = fitted(sp.Choices.from_logs(records))[0]
    assert angle(rows, np.eye(20)).mean() < 10


def test_a_few_players_are_each_fitted_alone():
    rng = np.random.default_rng(0)
    choices = play(np.eye(9), tables(rng, 20, players=9), rng)
    np.testing.assert_array_equal(fitted(choices), fitted(choices, "logit:prior=weak"))


def test_one_players_habit_stands_out_of_a_league_without_it():
    rng, habits = np.random.default_rng(0), 2.0 * (np.arange(PLAYERS) == 0)
    choices = play(np.eye(PLAYERS), tables(rng, 200), rng, habits)
    found = make_estimator("logit:controls=showy").fit(choices).estimate_.parameters
    estimates = np.array([found[f"{player}: showy"].estimate for player in range(PLAYERS)])
    assert estimates[0] == pytest.approx(2, abs=0.6)
    assert np.median(abs(estimates[1:])) < 0.1


def test_two_who_never_met_are_forecast_by_the_choosers_usual_weight():
    weights, choices = league("spiteful")
    estimator, rng = make_estimator("logit").fit(choices), np.random.default_rng(1)
    later = play(weights, tables(rng, 100), rng)
    numbers = np.array([int(name) for name in later.players])
    by_truth = weights[numbers[later.player, None], numbers[later.parties]]
    odds = np.exp(np.sum(later.values * by_truth.repeat(later.sizes, axis=0), axis=1))
    totals = np.add.reduceat(odds * later.counts, later.starts[:-1])
    assert estimator.score(later) > np.log(odds[later.taken] / totals).mean() - 0.02


@pytest.mark.parametrize("z", [0.5, 2.9, 3.5, 8])
def test_the_widened_normal_stands_for_the_exact_mixture(z):
    """An effect is seen with an error of 0.5. It is 0, or else has the weak prior."""
    seen, grid = 0.5 * z, np.linspace(-10, 10, 20_001)
    prior = 0.01 * np.exp(-(grid**2) / 50) / np.exp(-(grid**2) / 50).sum() + 0.99 * (grid == 0)
    prior[grid != 0] *= 0.9545  # The grid spans this much of the weak prior.
    posterior = prior * np.exp(-2 * (grid - seen) ** 2)
    posterior /= posterior.sum()
    found = Exceptions.of(np.array([4 * seen]), np.array([4.0]), np.zeros(1), 0.01)
    variance = found.extra()[0] / (1 + 4 * found.extra()[0])
    mean, margin = 4 * seen * variance, 1.96 * np.sqrt(variance + found.doubt()[0])
    assert mean == pytest.approx(grid @ posterior, abs=0.01)
    low, high = grid[np.searchsorted(posterior.cumsum(), [0.025, 0.975])]
    assert mean - margin - 0.01 <= low <= high <= mean + margin + 0.01
