"""What every agent is."""

import functools
import inspect
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from socialpref.agents.seating import Roster, Seating
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.files.spelling import tidy
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.result import SearchResult

Method = TypeVar("Method", bound=Callable[..., Any])

_ENTRY_POINTS = ("begin", "observe", "finish", "analyse", "choose")


def synchronised(method: Method) -> Method:
    """Let one thread at a time into an agent, whose seat, buffers and belief all change in use."""

    @functools.wraps(method)
    def locked(self: "Agent", *arguments: Any, **options: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **options)

    return cast(Method, locked)


@dataclass(kw_only=True, eq=False)
class Agent(ABC):
    """A player: a dataclass whose fields are its keys. A subclass defines ``_search``.

    ``choose`` and ``analyse`` work at once on any position. In a match, ``begin`` is called
    before each game, ``observe`` for every move, and ``finish`` at the end. Threads that share an
    agent take turns in these five methods, a subclass's own included.

    Attributes:
        name: Its name in logs and standings.
        orientation: The row that it now plays by, by seat; None if it has none.
        carries_over: Whether one game affects how it plays the next.
    """

    _seating: ClassVar[Seating | None] = None
    _roster: ClassVar[Roster] = Roster()

    name: str | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in _ENTRY_POINTS:
            if inspect.isfunction(method := vars(cls).get(name)):
                setattr(cls, name, synchronised(method))

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(0)
        self.orientation: Floats | None = None

    @property
    def seating(self) -> Seating:
        if self._seating is None:
            raise InputError("the agent has no game yet: call begin(game, seat) first")
        return self._seating

    @property
    def carries_over(self) -> bool:
        return False

    @synchronised
    def begin(
        self,
        game: Game,
        seat: int,
        players: Sequence[str] | None = None,
        seed: int | Sequence[int] | None = None,
        truth: Callable[[], Floats] | None = None,
    ) -> None:
        """Take a seat. ``players`` are the names by seat, which beliefs and rows go by."""
        names = game.seat_names if players is None else tuple(tidy(str(name)) for name in players)
        if seat not in range(game.players) or len(names) != game.players:
            raise InputError(
                f"{game} has {game.players} seats, numbered from 0: "
                f"cannot take seat {quote(seat)} among {len(names)} players"
            )
        if self._seating is None or self._seating.game is not game:
            self._prepare(game)
        seating = Seating(game, int(seat), names, seed is not None, truth, self._roster)
        vars(self)["_seating"] = seating
        self.rng = np.random.default_rng(0 if seed is None else seed)
        self._begin()

    def observe(self, state: State, move: str) -> None:  # noqa: B027
        """See ``move`` made in ``state``, by anyone."""

    def finish(self, state: State) -> None:  # noqa: B027
        """See the last position of the game."""

    @synchronised
    def analyse(self, state: State) -> SearchResult:
        """The best move for the seat whose turn it is, and what it should lead to."""
        self._take_turn(state)
        return self._search(state)

    @synchronised
    def choose(self, state: State) -> str:
        """The move that the agent makes."""
        return self.analyse(state).move

    def _prepare(self, game: Game) -> None:  # noqa: B027
        """Refuse a game that does not suit, and allocate for one that does. Runs once a game."""

    def _begin(self) -> None:  # noqa: B027
        """Set up for one playing, once ``seating`` and ``rng`` are there."""

    @abstractmethod
    def _search(self, state: State) -> SearchResult:
        """``state`` is of the prepared game, and it is the turn of ``seating.seat``."""

    def _take_turn(self, state: State) -> None:
        """Move to the seat whose turn it is, if the agent is not there already."""
        if not isinstance(state, State):
            raise InputError(f"expected a State, such as game.start(), not {quote(state)}")
        if state.mover < 0:
            raise InputError("the game is over" if state.is_over else "it is chance's turn")
        seating = self._seating
        if seating is None or seating.game is not state.game:
            self.begin(state.game, state.mover)
        elif seating.seat != state.mover:
            seed = int(self.rng.integers(2**63)) if seating.seeded else None
            self.begin(state.game, state.mover, seating.players, seed, seating.truth)

    @property
    def _lock(self) -> "threading.RLock":
        """Made on first use, since a subclass need not call our ``__post_init__``."""
        return cast("threading.RLock", vars(self).setdefault("_rlock", threading.RLock()))

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes its seat anew, since prepared buffers may hold addresses."""
        return {key: kept for key, kept in vars(self).items() if key not in ("_seating", "_rlock")}


def enrol(agent: Agent, roster: Roster) -> None:
    """Tell an agent who else is in its match, before it takes a seat."""
    vars(agent)["_roster"] = roster
