"""An agent that sees a sure win takes the quickest."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.games.tree import Tree
from tests.search.helpers import branch, plies_to_win, position, random_tree

AGENTS = [
    *(
        f"{name}:depth=7"
        for name in ("maxn", "paranoid", "brs", "mp-mix", "soft-maxn", "prob-maxn")
    ),
    *("maxn:nodes=200000", "mcts", "planner:belief=selfish,nodes=100000"),
]


@pytest.mark.parametrize("spec", AGENTS)
@pytest.mark.parametrize("evaluation", ["distance", "lead"])
@pytest.mark.parametrize(("moves", "plies"), [("c2 b5 c3 a5", 3), ("c2 b5 c3 a5 c4 b5", 1)])
def test_a_race_that_is_won_is_finished(spec, evaluation, moves, plies):
    game = sp.make_game(f"quoridor:players=2,size=5,walls=0,evaluation={evaluation}")
    state, agent = game.start().play(*moves.split()), sp.make_agent(spec)
    assert plies_to_win(state, 0) == plies
    for seed in range(4):
        agent.begin(game, 0, seed=seed)
        assert plies_to_win(state.play(agent.choose(state)), 0) == plies - 1


def test_a_pig_that_has_enough_holds():
    state = position("pig:target=6,players=2", 0).play("roll", "6")
    for spec in ("maxn:depth=6", "mcts", "planner:nodes=5000,belief=selfish"):
        assert sp.make_agent(spec).choose(state) == "hold"


@pytest.mark.parametrize(("later", "move"), [([1, 0], "1"), ([9, 5], "0")])
def test_where_scores_decide_a_better_score_is_worth_the_wait(later, move):
    state = Tree(root=branch(0, branch(1, later), [1, 0])).start()
    assert sp.make_agent("maxn").choose(state) == move


def test_a_player_who_wants_another_to_win_is_not_made_to_win():
    state = sp.make_game("quoridor:players=2,size=5,walls=0").start()
    state = state.play("c2", "b5", "c3", "b4", "c4", "b3")
    assert state.play("c5").winners() == [0]
    assert sp.make_agent("maxn:depth=4,row=0 1").choose(state) != "c5"


def test_on_random_trees_no_other_move_wins_sooner():
    def won_or_lost(node):
        if isinstance(node, list):
            return np.eye(2)[int(node[0] < node[1])].tolist()
        return {**node, "children": list(map(won_or_lost, node["children"]))}

    rng, mattered = np.random.default_rng(0), 0
    for _ in range(150):
        state = Tree(root=won_or_lost(random_tree(rng, 2, 5))).start()
        waits = {move: plies_to_win(state.play(move), state.mover) for move in state.moves()}
        if sure := [wait for wait in waits.values() if wait is not None]:
            assert waits[sp.make_agent("maxn:depth=9").choose(state)] == min(sure)
            mattered += sure[0] > min(sure)
    assert mattered > 5
