"""The part of an agent that says what it wants: its weight on each score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from socialpref.agents.seating import Seating
from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.base.specs import check_range, convert
from socialpref.display.wording import some
from socialpref.files.spelling import tidy
from socialpref.rules.state import State

RowKey = str | Mapping[str, float] | Sequence[float] | None
RowMaker = Callable[[Seating, np.random.Generator], Floats]

_SELF, _OTHERS, _OTHER = "self", "others", "other"  # A pooled fit prints the last.


@dataclass(kw_only=True, eq=False)
class Row:
    """A row that stays the same for a game, and how faithfully the agent follows it.

    Attributes:
        row: The weights: by name, ``(self=1,Ann=0.5,others=-0.2)``; by seat, ``1 0 0.5 0``; or
            ``random``, drawn uniformly from [-1, 1] for each game. By default it is selfish.
        noise: The share of moves that are made at random.
        precision: Choose softly, with odds of exp(precision × utility) for the row at unit length.
    """

    row: RowKey = None
    noise: float = 0.0
    precision: float | None = None

    def __post_init__(self) -> None:
        check_range("noise", self.noise, 0, 1)
        check_range("precision", self.precision, 0, 1e6)
        self._draw = read_row(self.row)
        self.weights: Floats = np.zeros(0)

    @property
    def carries_over(self) -> bool:
        return False

    def begin(self, seating: Seating, rng: np.random.Generator, given: Floats | None) -> None:
        """Set ``weights`` for a game: to ``given``, if the ``matrix`` key has set every row."""
        self._seating = seating
        self.weights = self._draw(seating, rng) if given is None else given

    def observe(self, state: State, move: str) -> None:
        pass

    def finish(self) -> None:
        pass


def read_row(row: Any) -> RowMaker:
    """From the ``row`` key to a function that gives the row, by seat, for one game."""
    if row is None:
        return partial(_by_name, {})
    if isinstance(row, str):
        if row.lower() == "random":
            return _drawn
        pairs = [item.rpartition("=") for item in row.split(",")]
        named = {name.strip(): weight for name, _, weight in pairs}
        row = named if "=" in row else row.replace(",", " ").split()
    if isinstance(row, Mapping):
        return partial(_by_name, {tidy(str(name)): _weight(each) for name, each in row.items()})
    return partial(_by_seat, [_weight(weight) for weight in row])


def _weight(value: object) -> float:
    label = "a weight in row"
    weight: float = convert(value, float, label)
    check_range(label, weight, -MAX_SCORE, MAX_SCORE)
    return weight


def _by_name(weights: Mapping[str, float], seating: Seating, _: np.random.Generator) -> Floats:
    players = {*seating.players, *seating.roster.names}
    words = {name: weight for name, weight in weights.items() if name not in players}
    if _OTHERS in words and _OTHER in words:
        raise SpecError("in row, other means the same as others: give one of them")
    for name in words:
        if name not in (_SELF, _OTHERS, _OTHER):
            raise SpecError(
                f"row has a weight on {quote(name)}, but no player has that name; "
                f"it takes self, others, or a name among {some(sorted(players))}"
            )
    names, rest = seating.names_in(weights), words.get(_OTHERS, words.get(_OTHER, 0.0))
    row = np.array([weights.get(name, rest) for name in names])
    row[seating.seat] = weights.get(names[seating.seat], weights.get(_SELF, 1.0))
    return row


def _by_seat(weights: list[float], seating: Seating, _: np.random.Generator) -> Floats:
    game = seating.game
    if len(weights) not in (game.players, game.width):
        raise SpecError(f"row must have {game.players} weights for {game}, not {quote(weights)}")
    return np.array(weights)


def _drawn(seating: Seating, rng: np.random.Generator) -> Floats:
    return rng.uniform(-1, 1, seating.game.players)
