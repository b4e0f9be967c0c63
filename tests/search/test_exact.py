"""Every way of searching gives the move and the whole vector of a plain Python search."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import socialpref as sp
from socialpref.games.tree import Tree
from socialpref.orientation import paranoid
from socialpref.search.sos import Shortcuts, Sos
from socialpref.search.ties import Players
from tests.search.helpers import (
    MATRICES,
    ListedTree,
    answer,
    branch,
    every_move,
    plies_to_win,
    position,
    python_sos,
    random_matrix,
    tree_problems,
)

RULES = ["auto", "immediate", "shallow", "last-branch", "speculative"]
SHORTCUTS = [
    {"pruning": rule, "bounds": bounds, "ordering": ordering, "table": 0.01}
    for rule, (bounds, ordering) in product(
        RULES, [("fixed", "game"), ("banked", "history"), ("outcomes", "game"), ("auto", "history")]
    )
]


def check_tree(problem, **ties):
    state, matrix, depth = problem
    epsilon = 0 if ties else None
    expected = python_sos(state, matrix, depth, state.mover, epsilon)
    plain = answer(state, "sos", matrix=matrix, depth=depth, pruning="none", **ties)
    if plain != expected:  # The one tie that need not go to the first move
        seat, (move, value) = state.mover, plain
        assert move != expected[0]
        assert plies_to_win(state.play(move), seat) is not None
        assert matrix[seat] @ value >= matrix[seat] @ expected[1] - 1e-9
    for shortcuts in SHORTCUTS:
        found = answer(state, "sos", matrix=matrix, depth=depth, **shortcuts, **ties)
        assert found == plain, shortcuts


@settings(max_examples=70)
@given(tree_problems())
def test_every_rule_agrees_on_random_trees(problem):
    check_tree(problem)


@settings(max_examples=30)
@given(tree_problems())
def test_every_rule_agrees_when_ties_go_against_the_root(problem):
    check_tree(problem, ties="against-root")


@pytest.mark.verify
@settings(max_examples=2500)
@given(tree_problems())
def test_every_rule_agrees_on_thousands_of_trees(problem):
    check_tree(problem)


@settings(max_examples=30)
@given(tree_problems())
def test_ties_within_epsilon(problem):
    state, matrix, depth = problem
    expected = python_sos(state, matrix, depth, state.mover, 1.0)
    assert answer(state, "sos:epsilon=1", matrix=matrix, depth=depth) == expected


@settings(max_examples=30)
@given(tree_problems())
def test_every_move_gets_its_exact_value_on_request(problem):
    state, matrix, depth = problem
    method = Sos(state.game, Players(matrix.astype(float), state.mover), Shortcuts())
    analysis = every_move(state, method, depth)
    for move, value in zip(analysis.moves(), analysis.values, strict=True):
        assert value.tolist() == python_sos(state.play(move), matrix, depth - 1)[1]


@pytest.mark.parametrize("seed", range(4))
def test_quoridor_agrees_with_python(seed):
    matrix = random_matrix(np.random.default_rng(seed), 4, "uniform")
    for game, depth in [("quoridor:size=5,walls=2", 2), ("quoridor:size=4,walls=1", 3)]:
        state = position(game, 2 + seed, seed)
        expected = python_sos(state, matrix, depth)
        assert answer(state, "sos:pruning=none", matrix=matrix, depth=depth) == expected


GAMES = [
    ("quoridor:size=5,walls=2", 3, 4),
    ("quoridor:size=5,players=2,walls=3,evaluation=lead", 3, 4),
    ("chinese-checkers:pieces=6", 9, 3),
    ("pig:players=3,target=12", 4, 6),
    ("hearts:hands=open,cards=4,passing=none", 1, 16),
    ("hearts:hands=open,players=3,cards=6,moon=false,playouts=3", 7, 6),
    ("spades:hands=open,players=3,cards=5", 0, 15),
    ("spades:hands=open,cards=4,objective=points,target=50", 1, 16),
    ("bridge:hands=open,cards=4", 2, 16),
    ("bridge:hands=open,cards=6,playouts=3", 2, 6),
]


@pytest.mark.parametrize(("spec", "moves", "depth"), GAMES)
def test_every_rule_agrees_on_real_positions(spec, moves, depth):
    game = sp.make_game(spec)
    for seed, kind in enumerate(MATRICES):
        state = position(game, moves + seed, seed)
        options = {"matrix": random_matrix(np.random.default_rng(seed), game.players, kind)}
        expected = answer(state, "sos:pruning=none", depth=depth, **options)
        for shortcuts in [{}, {"threads": 2}, {"nodes": 10**9}, *SHORTCUTS[1::3]]:
            assert answer(state, "sos", depth=depth, **options, **shortcuts) == expected, shortcuts


@pytest.mark.parametrize("agent", ["maxn", "paranoid"])
def test_a_table_kept_from_move_to_move_changes_nothing(agent):
    for spec, depth in [
        ("quoridor:size=4,walls=1,max_moves=16", 4),
        ("bridge:hands=open,cards=4", 16),
    ]:
        game = sp.make_game(spec)
        seats = [sp.make_agent(agent, depth=depth) for _ in range(game.players)]
        state = game.start()
        while not state.is_over:
            found = seats[state.mover].analyse(state)
            expected = answer(state, agent, depth=depth, pruning="none")
            assert (found.move, found.value.tolist()) == expected
            state = state.play(found.move)


def test_maxn_takes_the_branch_and_paranoid_the_leaf():
    state = Tree(root=branch(0, [2, 0, 0], branch(1, [3, 5, 0], [0, 1, 9]))).start()
    assert answer(state, "maxn") == ("1", [3, 5, 0])
    assert answer(state, "paranoid") == ("0", [2, 0, 0])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("hidden", "value"), [([0, 7, 3], [5, 4, 1]), ([0, 0, 10], [6, 4, 0])])
def test_a_leaf_that_deep_pruning_would_miss_is_read(rule, hidden, value):
    root = branch(0, [5, 4, 1], branch(1, [3, 3, 4], branch(2, [4, 4, 2], hidden), [6, 4, 0]))
    assert answer(ListedTree(root=root).start(), "maxn:depth=3", pruning=rule)[1] == value


@pytest.mark.parametrize(("rule", "leaves"), [("shallow", 4), ("last-branch", 3)])
def test_last_branch_pruning_skips_that_leaf_on_the_last_branch(rule, leaves):
    root = branch(0, [5, 4, 1], branch(1, [3, 3, 4], branch(2, [4, 4, 2], [0, 0, 10])))
    agent = sp.make_agent("maxn:depth=4,bounds=banked", pruning=rule)
    wide = branch(0, root, [10, 0, 0], [0, 10, 0])  # So that the bounds say no more than the sum
    assert agent.analyse(ListedTree(root=wide).start().play("0")).nodes == leaves + 2


@pytest.mark.parametrize("agent", ["maxn", "paranoid"])
@pytest.mark.parametrize("seed", range(3))
def test_merging_searches_the_first_of_the_moves_that_score_alike(agent, seed):
    def firsts(state):
        moves, scores = state.options()
        return [moves[index] for index in sorted(np.unique(scores, axis=0, return_index=True)[1])]

    state = position("quoridor:size=5,walls=2", 2 + seed, seed)
    matrix = np.eye(4) if agent == "maxn" else paranoid(4, state.mover)
    expected = python_sos(state, matrix, 3, moves_of=firsts)
    for pruning in ("none", "auto", "speculative"):
        assert answer(state, agent, depth=3, merge=True, pruning=pruning) == expected
