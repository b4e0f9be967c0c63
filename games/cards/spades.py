"""Spades: cut-throat for three, and in partnerships for four."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import Spec, check_range
from socialpref.rules.game import Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from . import layout, spades_kernels, spades_scoring as slots
from .deck import SPADES
from .layout import HANDS_LEFT, MAX_CARDS, MOVER, TAKEN
from .measures import CONTROLS, TRUMP_CONTROLS
from .series import MAX_POINTS, SeriesGame
from .spades_kernels import FIRST_BID
from .spades_scoring import BAG_LIMIT, BAGS, BIDS, NO_BID, POINTS

_BID_NAMES = ("nil", *map(str, range(1, MAX_CARDS + 1)))
_BID_CODES = {name: FIRST_BID + bid for bid, name in enumerate(_BID_NAMES)} | {"0": FIRST_BID}


@dataclass(kw_only=True)
class Spades(SeriesGame):
    """Bid for tricks, with spades as trumps. With four players, partners sit opposite.

    There are three scores for each seat, in blocks: its own ``tricks``, its side's ``points``,
    and the value of its side's ``contract`` to one who wants it made with no trick to spare.
    A setup may add the ``bags`` that each seat carries.

    Attributes:
        bidding: ``auto`` bids for everyone by a fixed rule. With ``players``, bids are moves.
        objective: Which of the first two blocks comes first, and so is what a selfish player
            wants and what inference reads.
        nil: A bid of no tricks wins or loses 100 points.
        bags: Every tenth overtrick costs 100 points.
        must_break: Spades may not be led until one has been played.
    """

    name = "spades"
    state_size = slots.STATE_SIZE
    control_names = CONTROLS + TRUMP_CONTROLS

    players: Literal[3, 4] = 4
    bidding: Literal["auto", "players"] = "auto"
    objective: Literal["tricks", "points"] = "tricks"
    nil: bool = True
    bags: bool = True
    must_break: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.max_branching = max(self.max_branching, self.hand_size + 1)
        if self.objective == "tricks" and not self.has_chance:
            self.constant_sum = self.hand_size

    @property
    def width(self) -> int:
        return slots.BLOCKS * self.players

    @property
    def scoring(self) -> str:
        return str(Spec(self.name, {"evaluation": self.evaluation, "objective": self.objective}))

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        return super().default_mix if self.objective == "tricks" else None

    def row(self, wants: Literal["tricks", "points", "contract"], seat: int) -> Floats:
        """The row of a seat that wants only this. MT wants tricks, and mOT the contract."""
        if wants not in self._blocks:
            raise InputError(f"a seat can want tricks, points or contract, not {quote(wants)}")
        check_range("seat", seat, 0, self.players - 1)
        row = np.zeros(self.width)
        row[self._blocks.index(wants) * self.players + seat] = 1
        return row

    @property
    def _partners_by_rule(self) -> tuple[tuple[int, ...], ...]:
        return ((0, 2), (1, 3)) if self.players == 4 else ()

    def link(self) -> Kernels:
        constants = {
            layout.GUARDED: SPADES * self.must_break,
            layout.BREAKERS: SPADES,
            slots.AUTO_BIDS: self.bidding == "auto",
            slots.COUNTS_BAGS: self.bags,
            slots.SCORES_NIL: self.nil,
            slots.TRICKS_BLOCK: self._blocks.index("tricks"),
            slots.POINTS_BLOCK: self._blocks.index("points"),
        }
        return self._link(spades_kernels, constants)

    def write_start(self, setup: Setup, state: Ints) -> None:
        state[layout.TRUMPS] = SPADES
        carried = {
            "points": (POINTS, range(-MAX_POINTS, MAX_POINTS + 1)),
            "bags": (BAGS, range(BAG_LIMIT)),
        }
        self._write_series(setup, carried, state)
        for key, (slot, _) in carried.items():
            if self.players == 4 and any(state[slot : slot + 2] != state[slot + 2 : slot + 4]):
                raise InputError(f'partners, who sit opposite, must have the same "{key}"')

    def move_name(self, code: int) -> str:
        return super().move_name(code) if code < FIRST_BID else _BID_NAMES[code - FIRST_BID]

    def move_code(self, name: str) -> int | None:
        return _BID_CODES.get(name.lower()) or super().move_code(name)

    def is_evidence(self, states: Ints) -> Bools:
        """A bid changes nobody's tricks."""
        bids = states[np.arange(len(states)), BIDS + states[:, MOVER].clip(0)]
        chosen: Bools = (bids != NO_BID) | (self.objective == "points")
        return chosen

    def outcomes(self, state: State) -> Floats | None:
        """One for each way to share out the open tricks, once the bids of a last hand are in."""
        words = state.words
        if state.mover < 0 or words[HANDS_LEFT] > 1 or words[BIDS + state.mover] == NO_BID:
            return None
        taken = sum(cards.bit_count() for cards in words[TAKEN : TAKEN + self.players].tolist())
        shares = _shares(self.hand_size - taken // self.players, self.players)
        scores = np.empty((len(shares), self.width))
        spades_kernels.score_shares(self._constants, words, shares, scores)
        return scores

    def why_illegal(self, state: State, code: int) -> str | None:
        bidding = not state.is_chance and state.words[BIDS + state.mover] == NO_BID
        if bidding:
            return f"seat {state.mover} must bid, from nil to {state.moves()[-1]}"
        if code < FIRST_BID:
            return super().why_illegal(state, code) or "spades are not broken"
        if self.bidding == "auto":
            return "bids are automatic; to make them moves, set bidding=players"
        return "it is no time to bid"

    @property
    def _blocks(self) -> tuple[str, ...]:
        return self.objective, "points" if self.objective == "tricks" else "tricks", "contract"

    @property
    def _moves_before_play(self) -> int:
        return self.players * (self.bidding == "players")

    def _describe(self, state: State) -> str:
        done = state.words[layout.HANDS_DONE]
        return f"after hand {done}" if state.is_over else f"hand {done + 1}"

    def _heading(self, state: State) -> str:
        return f"{super()._heading(state)}; spades are trumps"

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        bid = words[BIDS + seat]
        has_bid = words[MOVER] >= 0 and bid != NO_BID
        totals = [f"points {words[POINTS + seat]}", f"bags {words[BAGS + seat]}"]
        return [f"bid {_BID_NAMES[bid]}", *totals] if has_bid else totals


@cache
def _shares(tricks: int, seats: int) -> Ints:
    takers = combinations_with_replacement(range(seats), tricks)
    return np.array([[each.count(seat) for seat in range(seats)] for each in takers])
