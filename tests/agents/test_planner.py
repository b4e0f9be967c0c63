import numpy as np
import pytest

import socialpref as sp
from tests.toys import Nim

GAME = "quoridor:evaluation=lead"
# Seat 0 can settle for second place, or let seat 1 choose between giving it the game and taking it.
TRUST = {"player": 0, "children": [[1, 1, 2], {"player": 1, "children": [[9, 0, 0], [0, 9, 0]]}]}


def line_up(planner, depth):
    return [planner, *(f"{kind}:depth={depth}" for kind in ("maxn", "social", "social"))]


@pytest.mark.parametrize(("row", "move"), [([0, 1, 0], "0"), ([1, 0, 0], "1")])
def test_it_trusts_only_a_player_who_wishes_it_well(row, move):
    planner = sp.make_agent("planner", matrix=[[1, 0, 0], row, [0, 0, 1]])
    assert planner.choose(sp.make_game("tree", root=TRUST).start()) == move


def test_it_predicts_that_a_two_ply_player_sees_the_reply():
    # Seat 1's first option looks best at a glance, but seat 2 then takes everything.
    trap = {"player": 2, "scores": [0, 9, 0], "children": [[0, 0, 9]]}
    root = {"player": 0, "children": [[2, 0, 3], {"player": 1, "children": [trap, [9, 5, 0]]}]}
    state = sp.make_game("tree", root=root).start()
    moves = [sp.make_agent("planner:belief=selfish", model_depth=d).choose(state) for d in (1, 2)]
    assert moves == ["0", "1"]


@pytest.mark.parametrize(("goal", "move"), [("win", "0"), ("score", "1")])
def test_it_plays_for_the_win_or_for_the_score(goal, move):
    state = sp.make_game("tree", root={"player": 0, "children": [[2, 1], [8, 9]]}).start()
    assert sp.make_agent("planner:belief=selfish", goal=goal).choose(state) == move


def test_a_small_budget_already_beats_one_ply_players():
    result = sp.play(GAME, line_up("planner:belief=true,nodes=300000", 1), 16)
    assert result.standings[0].wins >= 11


def test_its_budget_is_counted_in_work_so_results_repeat():
    state = sp.make_game(GAME).start()
    first, second = (sp.make_agent("planner:nodes=200000").analyse(state) for _ in range(2))
    assert (first.move, first.nodes) == (second.move, second.nodes)
    assert 150_000 < first.nodes < 201_000


@pytest.mark.parametrize("budget", ["nodes=1", "seconds=0", "nodes=3000"])
@pytest.mark.parametrize(
    "game", ["hearts:cards=4", "spades:cards=3", "chinese-checkers", "pig", "bridge", Nim], ids=str
)
def test_it_moves_legally_in_every_game_on_any_budget(game, budget):
    state = sp.make_game(game).start()
    assert sp.make_agent(f"planner:{budget}").choose(state) in state.moves()


def test_it_cannot_peek_at_hidden_cards():
    state = sp.make_game("hearts:passing=none,cards=6").start(seed=1)
    state = state.play(state.moves()[0])
    states = [state, *(state.sample_hidden(state.mover, seed) for seed in range(3))]
    found = [sp.make_agent("planner:nodes=3000").analyse(each) for each in states]
    assert len({each.words.tobytes() for each in states}) == 4
    assert len({(each.move, each.value.tobytes()) for each in found}) == 1
    assert np.isfinite(found[0].value).all()


@pytest.mark.verify
@pytest.mark.parametrize(("depth", "target"), [(1, 0.85), (2, 0.70)])
def test_knowing_nothing_it_wins_most_games(depth, target):
    result = sp.play(GAME, line_up("planner:belief=bayes", depth), 400, jobs=None)
    assert result.standings[0].rate >= target
