"""The planner's models of players who pay back: learned from play, and followed in play-outs."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.agents.reactions import ReactionFilter
from socialpref.rules.meter import Meter
from socialpref.search.playouts import SCORES, Models, new_scratch, try_moves

# Helping costs 1 and gives 3, so a weight of a third on the other is enough.
DONATION = "matrix:payoffs=(2 -1 / 3 0),rounds={}"
TIT_FOR_TAT, GRIM = (1, 0, 1), (1, 0, 0)


def totals_after(move, rounds, rates, strength, fixed, standing):
    """Of one play-out in which seat 0 makes ``move`` and then defects, and seat 1 reacts."""
    game = sp.make_game(DONATION.format(rounds))
    state, outcomes = game.start(), np.zeros((1, SCORES + 2))
    models = Models(
        rows=np.array([[[1.0, 0], [fixed, 1]]]),
        precision=np.full((1, 2), np.inf),
        slip=np.zeros((1, 2)),
        depth=np.ones((1, 2), dtype=np.int64),
        strength=np.array([[0.0, strength]]),
        rates=np.array([[rates, rates]], dtype=np.float64),
        standings=np.array([[[0.0, 0], [standing, 0]]]),
    )
    with Meter(game, None, None).running() as meter:
        setting = models, 0, 0, np.zeros(2), 100, meter, outcomes
        try_moves(
            game.kernels, new_scratch(game), state.words, np.array([state.code(move)]), *setting
        )
    return outcomes[0, SCORES:]


@pytest.mark.parametrize(
    ("rates", "strength", "fixed", "standing", "gain"),
    [
        (TIT_FOR_TAT, 1, 0, 0, 2),  # Goodwill: it is helped in round 2, and only then.
        (GRIM, 1, 0.5, 0, 2),  # Revenge comes a round later.
        (GRIM, 1, 0.5, -1, -1),  # It is past forgiving.
        (TIT_FOR_TAT, 0, 0.5, 0, -1),  # It helps come what may.
    ],
)
def test_play_outs_foresee_goodwill_and_revenge(rates, strength, fixed, standing, gain):
    helped, refused = (totals_after(move, 4, rates, strength, fixed, standing) for move in "CD")
    assert helped[0] - refused[0] == gain


def learned_about(strategy, seat):
    """Draws of a player who met a random one, and the share of them that react."""
    state, rng = sp.make_game(DONATION.format(40)).start(), np.random.default_rng(0)
    learner, theirs = ReactionFilter(["a", "b"]), []
    while not state.is_over:
        moves = [strategy(theirs), "CD"[rng.random() < 0.3]]
        theirs.append(moves[1])
        for move in moves[::-1] if seat else moves:
            learner.learn(state, move)
            state = state.play(move)
    drawn = learner.sample(200, rng, me=1 - seat, deeper=np.full(2, 0.5))
    return np.mean(drawn.chosen[:, seat] & (drawn.strength[:, seat] > 0))


@pytest.mark.parametrize("seat", [0, 1])
def test_it_tells_who_reacts_whichever_seat_is_logged_first(seat):
    assert learned_about(lambda theirs: theirs[-1] if theirs else "D", seat) > 0.9
    assert learned_about(lambda _: "C", seat) < 0.1


@pytest.mark.verify
def test_foreseeing_revenge_wins_games_against_grudge_holders():
    agents = ["planner:nodes=500000", *["grudge:depth=1"] * 3]
    unaware = ["planner:nodes=500000,reactions=false"]
    result = sp.play("quoridor:evaluation=lead", agents, 12, instead=unaware)
    wins = {row.agent: row.wins for row in result.standings}
    assert wins[agents[0]] >= wins[unaware[0]] + 3
