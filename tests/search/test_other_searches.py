"""Best-Reply, MP-Mix, soft-maxⁿ, prob-maxⁿ and MCTS, against plain Python or known answers."""

from itertools import product

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.errors import InputError, SpecError
from socialpref.games.tree import Tree
from socialpref.search.soft import SoftMaxn
from tests.search.helpers import answer, branch, every_move, position, python_sos, random_tree

SEEDS = range(40)


def python_brs(rules, state, depth, root):
    if depth == 0 or rules.mover(state) is None:
        return rules.evaluate(state)[root]
    if rules.mover(state) == root:
        after = [rules.play(state, move) for move in rules.moves(state)]
        return max(python_brs(rules, child, depth - 1, root) for child in after)
    turned = [rules.give_turn(state, seat) for seat in range(rules.players) if seat != root]
    after = [rules.play(each, move) for each in turned for move in rules.moves(each)]
    return min(python_brs(rules, rules.give_turn(child, root), depth - 1, root) for child in after)


def python_brs_plus(state, depth, root, has_chosen=False):
    if depth == 0 or state.is_over:
        return state.scores()[root]
    after = [state.play(move) for move in state.moves()]
    if state.mover == root:
        return max(python_brs_plus(child, depth - 1, root) for child in after)
    default = min(after, key=lambda child: child.scores()[root])
    return min(
        python_brs_plus(child, depth - 1, root, has_chosen or child is not default)
        for child in ([default] if has_chosen else after)
    )


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
def test_best_reply_agrees_with_python(race, depth):
    for moves in range(3):
        state = position(race, moves)
        expected = python_brs(race.rules, race.unwrap(state), depth, state.mover)
        assert answer(state, "brs", depth=depth)[1][state.mover] == expected


def test_best_reply_is_paranoid_for_two_players():
    state = position("quoridor:players=2,size=5", 3)
    assert answer(state, "brs:depth=4") == answer(state, "paranoid:depth=4,pruning=none")


def test_best_reply_hears_every_opponent_in_quoridor():
    state = sp.make_game("quoridor:size=3,walls=0").start()
    assert sp.make_agent("brs:depth=2").analyse(state).nodes > len(state.moves()) * 3


def test_best_reply_plus_agrees_with_python():
    trees = [Tree(root=random_tree(np.random.default_rng(seed), 4, 6)).start() for seed in SEEDS]
    hands = [position("spades:players=3,cards=4,hands=open", 1, seed) for seed in range(4)]
    for state in [*trees, *hands, position("quoridor:size=3,walls=1", 1)]:
        depth = 4 if state.game.name == "quoridor" else 6
        found = answer(state, "brs:plus=true", depth=depth)[1][state.mover]
        assert found == python_brs_plus(state, depth, state.mover)


def test_best_reply_refuses_a_trick_game_and_names_what_suits():
    with pytest.raises(SpecError, match=r"turn order.*brs:plus=true"):
        answer(position("hearts:hands=open", 0), "brs")


@pytest.mark.parametrize(
    ("standing", "move"),
    [([0, 0, 0], "1"), ([1, 0, 0], "1"), ([2, 0, 0], "0"), ([0, 1, 0], "1"), ([0, 3, 1], "2")],
)
def test_mp_mix_defends_a_lead_and_attacks_a_leader(standing, move):
    root = branch(0, [2, 3, 0], branch(1, [3, 5, 0], [0, 1, 9]), [1, -4, 0])
    assert answer(Tree(root={**root, "scores": standing}).start(), "mp-mix")[0] == move


def test_ties_against_the_root_and_within_epsilon():
    def move(second, spec):
        return answer(Tree(root=branch(0, [2, 0], branch(1, [3, 5], second))).start(), spec)[0]

    assert [move([0, 5], spec) for spec in ("maxn", "maxn:ties=against-root")] == ["1", "0"]
    assert [move([0, 4.5], f"maxn:epsilon={near}") for near in (0.1, 0.5)] == ["1", "0"]


