from itertools import cycle, pairwise

import numpy as np
import pytest

from socialpref import InputError, make_game


def race(game, spoiler=False):
    """Seats go forward greedily. A spoiler never moves the piece in the tip of its home."""
    state, rng = game.start(), np.random.default_rng(0)
    while not state.is_over:
        moves, scores = state.options()
        gains = scores[:, state.mover] + rng.normal(0, 0.3, len(moves))
        if spoiler and state.mover == 1:
            gains[[move.startswith("m1-") for move in moves]] = -np.inf
        state = state.play(moves[gains.argmax()])
    return state


@pytest.mark.parametrize(("pieces", "holes", "moves"), [(10, 121, 14), (6, 73, 10)])
def test_both_boards(pieces, holes, moves):
    state = make_game("chinese-checkers", players=2, pieces=pieces).start()
    assert str(state).count("·") == holes - 2 * pieces
    assert len(state.moves()) == moves


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_a_race_is_won_and_paid(players):
    end = race(make_game("chinese-checkers", players=players, pieces=6))
    (winner,) = end.winners()
    assert end.scores()[winner] == 20 > 0 >= np.delete(end.scores(), winner).max()


def test_a_spoiler_stops_nobody_unless_blockers_block():
    options = {"players": 2, "pieces": 6, "max_moves": 300}
    assert race(make_game("chinese-checkers", **options), spoiler=True).winners() == [0]
    assert (
        race(make_game("chinese-checkers:blockers=block", **options), spoiler=True).winners() == []
    )


def test_options_equal_play_and_evaluate_and_touch_other_seats():
    state, rng = make_game("chinese-checkers:players=4,pieces=6").start(), np.random.default_rng(0)
    touched = 0
    for _ in range(40):
        moves, scores = state.options()
        assert np.array_equal(scores, [state.play(move).scores() for move in moves])
        touched += np.ptp(np.delete(scores, state.mover, axis=1), axis=0).any()
        state = state.play(moves[(scores[:, state.mover] + rng.normal(size=len(moves))).argmax()])
    assert touched > 30


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("e5-f5", "no piece on e5"),
        ("a1-b1", "b1 is taken"),
        ("A1 - i5", "no step or chain"),
        ("pass", "no other move"),
        ("a9-b1", "no move here"),
    ],
)
def test_why_a_move_is_illegal(move, cause):
    with pytest.raises(InputError, match=cause):
        make_game("chinese-checkers").start().play(move)


def test_a_piece_stays_in_its_target():
    """Seat 0 walks a piece down the board and back a step, while the others pace up and down."""
    walk = pairwise(["c1", "d4", "e4", "f4", "g4", "h4", "i4", "j4", "k1", "j4"])
    pacing = cycle([("h8-h7", "h1-h2"), ("h7-h8", "h2-h1")])
    moves = [move for step in walk for move in ("-".join(step), *next(pacing))]
    make_game("chinese-checkers:pieces=6,leave_target=true").start().play(*moves)
    with pytest.raises(InputError, match="stays in its target"):
        make_game("chinese-checkers:pieces=6").start().play(*moves)
