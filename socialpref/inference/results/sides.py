"""Each game's sides, as a probability for each split."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from socialpref.base.arrays import Floats, Ints
from socialpref.display.split_chart import split_chart
from socialpref.inference.results.sections import LikeliestSides, SplitHistory
from socialpref.inference.results.values import as_json

_ADAPTER = TypeAdapter(LikeliestSides)


@dataclass(frozen=True, eq=False)
class GameSides:
    """How likely each split of one game is.

    Attributes:
        source: Where the game is in its file, or its label in a table.
        players: Their names, by seat.
        splits: Every split, as seats.
        probabilities: One for each of ``splits``.
        at_start: Those before any move, from how common each kind of split is.
        moves: If asked for, the number of moves that had been made after each decision.
        by_move: Likewise, ``probabilities`` as they stood then: ``(moves, splits)``.
    """

    source: str
    players: tuple[str, ...]
    splits: Sequence[tuple[tuple[int, ...], ...]]
    probabilities: Floats
    at_start: Floats
    moves: Ints | None = None
    by_move: Floats | None = None

    @property
    def probability(self) -> float:
        return float(self.probabilities.max())

    @property
    def teams(self) -> list[list[str]]:
        """The likeliest split, by name."""
        return self.named(int(self.probabilities.argmax()))

    def named(self, split: int) -> list[list[str]]:
        return [[self.players[seat] for seat in side] for side in self.splits[split]]

    def likeliest(self) -> LikeliestSides:
        """Keep what a fit holds of the game."""
        history, seats = None, self.splits[int(self.probabilities.argmax())]
        if self.moves is not None and self.by_move is not None:
            splits = [*map(self.named, range(len(self.splits)))]
            history = SplitHistory(splits, self.moves.tolist(), self.by_move.tolist())
        return LikeliestSides(self.source, self.teams, self.probability, seats, history)

    def to_json(self) -> dict[str, Any]:
        return as_json(_ADAPTER, self.likeliest(), exclude_defaults=True)

    def _repr_svg_(self) -> str | None:
        if self.moves is None or self.by_move is None:
            return None
        splits = [*map(self.named, range(len(self.splits)))]
        return split_chart(splits, self.moves, np.vstack([self.at_start, self.by_move]))