def two_types(seed):
    rng = np.random.default_rng(seed)
    state = Tree(root=random_tree(rng, 3, 5, scores="free")).start()
    types = rng.integers(-2, 3, (2, 3, 3)).astype(float)
    types[:, state.mover] = np.eye(3)[state.mover]
    return state, types


def python_soft(state, types):
    """The set of outcomes."""
    if state.is_over:
        return {tuple(state.scores())}
    sets = [python_soft(state.play(move), types) for move in state.moves()]
    utilities = [np.array(list(outcomes)) @ types[:, state.mover].T for outcomes in sets]
    return set().union(
        *(
            outcomes
            for outcomes, own in zip(sets, utilities, strict=True)
            if not any(np.all(other.min(axis=0) > own.max(axis=0)) for other in utilities)
        )
    )


def test_soft_maxn_spans_the_python_sets_and_every_maxn_value():
    for state, types in map(two_types, SEEDS):
        analysis = every_move(state, SoftMaxn(state.game, state.mover, types.swapaxes(0, 1)), 5)
        for move, value in zip(analysis.moves(), analysis.values, strict=True):
            if analysis.depth == 1:
                continue
            outcomes = python_soft(state.play(move), types)
            utilities = np.einsum("ow,tpw->opt", list(outcomes), types)
            spans = np.stack([utilities.min(axis=0), utilities.max(axis=0)], axis=-1)
            assert value[3:].tolist() == spans.ravel().tolist()
            for kinds in product(range(2), repeat=3):
                assert tuple(python_sos(state.play(move), types[kinds, range(3)], 5)[1]) in outcomes


def test_soft_maxn_relies_only_on_what_the_types_share():
    state = Tree(root=branch(0, [2, 0, 0], branch(1, [3, 5, 0], [0, 1, 9], [9, 0, -1]))).start()
    selfish, friend_of_2 = np.eye(3), [[1, 0, 0], [0, 1, 1], [0, 0, 1]]
    assert answer(state, "soft-maxn") == ("1", [3, 5, 0])
    assert answer(state, "soft-maxn", types=[selfish, friend_of_2]) == ("0", [2, 0, 0])


def python_prob(state, types, root, slip):
    """The expected scores, and each type's expected utility: ``(types, players)``."""
    if state.is_over:
        return state.scores(), types @ state.scores()
    after = [python_prob(state.play(move), types, root, slip) for move in state.moves()]
    scores, utilities = map(np.array, zip(*after, strict=True))
    if state.mover == root:
        return after[np.argmax(scores[:, root])]
    own = utilities[:, :, state.mover]
    is_best = np.isclose(own, own.max(axis=0), rtol=1e-9, atol=0)
    by_type = slip / len(after) + (1 - slip) * is_best / is_best.sum(axis=0)
    expected = np.tensordot(by_type.mean(axis=1), utilities, 1)
    expected[:, state.mover] = (by_type * own).sum(axis=0)
    return by_type.mean(axis=1) @ scores, expected


def test_prob_maxn_agrees_with_python():
    def untied(node, rng):
        if isinstance(node, list):
            return rng.normal(size=3).tolist()
        return branch(node["player"], *(untied(child, rng) for child in node["children"]))

    for seed in SEEDS:
        state, types = two_types(seed)
        state = Tree(root=untied(state.game.root, np.random.default_rng(seed))).start()
        found = answer(state, "prob-maxn:depth=5,slip=0.2", types=types)[1]
        assert found == pytest.approx(python_prob(state, types, state.mover, 0.2)[0])


def test_prob_maxn_updates_its_types_by_bayes_rule():
    again = branch(1, [4, 1], [0, 2])
    game = Tree(root=branch(1, branch(0, [3, 0.5], again), [0, 3]))
    selfish, kind = np.eye(2), [[1, 0], [1, 0]]
    agent = sp.make_agent("prob-maxn:depth=3,slip=0.1", types=[selfish, kind])
    agent.begin(game, 0)
    agent.observe(game.start(), "0")
    assert agent.type_probabilities()[1] == pytest.approx([0.05, 0.95])
    assert agent.choose(game.start().play("0")) == "1"
    agent.begin(game, 0)
    assert agent.choose(game.start().play("0")) == "0"


