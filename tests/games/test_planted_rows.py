"""Each game's default evaluation lets inference see how a player weighs every other."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.orientation import angle

ROWS = np.array([[1, 0.6, -0.5, 0], [-0.7, 1, 0, 0.4], [0.3, -0.6, 1, -0.2], [0, 0.5, 0.5, 1]])
# The game, a precision that suits the size of its scores, and how many games to play.
CASES = [
    ("bridge:hands=open,playouts=8", 4, 200),
    ("hearts:hands=open,playouts=8", 1, 200),
    ("schafkopf:hands=open,playouts=8", 0.4, 400),
    ("spades:hands=open,playouts=8", 4, 200),
    ("spades:players=3,cards=7,hands=open,playouts=8", 4, 200),
    ("chinese-checkers:pieces=6", 2, 200),
    ("pig", 60, 100),
]


def mean_error(spec, precision, games, estimators):
    """For each estimator, the mean angle in degrees between its rows and the planted ones."""
    game = sp.make_game(spec)
    rows, names = ROWS[: game.players, : game.players], list("ABCD"[: game.players])
    agents = [
        sp.make_agent(
            "sos:depth=1", name=name, row=dict(zip(names, row, strict=True)), precision=precision
        )
        for name, row in zip(names, rows, strict=True)
    ]
    records = sp.play(game, agents, games=games, seed=1).records
    errors = {}
    for estimator in estimators:
        fit = sp.make_estimator(estimator).fit(records)
        order = np.argsort(fit.players_)
        found = angle(fit.orientation_[np.ix_(order, order)], rows, centre=fit.result_.centred)
        errors[estimator] = round(float(found.mean()), 1)
    print(spec, errors)
    return errors


@pytest.mark.parametrize(("spec", "precision", "games"), CASES)
def test_logit_comes_close_from_a_few_games(spec, precision, games):
    assert mean_error(spec, precision, games // 4, ["logit"])["logit"] < 15


@pytest.mark.verify
@pytest.mark.parametrize(("spec", "precision", "games"), CASES)
def test_every_estimator_of_rows_recovers_them(spec, precision, games):
    errors = mean_error(spec, precision, games, ["logit", "bayes:depth=1", "ridge", "pairwise"])
    assert errors.pop("ridge") < 25  # Least squares stays biased for players who choose by logit.
    assert max(errors.values()) < 10
