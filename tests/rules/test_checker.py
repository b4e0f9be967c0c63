import itertools

import pytest

import socialpref as sp
from socialpref.games.cards.spades import Spades
from tests.toys import Nim

counter = itertools.count()


def in_place(self, state, move):
    state[:] = state[0] - move, (state[1] + 1) % 3
    return state


FAULTS = {
    "changed the state that it was given": {"start": lambda _: [9, 0], "play": in_place},
    "returned None": {"play": lambda *_: None},
    "gave two results": {"play": lambda _, state, move: (state[0] - move, next(counter) % 3)},
    "gave two answers": {"evaluate": lambda *_: [next(counter), 0, 0]},
    "not 3 finite numbers": {"evaluate": lambda *_: [0, 0]},
    "nan.*not 3 finite numbers": {"evaluate": lambda *_: [0, 0, float("nan")]},
    "mover.. returned 3": {"mover": lambda *_: 3},
    "moves.. returned nothing": {"moves": lambda *_: []},
    "two that print alike": {"moves": lambda *_: [1, 1]},
    "set max_branching": {"max_branching": 2},
    "past its max_length": {"max_length": 2},
    "but constant_sum is 0": {"constant_sum": 0},
    "bounds.. here or earlier promised": {"bounds": lambda *_: ([0, 0, 0], [0, 0, 0])},
    "not all seats": {"winners": lambda *_: [7]},
    "must add up to 1": {"mover": lambda *_: "chance", "chances": lambda *_: {1: 0.5, 2: 0.2}},
    "an agent could peek": {"sample_hidden": lambda _, state, seat, rng: (state[0] + 1, state[1])},
    "not a dict by name": {"measures": lambda *_: [1, 2, 3]},
    "not 3 finite numbers for each name": {"measures": lambda *_: {"a": [1, 2]}},
    "not 3 × 3 finite numbers": {"pair_measures": lambda *_: {"a": [1, 2, 3]}},
    "not a finite number": {"controls": lambda *_: {"a": float("nan")}},
    "must always give 1": {"controls": lambda _, state, move: {str(move): 1}},
    "measures.. gave two answers": {"measures": lambda *_: {"a": [next(counter), 0, 0]}},
    "controls.. gave two answers": {"controls": lambda *_: {"a": next(counter)}},
    "weights for its measures: it has none": {"default_mix": {"a": 1}},
    "default_mix makes": {"measures": lambda *_: {"a": [5, 6, 7]}, "default_mix": {"a": 1}},
    "players must be from 1 to": {"players": 0},
}


def test_a_sound_game_passes():
    assert sp.check_game(Nim) is None


@pytest.mark.parametrize("message", FAULTS)
def test_each_kind_of_fault_is_explained(message):
    with pytest.raises(sp.InputError, match=message):
        sp.check_game(type("Faulty", (Nim,), FAULTS[message]))


def test_the_message_shows_the_moves_that_lead_there():
    with pytest.raises(sp.InputError, match=r"after the moves \d \d: the game goes on"):
        sp.check_game(type("Short", (Nim,), {"max_length": 2}))


def test_missing_methods_are_listed():
    with pytest.raises(sp.InputError, match="lacks start, mover, moves, play, which"):
        sp.check_game(type("Empty", (), {"players": 2}))
    rules = {name: getattr(Nim, name) for name in ("players", "mover", "moves", "play", "start")}
    with pytest.raises(sp.InputError, match=r"needs evaluate.. or.* winners"):
        sp.check_game(type("Aimless", (), rules))


@pytest.mark.parametrize(
    ("message", "claim"),
    [
        ("whole_scores is 'always'", {"whole_scores": "always"}),
        ("controls.. must write 1 finite", {"control_names": ("rank",)}),
        ("must be distinct names", {"control_names": ("rank",) * 11}),
        ("cheap_measures must be from 0 to 7", {"cheap_measures": 8}),
        ("a weight for each of the 7", {"default_mix": (1,)}),
        ("moves_left.. promised at most 2", {"moves_left": lambda *_: 2}),
        ("outcomes.. left out", {"outcomes": lambda game, _: [[0] * game.width]}),
    ],
)
def test_false_claims_of_a_compiled_game_are_found(message, claim):
    with pytest.raises(sp.InputError, match=message):
        sp.check_game(type("Faulty", (Spades,), claim)(cards=3))
