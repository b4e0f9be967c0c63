"""What pruning saves, and where it must not fire."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.errors import SpecError
from socialpref.games.tree import Tree
from socialpref.search.transpositions import new_table
from tests.search.helpers import ListedTree, answer, branch, position, random_tree


def analyse(state, spec, **options):
    return sp.make_agent(spec, **options).analyse(state)


def cuts(states, spec, kind):
    return sum(analyse(state, spec).statistics.get(kind, 0) for state in states)


def best_first_tree(width, depth, scores=(100, 100, 100), level=0):
    """Any move but the first costs its mover 2, and gives each of the others 1."""
    if level == depth:
        return list(scores)
    worse = np.add(scores, 1 - 3 * np.eye(3, dtype=int)[level % 3]).tolist()
    later = best_first_tree(width, depth, worse, level + 1)
    first = best_first_tree(width, depth, scores, level + 1)
    return branch(level % 3, first, *[later] * (width - 1))


def test_best_first_node_counts_approach_the_bound():
    """With three players, the nodes grow as b to the power of two thirds of the depth."""

    def nodes(width):
        state = Tree(root=best_first_tree(width, 3)).start()
        return analyse(state, "maxn:depth=3,pruning=speculative,bounds=fixed").nodes

    assert np.log2(nodes(32) / nodes(16)) / 3 == pytest.approx(2 / 3, abs=0.03)


def test_shallow_pruning_never_fires_in_the_lectures_hearts():
    game = sp.make_game("hearts:players=3,hands=open,passing=none,moon=false,score=others")
    assert game.constant_sum == 52
    assert [bound.tolist() for bound in game.start().bounds()] == [[0] * 3, [26] * 3]
    starts = [game.start(seed=seed) for seed in range(12)]
    late = [position(game, 36, seed) for seed in range(12)]
    assert cuts(starts, "maxn:pruning=shallow,bounds=fixed,depth=5", "shallow cuts") == 0
    assert cuts(late, "maxn:pruning=shallow,bounds=fixed,depth=15", "shallow cuts") == 0
    assert cuts(starts, "maxn:pruning=speculative,bounds=fixed,depth=5", "deep cuts") > 0


def test_shallow_pruning_does_fire_in_spades():
    starts = [position("spades:players=3,cards=5,hands=open", 0, seed) for seed in range(12)]
    assert cuts(starts, "maxn:pruning=shallow,bounds=fixed,depth=15", "shallow cuts") > 0


@pytest.mark.parametrize("matrix", [np.eye(3), [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]])
def test_each_rule_saves_more_than_the_one_before(matrix):
    rng = np.random.default_rng(0)
    states = [ListedTree(root=random_tree(rng, 3, 7)).start() for _ in range(30)]
    nodes = [
        sum(analyse(state, "sos:depth=7", pruning=rule, matrix=matrix).nodes for state in states)
        for rule in ("none", "immediate", "shallow", "last-branch")
    ]
    assert all(np.diff(nodes) < 0), nodes


def test_a_list_of_outcomes_prunes_where_no_sum_is_constant():
    rng = np.random.default_rng(1)

    def squared(node):
        if isinstance(node, list):
            return [score**2 for score in node]
        return branch(node["player"], *map(squared, node["children"]))

    states = [ListedTree(root=squared(random_tree(rng, 3, 7))).start() for _ in range(20)]
    listed, boxed = (
        sum(analyse(s, "maxn:depth=7,pruning=last-branch", bounds=bounds).nodes for s in states)
        for bounds in ("outcomes", "banked")
    )
    assert listed < 0.8 * boxed


@pytest.mark.parametrize("wants", ["tricks", "points", "contract"])
def test_spades_is_solved_alike_for_utilities_that_are_not_linear(wants):
    for spec in ("players=3,cards=5,target=100", "cards=4,bidding=players"):
        game = sp.make_game(f"spades:hands=open,{spec}")
        options = {"matrix": [game.row(wants, seat) for seat in range(game.players)], "depth": 20}
        for seed in range(4):
            state = position(game, 4, seed)
            expected = answer(state, "sos:pruning=none", **options)
            for rule in ("auto", "speculative"):
                assert answer(state, "sos", pruning=rule, **options) == expected


def test_banked_points_prune_more_than_fixed_bounds():
    state = position("spades:players=3,cards=6,hands=open", 0)
    banked, fixed = (
        analyse(state, "maxn:depth=18,pruning=speculative,table=0", bounds=bounds).nodes
        for bounds in ("banked", "fixed")
    )
    assert banked < fixed


def test_nothing_is_cut_in_a_game_without_bounds(race):
    state = race.start()
    plain = analyse(state, "maxn:depth=5,pruning=none")
    found = analyse(state, "maxn:depth=5,pruning=speculative,table=0")
    assert (found.nodes, found.statistics) == (plain.nodes, {})


def test_paranoid_gets_alpha_beta():
    state = position("quoridor:size=6", 0)
    plain, found = (analyse(state, "paranoid:depth=4", pruning=rule) for rule in ("none", "auto"))
    assert found.nodes < plain.nodes / 10


def test_alpha_beta_takes_two_teams_and_refuses_three_sides():
    state = position("bridge:hands=open,cards=4", 1)
    teams = np.tile(np.eye(2), (2, 2))
    expected = answer(state, "sos:depth=15,pruning=none", matrix=teams)
    assert answer(state, "sos:depth=15,pruning=alpha-beta", matrix=teams) == expected
    with pytest.raises(SpecError, match=r"two sides.*pruning=auto"):
        answer(state, "maxn:depth=15,pruning=alpha-beta")


def test_the_table_keeps_within_its_cap_and_still_helps():
    state = position("quoridor:size=5", 0)
    found = analyse(state, "maxn:depth=4,table=0.05")
    for value_size in (2, 4, 68):
        assert 0.04 < new_table(value_size, 1e9, 2**20 // 20).entries.nbytes / 2**20 <= 0.05
    assert analyse(state, "maxn:depth=4").nodes < found.nodes
    assert found.nodes < analyse(state, "maxn:depth=4,table=0").nodes


def test_the_plain_search_visits_every_position():
    assert analyse(position("quoridor", 0), "maxn:depth=2,pruning=none").nodes == 131 + 16_677
