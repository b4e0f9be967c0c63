"""The card play of Schafkopf."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.rules.game import Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from . import schafkopf_kernels as kernels
from .faces import GERMAN_SUITS
from .game import TrickGame
from .german_deck import (
    GERMAN,
    LANES,
    OBERS,
    SUIT_WORDS,
    SUITS,
    TRUMP_OBERS,
    UNTERS,
    raise_obers,
    without_ranks,
)
from .layout import DECK, HANDS, TAKEN, TRUMPS
from .measures import CONTROLS, TRUMP_CONTROLS

_FULL_HAND = GERMAN.size // kernels.SEATS
_WORTHLESS = "789"
_TRUMPS = {
    suit: lane & ~OBERS | UNTERS | TRUMP_OBERS for suit, lane in zip(SUITS, LANES, strict=True)
} | {"WENZ": UNTERS}


@dataclass(kw_only=True)
class Schafkopf(TrickGame):
    """The play of one deal, without the call. Each seat scores the card points that it takes.

    Nothing here knows the sides, so the seat with the most points wins. A setup has the ``deal``
    and the ``trumps``: a suit, which ranks below the Obers and Unters, or ``wenz`` for the Unters
    alone. With fewer ``cards``, the sevens, eights and nines leave the deck in turn.
    """

    name = "schafkopf"
    players = kernels.SEATS
    state_size = kernels.STATE_SIZE
    constant_sum = kernels.ALL_POINTS
    control_names = CONTROLS + TRUMP_CONTROLS + kernels.POINT_CONTROLS
    score_unit = "card points"
    _pack = GERMAN
    _suits = GERMAN_SUITS

    playouts: int = 128

    def __post_init__(self) -> None:
        check_range(f"{self.name}: cards", self.cards, _FULL_HAND - len(_WORTHLESS), _FULL_HAND)
        super().__post_init__()

    @property
    def _score_in_words(self) -> str:
        return "the card points that they have taken or can expect"

    def link(self) -> Kernels:
        return self._link(kernels, {})

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        """Hearts are trumps, as in every game of two against two."""
        return {**super().draw_setup(rng), "trumps": "H"}

    def write_start(self, setup: Setup, state: Ints) -> None:
        state[DECK] = self._write_deal(setup, ("trumps",), state)
        trumps = _TRUMPS.get(str(setup.get("trumps")).strip().upper())
        if trumps is None:
            raise InputError(
                f'"trumps" must be E, G, H, S or wenz, not {quote(setup.get("trumps"))}'
            )
        state[TRUMPS] = trumps
        if trumps & TRUMP_OBERS:
            for slot in (DECK, *range(HANDS, HANDS + self.players)):
                state[slot] = raise_obers(int(state[slot]))

    def why_illegal(self, state: State, code: int) -> str | None:
        return super().why_illegal(state, int(kernels.card_of(state.words, code)))

    @property
    def _deck(self) -> int:
        return without_ranks(_WORTHLESS[: _FULL_HAND - self.hand_size])

    def _describe(self, state: State) -> str:
        trumps = int(state.words[TRUMPS])
        if trumps == UNTERS:
            return "wenz: the Unters are trumps"
        return f"Obers, Unters and {_suit_word(trumps)} are trumps"

    def _score_sheet(self, end: State, logged: Mapping[str, Any]) -> dict[str, str]:
        """A seat's points say nothing of who won, since the sides are not known."""
        trumps, words = int(end.words[TRUMPS]), end.words.tolist()
        points = ", ".join(str(_points(words[TAKEN + seat])) for seat in range(self.players))
        contract = "wenz" if trumps == UNTERS else _suit_word(trumps)
        return {"contract": contract, "result": f"points {points}"}

    def _one_of(self, suit: int) -> str:
        return "a trump" if suit & UNTERS == UNTERS else _suit_word(suit)

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        return [f"points {_points(words[TAKEN + seat])}"]


def _points(taken: int) -> int:
    return sum(worth * (taken & cards).bit_count() for cards, worth in kernels.CARD_POINTS)


def _suit_word(cards: int) -> str:
    return next(word for word, lane in zip(SUIT_WORDS, LANES, strict=True) if cards & lane)
