"""The options and notation of a repeated matrix game."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import SpecError
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.base.specs import Spec, check_range
from socialpref.rules.game import Game, Setup
from socialpref.rules.joint_moves import joint_moves
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..turns import describe_turn
from . import kernels
from .kernels import LAST, ROUND, SEALED, SEATS, TIMES_PLAYED, UNDECIDED
from .payoffs import PRESETS, Bimatrix, public_goods, written_out

_MAX_PLAYERS = 16


@dataclass(kw_only=True)
class Matrix(Game):
    """In each round, everyone chooses an action at the same time. A score is a seat's total.

    Attributes:
        preset: The stage game, whose ``actions`` and ``payoffs`` may be replaced.
        players: Every pair plays the matrix.
        actions: Their names, with spaces between.
        payoffs: The row player's, with ``/`` between rows. The row player is the earlier seat.
        column_payoffs: The column player's in the same cells, unless the game is symmetric.
        endowment: In public goods, what each may give to the pot in a round.
        multiplier: In public goods, how the pot grows before it is shared.
    """

    name = "matrix"
    simultaneous = True

    preset: Literal[
        "prisoners-dilemma", "public-goods", "stag-hunt", "chicken", "rock-paper-scissors"
    ] = "prisoners-dilemma"
    players: int = 2
    rounds: int = 10
    actions: str | None = None
    payoffs: str | None = None
    column_payoffs: str | None = None
    endowment: int = 20
    multiplier: float = 1.6

    def __post_init__(self) -> None:
        check_range("matrix: players", self.players, 2, _MAX_PLAYERS)
        check_range("matrix: rounds", self.rounds, 1, MAX_GAME_LENGTH // self.players)
        self._stage = self._read_stage()
        self._codes = {name.casefold(): code for code, name in enumerate(self._stage.actions)}
        self.max_branching = len(self._codes)
        self.max_length = self.rounds * self.players
        self.state_size = SEATS + self.players * (TIMES_PLAYED + self.max_branching)
        rows, columns = self._stage.payoffs
        self.constant_sum = None if np.any(rows + columns.T) else 0

    @property
    def scoring(self) -> str:
        return str(Spec(self.name, {"preset": self.preset}))

    def link(self) -> Kernels:
        sizes = [self.players, self.max_branching, self.rounds, self._stage.divisor]
        payoffs = self._stage.payoffs.astype(np.float64).ravel().view(np.int64)
        return self.link_module(kernels, np.concatenate([sizes, payoffs]))

    def write_start(self, setup: Setup, state: Ints) -> None:
        self._by_seat(state)[:, SEALED] = UNDECIDED

    def move_name(self, code: int) -> str:
        return self._stage.actions[code]

    def move_code(self, name: str) -> int | None:
        return self._codes.get(name.casefold())

    def moves_left(self, state: State) -> int:
        words = state.words
        undecided = np.count_nonzero(self._by_seat(words)[:, SEALED] == UNDECIDED)
        return int((self.rounds - words[ROUND] - 1) * self.players + undecided)

    def is_mid_stage(self, state: State) -> bool:
        return bool(np.any(self._by_seat(state.words)[:, SEALED] != UNDECIDED))

    def forecast(self, state: State) -> list[tuple[int, State]]:
        others = [seat for seat in range(self.players) if seat != state.mover]
        weights = self._by_seat(state.words)[others, TIMES_PLAYED:] + 1
        guesses = []
        for weight, actions in joint_moves(weights.tolist(), seed=int(state.words[ROUND])):
            words = state.words
            self._by_seat(words)[others, SEALED] = actions
            guesses.append((weight, State._wrap(self, words)))
        return guesses

    def draw(self, state: State) -> str:
        played = state.words[ROUND]
        last = ", ".join(map(self.move_name, self._by_seat(state.words)[:, LAST]))
        totals = ", ".join(f"{score:g}" for score in state.scores())
        so_far = f"; last round: {last}; totals: {totals}" if played else ""
        return f"{played} of {self.rounds} rounds played{so_far}; {describe_turn(state)}"

    def _by_seat(self, words: Ints) -> Ints:
        return words[SEATS:].reshape(self.players, -1)

    def _read_stage(self) -> Bimatrix:
        is_pot = self.preset == "public-goods"
        unused = ("actions", "payoffs", "column_payoffs") if is_pot else ("endowment", "multiplier")
        if given := [key for key in unused if key in self.options]:
            raise SpecError(f"matrix: {given[0]} does not go with preset={self.preset}")
        if is_pot:
            return public_goods(self.players, self.endowment, self.multiplier)
        actions, payoffs = PRESETS[self.preset]
        return written_out(self.actions or actions, self.payoffs or payoffs, self.column_payoffs)
