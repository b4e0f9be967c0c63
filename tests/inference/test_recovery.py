"""How near the estimates come to rows that are known, and how often intervals hold them."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Bayes, Choices
from socialpref.orientation import angle, unit
from tests.inference.simulations import (
    ROWS,
    angles,
    covered,
    league,
    planted,
    rechosen,
    strangers,
)

SEED = 2718


def mean_of(label, values):
    margin = 1.96 * np.std(values) / np.sqrt(len(values))
    print(f"{label}: {np.mean(values):.1f} ± {margin:.1f}")
    return np.mean(values)


def one_game_fits(spec, records):
    return ((sp.make_estimator(spec).fit([each]).result_, each.orientations) for each in records)


def thirty_game_coverage(spec, fits):
    """Players who match the model choose anew in thirty games drawn from a larger log."""
    rng, choices, shares = np.random.default_rng(SEED), league(120), []
    for _ in range(fits):
        thetas = 3 * unit(rng.uniform(-1, 1, (4, 4)))
        some = choices[np.isin(choices.game, rng.choice(120, 30, replace=False))]
        fit = sp.make_estimator(spec).fit(rechosen(some, thetas, rng)).result_
        shares.append(100 * covered(fit, thetas).mean())
    return mean_of(f"{spec}, thirty games, % covered", shares)


def test_intervals_cover():
    assert 92 <= thirty_game_coverage("logit", 40) <= 98


@pytest.mark.verify
@pytest.mark.parametrize("spec", ["logit", "bayes:depth=1"])
def test_intervals_cover_from_thirty_games(spec):
    assert 92 <= thirty_game_coverage(spec, 500) <= 98


@pytest.mark.verify
@pytest.mark.parametrize(
    ("spec", "most"),
    [
        ("logit:slip=none", 99),
        ("bayes", 98),
        ("logit", 99.9),  # One game is nearly always separated, which must widen its intervals.
    ],
)
def test_intervals_cover_from_one_game(spec, most):
    precisions = 1, 2, 3, 5
    records = [
        each for b in precisions for each in strangers(125, f"depth=1,precision={b}", SEED + b)
    ]
    shares = [100 * covered(*each).mean() for each in one_game_fits(spec, records)]
    print("by precision:", np.reshape(shares, (len(precisions), -1)).mean(axis=1).round(1))
    assert 92 <= mean_of(f"{spec}, one game, % covered", shares) <= most


@pytest.mark.verify
def test_three_hundred_games_give_the_logit_each_row_within_three_degrees():
    choices = Choices.from_logs(planted(ROWS, 300, seed=SEED))
    found = {
        spec: angles(sp.make_estimator(spec).fit(choices).result_)
        for spec in ("logit", "delta:window=all")
    }
    print({spec: each.round(1) for spec, each in found.items()})
    assert found["logit"].max() < 3


@pytest.mark.verify
@pytest.mark.parametrize(("depth", "most"), [(1, 29), (2, 31)])
def test_one_game(depth, most):
    records = strangers(400, f"depth={depth},noise=0.1", SEED)
    for spec in ("delta", "logit", "bayes:depth=1", "bayes"):
        errors = [angle(fit.matrix, rows).mean() for fit, rows in one_game_fits(spec, records)]
        error = mean_of(f"{spec}, one game of {depth}-ply players, degrees", errors)
    assert error <= most


@pytest.mark.verify
def test_two_players_swap_allegiances():
    errors = []
    for run in range(6):
        rows = np.random.default_rng(SEED + run).uniform(-1, 1, (4, 4))
        swapped = rows[[1, 0, 2, 3]]
        later = planted(swapped, 20, "depth=1,noise=0.1", seed=SEED - run - 1)
        both = Choices.from_logs(planted(rows, 60, "depth=1,noise=0.1", seed=SEED + run) + later)
        fits = Bayes().fit(both), Bayes().fit(later), Bayes(drift="auto").fit(both)
        errors.append([angles(each.result_, swapped).mean() for each in fits])
    labels = "ignoring the change", "the last 20 games", "drift=auto"
    means = [mean_of(*each) for each in zip(labels, np.transpose(errors), strict=True)]
    assert means[-1] <= 12


GAMES = [
    ("quoridor:players=2,max_moves=80", 2, 3, 30),
    ("chinese-checkers:pieces=6,max_moves=90", 3, 3, 12),
    ("pig:players=3,target=40", 3, 100, 400),  # A move hardly tells the other two apart.
    ("hearts:hands=open,passing=none,cards=7,playouts=8", 4, 2, 100),
    ("spades:players=3,hands=open,cards=7,playouts=8", 3, 8, 150),
    ("bridge:hands=open,cards=7,playouts=8", 4, 8, 200),
]


@pytest.mark.verify
@pytest.mark.parametrize(("game", "players", "precision", "games"), GAMES)
def test_bayes_recovers_planted_rows_in_every_game_untold_of_depth(game, players, precision, games):
    rows = ROWS[:players, :players]
    choices = Choices.from_logs(planted(rows, games, f"depth=1,precision={precision}", game, SEED))
    fit = Bayes().fit(choices).result_
    found = angles(fit, rows)
    print(f"{game}: {found.round(1)} from {fit.decisions} decisions; depth {fit.traits['depth']}")
    assert found.max() < 15
