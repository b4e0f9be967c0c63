"""Games of many hands, in which chance deals every hand after the first."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from types import ModuleType

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.rules.game import Setup
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.rules.state import State

from .deck import DECK_SIZE
from .game import TrickGame
from .layout import DECK, HANDS, HANDS_DONE, HANDS_LEFT, MAX_HANDS, MOVER, TARGET

MAX_POINTS = 1_000_000


@dataclass(kw_only=True)
class SeriesGame(TrickGame):
    """A later deal is one chance move for each card, so no state holds anything of the future.

    A setup has the first ``deal``. It may add the number of that ``hand``, from 1, and the
    ``points`` that each seat carries into it.

    Attributes:
        target: Play until someone has so many points. Without one, a game is one hand.
        max_hands: A game to a target ends after so many hands in any case.
    """

    target: int | None = None
    max_hands: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(f"{self.name}: target", self.target, 1, MAX_POINTS)
        check_range(f"{self.name}: max_hands", self.max_hands, 1, MAX_HANDS)
        self._most_hands = self.max_hands if self.target else 1
        self.has_chance = self._most_hands > 1
        if self.has_chance:
            self.max_branching = DECK_SIZE
        cards = self.players * self.hand_size
        self.max_length = self._most_hands * (2 * cards + self._moves_before_play) - cards

    def horizon(self, state: State) -> State:
        """The same position in a game that ends with this hand, which is as far as to search."""
        words = state.words
        words[HANDS_LEFT] = min(words[HANDS_LEFT], 1)
        return State._wrap(self, words)

    def _link(self, module: ModuleType, slots: Mapping[int, int]) -> Kernels:
        return super()._link(module, {TARGET: self.target or 0, **slots})

    def _write_series(
        self, setup: Setup, carried: Mapping[str, tuple[int, range]], state: Ints
    ) -> None:
        """``carried`` has the slots and the allowed values of the numbers that seats bring."""
        self._write_deal(setup, ("hand", *carried), state)
        hand = setup.get("hand", 1)
        if not _is_in(hand, range(1, MAX_HANDS + 1)):
            raise InputError(f'"hand" must be a number from 1 to {MAX_HANDS}, not {quote(hand)}')
        for key, (slot, allowed) in carried.items():
            values = setup.get(key, [0] * self.players)
            is_list = isinstance(values, list | tuple) and len(values) == self.players
            if not is_list or not all(_is_in(value, allowed) for value in values):
                raise InputError(
                    f'"{key}" must list {self.players} whole numbers from {allowed[0]:,} to '
                    f"{allowed[-1]:,}, not {quote(values)}"
                )
            state[slot : slot + self.players] = values
        state[DECK], state[HANDS_DONE], state[HANDS_LEFT] = self._deck, hand - 1, self._most_hands

        # The kernels know how a hand begins, so let them deal its last card.
        last_hand = HANDS + self.players - 1
        card = int(state[last_hand]).bit_length() - 1
        state[last_hand] ^= 1 << card
        state[MOVER] = CHANCE
        self._callables["play"](self.kernels.rules, state.ctypes.data, card, state.ctypes.data)


def _is_in(value: object, allowed: range) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) in allowed
