"""The Game contract."""

import dataclasses
import inspect
import threading
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.base.specs import Spec
from socialpref.rules.kernels import Kernels, bind, compile_kernels
from socialpref.rules.state import State

Setup = Mapping[str, Any]

_SIZES = ("players", "state_size", "max_branching", "max_length")
_LINKING = threading.RLock()
_LARGEST_REPERTOIRE = 24  # distinct moves
_PROBED_GAMES, _PROBED_MOVES = 4, 50


class Spot(NamedTuple):
    """A chance to do something to some rivals, of the sort that a game's reviewers count.

    Attributes:
        deed: What could be done, with ``{}`` for a rival's name, as in "folds to a bet by {}".
        kind: It is equal for like spots.
        rivals: The seats that it would be done to.
    """

    deed: str
    kind: Hashable
    rivals: Collection[int]
    is_done: bool


class _FixedOnceMade(ABCMeta):
    """Buffers are sized and kernels linked by a game's options, which are checked only at first."""

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        game = super().__call__(*arguments, **options)
        game._fixed = {*_SIZES, *(field.name for field in dataclasses.fields(game))}
        return game

    @property
    def __signature__(cls) -> inspect.Signature:
        """Specs read a game's keys from this, which would otherwise be that of ``__call__``."""
        return inspect.signature(MethodType(cls.__init__, cls), eval_str=True)  # type: ignore[misc]


