import pytest

import socialpref as sp


class Race:
    """In plain Python: step on by 1 or 2, or push the next player back."""

    players = 3
    fails_after = None

    def start(self):
        return 0, (0, 0, 0)

    def mover(self, state):
        return None if state[0] >= 30 else state[0] % 3

    def moves(self, state):
        return ["walk", "run", "push"]

    def play(self, state, move):
        if self.fails_after is not None:
            self.fails_after -= 1
            if self.fails_after < 0:
                raise RuntimeError("tripped")
        turn, places = state[0], list(state[1])
        seat = (turn + (move == "push")) % 3
        places[seat] += {"walk": 1, "run": 2 - turn % 4, "push": -2}[move]
        return turn + 1, tuple(places)

    def evaluate(self, state):
        return state[1]

    def key(self, state):
        return state

    def give_turn(self, state, seat):
        return state[0] + (seat - state[0]) % 3, state[1]


@pytest.fixture
def race():
    return sp.make_game(Race())
