"""Nobody gains from, and nothing is valued by, a move made at the same time."""

import json

import numpy as np
import pytest

import socialpref as sp

WRAPPED = "openspiel:game=turn_based_simultaneous_game(game={})"


class Dilemma:
    """The bundled game ``matrix:players=3,rounds=4``, as a plain class."""

    players = 3
    simultaneous = True

    def start(self):
        return 0, (0, 0, 0)

    def mover(self, state):
        return range(3) if state[0] < 4 else None

    def moves(self, state, seat):
        return ["C", "D"]

    def play(self, state, moves):
        paid = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
        gains = [sum(paid[own + other] for other in moves) - paid[own + own] for own in moves]
        return state[0] + 1, tuple(map(sum, zip(state[1], gains, strict=True)))

    def evaluate(self, state):
        return state[1]


def test_a_plain_class_agrees_with_the_compiled_game():
    sp.check_game(Dilemma, games=2)
    plain, compiled = (sp.make_game(g).start() for g in (Dilemma, "matrix:players=3,rounds=4"))
    for move in "CDCDDCCDDCCC":
        assert plain.options()[1] == pytest.approx(compiled.options()[1])
        plain, compiled = plain.play(move), compiled.play(move)
    assert plain.is_over
    assert plain.scores() == pytest.approx(compiled.scores())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"simultaneous": False}, "set simultaneous = True"),
        ({"mover": lambda self, state: (0, 0)}, "not distinct seats"),
        ({"mover": lambda self, state: (0, 3)}, "not distinct seats"),
        ({"moves": lambda self, state, seat: []}, "nothing for seat 0"),
    ],
)
def test_a_mistake_in_the_class_is_named(change, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.check_game(type("Faulty", (Dilemma,), change), games=1)


@pytest.mark.parametrize(
    "spec",
    [
        "matrix:preset=rock-paper-scissors,rounds=2",
        "openspiel:game=matrix_rps",
        WRAPPED.format("matrix_rps()") + ",hidden=false",
        WRAPPED.format("goofspiel(num_cards=3,points_order=descending)") + ",playouts=4",
    ],
)
def test_the_second_seat_is_blind_to_the_first(spec):
    if spec.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    game = sp.make_game(spec)
    seen = set()
    for move in game.start().moves():
        state, answers = game.start().play(move), []
        for name in ("maxn:depth=1", "maxn:depth=2", "paranoid:depth=3", "mcts:simulations=20"):
            agent = sp.make_agent(name)
            agent.begin(game, 1, seed=0)
            answers.append(agent.choose(state))
        seen.add((state.options()[1].tobytes(), state.scores().tobytes(), *answers))
    assert len(seen) == 1


def test_a_log_of_the_turn_based_form_is_read_as_simultaneous(tmp_path):
    pytest.importorskip("pyspiel")
    game = "goofspiel(num_cards=4,players=3)"
    records = sp.play(f"openspiel:game={game},playouts=4", ["random"] * 3, games=2).records
    sp.write_logs(records, path := tmp_path / "log.jsonl")
    direct = sp.Choices.from_logs(path)
    options = {"game": f"turn_based_simultaneous_game(game={game})", "playouts": 4, "hidden": False}
    lines = [json.loads(line) | {"options": options} for line in path.read_text().splitlines()]
    path.write_text("\n".join(map(json.dumps, lines)))
    assert np.array_equal(sp.Choices.from_logs(path).values, direct.values)
