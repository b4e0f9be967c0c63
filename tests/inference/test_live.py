import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices
from socialpref.inference.solvers.mode import Newton
from socialpref.orientation import angle
from tests.inference.simulations import NAMES, ROWS, planted


def watching(records, spec="logit"):
    """Yield an estimator after each move that it has been shown."""
    estimator = sp.make_estimator(spec)
    for index, record in enumerate(records):
        state = sp.make_game(record.game).start()
        for move in record.moves:
            yield estimator.partial_fit(
                Choices.from_move(state, move, record.players, game_index=index)
            )
            state = state.play(move)


@pytest.mark.parametrize(
    ("rows", "keys", "game", "spec"),
    [
        (ROWS, "depth=2,noise=0.2", "quoridor:max_moves=60", "logit"),
        (np.eye(4), "depth=1", "quoridor:max_moves=60", "logit"),
        (ROWS, "depth=1,precision=3", "quoridor:max_moves=60,evaluation=lead", "logit"),
        (ROWS, "depth=1,precision=3", "quoridor:max_moves=60", "logit:controls=none"),
        (ROWS, "depth=1,precision=3", "quoridor:max_moves=60", "logit:prior=1"),
    ],
)
def test_live_rows_are_those_of_the_whole_fit(rows, keys, game, spec):
    players, rng = ["Di", "a stranger", "Ann", "Ben"], np.random.default_rng(0)
    for moves, estimator in enumerate(watching(planted(rows, 5, keys, game), spec)):
        if moves % 23 == 1:
            live, drawn = estimator.rows(players), estimator.sample(players, 1, rng)
            np.testing.assert_allclose(live, estimator.estimate_.rows(players), atol=1e-6)
            whole = estimator.estimate_.sample(players, 1, rng)
            np.testing.assert_allclose(drawn.precision, whole.precision, rtol=1e-6)
            np.testing.assert_allclose(drawn.slip, whole.slip, rtol=1e-6)


def test_live_draws_close_in_on_the_rows_without_a_whole_fit(monkeypatch):
    monkeypatch.delattr(Newton, "solve")
    rng, errors = np.random.default_rng(0), []
    for moves, estimator in enumerate(watching(planted(ROWS, 12))):
        if moves in (20, 500):
            drawn = estimator.sample(NAMES, 200, rng).rows
            errors.append(angle(drawn, ROWS).mean())
            spread = angle(drawn, estimator.rows(NAMES)).mean()
            assert 0.5 < spread / errors[-1] < 1
    assert errors[1] < errors[0] / 2
