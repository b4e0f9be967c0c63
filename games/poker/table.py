"""A poker position in plain values, for pictures and for the questions that a reviewer asks."""

from collections.abc import Iterator
from typing import NamedTuple

from socialpref.rules.game import Spot
from socialpref.rules.state import State

from . import layout
from .layout import BET, DEAD, FIRST_WAGER, FOLD, HOLE, PAID, PREFLOP, SEAT_SIZE, SEATS, STACK
from .notation import by_rank


class Seat(NamedTuple):
    """Amounts are in hundredths. ``hole`` is empty if the cards are not known."""

    stack: int
    bet: int
    hole: list[int]
    is_live: bool


class Table(NamedTuple):
    """``pot`` includes the bets of this street."""

    seats: list[Seat]
    board: list[int]
    pot: int
    street: int
    mover: int
    aggressor: int
    initiative: int

    @staticmethod
    def of(state: State) -> "Table":
        words = state.words.tolist()
        rows = [words[first : first + SEAT_SIZE] for first in range(SEATS, len(words), SEAT_SIZE)]
        seats = [
            Seat(row[STACK], row[BET], by_rank(row[HOLE]), bool(words[layout.LIVE] >> seat & 1))
            for seat, row in enumerate(rows)
        ]
        board = [*words[layout.BOARD_ORDER].to_bytes(words[layout.BOARD].bit_count())]
        pot = sum(row[PAID] + row[DEAD] for row in rows)
        roles = state.mover, words[layout.AGGRESSOR], words[layout.INITIATIVE]
        return Table(seats, board, pot, words[layout.STREET], *roles)

    def spots(self, move: int) -> Iterator[Spot]:
        """Like spots share a street, position and who had the initiative."""
        if self.street == PREFLOP:
            return
        live = [seat for seat, each in enumerate(self.seats) if each.is_live]
        rivals = [seat for seat in live if seat != self.mover]
        kind = self.street, self.mover == live[-1], self.mover == self.initiative, len(rivals) > 1
        if self.aggressor >= 0:
            yield Spot("raises a bet by {}", kind, [self.aggressor], move >= FIRST_WAGER)
            yield Spot("folds to a bet by {}", kind, [self.aggressor], move == FOLD)
        else:
            company = "alone with {}" if len(rivals) == 1 else "in a pot with {} and others"
            yield Spot(f"bets when {company}", kind, rivals, move >= FIRST_WAGER)
