"""What the trick games share on the Python side: options, deals, notation and drawing."""

import math
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import ClassVar, Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..turns import describe_turn
from . import deck, layout
from .deck import FRENCH, FULL_DECK, SUIT_STRIDE, SUIT_WORDS, Pack
from .drawing import CardTable, Seat, draw_svg
from .faces import FRENCH_SUITS, Card, Suit
from .labels import LABELS
from .layout import GONE, HANDS, HANDS_LEFT, LEADER, LED, PLAYED, TABLE, TAKEN, TRUMPS
from .measures import CHEAP_MEASURES, FORECASTS, PAIR_MEASURES, PLAYOUT_MEASURES
from .playouts import draw_table

_DEALS = 16


@dataclass(kw_only=True)
class TrickGame(Game):
    """Follow suit if you can; the best trump, or the best card of the suit led, takes the trick.

    Attributes:
        cards: Cards in each hand. By default as many as go round.
        hands: Whether players see each other's cards.
        evaluation: ``banked`` is what a seat has taken, plus an equal share of what is left.
            ``expected`` averages that over random play, at the end of the trick and of the hand.
        playouts: How many times ``expected`` plays a position out.
    """

    _pack: ClassVar[Pack] = FRENCH
    _suits: ClassVar[Mapping[str, Suit]] = FRENCH_SUITS
    shares_playouts = True
    whole_scores = "at the end"
    cheap_measures = len(CHEAP_MEASURES)
    pair_measure_names = PAIR_MEASURES
    labels = LABELS

    cards: int | None = None
    hands: Literal["hidden", "open"] = "hidden"
    evaluation: Literal["expected", "banked"] = "expected"
    playouts: int = 32

    def __post_init__(self) -> None:
        check_range(f"{self.name}: players", self.players, 3, layout.MAX_PLAYERS)
        check_range(f"{self.name}: cards", self.cards, 1, self._pack.size // self.players)
        check_range(f"{self.name}: playouts", self.playouts, 1, layout.MAX_PLAYOUTS)
        self.hand_size = self.cards or self._pack.size // self.players
        self.hidden = self.hands == "hidden"
        self.node_cost = 2 * self.playouts if self.evaluation == "expected" else 2
        self.max_branching = self.hand_size
        self.max_length = self.players * self.hand_size

    @property
    def measure_names(self) -> tuple[str, ...]:
        played_out = PLAYOUT_MEASURES if self.evaluation == "expected" else ()
        return CHEAP_MEASURES + FORECASTS + played_out

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        scored = PLAYOUT_MEASURES if self.evaluation == "expected" else ("banked",)
        return tuple(1 / len(scored) if name in scored else 0 for name in self.measure_names)

    @cached_property
    def constants_by_deal(self) -> Ints:
        """The deals split one table of draws among them, so no two are played out alike."""
        deals, each = self._deals_and_playouts
        draws = self._draws(deals * each).reshape(deals, -1)
        _ = self.kernels  # Linking makes the game's own constants.
        constants = np.hstack([np.tile(self._constants[: layout.DRAWS], (deals, 1)), draws])
        constants[:, layout.PLAYOUTS] = each if self.evaluation == "expected" else 0
        return constants

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        shuffled = rng.permutation(list(deck.cards_in(self._deck)))[: self.players * self.hand_size]
        hands = (1 << shuffled).reshape(self.players, -1).sum(axis=1)
        return {"deal": [self._pack.write_hand(hand) for hand in hands.tolist()]}

    def move_name(self, code: int) -> str:
        return self._pack.names[code]

    def move_code(self, name: str) -> int | None:
        return self._pack.read_card(name)

    def moves_left(self, state: State) -> int | None:
        words = state.words.tolist()
        if state.is_chance or words[HANDS_LEFT] > 1:
            return None
        held = sum(hand.bit_count() for hand in words[HANDS : HANDS + self.players])
        return held + self._moves_before_play * (held == self.players * self.hand_size)

    def why_illegal(self, state: State, code: int) -> str | None:
        words, name = state.words.tolist(), self._pack.names[code]
        if state.is_chance:
            return f"{name} is {'dealt twice' if self._deck >> code & 1 else 'not in the deck'}"
        seat, hand = self.seat_names[state.mover], words[HANDS + state.mover]
        if words[GONE] >> code & 1:
            return f"{name} has already been played"
        if not hand >> code & 1:
            return f"{seat} does not hold {name}"
        if hand & words[LED]:
            return f"a revoke: {seat} holds {self._one_of(words[LED])}, and must follow suit"
        return None

    def draw(self, state: State) -> str:
        """Every hand face up, then the trick in progress."""
        words = state.words.tolist()
        lines = [self._describe(state)]
        hands = [self._pack.show_hand(hand) for hand in words[HANDS : HANDS + self.players]]
        for seat, name in enumerate(self.seat_names):
            hand = hands[seat].ljust(max(self.hand_size + 10, *map(len, hands)))
            lines.append(f"{name}  {hand}  {self._notes(words, seat)}")
        in_order = [(words[LEADER] + place) % self.players for place in range(self.players)]
        table = [
            f"{self.seat_names[seat]} {self._pack.names[card]}"
            for seat in in_order
            for card in deck.cards_in(words[PLAYED + seat] & words[TABLE])
        ]
        if table:
            lines.append(f"table: {', '.join(table)}")
        return "\n".join([*lines, describe_turn(state)])

    def picture(self, state: State, marks: Mapping[str, str]) -> str:
        """Every hand face up. A card that is marked as ``made`` joins the trick."""
        made = next((move for move, kind in marks.items() if kind == "made"), None)
        return draw_svg(self._card_table(state, state, made), marks)

    def _picture_after(self, state: State, move: str) -> str:
        """A state forgets a trick once it is whole, so the last card needs the state before."""
        after = state.play(move)
        return draw_svg(self._card_table(after, state, move), {})

    @property
    def _has_sides(self) -> bool:
        return self.players == 4

    def _card_table(self, shown: State, before: State, move: str | None) -> CardTable:
        """The hands of ``shown``, and the trick of ``before`` with any card that ``move`` adds."""
        words, earlier = shown.words.tolist(), before.words.tolist()
        trick = [earlier[PLAYED + seat] & earlier[TABLE] for seat in range(self.players)]
        if move and before.mover >= 0 and (earlier[TABLE] or before.play(move).words[TABLE]):
            hand = deck.cards_in(earlier[HANDS + before.mover])
            trick[before.mover] = sum(1 << card for card in hand if self._pack.names[card] == move)
        trumps = words[TRUMPS]
        seats = [
            Seat(
                name,
                self._notes(words, seat),
                self._sorted(words[HANDS + seat] & ~trick[seat], trumps),
                next(iter(self._sorted(trick[seat], trumps)), None),
            )
            for seat, name in enumerate(self.seat_names)
        ]
        best = max(trick, key=lambda card: (card & trumps, card & earlier[LED]))
        taker = trick.index(best) if all(trick) and shown is not before else None
        heading = self._heading(shown)
        return CardTable(heading, seats, self.hand_size, shown.mover, taker, self._suits)

    def _sorted(self, cards: int, trumps: int) -> list[Card]:
        """Trumps first, then suit by suit, each from the top."""
        order = sorted(deck.cards_in(cards), key=lambda card: (trumps >> card & 1, card))[::-1]
        named = ((self._pack.names[card], bool(trumps >> card & 1)) for card in order)
        return [Card(name, self._suits[name[0]], is_trump) for name, is_trump in named]

    def _heading(self, state: State) -> str:
        text = self._describe(state)
        return text[0].upper() + text[1:]

    def _notes(self, words: Sequence[int], seat: int) -> str:
        tricks = words[TAKEN + seat].bit_count() // self.players
        return ", ".join([f"tricks {tricks}", *self._seat_notes(words, seat)])

    @property
    def _deck(self) -> int:
        return FULL_DECK

    @property
    def _moves_before_play(self) -> int:
        """Passes or bids in a hand."""
        return 0

    @abstractmethod
    def _describe(self, state: State) -> str:
        """The first line of a drawing."""

    def _one_of(self, suit: int) -> str:
        return f"a {SUIT_WORDS[suit.bit_length() // SUIT_STRIDE]}"

    def _seat_notes(self, words: Sequence[int], seat: int) -> list[str]:
        return []

    @property
    def _deals_and_playouts(self) -> tuple[int, int]:
        """How many deals the player's view samples, and how often each is played out."""
        return _DEALS, math.ceil(self.playouts / _DEALS)

    def _draws(self, playouts: int) -> Ints:
        return draw_table(playouts)

    def _link(self, module: ModuleType, slots: Mapping[int, int]) -> Kernels:
        """Link ``module``, with these constants beside those that every trick game has."""
        playouts = self.playouts if self.evaluation == "expected" else 0
        constants = np.concatenate([np.zeros(layout.DRAWS, np.int64), self._draws(self.playouts)])
        shared = {layout.PLAYERS: self.players, layout.CARDS: self.hand_size}
        for slot, value in {**shared, layout.PLAYOUTS: playouts, **slots}.items():
            constants[slot] = value
        kernels = self.link_module(module, constants)
        return kernels if self.hidden else kernels._replace(sample_hidden=0)

    def _write_deal(self, setup: Setup, other_keys: Collection[str], state: Ints) -> int:
        """Check the keys of ``setup`` and its deal, and fill the hands. Returns the cards dealt."""
        keys = ["deal", *other_keys]
        if not isinstance(setup, Mapping) or "deal" not in setup:
            raise InputError(f'{self.name} needs a "setup" with a "deal"')
        if unknown := [key for key in setup if key not in keys]:
            raise InputError(f"setup has no key {quote(unknown[0])}; valid: {', '.join(keys)}")
        deal = setup["deal"]
        if not isinstance(deal, list | tuple) or len(deal) != self.players:
            raise InputError(f"the deal must list {self.players} hands, not {quote(deal)}")
        dealt = 0
        for seat, hand in enumerate(map(self._pack.read_hand, deal)):
            if hand.bit_count() != self.hand_size:
                name, count = self.seat_names[seat], hand.bit_count()
                raise InputError(f"{name} is dealt {count} cards, not {self.hand_size}")
            if wrong := hand & (dealt | ~self._deck):
                card = wrong.bit_length() - 1
                fault = "dealt twice" if dealt >> card & 1 else "not in this game's deck"
                raise InputError(f"{self._pack.names[card]} is {fault}")
            state[HANDS + seat] = hand
            dealt |= hand
        return dealt
