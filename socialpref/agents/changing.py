"""Simulated players whose rows change: they hold grudges, return favours or switch sides."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.rows import Row, RowKey, read_row
from socialpref.agents.seating import Seating
from socialpref.agents.sos import SosSearch
from socialpref.agents.witness import Witness
from socialpref.base.arrays import Floats
from socialpref.base.limits import MAX_SCORE
from socialpref.base.specs import check_range
from socialpref.rules.state import State

_DEFAULT_SWITCH = 20  # moves into a game
_ROUNDING = 1e-9


@dataclass(kw_only=True, eq=False)
class ReactingRow(Row):
    """A row plus how its player feels about each player, from -1 to 1.

    A move is a favour if it leaves this player better off than the mover's average legal move
    would, and a harm if worse. Where cards are hidden the other moves would show the mover's hand,
    so they are judged only once the hand is over.

    Attributes:
        strength: The weight that a full feeling adds or takes away.
        remember: Feelings outlast the game.
    """

    strength: float = 1.0
    remember: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("strength", self.strength, 0, MAX_SCORE)
        self._memory: dict[str, float] = {}

    @abstractmethod
    def _recall(self, memory: float, deed: int) -> float:
        """What it remembers of a player after their move: a favour (1), a harm (-1) or neither."""

    def _feeling(self, memory: float) -> float:
        return memory

    def observe(self, state: State, move: str) -> None:
        self._witness.observe(state, move)
        self._judge()

    def finish(self) -> None:
        self._witness.finish()
        self._judge()

    def begin(self, seating: Seating, rng: np.random.Generator, given: Floats | None) -> None:
        super().begin(seating, rng, given)
        if not self.remember:
            self._memory = {}
        self._witness = Witness(seating.seat)
        self._neutral = np.array(self.weights, dtype=np.float64)
        self._judge()

    def _judge(self) -> None:
        seat, names = self._seating.seat, self._seating.players
        for state, move in self._witness.known():
            if state.mover != seat:
                name, done = names[state.mover], _deed(state, move, seat)
                self._memory[name] = self._recall(self._memory.get(name, 0), done)
        feelings = np.array([self._feeling(self._memory.get(name, 0)) for name in names])
        feelings[seat] = 0
        self.weights = self._neutral.copy()
        self.weights[: len(names)] += self.strength * feelings


@dataclass(kw_only=True, eq=False)
class GrudgeRow(ReactingRow):
    """Turns against whoever harms it. Favours buy nothing back.

    Attributes:
        lasts: For how many of the offender's moves, from the latest harm; ``none`` for good.
    """

    lasts: int | None = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("lasts", self.lasts, 1)

    def _recall(self, memory: float, deed: int) -> float:
        """The moves that the grudge has left to run."""
        return (self.lasts or np.inf) if deed < 0 else max(memory - 1, 0)

    def _feeling(self, memory: float) -> float:
        return -float(memory > 0)


@dataclass(kw_only=True, eq=False)
class ReciprocalRow(ReactingRow):
    """Returns favours, and harms too.

    Attributes:
        rate: The share of the way to 1 or -1 that each takes its feeling. 1 is tit for tat.
    """

    rate: float = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("rate", self.rate, 0, 1)

    def _recall(self, memory: float, deed: int) -> float:
        return memory + self.rate * (deed - memory) if deed else memory


@dataclass(kw_only=True, eq=False)
class SwitchingRow(Row):
    """Is ``row``, and from a set moment ``then``.

    Attributes:
        then: Written as ``row`` is. By default its friends become its foes, and its foes friends.
        after_games: Switch for good once it has played this many games.
        after_moves: Switch once this many moves are made: in every game, or with ``after_games``
            in the one that follows those. With neither key, it is 20.
    """

    row: RowKey = "random"
    then: RowKey = None
    after_games: int | None = None
    after_moves: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("after_games", self.after_games, 0)
        check_range("after_moves", self.after_moves, 0)
        self._then = None if self.then is None else read_row(self.then)
        self._games = 0

    @property
    def carries_over(self) -> bool:
        return self.after_games is not None

    def observe(self, state: State, move: str) -> None:
        self._moves += 1
        self._switch_if_due()

    def finish(self) -> None:
        self._games += 1

    def begin(self, seating: Seating, rng: np.random.Generator, given: Floats | None) -> None:
        super().begin(seating, rng, given)
        self._moves = 0
        self._later = self._reversed() if self._then is None else self._then(seating, rng)
        self._switch_if_due()

    def _reversed(self) -> Floats:
        row = np.array(self.weights, dtype=np.float64)
        row[np.delete(np.arange(self._seating.game.players), self._seating.seat)] *= -1
        return row

    def _switch_if_due(self) -> None:
        if self.after_games is not None:
            is_due = (self._games, self._moves) >= (self.after_games, self.after_moves or 0)
        else:
            moves = _DEFAULT_SWITCH if self.after_moves is None else self.after_moves
            is_due = self._moves >= moves
        if is_due:
            self.weights = self._later


@composed_of(SosSearch, row=GrudgeRow)
class GrudgeHolder(ComposedAgent):
    """An SOS player that turns against whoever harms it."""


@composed_of(SosSearch, row=ReciprocalRow)
class Reciprocator(ComposedAgent):
    """An SOS player that returns favours and harms."""


@composed_of(SosSearch, row=SwitchingRow)
class SideSwitcher(ComposedAgent):
    """An SOS player that changes sides at a set moment."""


def _deed(state: State, move: str, seat: int) -> int:
    """Whether ``move`` was better (1) or worse (-1) for ``seat`` than the average legal move."""
    moves, scores = state.options()
    mine = scores[:, seat]
    gain = mine[moves.index(state.nearest_move(move))] - mine.mean()
    return int(np.sign(gain)) if abs(gain) > _ROUNDING * np.abs(mine).max() else 0
