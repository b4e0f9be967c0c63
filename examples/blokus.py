"""A small Blokus for four, in plain Python: its bare rules, and the same with measures."""

from collections import defaultdict
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

# Every shape of up to four squares. A slash starts the next row.
PIECES = ("#", "##", "###", "##/#", "####", "###/#", "###/.#", "##/.##", "##/##")
SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONALS = ((1, 1), (1, -1), (-1, 1), (-1, -1))


class Position(NamedTuple):
    """A set of placements is an integer with a bit for each, so a move costs a few operations."""

    seat: int | None
    played: tuple  # for each seat, the placements that it has made
    free: tuple  # for each seat, those of its unused pieces that nothing blocks
    anchored: tuple  # for each seat, those that touch one of its corners


class Blokus:
    """Lay pieces so that each touches one of your own at a corner, and never along a side.

    A seat's first piece covers its corner of the board. A seat that cannot move is skipped, and
    the most squares win. A move is the squares that it covers: ``a1-a2-b2``.
    """

    players = 4

    def __init__(self, size: int = 9):
        self.size = size
        placements = list(every_placement(size))
        self.squares = [squares for _, squares in placements]
        self.names = ["-".join(f"{chr(97 + x)}{y + 1}" for x, y in each) for each in self.squares]
        self.numbers = {name: number for number, name in enumerate(self.names)}

        self.covering, same_piece = defaultdict(int), defaultdict(int)
        for number, (piece, squares) in enumerate(placements):
            same_piece[piece] |= 1 << number
            for square in squares:
                self.covering[square] |= 1 << number
        # What each placement leaves free for the others and for its owner, and what it anchors.
        self.leaves = [~self.near(squares, [(0, 0)]) for squares in self.squares]
        self.leaves_owner = [
            ~(self.near(squares, [(0, 0), *SIDES]) | same_piece[piece])
            for piece, squares in placements
        ]
        self.anchors = [self.near(squares, DIAGONALS) for squares in self.squares]

    def near(self, squares, steps):
        """The placements that cover a square at one of these steps from one of ``squares``."""
        found = (self.covering.get((x + dx, y + dy), 0) for x, y in squares for dx, dy in steps)
        return reduce(or_, found)

    def start(self):
        last, everything = self.size - 1, (1 << len(self.names)) - 1
        corners = [(0, 0), (0, last), (last, last), (last, 0)]
        return Position(0, ((),) * 4, (everything,) * 4, tuple(self.covering[c] for c in corners))

    def mover(self, state):
        return state.seat

    def moves(self, state):
        legal, names = state.free[state.seat] & state.anchored[state.seat], []
        while legal:
            number = legal.bit_length() - 1
            names.append(self.names[number])
            legal ^= 1 << number
        return names

    def play(self, state, move):
        seat, number = state.seat, self.numbers[move]
        played, anchored = list(state.played), list(state.anchored)
        free = [each & self.leaves[number] for each in state.free]
        played[seat] += (number,)
        free[seat] &= self.leaves_owner[number]
        anchored[seat] |= self.anchors[number]
        for step in range(1, 5):
            following = (seat + step) % 4
            if free[following] & anchored[following]:
                break
        else:
            following = None
        return Position(following, tuple(played), tuple(free), tuple(anchored))

    def winners(self, state):
        counts = self.square_counts(state)
        return [seat for seat in range(4) if counts[seat] == max(counts)]

    def square_counts(self, state):
        return [sum(len(self.squares[number]) for number in own) for own in state.played]

    def draw(self, state):
        rows = [["·"] * self.size for _ in range(self.size)]
        for seat, own in enumerate(state.played):
            for x, y in (square for number in own for square in self.squares[number]):
                rows[y][x] = str(seat)
        return "\n".join(" ".join(row) for row in reversed(rows))


class MeasuredBlokus(Blokus):
    """The same game, with a list of what players might go by."""

    def __init__(self, size: int = 9):
        super().__init__(size)
        self.default_mix = {"squares": 1, "moves": 0.1}  # A guess, which a fit can improve on.

    def measures(self, state):
        return {
            "squares": self.square_counts(state),
            "moves": [(a & b).bit_count() for a, b in zip(state.free, state.anchored, strict=True)],
            "space": [free.bit_count() for free in state.free],
        }

    def controls(self, state, move):
        middle, squares = (self.size - 1) / 2, self.squares[self.numbers[move]]
        return {"central": -min(max(abs(x - middle), abs(y - middle)) for x, y in squares)}


def every_placement(size):
    """Each piece with its squares, in every orientation and every place on the board."""
    for piece in PIECES:
        rows = piece.split("/")
        shape = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
        found = set()
        for turned, across, up in product((shape, [(y, x) for x, y in shape]), (1, -1), (1, -1)):
            for left, bottom in product(range(size), repeat=2):
                squares = sorted((left + across * x, bottom + up * y) for x, y in turned)
                if all(0 <= x < size and 0 <= y < size for x, y in squares):
                    found.add(tuple(squares))
        yield from ((piece, squares) for squares in sorted(found))
