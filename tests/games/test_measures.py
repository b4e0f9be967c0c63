"""Measures and controls, against positions worked out by hand."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.rules import calls
from socialpref.rules.jit import kernel
from socialpref.rules.measures import controls_of, measures_of, pair_measures_of
from tests.toys import Nim

DEAL = ["AT64.A64.J7.KJ96", "K982.Q93.AK8.AQ4", "Q5.T852.96543.73", "J73.KJ7.QT2.T852"]


def measures(state):
    return dict(zip(state.game.measure_names, measures_of(state).tolist(), strict=True))


def pairs(state):
    return dict(zip(state.game.pair_measure_names, pair_measures_of(state).tolist(), strict=True))


def controls(state, move):
    named = zip(state.game.control_names, controls_of(state, move), strict=True)
    return {name: value for name, value in named if value}


def test_quoridor():
    state = sp.make_game("quoridor").start().play("e2", "e2h")
    assert measures(state) == {
        "short_route": [-8, -8, -9, -8],
        "won": [0, 0, 0, 0],
        "walls_left": [5, 4, 5, 5],
        "advance": [-7, -8, -8, -8],
        "open_sides": [3, 3, 3, 3],
    }
    assert pairs(state)["distance"][0] == [0, 7, 7, 7]
    kinds = [controls(state, move) for move in ("e8", "d9", "a1v")]
    assert kinds == [{"forward": 1}, {}, {"wall": 1}]


def test_chinese_checkers():
    state = sp.make_game("chinese-checkers:evaluation=distance").start()
    assert measures(state)["best_move"] == [2, 2, 2]
    assert measures(state)["last_piece"] == [-16, -16, -16]
    assert {move[0] for move in state.moves() if controls(state, move) == {"hop": 1}} == {"c"}
    assert pairs(state)["contact"][0][1:] == [0, 0]


def test_pig():
    state = sp.make_game("pig").start().play("roll", "4", "hold", "roll", "6")
    assert (measures(state)["banked"], measures(state)["at_stake"]) == ([4, 0, 0], [0, 6, 0])
    assert [controls(state, move) for move in ("roll", "hold")] == [{"roll": 1}, {}]


def test_bridge():
    start = sp.make_game("bridge").start({"deal": DEAL, "contract": "4S", "declarer": "W"})
    assert controls(start, "HA") == {"lead_rank": 1, "lead_top_card": 1, "lead_length": 3}
    state = start.play("S4", "S8")
    assert measures(state)["banked"] == [3.25] * 4
    assert measures(state)["table"] == [3, 4, 3, 3]
    assert measures(state)["table_to_strongest"] == [3, 3, 4, 3]
    odds = np.subtract(measures(state)["table_by_odds"], 3)
    assert odds[2] == pytest.approx(0.8 * (1 - (1 - 13 / 50) ** 6))  # Six higher spades are out.
    assert (odds[0], odds.sum()) == (0, pytest.approx(1))
    assert measures(state)["top_cards"] == [2, 2, 0, 0]
    assert pairs(state)["winning_trick"][2] == [0, 1, 0, 0]
    assert pairs(state)["yet_to_play"][2] == [0, 0, 1, 1]
    assert controls(state, "SQ") == {"rank": 10 / 12, "takes_over": 1, "trump": 1}
    assert controls(state, "S5") == {
        "rank": 3 / 12,
        "lowest": 1,
        "trump": 1,
        "losing_trump_rank": 3 / 12,
    }


def test_a_pass_in_hearts_is_no_lead():
    state = sp.make_game("hearts").start({"deal": DEAL})
    assert controls(state, "HA") == {"pass_rank": 1, "pass_points": 1}


class DescribedNim(Nim):
    def measures(self, state):
        return {"stones": [state[0]] * 3, "to_move": np.arange(3) == state[1]}

    def pair_measures(self, state):
        return {"after": [[(other - seat) % 3 for other in range(3)] for seat in range(3)]}

    def controls(self, state, move):
        return {"odd": move % 2, "size": move}


@kernel
def describe(game, state, move, measured, paired, controlled):
    calls.measures(game, state, game.measure_count, measured)
    calls.pair_measures(game, state, paired)
    calls.controls(game, state, move, controlled)


@pytest.mark.parametrize("evaluated", [False, True])
def test_kernels_get_a_plain_class_s_measures(evaluated):
    game = sp.make_game(DescribedNim(9))
    if evaluated:
        game = sp.with_evaluation(game, lambda state: [0, 0, 0])
    assert (game.measure_names, game.control_names) == (("stones", "to_move"), ("odd", "size"))
    assert (game.cheap_measures, game.default_mix) == (2, None)
    state, out = game.start().play("2"), (np.empty((2, 3)), np.empty((1, 3, 3)), np.empty(2))
    with game.running():
        describe(game.kernels, state.words, state.code("3"), *out)
    assert out[0].tolist() == [[7, 7, 7], [0, 1, 0]]
    assert out[1][0, 1].tolist() == [2, 0, 1]
    assert out[2].tolist() == [1, 3]


def test_a_game_that_declares_nothing_writes_nothing():
    game = sp.make_game(Nim)
    state, out = game.start(), (np.ones((2, 3)), np.ones((1, 3, 3)), np.ones(2))
    describe(game.kernels, state.words, state.code("3"), *out)
    assert all(each.all() for each in out)
