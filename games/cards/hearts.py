"""Hearts for three or four."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, SpecError
from socialpref.base.specs import Spec
from socialpref.rules.game import Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from . import hearts_kernels as kernels, layout
from .deck import CLUBS, HEARTS, NAMES, RANKS, cards_in, only
from .hearts_kernels import JACK, PASSED, PASSING, PENALTIES, POINTS, QUEEN
from .measures import CONTROLS
from .series import MAX_POINTS, SeriesGame

_PASS_SIZE = 3


@dataclass(kw_only=True)
class Hearts(SeriesGame):
    """Avoid taking hearts, a point each, and the queen of spades, 13. A score is minus the points.

    With fewer than 52 cards in play, the lowest are left out of the deck, ♦2 first. The lowest
    club opens. A pass is three moves, a card each.

    Attributes:
        passing: Where three cards go before play. ``rotate`` changes with each hand.
        moon: Whoever takes every penalty card gives those points to each of the others instead.
        must_break: Hearts may not be led until one has been played.
        queen_breaks: The queen of spades breaks hearts too.
        first_trick_points: Penalty cards may be thrown on the first trick.
        jack_bonus: The jack of diamonds takes off 10 points.
        no_trick_bonus: Taking no trick takes off 5 points, unless someone shot the moon.
        score: Minus one's ``own`` points, or the points of all the ``others``.
    """

    name = "hearts"
    state_size = kernels.STATE_SIZE
    control_names = (*CONTROLS, "points", "pass_rank", "pass_points")

    players: Literal[3, 4] = 4
    passing: Literal["rotate", "left", "right", "across", "none"] = "rotate"
    moon: bool = True
    must_break: bool = True
    queen_breaks: bool = True
    first_trick_points: bool = False
    jack_bonus: bool = False
    no_trick_bonus: bool = False
    score: Literal["own", "others"] = "own"

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.passing, self.players) == ("across", 3):
            raise SpecError("hearts: passing=across needs four players")
        if not (self.moon or self.no_trick_bonus or self.target):
            total = self._points_in(self._deck)
            self.constant_sum = total * (self.players - 1) if self.score == "others" else -total

    @property
    def scoring(self) -> str:
        return str(Spec(self.name, {"evaluation": self.evaluation, "score": self.score}))

    def link(self) -> Kernels:
        offsets = {"rotate": kernels.ROTATING, "none": 0, "left": 1, "across": 2}
        slots = {
            layout.OPENING: self._opening,
            layout.GUARDED: HEARTS * self.must_break,
            layout.BREAKERS: HEARTS | QUEEN * self.queen_breaks,
            layout.BARRED_AT_FIRST: 0 if self.first_trick_points else PENALTIES,
            kernels.PASS_SIZE: min(_PASS_SIZE, self.hand_size),
            kernels.PASS_OFFSET: offsets.get(self.passing, self.players - 1),
            kernels.MOON: self.moon,
            kernels.NO_TRICK_BONUS: self.no_trick_bonus,
            kernels.SCORES_OTHERS: self.score == "others",
            kernels.BONUS_CARD: JACK * self.jack_bonus,
        }
        return self._link(kernels, slots)

    def write_start(self, setup: Setup, state: Ints) -> None:
        self._write_series(setup, {"points": (POINTS, range(-MAX_POINTS, MAX_POINTS + 1))}, state)
        if not self.target and state[POINTS:PASSED].any():
            raise InputError('"points" can be carried only into a game with a target')

    def why_illegal(self, state: State, code: int) -> str | None:
        words = state.words
        if words[PASSING] and words[PASSED + state.mover] >> code & 1:
            return f"{NAMES[code]} is passed twice"
        if reason := super().why_illegal(state, code):
            return reason
        if not words[layout.GONE]:
            return f"{NAMES[self._opening.bit_length() - 1]} must be led first"
        if words[layout.TABLE]:
            return "no heart or SQ may be thrown on the first trick"
        return "hearts are not broken"

    @cached_property
    def _deck(self) -> int:
        ascending = [only(suit + rank) for rank in RANKS for suit in "DCSH"]
        return sum(ascending[-self.players * self.hand_size :])

    @property
    def _opening(self) -> int:
        return 1 << next(cards_in(self._deck & CLUBS))

    @property
    def _moves_before_play(self) -> int:
        return 0 if self.passing == "none" else self.players * _PASS_SIZE

    def _points_in(self, cards: int) -> int:
        queen = kernels.QUEEN_POINTS * bool(cards & QUEEN)
        jack = kernels.JACK_POINTS * bool(cards & JACK and self.jack_bonus)
        return (cards & HEARTS).bit_count() + queen + jack

    def _describe(self, state: State) -> str:
        words = state.words
        if state.is_over:
            return f"after hand {words[layout.HANDS_DONE]}"
        return f"hand {words[layout.HANDS_DONE] + 1}{', passing' if words[PASSING] else ''}"

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        chosen = " ".join(NAMES[card] for card in cards_in(words[PASSED + seat]))
        points = words[POINTS + seat] + self._points_in(words[layout.TAKEN + seat])
        notes = [f"points {points}"]
        return [*notes, f"passes {chosen}"] if chosen and words[PASSING] else notes
