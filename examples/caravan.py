"""A game in plain Python."""


class Caravan:
    """Take turns to move a caravan 1 to 4 squares. Where it stops, the owner gains or loses."""

    players = 3

    def __init__(self, length: int = 60):
        self.length = length

    def start(self):
        return 0, 0, (0, 0, 0)  # whose turn it is, the square, and everyone's coins

    def mover(self, state):
        seat, square, _ = state
        return seat if square < self.length else None

    def moves(self, state):
        return [1, 2, 3, 4]

    def play(self, state, move):
        seat, square, coins = state
        square += move
        coins = list(coins)
        coins[square % 3] += square * square % 11 - 3
        return (seat + 1) % 3, square, tuple(coins)

    def evaluate(self, state):
        return state[2]
