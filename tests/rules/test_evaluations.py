"""Scores that are not a game's own: play-outs, mixes of measures, and unnamed functions."""

import os
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import socialpref as sp
from examples import caravan, caravan_compiled
from socialpref.rules.evaluated import MixedGame
from socialpref.rules.measures import measures_of
from tests.toys import Nim


class Gamble:
    """Seat 0 settles for a draw, or tosses a coin that wins for it one time in four."""

    players = 2

    def start(self):
        return "start"

    def mover(self, state):
        return {"start": 0, "toss": "chance"}.get(state)

    def moves(self, state):
        return ["toss", "settle"]

    def chances(self, state):
        return {"heads": 0.25, "tails": 0.75}

    def play(self, state, move):
        return move

    def winners(self, state):
        return {"heads": [0], "tails": [1], "settle": []}[state]


def walk(game, moves):
    state, rng = game.start(), np.random.default_rng(1)
    for _ in range(moves):
        state = state.play(state.random_move(rng))
    return state


def test_a_class_without_an_evaluation_is_scored_by_its_share_of_the_wins():
    sp.check_game(Gamble)
    start = sp.make_game(Gamble).start()
    assert start.options()[1].tolist() == [[0.25, 0.75], [0.5, 0.5]]
    assert sp.make_agent("maxn:depth=1").choose(start) == "settle"
    finer = sp.with_evaluation(Gamble, "playouts:count=1000")
    assert finer.start().scores()[0] == pytest.approx(0.375, abs=0.02)
    assert finer.scoring == start.game.scoring


def test_compiled_play_outs_follow_the_odds_of_chance():
    toss = {"player": "chance", "probabilities": [0.25, 0.75], "children": [[8, 0], [0, 4]]}
    tree = sp.make_game(
        "tree", root={"player": 0, "children": [{**toss, "scores": [0, 0]}, [1, 1]]}
    )
    for result, expected in {
        "scores": [[2, 3], [1, 1]],
        "wins": [[0.25, 0.75], [0.5, 0.5]],
    }.items():
        game = sp.with_evaluation(tree, f"playouts:result={result}")
        assert game.start().options()[1].tolist() == expected


@pytest.mark.parametrize("result", ["scores", "wins"])
def test_a_plain_class_and_its_compiled_twin_play_out_alike(result):
    twins = caravan.Caravan(), caravan_compiled.Caravan()
    states = [walk(sp.with_evaluation(twin, f"playouts:result={result}"), 5) for twin in twins]
    plain, compiled = (state.options()[1] for state in states)
    assert plain == pytest.approx(compiled)
    assert np.ptp(plain, axis=0).all()


@pytest.mark.parametrize(
    "spec",
    [
        "quoridor:size=5,max_moves=30,evaluate=playouts:count=2",
        "pig:target=10,evaluate=(playouts:count=4,result=wins)",
        "spades:cards=3,playouts=1,evaluate=playouts",
        "hearts:cards=2,playouts=1,evaluate=playouts:result=wins",
    ],
)
def test_any_game_can_be_scored_by_play_outs(spec):
    game = sp.make_game(spec)
    sp.check_game(game, games=2)
    assert game.scoring != game.base.scoring
    twin = pickle.loads(pickle.dumps(game))
    assert walk(twin, 3).scores().tolist() == walk(game, 3).scores().tolist()


def test_a_play_out_that_never_ends_is_a_draw():
    endless = type("Endless", (Gamble,), {"play": lambda *_: "start", "max_length": 50})
    assert sp.make_game(endless).start().scores().tolist() == [0.5, 0.5]


def test_an_exception_in_a_play_out_comes_through():
    broken = type("Broken", (Nim,), {"evaluate": lambda *_: 1 / 0})
    for result in ("scores", "wins"):
        game = sp.with_evaluation(broken, f"playouts:result={result}")
        with pytest.raises(ZeroDivisionError):
            sp.make_agent("maxn:depth=2").choose(game.start())


@pytest.mark.parametrize(
    ("spec", "mix"),
    [
        ("quoridor:size=5", {"walls_left": 0.5, "short_route": 2}),
        ("hearts:cards=4,playouts=2,hands=open", {"table": -1}),
        ("spades:cards=4,playouts=2,hands=open", {"table": 1, "after_hand": 3}),
        ("python:class=examples/blokus.py.MeasuredBlokus,size=6", {"space": 1}),
    ],
)
def test_a_mix_of_the_measures_scores_any_game(spec, mix):
    base = sp.make_game(spec)
    game = MixedGame(base, mix)
    sp.check_game(game, games=2)
    measures = dict(zip(base.measure_names, measures_of(walk(base, 6)), strict=True))
    state = walk(pickle.loads(pickle.dumps(game)), 6)
    assert state.scores() == pytest.approx(sum(mix[name] * measures[name] for name in mix))
    assert sp.make_agent("maxn:depth=2").choose(state) in state.moves()
    other = MixedGame(base, {name: 2 * weight for name, weight in mix.items()})
    assert len({base.scoring, game.scoring, other.scoring}) == 3


@pytest.mark.parametrize("mix", [{"luck": 1}, {}, {"won": 0}, {"won": np.nan}])
def test_a_mix_that_is_none_is_refused(mix):
    with pytest.raises(sp.InputError, match=r"no measure 'luck'|finite weights"):
        MixedGame(sp.make_game("quoridor"), mix)


def scaled(state, by=1):
    return by * state.scores()


def closure(by):
    return lambda state: by * state.scores()


def test_unnamed_evaluations_are_told_apart_and_named_ones_keep_their_names():
    functions = [
        lambda state: state.scores(),
        lambda state: -state.scores(),
        *[lambda state, by=by: by * state.scores() for by in (2, 3)],
        *[closure(np.full(3, by)) for by in (2, 3)],
        *[partial(scaled, by=by) for by in (2, 3)],
    ]
    assert len({sp.with_evaluation("pig", each).scoring for each in functions}) == len(functions)
    assert sp.with_evaluation("pig", scaled).scoring == "pig:evaluate=scaled"


def test_a_lambda_has_one_name_in_every_process():
    program = (
        "import numpy as np; from socialpref.rules.function_names import function_name;"
        "W = {'a': object(), 'b': {'x', 'y'}};"
        "print(function_name(lambda s: [np.e * W[k] for k in s if k in {'a', 'b', 'c'}] + W))"
    )
    command = [sys.executable, "-c", program]
    environments = [{**os.environ, "PYTHONHASHSEED": seed} for seed in "12"]
    assert len({subprocess.check_output(command, env=each) for each in environments}) == 1


def test_a_log_keeps_an_object_s_options_and_hints_suit_their_reader(tmp_path, cli):
    path = tmp_path / "games.jsonl"
    records = sp.play(caravan.Caravan(length=9), ["random"] * 3, games=3).records
    assert records[0].options == {"class": "examples.caravan.Caravan", "length": 9}
    sp.write_logs(records, path)
    spec = "python:class=examples.caravan.Caravan,length=9"
    with pytest.raises(sp.InputError, match=f'pass game="{spec}"'):
        sp.Choices.from_logs(sp.read_logs(path, strict=True))
    assert f"pass --game {spec}" in " ".join(cli("fit", path).err.split())
