"""Quoridor's options and notation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from string import ascii_lowercase
from typing import Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.hints import argument, can_pass_arguments
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.base.specs import Spec, check_range
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from .. import race
from ..bitboard import from_words, to_words
from ..turns import describe_turn
from . import kernels, layout
from .drawing import Board, draw_board, draw_svg
from .layout import CELL_BITS, HORIZONTAL, PASS, PAWN, STRIDE, VERTICAL

_WALLS_IN_THE_BOX = 20

_LABELS = {
    "short_route": "steps to the goal",
    "won": "having won",
    "walls_left": "walls left",
    "advance": "rows from the goal",
    "open_sides": "open sides around the pawn",
    "distance": "distance between the pawns",
    "wall": "placing a wall",
    "forward": "stepping forward",
}


@dataclass(kw_only=True)
class Quoridor(Game):
    """Race a pawn to the far edge, and slow the others with walls.

    Seats start on e1, a5, e9 and i5 (two players: e1 and e9). A pawn move is its square, ``e2``.
    A wall is the one of its four squares nearest a1, with its direction: ``e3h``, ``e3v``.

    Attributes:
        size: Squares along an edge.
        walls: Walls for each player. By default they share 20.
        evaluation: ``distance`` is minus the shortest route, or 20 for the winner. ``lead`` is
            that, minus the sum of the others'.
        side_step: A pawn may go round another if the square behind it is ``blocked`` by
            anything, or only if there is a ``wall`` or an edge.
        max_moves: The game is drawn after so many.
        flipped: Read and write rows from the other side, so that the first pawn starts on e9.
    """

    name = "quoridor"
    state_size = layout.STATE_SIZE
    whole_scores = "always"
    measure_names = ("short_route", "won", "walls_left", "advance", "open_sides")
    pair_measure_names = ("distance",)
    control_names = ("wall", "forward")
    labels, score_unit = _LABELS, "steps"

    players: Literal[2, 4] = 4
    size: int = 9
    walls: int | None = None
    evaluation: Literal["distance", "lead"] = "distance"
    side_step: Literal["blocked", "wall"] = "blocked"
    max_moves: int = 324
    flipped: bool = False

    def __post_init__(self) -> None:
        check_range("quoridor: players", self.players, 2, layout.MAX_PLAYERS)
        check_range("quoridor: size", self.size, 3, layout.MAX_SIZE)
        check_range("quoridor: walls", self.walls, 0, layout.MAX_BRANCHING)
        check_range("quoridor: max_moves", self.max_moves, 1, MAX_GAME_LENGTH)
        self.max_branching = layout.MAX_PAWN_MOVES + 2 * (self.size - 1) ** 2
        self.max_length = self.max_moves
        self.constant_sum = 0 if (self.players, self.evaluation) == (2, "lead") else None

    @property
    def _score_in_words(self) -> str:
        route = "the fewer steps to their goal, the higher"
        return route if self.evaluation == "distance" else f"{route}, less the others' scores"

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        return (1, layout.WIN_BONUS, 0, 0, 0) if self.evaluation == "distance" else None

    def link(self) -> Kernels:
        last = self.size - 1
        goals = [
            self._cells(lambda row, _: row == last),
            self._cells(lambda _, column: column == last),
            self._cells(lambda row, _: row == 0),
            self._cells(lambda _, column: column == 0),
        ]
        constants = [
            self.players,
            self.max_moves,
            self.state_size,
            self.evaluation == "lead",
            self.side_step == "blocked",
            *self._cells(lambda row, _: row < last),
            *self._cells(lambda _, column: column < last),
            *self._cells(lambda row, column: row < last and column < last),
            *(word for goal in goals[:: self._seat_spacing] for word in goal),
        ]
        return self.link_module(kernels, np.array(constants))

    def write_start(self, setup: Setup, state: Ints) -> None:
        middle, last = self.size // 2, self.size - 1
        starts = [(0, middle), (middle, 0), (last, middle), (middle, last)][:: self._seat_spacing]
        walls = _WALLS_IN_THE_BOX // self.players if self.walls is None else self.walls
        for seat, (row, column) in enumerate(starts):
            state[layout.PAWNS + seat] = row * STRIDE + column
            state[layout.WALLS_LEFT + seat] = walls
        state[race.WINNER] = race.NOBODY

    def move_name(self, code: int) -> str:
        return self._names[code]

    def move_code(self, name: str) -> int | None:
        return self._codes.get(name.lower())

    def why_illegal(self, state: State, code: int) -> str | None:
        words, seat = state.words, state.mover
        if code == PASS:
            return "a player may pass only when there is no other move"
        if code < HORIZONTAL:
            squares = [move for move in state.moves() if self._codes[move] < HORIZONTAL]
            reason = f"the pawn on {self.board(state).pawns[seat]} can reach {', '.join(squares)}"
            row, column = divmod(code, STRIDE)
            mirrored = self._names[(self.size - 1 - row) * STRIDE + column]
            is_early = words[race.MOVES_MADE] < 2 * self.players
            if mirrored in squares and is_early and can_pass_arguments():
                flipped = argument("game", Spec(self.name, {"flipped": not self.flipped}))
                reason += f"; if the board is upside down, pass {flipped}"
            return reason
        if not words[layout.WALLS_LEFT + seat]:
            return "the player has no walls left"
        cell, along = code & CELL_BITS, 1 if code < VERTICAL else STRIDE
        clashes = {HORIZONTAL + cell, VERTICAL + cell, code - along, code + along}
        for wall in clashes.intersection(self._walls(words)):
            return f"it runs into the wall {self._names[wall]}"
        return "it would cut a pawn off from its goal"

    def board(self, state: State) -> Board:
        """The position in the game's notation."""
        words = state.words
        seats = range(self.players)
        return Board(
            size=self.size,
            pawns=[self._names[words[layout.PAWNS + seat]] for seat in seats],
            walls=[self._names[wall] for wall in self._walls(words)],
            walls_left=[int(words[layout.WALLS_LEFT + seat]) for seat in seats],
        )

    def draw(self, state: State) -> str:
        return f"{draw_board(self.board(state))}; {describe_turn(state)}"

    def picture(self, state: State, marks: Mapping[str, str]) -> str:
        return draw_svg(self.board(state), self.board(self.start()).pawns, state.mover, marks)

    @property
    def _seat_spacing(self) -> int:
        return layout.MAX_PLAYERS // self.players

    def _cells(self, wanted: Callable[[int, int], bool]) -> list[int]:
        squares = product(range(self.size), repeat=2)
        return to_words(sum(1 << row * STRIDE + col for row, col in squares if wanted(row, col)))

    @staticmethod
    def _walls(words: Ints) -> list[int]:
        return [
            kind + cell
            for kind, slot in ((HORIZONTAL, layout.HORIZONTALS), (VERTICAL, layout.VERTICALS))
            for cell in range(CELL_BITS)
            if from_words(words, slot) >> cell & 1
        ]

    @cached_property
    def _names(self) -> dict[int, str]:
        names = {PASS: "pass"}
        for kind, suffix in ((PAWN, ""), (HORIZONTAL, "h"), (VERTICAL, "v")):
            span = self.size - (kind != PAWN)
            for row, column in product(range(span), repeat=2):
                rank = span - row if self.flipped else row + 1
                names[kind + row * STRIDE + column] = f"{ascii_lowercase[column]}{rank}{suffix}"
        return names

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {name: code for code, name in self._names.items()}