@pytest.mark.parametrize("name", ["soft-maxn", "prob-maxn"])
def test_the_table_changes_no_typed_search(name):
    state = position("spades:players=3,cards=4,hands=open", 0)
    types = [[state.game.row(want, seat) for seat in range(3)] for want in ("tricks", "contract")]
    spec = f"{name}:depth=12"
    assert answer(state, spec, types=types) == answer(state, spec, types=types, table=0)


@pytest.mark.parametrize("types", [[], [np.eye(2)], [[[np.inf] * 3] * 3], {"rows": 1}])
def test_bad_types_are_refused(types):
    with pytest.raises(InputError, match="type"):
        answer(Tree(root=branch(0, [1, 2, 3])).start(), "prob-maxn", types=types)


def test_mcts_selects_by_orientation():
    state = Tree(root=branch(0, [2, 0, 0], branch(1, [3, 5, 0], [0, 1, 9]))).start()
    move, value = answer(state, "mcts:simulations=5000")
    assert (move, value) == ("1", pytest.approx([3, 5, 0], abs=0.1))
    assert answer(state, "mcts", matrix=[[1, 0, 0], [0, 1, 1], [0, 0, 1]])[0] == "0"
    assert answer(state, "mcts", matrix=1e-6 * np.eye(3))[0] == "1"


def test_mcts_weighs_chance_by_its_probabilities():
    for odds, move in [(0.1, "0"), (0.4, "1")]:
        gamble = {**branch("chance", [4, 0], [0, 0]), "probabilities": [odds, 1 - odds]}
        state = Tree(root=branch(0, [1, 0], gamble)).start()
        assert answer(state, "mcts:simulations=5000")[0] == answer(state, "maxn")[0] == move


@pytest.mark.parametrize(
    ("game", "agent"),
    [
        ("hearts:passing=none,playouts=4", "mcts:simulations=200"),
        ("hearts:passing=none,playouts=4", "maxn:deals=8,depth=4"),
        ("quoridor:size=5,players=2", "mcts:simulations=50,depth=8,greed=0.5"),
    ],
)
def test_sampling_searches_beat_random_play(game, agent):
    rules, lead = sp.make_game(game), []
    for seed in range(30):
        state, seat = rules.start(seed=seed), seed % rules.players
        player, rng = sp.make_agent(agent), np.random.default_rng(seed)
        while not state.is_over:
            state = state.play(
                player.choose(state) if state.mover == seat else state.random_move(rng)
            )
        lead.append(state.scores()[seat] - state.scores().mean())
    assert np.mean(lead) > 2 * np.std(lead) / np.sqrt(len(lead))


RACES = ["quoridor:size=7", "chinese-checkers:pieces=6,evaluation=distance,max_moves=200"]


@pytest.mark.parametrize("game", RACES)
@pytest.mark.parametrize("agent", ["mcts:nodes=10000", "mp-mix:nodes=3000"])
def test_the_defaults_keep_up_in_a_race(game, agent):
    rivals = ["maxn:depth=1"] * (sp.make_game(game).players - 1)
    assert sp.play(game, [agent, *rivals], 24).standings[0].wins >= 4


def test_plain_uct_tries_every_move_and_guided_uct_goes_deeper():
    state = position("quoridor", 0)
    plain, guided = (
        sp.make_agent(f"mcts:simulations=131{keys}").analyse(state) for keys in (",widening=0", "")
    )
    assert (plain.depth, guided.depth > 3) == (1, True)


@pytest.mark.parametrize(("offence", "move"), [("pure", "0"), ("mixed", "1")])
def test_only_the_pure_offence_gives_up_everything_to_harm_the_leader(offence, move):
    root = {**branch(0, [-9, 2, 0], [1, 3, 0]), "scores": [0, 3, 0]}
    assert answer(Tree(root=root).start(), "mp-mix", offence=offence)[0] == move
