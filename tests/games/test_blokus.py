"""The example's bit masks, against its rules written out square by square."""

import numpy as np
import pytest

import socialpref as sp
from examples.blokus import DIAGONALS, SIDES, Blokus, MeasuredBlokus, every_placement

SIZE = 7
PLACEMENTS = list(every_placement(SIZE))
CORNERS = [(0, 0), (0, SIZE - 1), (SIZE - 1, SIZE - 1), (SIZE - 1, 0)]


def legal(seat, owners, used):
    def touches(squares, steps):
        return any(owners.get((x + dx, y + dy)) == seat for x, y in squares for dx, dy in steps)

    return {
        "-".join(f"{'abcdefg'[x]}{y + 1}" for x, y in squares): (piece, squares)
        for piece, squares in PLACEMENTS
        if (seat, piece) not in used and owners.keys().isdisjoint(squares)
        if CORNERS[seat] in squares or touches(squares, DIAGONALS)
        if not touches(squares, SIDES)
    }


def test_the_pieces_have_the_known_number_of_orientations():
    shapes = [each for _, each in PLACEMENTS if np.min(each, axis=0).tolist() == [0, 0]]
    assert len(shapes) == 1 + 2 + 6 + 19  # the fixed polyominoes of 1 to 4 squares


@pytest.mark.parametrize("seed", range(3))
def test_random_games_follow_the_plain_rules(seed):
    state, rng = sp.make_game(Blokus(SIZE)).start(), np.random.default_rng(seed)
    owners, used, seat = {}, set(), -1
    while able := [each % 4 for each in range(seat + 1, seat + 5) if legal(each % 4, owners, used)]:
        seat, moves = able[0], legal(able[0], owners, used)
        assert (state.mover, set(state.moves())) == (seat, set(moves))
        move = state.random_move(rng)
        used.add((seat, moves[move][0]))
        owners |= dict.fromkeys(moves[move][1], seat)
        state = state.play(move)
    counts = np.bincount(list(owners.values()))
    assert state.winners() == np.flatnonzero(counts == counts.max()).tolist()


@pytest.mark.parametrize("rules", [Blokus, MeasuredBlokus])
def test_the_contract(rules):
    sp.check_game(rules(SIZE), games=2)
