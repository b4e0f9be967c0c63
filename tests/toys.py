"""Small games and agents in plain Python."""


class Nim:
    """Three players take one to three stones. Whoever takes the last one scores."""

    players = 3

    def __init__(self, stones: int = 9):
        self.stones = stones

    def start(self):
        return self.stones, 0

    def mover(self, state):
        stones, turn = state
        return turn if stones else None

    def moves(self, state):
        return range(1, min(3, state[0]) + 1)

    def play(self, state, move):
        return state[0] - move, (state[1] + 1) % 3

    def evaluate(self, state):
        stones, turn = state
        return [float(not stones and seat == (turn - 1) % 3) for seat in range(3)]


class BrokenNim(Nim):
    def evaluate(self, state):
        return [1 / (state[0] - 4)] * 3


class FirstMove:
    def choose(self, state):
        return state.moves()[0]


class Erratic:
    """Fails in some games and not in others."""

    def __init__(self, how: str = "raise"):
        self.how = how

    def begin(self, game, seat, players, rng):
        self.fails = seat == 0

    def choose(self, state):
        if self.fails and self.how == "raise":
            raise RuntimeError("lost the plot")
        return "z99" if self.fails else state.moves()[0]
