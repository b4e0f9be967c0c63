import itertools
import math

import numpy as np
import pytest

import socialpref as sp


def public_goods(given):
    return 3 - np.array(given) + 1.6 * sum(given) / len(given)


def battle(actions):
    return np.array([[(2, 1), (-1, 0)], [(0, -3), (1, 2)]][actions[0]][actions[1]])


def dilemma_in_pairs(actions):
    row = [[3, 0], [5, 1]]
    return np.array([sum(row[a][b] for b in actions) - row[a][a] for a in actions])


CASES = [
    ("matrix:preset=public-goods,endowment=3,players=3", public_goods),
    ("matrix:payoffs=(2 -1 / 0 1),column_payoffs=(1 0 / -3 2)", battle),
    ("matrix:players=4", dilemma_in_pairs),
]


@pytest.mark.parametrize(("spec", "payoffs"), CASES)
def test_scores_and_options_agree_with_plain_python(spec, payoffs):
    game, rng = sp.make_game(spec), np.random.default_rng(0)
    state, names = game.start(), game.start().moves()
    totals, weights = np.zeros(game.players), np.ones((game.players, len(names)))
    while not state.is_over:
        made = rng.integers(len(names), size=game.players).tolist()
        odds = weights / weights.sum(axis=1, keepdims=True)
        for seat, action in enumerate(made):
            expected = np.tile(totals, (len(names), 1))
            for joint in itertools.product(range(len(names)), repeat=game.players):
                chance = math.prod(odds[at, joint[at]] for at in range(game.players) if at != seat)
                expected[joint[seat]] += chance * payoffs(joint)
            assert state.options()[1] == pytest.approx(expected)
            state = state.play(names[action])
        totals += payoffs(made)
        weights[range(game.players), made] += 1
        assert state.scores() == pytest.approx(totals)


def test_samples_follow_what_the_other_has_played():
    state = sp.make_game("matrix").start().play(*"CCCDCD", "D")
    gains = [state.sample_hidden(1, seed).play("C").scores()[1] - 13 for seed in range(1000)]
    assert np.mean(np.array(gains) == 3) == pytest.approx(4 / 5, abs=0.04)


def test_a_log_is_fitted(tmp_path):
    agents = [
        "sos:depth=1,name=Ann,row=(self=1,Ben=1),noise=0.2",
        "maxn:depth=1,name=Ben,noise=0.2",
    ]
    choices = sp.Choices.from_logs(sp.play("matrix:rounds=20", agents, games=20).records)
    ann, ben = sp.make_estimator("logit").fit(choices).rows(["Ann", "Ben"])
    assert ann[1] > 0.3 > ben[0]
