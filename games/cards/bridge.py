"""The card play of contract bridge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.rules.game import Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..lanes import LANES
from . import bridge_kernels
from .bridge_kernels import DOUBLES, DUMMY, SEATS, TRICKS_NEEDED
from .bridge_playouts import draws_in_lanes
from .contracts import SEAT_NAMES, Contract, read_seat
from .deck import RANKS, SUIT_CARDS, SUIT_WORDS, SUITS, read_hand
from .game import TrickGame
from .layout import DECK, LEADER, MOVER, TAKEN, TRUMPS
from .measures import CONTROLS, TRUMP_CONTROLS

_BOOK = 6  # A contract's level counts the tricks after these.
_HIGH_CARD_POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
_FIT = 8  # A side with so many cards in a suit makes it trumps.
_FEWEST_DEALS = 8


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
    score_unit = "tricks"

    playouts: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.constant_sum = self.hand_size

    @property
    def seat_names(self) -> tuple[str, ...]:
        return SEAT_NAMES

    @property
    def _score_in_words(self) -> str:
        return "the tricks that their own hand has taken or can expect"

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
        state[TRUMPS], state[DOUBLES] = contract.trumps, len(contract.doubled)
        state[TRICKS_NEEDED] = _BOOK + contract.level if contract.level else self.hand_size // 2 + 1

    def is_evidence(self, states: Ints) -> Bools:
        """Dummy chooses nothing, and crediting declarer would give the partnership away."""
        chosen: Bools = states[:, MOVER] != states[:, DUMMY]
        return chosen

    @property
    def _deals_and_playouts(self) -> tuple[int, int]:
        """A deal costs a whole block of lanes, so there are as many as take twice the time."""
        return max(2 * self.playouts // LANES, _FEWEST_DEALS), LANES

    def _draws(self, playouts: int) -> Ints:
        return draws_in_lanes(playouts)

    def _describe(self, state: State) -> str:
        words = state.words
        trumps = dict(zip(SUIT_CARDS, SUIT_WORDS, strict=True)).get(words[TRUMPS])
        strain = f"{trumps}s are trumps" if trumps else "no trumps"
        return f"{strain}; {SEAT_NAMES[words[DUMMY] - 2]} needs {words[TRICKS_NEEDED]} tricks"

    def _heading(self, state: State) -> str:
        words = state.words
        if self.hand_size < len(RANKS):
            return super()._heading(state)
        strain = dict(zip(SUIT_CARDS, SUITS, strict=True)).get(words[TRUMPS], "NT")
        contract = Contract(words[TRICKS_NEEDED] - _BOOK, strain, "X" * int(words[DOUBLES]))
        return f"{contract}: {self._describe(state)}"

    @property
    def _partners_by_rule(self) -> tuple[tuple[int, ...], ...]:
        return (0, 2), (1, 3)

    def _chooser(self, state: State) -> int:
        return (state.mover + 2) % SEATS if state.mover == state.words[DUMMY] else state.mover

    def _score_sheet(self, end: State, logged: Mapping[str, Any]) -> dict[str, str]:
        """The contract and its result. Most deals stop at a claim, so the log gives the tricks."""
        words = end.words.tolist()
        declarer = (words[DUMMY] + 2) % SEATS
        dummy, player = SEAT_NAMES[words[DUMMY]], SEAT_NAMES[declarer]
        sheet = {
            "contract": f"{Contract.read(logged['contract'])} by {player}",
            "remark": f"{dummy} is dummy, and {player} picks its cards.",
        }
        claimed = str(logged.get("result", ""))
        if end.is_over:
            tricks = (words[TAKEN + declarer] | words[TAKEN + words[DUMMY]]).bit_count() // SEATS
        elif claimed in map(str, range(self.hand_size + 1)):
            tricks = int(claimed)
        else:
            return sheet | {"result": "not recorded"}
        over = tricks - words[TRICKS_NEEDED]
        result = f"down {-over}" if over < 0 else f"made +{over}" if over else "made"
        return sheet | {"result": result if end.is_over else f"{result}, claimed"}

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        return ["dummy"] if seat == words[DUMMY] else []
