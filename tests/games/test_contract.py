"""Every bundled game, under many options, keeps the contract and refuses bad options."""

import pickle

import numpy as np
import pytest

from socialpref import InputError, check_game, make_game

SPECS = [
    "bridge:playouts=8",
    "bridge:cards=4,hands=open,evaluation=banked",
    "hearts:playouts=4",
    "hearts:players=3,moon=false,score=others,playouts=4",
    "hearts:players=3,cards=3,jack_bonus=true,no_trick_bonus=true,score=others",
    "hearts:cards=4,jack_bonus=true,moon=false,evaluation=banked",
    "hearts:cards=4,jack_bonus=true,no_trick_bonus=true,target=30,max_hands=5,playouts=4",
    "hearts:players=3,cards=1,target=9,score=others,max_hands=5",
    "schafkopf:playouts=4",
    "schafkopf:cards=6,hands=open,evaluation=banked",
    "spades:playouts=4",
    "spades:players=3,bidding=players,objective=points,playouts=4",
    "spades:players=3,cards=7,hands=open,evaluation=banked",
    "spades:cards=10,bidding=players,nil=false,bags=false,evaluation=banked",
    "spades:cards=3,target=50,max_hands=6,bidding=players,playouts=4",
    "spades:players=3,cards=2,target=40,max_hands=6",
    "chinese-checkers:max_moves=60",
    "chinese-checkers:players=6,pieces=6,max_moves=90",
    "chinese-checkers:players=2,evaluation=distance,leave_target=true,max_moves=40",
    "matrix",
    "matrix:preset=public-goods,endowment=3,rounds=3",
    "matrix:preset=rock-paper-scissors,players=3,rounds=4",
    "matrix:payoffs=(2 0 / 0 1),column_payoffs=(1 0 / 0 2)",
    "poker",
    "poker:players=2,stack=12.5,small_blind=0.25,big_blind=0.5",
    "poker:players=10,ante=25,stack=900",
    "pig:target=20",
    "pig:players=2,sides=2,target=8,evaluation=points,max_moves=25",
]


@pytest.mark.parametrize("games", [3, pytest.param(60, marks=pytest.mark.verify)])
@pytest.mark.parametrize("spec", SPECS)
def test_contract(spec, games):
    check_game(spec, games)


@pytest.mark.parametrize("spec", SPECS)
def test_a_game_draws_and_pickles(spec):
    game, rng = make_game(spec), np.random.default_rng(0)
    state = game.start()
    assert str(pickle.loads(pickle.dumps(game)).start()) == str(state)
    while not state.is_over:
        assert str(state).endswith("to move")
        state = state.play(state.random_move(rng))
    assert str(state).endswith(("win", "wins", "drawn"))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bridge:cards=14", "from 1 to 13"),
        ("bridge:playouts=0", "playouts"),
        ("hearts:players=5", "3 or 4"),
        ("hearts:players=3,passing=across", "four players"),
        ("spades:players=3,cards=18", "from 1 to 17"),
        ("schafkopf:cards=4", "from 5 to 8"),
        ("spades:target=0", "target"),
        ("chinese-checkers:players=5", "2 or 3 or 4 or 6"),
        ("matrix:payoffs=(1 2 3)", "2 rows of 2 numbers"),
        ("matrix:payoffs=(1 2 / 3 x)", "must be a number"),
        ("matrix:payoffs=(1 2 / 3 -1e9)", "from -1,000,000"),
        ("matrix:actions=(a A)", "twice"),
        ("matrix:endowment=5", "does not go with"),
        ("matrix:preset=public-goods,endowment=101", "from 1 to 100"),
        ("pig:players=11", "from 2 to 10"),
        ("pig:sides=1", "sides"),
        ("poker:players=11", "from 2 to 10"),
        ("poker:small_blind=200", "no less than the small_blind"),
    ],
)
def test_bad_options_are_refused(spec, cause):
    with pytest.raises(InputError, match=cause):
        make_game(spec)


@pytest.mark.parametrize(
    ("spec", "total"),
    [
        ("bridge", 13),
        ("hearts", None),
        ("hearts:moon=false", -26),
        ("hearts:moon=false,players=3,score=others", 52),
        ("hearts:moon=false,target=100", None),
        ("spades:players=3,cards=7", 7),
        ("spades:objective=points", None),
    ],
)
def test_constant_sums(spec, total):
    assert make_game(spec).constant_sum == total
