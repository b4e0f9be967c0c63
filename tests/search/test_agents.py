"""What every search promises: limits, legal moves, no peeking, and repeatable results."""

import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.errors import SpecError
from socialpref.games.tree import Tree
from tests.search.helpers import answer, branch, position, python_sos

DEPTH_FIRST = [
    "maxn",
    "maxn:pruning=speculative",
    "maxn:threads=2",
    "paranoid",
    "brs:plus=true",
    "mp-mix",
    "soft-maxn",
    "prob-maxn",
]
SEARCHES = [*DEPTH_FIRST, "brs", "mcts"]
GAMES = [
    "quoridor",
    "chinese-checkers:pieces=6",
    "pig",
    "hearts:hands=open,target=30,cards=4",
    "spades:players=3,cards=7,hands=open,bidding=players",
    "bridge:hands=open,playouts=2",
]


@pytest.mark.parametrize("game", GAMES)
def test_every_search_keeps_to_its_nodes_and_moves_legally(game):
    state = position(game, 5)
    for spec in SEARCHES:
        if spec == "brs" and not state.game.kernels.give_turn:
            continue
        for nodes in (1, 3000):
            found = sp.make_agent(spec, nodes=nodes).analyse(state)
            assert found.move in state.moves()
            assert np.isfinite(found.value).all()
            assert found.nodes <= nodes + state.game.max_branching * state.game.players, spec


@pytest.mark.parametrize("spec", SEARCHES)
def test_a_search_without_end_stops_at_its_time(spec):
    state = position("quoridor", 0)
    for seconds in (0, 0.02):
        assert sp.make_agent(spec, depth=50, seconds=seconds).choose(state) in state.moves()


@pytest.mark.parametrize("spec", SEARCHES)
def test_ctrl_c_stops_a_search_and_leaves_the_agent_usable(spec):
    endless = {"simulations": 10**12} if spec == "mcts" else {"depth": 50}
    agent, state = sp.make_agent(spec, **endless), position("quoridor", 0)
    sp.make_agent(spec, nodes=10**5).choose(state)  # Compile first.
    threading.Timer(0.05, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        agent.choose(state)
    if spec != "mcts":
        short = position("quoridor:max_moves=2", 0)
        assert agent.choose(short) == answer(short, spec, depth=50)[0]


@pytest.mark.parametrize("spec", SEARCHES)
def test_an_exception_in_a_python_game_surfaces(race, spec):
    agent, state = sp.make_agent(spec, depth=6), race.start()
    for calls in (0, 4, 30):
        race.rules.fails_after = calls
        with pytest.raises(RuntimeError, match="tripped"):
            agent.choose(state)
    race.rules.fails_after = None
    if spec != "mcts":
        found = agent.analyse(state)
        assert (found.move, found.value.tolist()) == answer(state, spec, depth=6)


def test_a_python_game_gets_the_same_search(race):
    state, matrix = position(race, 1), np.random.default_rng(0).uniform(-1, 1, (3, 3))
    assert answer(state, "sos:depth=5", matrix=matrix) == python_sos(state, matrix, 5)


def test_deepening_reports_the_last_depth_that_it_finished():
    state = position("quoridor:size=5", 2)
    found = sp.make_agent("maxn:nodes=50000").analyse(state)
    assert (found.move, found.value.tolist()) == answer(state, "maxn", depth=found.depth)
    assert sp.make_agent("maxn", depth=found.depth + 1).analyse(state).nodes > 50_000 - found.nodes
    small = Tree(root=branch(0, [0, 0], branch(1, [1, 1], [2, 0]))).start()
    assert sp.make_agent("maxn:seconds=100").analyse(small).depth == 2


def test_chance_is_taken_by_expectation_in_pig():
    state = position("pig", 6)
    expected = python_sos(state, np.eye(state.game.players), 5)
    for rule in ("none", "auto", "speculative"):
        assert answer(state, "maxn:depth=5", pruning=rule) == expected


def test_a_search_ends_with_the_hand():
    state = position("spades:players=3,cards=3,hands=open,target=300", 0)
    assert sp.make_agent("maxn:depth=50").analyse(state).depth == 9


@pytest.mark.parametrize("game", ["hearts:cards=6", "spades:cards=6", "bridge:cards=6,playouts=4"])
def test_no_search_can_peek_at_hidden_cards(game):
    for moves in (0, 5, 14):
        state = position(game, moves, seed=moves)
        swapped = state.sample_hidden(state.mover, 1)
        assert str(swapped) != str(state)
        for spec in [*DEPTH_FIRST, "mcts"]:
            keys = {"simulations": 50} if spec == "mcts" else {"deals": 3}
            assert answer(state, spec, depth=4, **keys) == answer(swapped, spec, depth=4, **keys)


def test_an_exact_search_refuses_hidden_hands_and_names_what_suits():
    with pytest.raises(SpecError, match=r"hides.*deals=.*mcts"):
        answer(position("hearts", 0), "maxn")


def test_a_seed_decides_ties_at_the_root_and_nothing_else():
    game = Tree(root=branch(0, [0], [1], [1], [0], [1]))

    def move(seed, depth):
        agent = sp.make_agent("maxn", depth=depth)
        agent.begin(game, 0, seed=seed)
        return agent.choose(game.start())

    assert move(None, 1) == "1"
    assert {move(seed, 1) for seed in range(40)} == {"1", "2", "4"}
    assert [move(seed, 1) for seed in range(9)] == [move(seed, 1) for seed in range(9)]


def test_shuffled_roots_agree_across_rules():
    state = position("quoridor:size=5", 3)
    for seed in range(6):
        agents = [sp.make_agent("paranoid:depth=3", pruning=rule) for rule in ("none", "auto")]
        for agent in agents:
            agent.begin(state.game, state.mover, seed=seed)
        assert len({agent.choose(state) for agent in agents}) == 1


@pytest.mark.parametrize("spec", ["maxn:nodes=30000", "paranoid:nodes=30000", "mcts:nodes=9000"])
def test_earlier_games_and_copying_leave_no_trace(spec):
    state, agent = position("quoridor:size=5", 0), sp.make_agent(spec)
    results = []
    for is_copied in (False, False, True):
        seated = pickle.loads(pickle.dumps(agent)) if is_copied else agent
        seated.begin(state.game, 0, seed=1)
        found = seated.analyse(state)
        results.append((found.move, found.nodes, found.value.tolist(), found.statistics))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    "spec",
    [
        "maxn:depth=0",
        "maxn:depth=1001",
        "maxn:nodes=0",
        "maxn:seconds=-1",
        "maxn:threads=0",
        "maxn:table=1e9",
        "maxn:deals=0",
        "maxn:pruning=deep",
        "maxn:epsilon=1,pruning=shallow",
        "prob-maxn:slip=2",
        "soft-maxn:types=0",
        "mcts:simulations=0",
    ],
)
def test_bad_keys_are_refused(spec):
    with pytest.raises(SpecError):
        sp.make_agent(spec)


