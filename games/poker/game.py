"""Poker's options, and what it tells the rest of the library."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.base.specs import check_range
from socialpref.rules.game import Game, Setup, Spot
from socialpref.rules.jit import kernel
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..cards.deck import DECK_SIZE, NAMES
from ..turns import describe_turn
from . import betting, drawing, kernels, layout, notation, spots
from .layout import FIRST_WAGER, HOLE, HUNDREDTHS, MOVER, PREFLOP, STREET, at
from .notation import chips, hundredths
from .start import write_start
from .table import Table

_STREETS = 4


@dataclass(kw_only=True)
class Poker(Game):
    """One hand of no-limit hold'em. Seat 0 is the first to act after the flop.

    The amounts are for hands that do not state their own.

    Attributes:
        stack: What each seat starts with.
    """

    name = "poker"
    shares_playouts = True
    measure_names = ("chips",)
    cheap_measures = 0  # It depends on hidden cards, so it may not describe a rival.
    default_mix = (1,)
    pair_measure_names = spots.PAIR_MEASURE_NAMES
    control_names = spots.CONTROL_NAMES
    labels, score_unit = spots.LABELS, "chips"

    players: int = 6
    stack: float = 10_000
    small_blind: float = 50
    big_blind: float = 100
    ante: float = 0

    def __post_init__(self) -> None:
        check_range("poker: players", self.players, 2, layout.MAX_PLAYERS)
        stack, small, self._big_blind, _ = (
            hundredths(getattr(self, key), f"poker: {key}")
            for key in ("stack", "small_blind", "big_blind", "ante")
        )
        if not (stack and self._big_blind and small <= self._big_blind):
            raise InputError("poker needs a stack, and a big_blind no less than the small_blind")
        self.hidden = self.has_chance = True
        self.node_cost = 10
        self.state_size = at(self.players, 0)
        self.max_branching = DECK_SIZE
        rounds = stack // self._big_blind + self.players + _STREETS
        self.max_length = min(rounds * self.players + layout.BOARD_SIZE, MAX_GAME_LENGTH)
        self.repertoire = {}  # The controls cover a taste for each kind of move.

    @property
    def _score_in_words(self) -> str:
        return "chips, with the pot shared among those who are still in"

    @cached_property
    def constants_by_deal(self) -> Ints:
        """The scores allow for unknown cards, so one deal that leaves them unknown is enough."""
        return np.array([[1]], dtype=np.int64)

    def link(self) -> Kernels:
        return self.link_module(kernels, np.array([0]))

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        holes = rng.choice([*NAMES], (self.players, 2), replace=False).tolist()
        return {"cards": ["".join(map(notation.move_name, hole)) for hole in holes]}

    def write_start(self, setup: Setup, state: Ints) -> None:
        if not isinstance(setup, Mapping):
            raise InputError(f"poker's setup must be an object, not {quote(setup)}")
        blinds = [self.small_blind, self.big_blind, *[0] * (self.players - 2)]
        usual = {
            "stacks": [self.stack] * self.players,
            "blinds": blinds[::-1] if self.players == 2 else blinds,  # The button posts the small.
            "antes": [self.ante] * self.players,
        }
        write_start({**usual, **setup}, self.players, state)

    def move_name(self, code: int) -> str:
        return notation.move_name(code)

    def move_code(self, name: str) -> int | None:
        return notation.move_code(name, self._big_blind)

    def stakes(self, states: Ints) -> Floats:
        """The pot; or, facing a bet, the pot after a raise. Play before the flop is not weighed."""
        stakes = np.empty(len(states))
        _write_stakes(states, stakes)
        return stakes

    def why_illegal(self, state: State, code: int) -> str | None:
        is_card = 0 <= code < FIRST_WAGER
        if is_card != state.is_chance:
            return "the betting is not over" if is_card else "a card of the board is due"
        if is_card:
            return "that card is already dealt"
        wagers = [each for each in state._legal_codes() if each >= FIRST_WAGER]
        if code < FIRST_WAGER or not wagers:
            return None
        return f"wagers run from {self.move_name(wagers[0])} to {self.move_name(wagers[-1])}"

    def draw(self, state: State) -> str:
        return f"{drawing.as_text(Table.of(state))}\n{describe_turn(state)}"

    def picture(self, state: State, marks: Mapping[str, str]) -> str:
        won = [round(score * HUNDREDTHS) for score in state.scores()] if state.is_over else []
        results = [("+" if each > 0 else "−" * (each < 0)) + chips(abs(each), ",") for each in won]
        return drawing.as_svg(Table.of(state), marks, results)

    def _spots(self, state: State, code: int) -> Iterable[Spot]:
        return Table.of(state).spots(code)

    def _identity(self, setup: Any, moves: Sequence[str]) -> object:
        """Each player's export has only their own cards, and formats state different defaults."""
        words = self.start({} if setup is None else setup).words
        if not words[layout.KNOWS_THE_DEAL]:
            words[at(0, HOLE) :: layout.SEAT_SIZE] = 0
        return words.tolist(), [*map(self.move_code, map(str, moves))]


@kernel
def _write_stakes(states: Ints, stakes: Floats) -> None:
    for index in range(len(states)):
        state = states[index]
        owed = betting.owed(state, state[MOVER])
        pot = (betting.pot(state) + owed) * (2 if owed else 1)
        stakes[index] = np.inf if state[STREET] == PREFLOP else pot / HUNDREDTHS
