import numpy as np
import pytest

from socialpref import make_game


def test_a_one_loses_the_stake_and_holding_banks_it():
    state = make_game("pig:evaluation=points").start()
    state = state.play("roll", "5", "roll", "4", "hold", "roll", "6", "roll", "1")
    assert (state.scores().tolist(), state.mover) == ([9, 0, 0], 2)


@pytest.mark.parametrize(("last", "best"), [("3", "roll"), ("5", "hold")])
def test_by_points_it_pays_to_hold_at_twenty(last, best):
    state = make_game("pig:evaluation=points").start()
    moves, scores = state.play("roll", "6", "roll", "6", "roll", "4", "roll", last).options()
    assert moves[scores[:, 0].argmax()] == best


@pytest.mark.parametrize("evaluation", ["points", "share"])
def test_a_die_in_the_air_is_worth_its_mean(evaluation):
    state = make_game("pig:target=10", evaluation=evaluation).start().play("roll", "6", "roll")
    assert state.scores() == pytest.approx(np.mean(state.options()[1], axis=0))


def test_any_seat_can_win():
    end = make_game("pig:target=5").start().play("hold", "hold", "roll", "6", "stop")
    assert (end.winners(), end.scores().tolist()) == ([2], [0, 0, 1])