def test_move_prints_the_scores_not_the_utilities(cli, tmp_path):
    tree, matrix = tmp_path / "tree.json", tmp_path / "matrix.json"
    tree.write_text('{"player": 0, "children": [[2, 0], [1, 5]]}')
    matrix.write_text('{"matrix": [[1, 1], [0, 1]]}')
    found = cli("move", f"tree:file={tree}", "--agent", f"sos:matrix={matrix}", "--json").json
    assert (found["move"], found["value"], found["nodes"]) == ("1", [1, 5], 2)
    assert "move: e8" in cli("move", "quoridor", "--moves", "1. e2 b5").out


def test_move_takes_a_deal_or_a_seed(cli):
    game = "spades:players=3,cards=1,hands=open"
    deal = '{"deal": ["A...", "K...", ".2.."]}'
    assert cli("move", game, "--setup", deal, "--json").json["value"][:3] == [1, 0, 0]
    assert cli("move", game, "--seed", 1).out != cli("move", game, "--seed", 2).out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["quoridor", "--moves", "e2 e2"], 1, "move 2"),
        (["quoridor:size=3,players=2", "--moves", "b2 a3 b3"], 1, "over"),
        (["hearts", "--setup", "{"], 1, "--setup"),
        (["hearts"], 2, "deals="),
        (["quoridor", "--agent", "sos:deep=2"], 2, "depth"),
    ],
)
def test_move_names_what_is_wrong(cli, arguments, code, cause):
    outcome = cli("move", *arguments)
    assert (outcome.code, outcome.out) == (code, "")
    assert cause in outcome.err


def test_fresh_processes_that_share_a_cache_agree():
    command = [sys.executable, "-m", "socialpref", "move", "quoridor:size=5", "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second
    assert b'"move": "c2"' in first


@pytest.mark.parametrize("seat", range(4))
def test_whichever_seat_can_win_is_paid_for_it_by_every_search(seat):
    state = sp.make_game("quoridor:size=5,walls=0").start()
    while state.mover != seat or state.options()[1][:, seat].max() < 20:
        moves, scores = state.options()
        own = scores[:, state.mover]
        state = state.play(moves[own.argmax() if state.mover == seat else own.argmin()])
    for spec in SEARCHES:
        found = sp.make_agent(spec, depth=2).analyse(state)
        assert (state.play(found.move).winners(), found.value[seat]) == ([seat], 20), spec
