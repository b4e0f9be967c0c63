"""An agent is a search, a row and a belief; and one agent may be shared by threads."""

import copy
import dataclasses
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import socialpref as sp
from socialpref.agents import Search
from socialpref.agents.registry import AGENTS
from socialpref.search import SearchResult
from tests.search.helpers import position

GAME = "quoridor:size=5,walls=2"


@dataclasses.dataclass(kw_only=True)
class Greedy(Search):
    sign: float = 1

    def run(self, state, view):
        moves, scores = state.options()
        best = np.argmax(self.sign * scores @ view.row)
        return SearchResult(moves[best], state.words.astype(float))


def test_a_users_search_gets_the_keys_of_a_row_and_a_belief():
    state = sp.make_game("tree", root={"player": 0, "children": [[1, 0], [0, 5]]}).start()
    spec = f"python:class={__file__}.Greedy"
    keys = ["", ",row=(others=1)", ",sign=-1", ",matrix=none,belief=delta"]
    assert [sp.make_agent(spec + each).choose(state) for each in keys] == ["0", "1", "1", "0"]
    with pytest.raises(sp.InputError, match="did you mean sign"):
        sp.make_agent(Greedy, sing=1)


def test_a_users_search_can_be_sent_to_a_worker():
    agent = pickle.loads(pickle.dumps(sp.make_agent(Greedy, sign=-1, name="Glum")))
    state = position(GAME, 0)
    assert (agent.name, agent.choose(state)) == (
        "Glum",
        sp.make_agent(Greedy, sign=-1).choose(state),
    )


def test_a_users_search_is_never_handed_a_hidden_card():
    state = position("hearts:cards=6", 5)
    alike = [state, state.sample_hidden(state.mover, 1)]
    assert len({each.words.tobytes() for each in alike}) == 2
    assert len({sp.make_agent(Greedy).analyse(each).value.tobytes() for each in alike}) == 1


def test_keys_are_fields_that_can_be_read_set_and_replaced():
    agent, state = sp.make_agent("sos:depth=1,row=(others=1)"), position(GAME, 0)
    deeper = dataclasses.replace(agent, depth=2)
    agent.depth = 3
    assert (agent.row, deeper.row) == ("others=1", "others=1")
    assert [each.analyse(state).depth for each in (deeper, agent)] == [2, 3]


def test_a_copy_shares_no_part():
    agent, game = sp.make_agent("sos:depth=1"), sp.make_game(GAME)
    agent.begin(game, 0)
    copy.copy(agent).begin(game, 1)
    assert agent.orientation.tolist() == [1, 0, 0, 0]


@pytest.fixture
def eager_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        yield pool
    sys.setswitchinterval(interval)


SHARED = {
    "mcts": "mcts:simulations=30",
    "planner": "planner:nodes=3000,belief=selfish",
    "random": "random",
    "social": "social:depth=3,belief=selfish",
}


@pytest.mark.parametrize("name", sorted({*AGENTS.names()} - {"python", "openspiel"}))
def test_threads_that_share_an_agent_get_the_serial_moves(name, eager_threads):
    agent = sp.make_agent(SHARED.get(name, f"{name}:depth=3"))
    # Each position has a game of its own, so that each call takes its seat anew.
    states = [position(GAME, moves) for moves in range(6)]
    serial = [agent.choose(state) for state in states]
    shared = list(eager_threads.map(lambda at: agent.choose(position(GAME, at % 6)), range(48)))
    assert shared == serial * 8


def test_threads_that_share_a_seated_search_get_the_serial_values(eager_threads):
    agent, game = sp.make_agent("sos:depth=3"), sp.make_game(GAME)
    states = [position(game, moves) for moves in range(8)]

    def value(state):
        found = agent.analyse(state)
        return found.move, found.value.tolist()

    assert list(eager_threads.map(value, states * 25)) == list(map(value, states)) * 25


@pytest.mark.parametrize("belief", ["(delta:window=all)", "logit", "(bayes:depth=1)"])
def test_a_shared_belief_loses_no_move(belief, eager_threads):
    state = position(GAME, 1)
    alone, shared = (sp.make_agent(f"sos:depth=1,belief={belief}") for _ in range(2))

    def watch(agent, move):
        agent.observe(state, move)
        return agent.assumed_matrix()

    for agent in (alone, shared):
        agent.begin(state.game, 0)
    moves = [state.moves()[0]] * 24
    expected = [watch(alone, move) for move in moves][-1]
    list(eager_threads.map(lambda move: watch(shared, move), moves))
    np.testing.assert_allclose(
        shared.assumed_matrix(), expected, atol=0.2 * ("bayes" in belief) + 1e-9
    )


def test_a_users_own_agent_is_entered_by_one_thread_at_a_time(eager_threads):
    class Counting:
        calls = 0

        def choose(self, state):
            calls, move = self.calls, state.moves()[0]
            self.calls = calls + 1
            return move

    player = Counting()
    list(eager_threads.map(sp.make_agent(player).choose, [position(GAME, 0)] * 400))
    assert player.calls == 400