@dataclass(kw_only=True)
class Game(metaclass=_FixedOnceMade):
    """The rules of a game: a dataclass whose fields are its options, which never change.

    A subclass checks its options in ``__post_init__``, and sets these attributes there or on the
    class. ``rules/kernels.py`` describes the kernels.

    Attributes:
        name: Its name in specs and logs.
        players: The number of seats.
        state_size: Words in a state.
        max_branching: The most moves that any state offers.
        max_length: The most moves in a game, chance's included.
        constant_sum: What the players' scores add up to in every state, if that is constant.
        hidden: Whether some seat cannot see all of a state, apart from sealed moves.
        simultaneous: Whether seats ever move at the same time. They then take turns to make
            *sealed* moves, which take effect when the last is made and the *stage* is over. No
            score depends on a sealed move. ``sample_hidden`` draws the others' moves of the stage
            as the seat could expect them, and ``options`` gives the means over that expectation.
        has_chance: Whether chance ever moves.
        shares_playouts: Whether it has ``constants_by_deal``, which make the player's view cheap.
        node_cost: Roughly what scoring one option costs, where Quoridor's costs 1. Default budgets
            are divided by it.
        opens_files: Whether its options can name a file or a module. No log may name such a game.
        whole_scores: When the scores are whole numbers, which lets a search cut on a tie.
        labels: What people are shown for each measure and control, by its name.
        score_unit: What the scores count, in the plural.
    """

    name: ClassVar[str]
    opens_files: ClassVar[bool] = False
    shares_playouts: ClassVar[bool] = False
    whole_scores: ClassVar[Literal["always", "at the end"] | None] = None
    labels: ClassVar[Mapping[str, str]] = MappingProxyType({})
    score_unit: ClassVar[str] = "points"

    if TYPE_CHECKING:  # Attributes that must not become options.
        players: int = dataclasses.field(init=False)
        state_size: int = dataclasses.field(init=False)
        max_branching: int = dataclasses.field(init=False)
        max_length: int = dataclasses.field(init=False)
        constant_sum: float | None = dataclasses.field(init=False)
        hidden: bool = dataclasses.field(init=False)
        simultaneous: bool = dataclasses.field(init=False)
        has_chance: bool = dataclasses.field(init=False)
        node_cost: float = dataclasses.field(init=False)
    else:
        node_cost = 1
        constant_sum = None
        hidden = False
        simultaneous = False
        has_chance = False

    @abstractmethod
    def link(self) -> Kernels:
        """Compile the kernels, usually as ``return self.link_module(module, constants)``."""

    @abstractmethod
    def write_start(self, setup: Setup, state: Ints) -> None:
        """Fill in a zeroed ``state``, or raise ``InputError`` if ``setup`` is no position."""

    @abstractmethod
    def move_name(self, code: int) -> str:
        """How a move is written."""

    @abstractmethod
    def move_code(self, name: str) -> int | None:
        """The code of a written move, legal or not, or None if the text is no move."""

    @abstractmethod
    def draw(self, state: State) -> str:
        """The position as text."""

    @property
    def width(self) -> int:
        """Scores in an evaluation: one for each seat, then any further columns."""
        return self.players

    @property
    def seat_names(self) -> tuple[str, ...]:
        return tuple(f"seat {seat}" for seat in range(self.players))

    @property
    def scoring(self) -> str:
        """What the scores mean. A fit carries over only between games that agree on it."""
        evaluation = getattr(self, "evaluation", None)
        return str(Spec(self.name, {"evaluation": evaluation} if evaluation else {}))

    @property
    def _score_in_words(self) -> str:
        return "as the game's evaluation has it"

    @property
    def measure_names(self) -> tuple[str, ...]:
        """The ways in which the ``measures`` kernel says how each seat is doing."""
        return ()

    @property
    def cheap_measures(self) -> int:
        """How many of the first measures cost little beside listing a position's options."""
        return len(self.measure_names)

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        """The weight of each measure in the seats' scores, if the scores are such a sum."""
        return None

    @property
    def pair_measure_names(self) -> tuple[str, ...]:
        """The ways in which the ``pair_measures`` kernel says how two seats stand."""
        return ()

    @property
    def control_names(self) -> tuple[str, ...]:
        """The ways in which the ``controls`` kernel describes a move."""
        return ()

    @property
    def constants_by_deal(self) -> Ints:
        """A row of constants for each deal that is sampled to value a move as its player saw it.

        Under each, the kernels make their own share of the play-outs. The game keeps the array.
        """
        raise NotImplementedError(f"{self.name} does not share its play-outs among deals")

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        """What is drawn before the first move, such as a deal, as plain JSON values."""
        return {}

    def is_evidence(self, states: Ints) -> Bools:
        """For each row of ``states``, whether the seat to move makes the choice itself."""
        return np.ones(len(states), dtype=np.bool_)

    def stakes(self, states: Ints) -> Floats:
        """For each row of ``states``, what is at stake in the decision.

        A fit divides the scores by it, so that large and small stakes weigh alike. Where it is
        infinite, the scores are not weighed at all. Such a game is fitted without looking ahead.
        """
        return np.ones(len(states))

    def is_mid_stage(self, state: State) -> bool:
        """Whether ``state`` holds a sealed move."""
        return False

    def forecast(self, state: State) -> list[tuple[int, State]]:
        """What the mover can expect: states in which the rest of its stage has moved, by weight."""
        return [(1, state)]

    def horizon(self, state: State) -> State:
        """``state`` in a game that ends where searches should stop, such as with this hand."""
        return state

    def moves_left(self, state: State) -> int | None:
        """The most moves that can follow, or None if chance may yet move."""
        return None if self.has_chance else self.max_length

    def outcomes(self, state: State) -> Floats | None:
        """Every final score vector that can follow, if the game can list them."""
        return None

    def picture(self, state: State, marks: Mapping[str, str]) -> str | None:
        """The position as SVG, with some moves marked as ``made``, ``instead`` or ``legal``."""
        return None

    def _picture_after(self, state: State, move: str) -> str | None:
        """The position that a move leads to, with what is left to see of it: a whole trick, say."""
        return self.picture(state.play(move), {})

    @property
    def _has_sides(self) -> bool:
        """Whether two may well play against two, so that a replay should ask who they are."""
        return False

    @property
    def _partners_by_rule(self) -> tuple[tuple[int, ...], ...]:
        """The seats of each side, if the rules fix them."""
        return ()

    def _chooser(self, state: State) -> int:
        """The seat that picks the mover's move, as declarer does for dummy."""
        return state.mover

    def _score_sheet(self, end: State, logged: Mapping[str, Any]) -> dict[str, str]:
        """For a list of games: a ``contract``, a ``result``, and a ``remark`` for who replays it.

        Args:
            logged: The record's setup and further keys.
        """
        return {}

    def _spots(self, state: State, code: int) -> Iterable[Spot]:
        """What a pair's case should count about a move: something of each that touches a rival."""
        return ()

    def _identity(self, setup: Any, moves: Sequence[str]) -> object:
        """What every export of one game agrees on, as JSON values. It may raise ``InputError``."""
        return None

    def why_illegal(self, state: State, code: int) -> str | None:
        """The rule that forbids a move, if the game can name it."""
        return None

    def start(self, setup: Setup | None = None, *, seed: int = 0) -> State:
        """The first position. Without a ``setup``, one is drawn from ``seed``."""
        if setup is None:
            setup = self.draw_setup(np.random.default_rng(seed))
        words = self.new_states(1)[0]
        self.write_start(setup, words)
        return State._wrap(self, words)

    @cached_property
    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            field.name.rstrip("_"): getattr(self, field.name)
            for field in dataclasses.fields(self)
            if field.init and getattr(self, field.name) != field.default
        }

    @cached_property
    def repertoire(self) -> dict[str, int]:
        """The code of each move by its name, if the same few moves come up again and again.

        A player can have a taste for each of those, as for rock over paper. They are found by a
        little seeded random play. A game with many distinct moves has no repertoire.
        """
        rng, codes = np.random.default_rng(0), dict[str, int]()
        for seed in range(_PROBED_GAMES):
            state = self.start(seed=seed)
            for _ in range(_PROBED_MOVES):
                if state.is_over:
                    break
                if not state.is_chance:
                    codes |= {self.move_name(code): code for code in state._legal_codes()}
                if len(codes) > _LARGEST_REPERTOIRE:
                    return {}
                state = state.play(state.random_move(rng))
        return codes

    @cached_property
    def kernels(self) -> Kernels:
        with _LINKING:  # A second link would free the constants that another thread is using.
            if "kernels" not in vars(self):
                vars(self)["kernels"] = self.link()._replace(
                    measure_count=len(self.measure_names),
                    pair_measure_count=len(self.pair_measure_names),
                    control_count=len(self.control_names),
                )
            linked: Kernels = vars(self)["kernels"]
        return linked

    def link_module(self, module: ModuleType, constants: Ints) -> Kernels:
        """Link the kernels that ``module`` defines; ``constants`` becomes their ``rules``."""
        self._constants = np.ascontiguousarray(constants, dtype=np.int64)
        sizes = self.players, self.width, self.state_size, self.max_branching
        named = {
            "measures": self.measure_names,
            "pair_measures": self.pair_measure_names,
            "controls": self.control_names,
        }
        if missing := [name for name in named if named[name] and not hasattr(module, name)]:
            raise InputError(f"{self.name} names its {missing[0]}, but has no such kernel")
        addresses = compile_kernels(module, without=[name for name in named if not named[name]])
        return Kernels(*sizes, self._constants.ctypes.data, **addresses)

    def new_states(self, count: int) -> Ints:
        """A zeroed buffer of ``count`` states. Kernels must write states only into such buffers."""
        return np.zeros((count, self.state_size), dtype=np.int64)

    def running(self) -> AbstractContextManager[object]:
        """Wrap every call of a kernel: a game in Python raises its exception on the way out."""
        return nullcontext()

    @property
    def failed(self) -> bool:
        """Whether an exception is waiting for :meth:`running` to end."""
        return False

    @cached_property
    def _callables(self) -> dict[str, Callable[..., Any]]:
        return bind(self.kernels)

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self).get("_fixed", ()):
            raise AttributeError(f"a game's {name} cannot change; make_game makes another")
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the addresses out of pickles and copies."""
        linked = ("kernels", "_callables", "_constants")
        return {name: value for name, value in vars(self).items() if name not in linked}

    def __str__(self) -> str:
        return str(Spec(self.name, self.options))
