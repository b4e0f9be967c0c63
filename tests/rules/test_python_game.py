import pickle
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import socialpref as sp
from socialpref.rules.perft import perft
from tests import toys
from tests.toys import BrokenNim, Nim

NIM = f"python:class={toys.__file__}.Nim"


@pytest.mark.parametrize(
    "given",
    [Nim, Nim(), NIM, "python:class=tests.toys.Nim"],
    ids=["class", "object", "file", "module"],
)
def test_a_plain_class_runs_in_the_compiled_search(given):
    start = sp.make_game(given).start()
    assert perft(start, 2) == 9
    found = sp.make_agent("maxn:depth=9").analyse(start.play("3", "3"))
    assert (found.move, found.value.tolist()) == ("3", [0, 0, 1])


def test_keys_reach_the_class_with_their_types():
    assert sp.make_game(f"{NIM},stones=2").start().moves() == ["1", "2"]
    with pytest.raises(sp.InputError, match=r"no key 'pebbles'.*valid: stones"):
        sp.make_game(f"{NIM},pebbles=2")


def test_an_exception_keeps_its_own_traceback_and_spoils_nothing():
    game = sp.make_game(BrokenNim)
    with pytest.raises(ZeroDivisionError) as caught:
        sp.make_agent("maxn:depth=3").choose(game.start())
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "evaluate"
    assert game.start().moves() == ["1", "2", "3"]


def test_memory_does_not_grow_with_the_search():
    game = sp.make_game(Nim(100))
    assert perft(game.start(), 7) == 3**7
    assert len(game._callbacks._positions) < 20


def test_games_pickle_without_their_addresses():
    for game in (sp.make_game(NIM), sp.make_game("quoridor:size=5")):
        moves, twin = game.start().moves(), pickle.loads(pickle.dumps(game))
        assert "kernels" not in vars(twin)
        assert twin.start().moves() == moves


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("Nim", "must read MODULE.Name"),
        ("nowhere.Nim", "no file or module"),
        ("json.Nim", "no 'Nim'"),
    ],
)
def test_a_class_that_is_not_there_is_named(target, message):
    with pytest.raises(sp.InputError, match=message):
        sp.make_game(f"python:class={target}")


@pytest.mark.parametrize("evaluated", [False, True])
@pytest.mark.parametrize("base", ["quoridor:size=5", Nim(30)], ids=["compiled", "plain"])
def test_a_game_can_be_shared_among_threads_from_its_first_use(base, evaluated):
    def make():
        return sp.with_evaluation(base, backwards) if evaluated else sp.make_game(base)

    def analyse(game, seed):
        state = game.start()
        state = state.play(state.random_move(np.random.default_rng(seed)))
        found = sp.make_agent("maxn:depth=1").analyse(state)
        return id(game.kernels), found.move, found.value.tolist()

    alone, shared, interval = make(), make(), sys.getswitchinterval()
    serial = [analyse(alone, seed)[1:] for seed in range(40)]
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            threaded = list(pool.map(analyse, [shared] * 40, range(40)))
    finally:
        sys.setswitchinterval(interval)
    assert [each[1:] for each in threaded] == serial
    assert {each[0] for each in threaded} == {id(shared.kernels)}


def backwards(state):
    return -state.scores()


@pytest.mark.parametrize("base", ["quoridor:size=5,players=2", Nim], ids=["compiled", "plain"])
def test_an_own_evaluation_changes_the_scores_but_not_the_winner(base):
    plain, scored = sp.make_game(base), sp.with_evaluation(base, backwards)
    sp.check_game(scored, games=2)
    state, twin, rng = plain.start(), scored.start(), np.random.default_rng(0)
    while not state.is_over:
        move = state.random_move(rng)
        state, twin = state.play(move), twin.play(move)
        assert twin.scores().tolist() == (-state.scores()).tolist()
    assert twin.winners() == state.winners()


def test_an_own_evaluation_drives_the_search_from_a_spec():
    game = sp.make_game(f"quoridor:players=2,walls=0,evaluate={__file__}.backwards")
    assert sp.make_agent("maxn:depth=1").choose(game.start().play("e2", "e8")) == "e1"
    assert game.scoring != sp.make_game("quoridor").scoring


def test_an_evaluation_of_the_wrong_length_never_reaches_a_kernel():
    game = sp.with_evaluation("quoridor", lambda state: [0.0] * 400)
    with pytest.raises(sp.InputError, match="not 4 finite numbers"):
        sp.make_agent("maxn:depth=2").choose(game.start())


class Auction:
    """Each seat bids any whole number up to 100, of which three are listed."""

    players = 2

    def start(self):
        return ()

    def mover(self, state):
        return len(state) if len(state) < 2 else None

    def moves(self, state):
        return [0, 50, 100]

    def nearest_move(self, state, text):
        return round(int(text) / 50) * 50 if text.isdigit() and int(text) <= 100 else None

    def play(self, state, move):
        return (*state, int(move))

    def evaluate(self, state):
        return [-bid for bid in (*state, 0, 0)[:2]]

    def stakes(self, state):
        return 100


def test_an_unlisted_move_is_played_as_it_is_and_fitted_as_the_nearest():
    game = sp.make_game(Auction)
    sp.check_game(game)
    assert game.start().play("40", "100").scores().tolist() == [-40, -100]
    choices = sp.Choices.from_logs([sp.GameRecord("", ["40", "90"])], game=game)
    assert choices.values[choices.taken].tolist() == [[-0.5, 0], [-0.4, -1]]
    with pytest.raises(sp.InputError, match="'101' is illegal"):
        game.start().play("101")
