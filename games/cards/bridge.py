"""The card play of contract bridge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.rules.game import Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from . import bridge_kernels
from .bridge_kernels import DUMMY, SEATS, TRICKS_NEEDED
from .contracts import SEAT_NAMES, Contract, read_seat
from .deck import SUIT_CARDS, SUIT_WORDS, SUITS, read_hand
from .game import TrickGame
from .layout import DECK, LEADER, MOVER, TRUMPS
from .measures import CONTROLS, TRUMP_CONTROLS

_BOOK = 6  # A contract's level counts the tricks after these.
_HIGH_CARD_POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
_FIT = 8  # A side with so many cards in a suit makes it trumps.


@dataclass(kw_only=True)
class Bridge(TrickGame):
    """The play of one deal, after the auction. Each seat scores the tricks that it takes itself.

    A setup has the ``deal`` (N, E, S, W), the ``contract`` and the ``declarer``. An end position
    may also name its ``leader``.
    """

    name = "bridge"
    players = SEATS
    state_size = bridge_kernels.STATE_SIZE
    control_names = CONTROLS + TRUMP_CONTROLS

    playouts: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.constant_sum = self.hand_size

    @property
    def seat_names(self) -> tuple[str, ...]:
        return SEAT_NAMES

    def link(self) -> Kernels:
        return self._link(bridge_kernels, {})

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        """A random deal. The stronger side declares, in its longest suit if it has a fit."""
        deal = super().draw_setup(rng)["deal"]
        points = np.array([sum(_HIGH_CARD_POINTS.get(rank, 0) for rank in hand) for hand in deal])
        side_points = points + np.roll(points, 2)
        declarer = max(range(SEATS), key=lambda seat: (side_points[seat], points[seat]))
        cards = read_hand(deal[declarer]) | read_hand(deal[declarer - 2])
        length, suit = max(
            zip([(cards & suit).bit_count() for suit in SUIT_CARDS], SUITS, strict=True)
        )
        level = int(np.clip((side_points[declarer] - 17) // 3 + (length >= _FIT), 1, 7))
        contract = Contract(
            level if self.hand_size == 13 else None, suit if length >= _FIT else "NT"
        )
        return {"deal": deal, "contract": str(contract), "declarer": SEAT_NAMES[declarer]}

    def write_start(self, setup: Setup, state: Ints) -> None:
        state[DECK] = self._write_deal(setup, ("contract", "declarer", "leader"), state)
        contract = Contract.read(setup.get("contract"))
        declarer = read_seat(setup.get("declarer"), "the declarer")
        leader = setup.get("leader", SEAT_NAMES[(declarer + 1) % SEATS])
        state[MOVER] = state[LEADER] = read_seat(leader, "the leader")
        state[DUMMY] = (declarer + 2) % SEATS
        state[TRUMPS] = contract.trumps
        state[TRICKS_NEEDED] = _BOOK + contract.level if contract.level else self.hand_size // 2 + 1

    def is_evidence(self, states: Ints) -> Bools:
        """Dummy chooses nothing, and crediting declarer would give the partnership away."""
        chosen: Bools = states[:, MOVER] != states[:, DUMMY]
        return chosen

    def _describe(self, state: State) -> str:
        words = state.words
        trumps = dict(zip(SUIT_CARDS, SUIT_WORDS, strict=True)).get(words[TRUMPS])
        strain = f"{trumps}s are trumps" if trumps else "no trumps"
        return f"{strain}; {SEAT_NAMES[words[DUMMY] - 2]} needs {words[TRICKS_NEEDED]} tricks"

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        return ["dummy"] if seat == words[DUMMY] else []
